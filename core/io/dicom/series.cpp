// Names the volumes in a folder, and chooses one.

#include <algorithm>
#include <ranges>
#include <set>

#include "core/io/dicom/folder.h"
#include "core/io/dicom/structure_set.h"
#include "core/io/dicom/suv.h"
#include "core/io/dicom/volume.h"
#include "core/io/format.h"

namespace voxscope {
namespace {

using namespace dicom;
namespace fs = std::filesystem;

constexpr std::size_t max_listed = 60;

// The image files of one series.
struct Group {
  std::string name;
  std::vector<const Entry*> entries;

  std::string_view uid() const { return entries[0]->series(); }
};

// A volume, or a whole series that cannot be split into volumes.
struct Volume {
  Member member;
  std::string first_file;
  Part part;
  std::optional<Error> fault;

  bool has(const Entry& entry) const {
    return fault || std::ranges::any_of(part.slices,
                                        [&](const Slice& slice) { return slice.file->data == entry.data; });
  }
};

std::optional<Index> number_of(const Elements& elements) {
  const double number = elements.number(Tag::series_number, -1);
  return number >= 0 && number < 1e12 ? std::optional(static_cast<Index>(number)) : std::nullopt;
}

// FNV-1a, which unlike std::hash is the same everywhere.
std::string digest_of(std::string_view uid) {
  std::uint32_t hash = 2'166'136'261;
  for (const unsigned char letter : uid) hash = (hash ^ letter) * 16'777'619;
  return text("{:08x}", hash);
}

// Most files first. A series is named by its number, unless it lacks one or shares it with another.
std::vector<Group> groups_among(const std::vector<Entry>& entries) {
  std::map<std::string_view, Group> by_uid;
  for (const Entry& entry : entries) {
    if (entry.is_image()) by_uid[entry.series()].entries.push_back(&entry);
  }
  std::vector<Group> groups = by_uid | std::views::values | std::ranges::to<std::vector>();
  const auto number = [](const Group& group) { return number_of(group.entries[0]->elements()); };
  std::map<std::optional<Index>, Index> users;
  for (const Group& group : groups) ++users[number(group)];
  for (Group& group : groups) {
    const std::optional<Index> own = number(group);
    group.name = !own              ? digest_of(group.uid())
                 : users[own] == 1 ? text("{}", *own)
                                   : text("{}-{}", *own, digest_of(group.uid()));
  }
  std::ranges::stable_sort(
      groups, {}, [&](const Group& group) { return std::pair(-std::ssize(group.entries), number(group)); });
  return groups;
}

std::vector<Slice> slices_among(const Group& group, const std::vector<Entry>& entries) {
  std::vector<Slice> slices;
  const auto add = [&](const Entry& entry) {
    slices.append_range(within(entry.name(), [&] { return slices_in(entry); }) | std::views::as_rvalue);
  };
  for (const Entry* entry : group.entries) add(*entry);
  // A file that was cut before its pixels may be one of the slices, and the volume would lack it.
  for (const Entry& entry : entries) {
    if (entry.is_dicom && !entry.is_image() && (entry.series() == group.uid() || entry.series().empty()) &&
        (entry.sop_class().empty() || entry.sop_class() == group.entries[0]->sop_class()))
      add(entry);
  }
  return slices;
}

Volume volume_of(const Group& group, const Elements& elements, const std::string& first_file, Index files) {
  const std::string_view letters = elements.words(Tag::character_set);
  return {{.name = group.name,
           .description = elements.readable(Tag::series_description, letters),
           .uid = std::string(group.uid()),
           .modality = elements.readable(Tag::modality, letters),
           .files = files},
          first_file};
}

std::vector<Volume> volumes_of(const Group& group, const std::vector<Entry>& entries) {
  std::vector<Part> parts;
  try {
    parts = split_series(slices_among(group, entries));
  } catch (const Error& error) {
    Volume whole =
        volume_of(group, group.entries[0]->elements(), group.entries[0]->name(), std::ssize(group.entries));
    whole.fault = error;
    return {whole};
  }
  const Index count = std::ranges::count(parts, false, &Part::is_aside);
  const std::optional<std::string> stubs = warn_of_stubs(entries, group.entries[0]->path);
  std::vector<Volume> volumes;
  for (Index number = 0; Part& part : parts) {
    std::set<const SliceFile*> files;
    for (const Slice& slice : part.slices) files.insert(slice.file.get());
    const SliceFile& first = *part.slices[0].file;
    Volume& volume =
        volumes.emplace_back(volume_of(group, first.elements(), first.name(), std::ssize(files)));
    if (count > 1 && !part.is_aside) volume.member.name += text(".{}", ++number);
    if (stubs) part.notices.emplace_back(NoticeCode::missing_slices, *stubs);
    volume.part = std::move(part);
  }
  return volumes;
}

std::vector<Volume> volumes_among(const std::vector<Entry>& entries, const Context& context) {
  std::vector<Volume> volumes;
  for (const Group& group : groups_among(entries)) {
    context.check_stop();
    volumes.append_range(volumes_of(group, entries) | std::views::as_rvalue);
  }
  std::erase_if(volumes, [](const Volume& volume) { return volume.part.is_aside; });
  return volumes;
}

Stack stack_of(Volume volume) {
  if (volume.fault) throw Error(*volume.fault);
  return stack_slices(std::move(volume.part));
}

Member member_of(Volume volume) {
  Member member = volume.member;
  try {
    const auto stack = std::make_shared<const Stack>(stack_of(std::move(volume)));
    member.header = stack->info;
    member.first_file = stack->files().front();
    member.preview = [stack](const Context& context) { return read_middle_slice(*stack, context); };
  } catch (const Error& error) {
    member.problem = error.what();
  }
  return member;
}

std::string listing_of(const std::vector<Volume>& volumes) {
  std::string listing;
  for (const Volume& volume : volumes | std::views::take(max_listed)) {
    const Member member = member_of(volume);
    listing +=
        text("\n  {}  {}  {}, {} file{} from {}, {}{}  {}", member.name, member.uid, member.modality,
             member.files, member.files == 1 ? "" : "s", volume.first_file,
             member.header ? describe_size(member.header->size) : "unreadable",
             member.header && member.header->frames > 1 ? text(", {} frames", member.header->frames) : "",
             member.description);
  }
  if (volumes.size() > max_listed) listing += text("\n  and {} more", volumes.size() - max_listed);
  return listing;
}

Stack only_one_of(std::vector<Volume> volumes) {
  if (volumes.size() == 1) return stack_of(std::move(volumes[0]));
  if (volumes.front().member.uid != volumes.back().member.uid) {
    fail(ErrorCode::missing_argument, "holds several series; choose one with {}, or by its UID:{}",
         option("member", "NAME"), listing_of(volumes));
  }
  const auto odd =
      std::ranges::find_if(volumes, [](const Volume& volume) { return !volume.part.differs_in.empty(); });
  fail(ErrorCode::missing_argument, "holds several volumes in one series{}; choose one with {}:{}",
       odd == volumes.end() ? "" : text(", which differ in {}", odd->part.differs_in),
       option("member", "NAME"), listing_of(volumes));
}

Stack choose(const std::vector<Entry>& entries, const std::string& wanted, const Context& context) {
  std::vector<Volume> volumes = volumes_among(entries, context);
  if (volumes.empty()) {
    const auto broken = std::ranges::find_if(entries, [](const Entry& entry) {
      return entry.fault || (entry.is_dicom && !is_index(entry.elements()));
    });
    if (broken != entries.end() && broken->is_dicom)
      within(broken->name(), [&] { return slices_in(*broken); });
    if (broken != entries.end()) fail(broken->fault->code(), "{}: {}", broken->name(), broken->fault->what());
    fail(ErrorCode::bad_file,
         "is a folder with no DICOM images; name an image file, a folder of DICOM slices, or one of numbered "
         "TIFF or PNG slices");
  }
  const auto is_wanted = [&](const Volume& volume) {
    const Member& member = volume.member;
    return wanted.empty() || member.name == wanted || member.uid == wanted ||
           member.name.starts_with(wanted + '.');
  };
  if (std::ranges::none_of(volumes, is_wanted))
    fail(ErrorCode::bad_argument, "has no series {}; {} can be:{}", wanted, option("member"),
         listing_of(volumes));
  std::erase_if(volumes, std::not_fn(is_wanted));
  return only_one_of(std::move(volumes));
}

// The volumes that have slices in the named file.
std::vector<Volume> volumes_with(const Entry& named, const Context& context, FolderIndex* index = nullptr) {
  const std::vector<Slice> own = slices_in(named);
  // Several volumes in one file take their names from the whole folder, which is where a name is looked up.
  const bool alone = (!own[0].is_placed() || named.series().empty() || stands_alone(own[0])) &&
                     split_series(own).size() == 1;
  const std::vector<Entry> entries =
      alone ? std::vector{named}
            : scan_beside(named, context, own.size() == 1 || split_series(own).size() == 1 ? index : nullptr);
  const std::vector<Group> groups = groups_among(entries);
  std::vector<Volume> volumes = volumes_of(*std::ranges::find(groups, named.series(), &Group::uid), entries);
  const Index count =
      std::ranges::count_if(volumes, [](const Volume& volume) { return !volume.part.is_aside; });
  std::erase_if(volumes, [&](const Volume& volume) { return !volume.has(named); });
  if (volumes.empty())
    fail(ErrorCode::bad_file, "its acquisition only repeats a slice of another; open the folder");
  if (std::ranges::any_of(volumes, [](const Volume& volume) { return !volume.part.is_aside; }))
    std::erase_if(volumes, [](const Volume& volume) { return volume.part.is_aside; });
  if (volumes.size() == 1 && count > 1) {
    volumes[0].part.notices.emplace_back(
        NoticeCode::set_aside,
        text("the series holds {} volumes, and only that of this file is opened; the folder lists them all",
             count));
  }
  return volumes;
}

// The volume that a folder or a file stands for, or that `name` picks there.
Stack arrange(const fs::path& path, const std::string& name, FolderIndex* index, const Context& context) {
  if (std::error_code error; is_directory(path, error))
    return choose(scan_folder(path, context), name, context);
  const Entry named = examine(path);
  if (is_index(named.elements())) return choose(scan_folder(named.folder(), context), name, context);
  if (!name.empty() && name != named.series()) return choose(scan_beside(named, context), name, context);
  return only_one_of(volumes_with(named, context, index));
}

// A slice stands for its own volume, so of files only an index or one with several volumes has any to list.
std::vector<Member> list_volumes(const fs::path& path, const Context& context) {
  std::vector<Volume> volumes;
  if (std::error_code error; is_directory(path, error)) {
    volumes = volumes_among(scan_folder(path, context), context);
  } else if (const Entry named = examine(path); is_index(named.elements())) {
    volumes = volumes_among(scan_folder(named.folder(), context), context);
  } else if (named.is_image() && named.elements().items(Tag::per_frame_groups).size() > 1) {
    volumes = volumes_with(named, context);
    if (volumes.size() == 1) volumes.clear();
  }
  return volumes | std::views::as_rvalue | std::views::transform(member_of) | std::ranges::to<std::vector>();
}

// The file itself, or the one file of a folder that an export made for it.
std::optional<fs::path> structure_set_at(fs::path path) {
  if (std::error_code error; is_directory(path, error)) {
    fs::directory_iterator file(path, error);
    if (file == end(file) || !file->is_regular_file(error)) return std::nullopt;
    path = file->path();
    if (file.increment(error) != end(file)) return std::nullopt;
  }
  return is_structure_set(examine(path).elements()) ? std::optional(path) : std::nullopt;
}

}  // namespace

Stack dicom::stack_at(const fs::path& file, const Context& context) {
  return arrange(file, "", nullptr, context);
}

Stack dicom::stack_among(const std::vector<Entry>& entries, const std::string& series,
                         const Context& context) {
  return choose(entries, series, context);
}

ImageFile dicom::open_series(const fs::path& path, const ReadOptions& options, FolderIndex* index,
                             const Context& context) {
  if (const std::optional<fs::path> file = structure_set_at(path))
    return open_structure_set(*file, options.member, context);
  const auto stack = std::make_shared<Stack>(arrange(path, options.member, index, context));
  if (options.suv && stack->info.modality == "PT") convert_to_suv(*stack);
  return {stack->info, stack->notices, stack->files(),
          [stack](const Context& reading) { return open_volume(*stack, reading); }};
}

Format dicom_format() {
  return {.name = "DICOM",
          .extensions = {".dcm", ".dicom", ".ima"},
          .recognises = [](const Probe& probe) { return probe.is_folder() || starts_as_dicom(probe.head()); },
          .open = [](const fs::path& path, const ReadOptions& options,
                     const Context& context) { return open_series(path, options, nullptr, context); },
          .open_indexed = dicom::open_series,
          .list_members = list_volumes};
}

}  // namespace voxscope

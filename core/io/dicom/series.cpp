// Names the volumes in a folder, and chooses one.

#include "core/io/dicom/series.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "core/io/dicom/folder.h"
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
struct Member {
  Series series;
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

Member member_of(const Group& group, const Elements& elements, const std::string& first_file, Index files) {
  const std::string_view letters = elements.words(Tag::character_set);
  return {{.uid = std::string(group.uid()),
           .description = elements.readable(Tag::series_description, letters),
           .modality = elements.readable(Tag::modality, letters),
           .files = files,
           .name = group.name,
           .number = number_of(elements)},
          first_file};
}

std::vector<Member> members_of(const Group& group, const std::vector<Entry>& entries) {
  std::vector<Part> parts;
  try {
    parts = split_series(slices_among(group, entries));
  } catch (const Error& error) {
    Member whole =
        member_of(group, group.entries[0]->elements(), group.entries[0]->name(), std::ssize(group.entries));
    whole.fault = error;
    return {whole};
  }
  const Index volumes = std::ranges::count(parts, false, &Part::is_aside);
  const std::optional<std::string> stubs = warn_of_stubs(entries, group.entries[0]->path);
  std::vector<Member> members;
  for (Index number = 0; Part& part : parts) {
    std::set<const ImageFile*> files;
    for (const Slice& slice : part.slices) files.insert(slice.file.get());
    const ImageFile& first = *part.slices[0].file;
    Member& member =
        members.emplace_back(member_of(group, first.elements(), first.name(), std::ssize(files)));
    if (volumes > 1 && !part.is_aside) member.series.name += text(".{}", ++number);
    if (stubs) part.warnings.push_back(*stubs);
    member.part = std::move(part);
  }
  return members;
}

std::vector<Member> members_among(const std::vector<Entry>& entries, const Context& context) {
  std::vector<Member> members;
  for (const Group& group : groups_among(entries)) {
    context.check_stop();
    members.append_range(members_of(group, entries) | std::views::as_rvalue);
  }
  std::erase_if(members, [](const Member& member) { return member.part.is_aside; });
  return members;
}

Stack stack_of(Member member) {
  if (member.fault) throw Error(*member.fault);
  return stack_slices(std::move(member.part));
}

Series series_of(Member member) {
  Series series = member.series;
  try {
    series.stack = std::make_shared<Stack>(stack_of(std::move(member)));
    series.size = series.stack->info.size;
    series.frames = series.stack->info.frames;
  } catch (const Error& error) {
    series.problem = error.what();
  }
  return series;
}

std::string listing_of(const std::vector<Member>& members) {
  std::string listing;
  for (const Member& member : members | std::views::take(max_listed)) {
    const Series series = series_of(member);
    listing += text("\n  {}  {}  {}, {} file{} from {}, {}{}  {}", series.name, series.uid, series.modality,
                    series.files, series.files == 1 ? "" : "s", member.first_file,
                    series.stack ? describe_size(series.size) : "unreadable",
                    series.frames > 1 ? text(", {} frames", series.frames) : "", series.description);
  }
  if (members.size() > max_listed) listing += text("\n  and {} more", members.size() - max_listed);
  return listing;
}

Stack only_one_of(std::vector<Member> members) {
  if (members.size() == 1) return stack_of(std::move(members[0]));
  if (members.front().series.uid != members.back().series.uid) {
    fail(ErrorCode::missing_argument,
         "holds several series; choose one with --member NAME or --series UID:{}", listing_of(members));
  }
  const auto odd =
      std::ranges::find_if(members, [](const Member& member) { return !member.part.differs_in.empty(); });
  fail(ErrorCode::missing_argument, "holds several volumes in one series{}; choose one with --member NAME:{}",
       odd == members.end() ? "" : text(", which differ in {}", odd->part.differs_in), listing_of(members));
}

Stack choose(const std::vector<Entry>& entries, const std::string& wanted, const Context& context) {
  std::vector<Member> members = members_among(entries, context);
  if (members.empty()) {
    const auto broken = std::ranges::find_if(entries, [](const Entry& entry) {
      return entry.fault || (entry.is_dicom && !is_index(entry.elements()));
    });
    if (broken != entries.end() && broken->is_dicom)
      within(broken->name(), [&] { return slices_in(*broken); });
    if (broken != entries.end()) fail(broken->fault->code(), "{}: {}", broken->name(), broken->fault->what());
    fail(ErrorCode::bad_file,
         "is a folder with no DICOM images; name an image file, or a folder of DICOM slices");
  }
  const auto is_wanted = [&](const Member& member) {
    const Series& series = member.series;
    return wanted.empty() || series.name == wanted || series.uid == wanted ||
           series.name.starts_with(wanted + '.');
  };
  if (std::ranges::none_of(members, is_wanted))
    fail(ErrorCode::bad_argument, "has no series {}; --member can be:{}", wanted, listing_of(members));
  std::erase_if(members, std::not_fn(is_wanted));
  return only_one_of(std::move(members));
}

// The volumes that have slices in the named file.
std::vector<Member> members_with(const Entry& named, const Context& context) {
  const std::vector<Slice> own = slices_in(named);
  // Several volumes in one file take their names from the whole folder, which is where a name is looked up.
  const bool alone = (!own[0].is_placed() || named.series().empty() || stands_alone(own[0])) &&
                     split_series(own).size() == 1;
  const std::vector<Entry> entries = alone ? std::vector{named} : scan_beside(named, context);
  const std::vector<Group> groups = groups_among(entries);
  std::vector<Member> members = members_of(*std::ranges::find(groups, named.series(), &Group::uid), entries);
  const Index volumes =
      std::ranges::count_if(members, [](const Member& member) { return !member.part.is_aside; });
  std::erase_if(members, [&](const Member& member) { return !member.has(named); });
  if (members.empty())
    fail(ErrorCode::bad_file, "its acquisition only repeats a slice of another; open the folder");
  if (std::ranges::any_of(members, [](const Member& member) { return !member.part.is_aside; }))
    std::erase_if(members, [](const Member& member) { return member.part.is_aside; });
  if (members.size() == 1 && volumes > 1) {
    members[0].part.warnings.push_back(
        text("the series holds {} volumes, and only that of this file is opened; the folder lists them all",
             volumes));
  }
  return members;
}

OpenedImage open_dicom_file(InputFile& file, const ReadOptions& options, const Context& context) {
  return open_volume(arrange(file.path(), options.series, context), context);
}

}  // namespace

Stack dicom::arrange(const fs::path& path, const std::string& name, const Context& context) {
  if (std::error_code error; is_directory(path, error))
    return choose(scan_folder(path, context), name, context);
  const Entry named = examine(path);
  if (is_index(named.elements())) return choose(scan_folder(named.folder(), context), name, context);
  if (!name.empty() && name != named.series()) return choose(scan_beside(named, context), name, context);
  return only_one_of(members_with(named, context));
}

std::vector<Series> list_series(const fs::path& path, const Context& context) {
  return within(path.string(), [&] {
    std::vector<Member> members;
    if (std::error_code error; is_directory(path, error)) {
      members = members_among(scan_folder(path, context), context);
    } else if (const Entry named = examine(path); is_index(named.elements())) {
      members = members_among(scan_folder(named.folder(), context), context);
    } else if (named.is_image() && named.elements().items(Tag::per_frame_groups).size() > 1) {
      members = members_with(named, context);
      if (members.size() == 1) members.clear();
    }
    return members | std::views::as_rvalue | std::views::transform(series_of) |
           std::ranges::to<std::vector>();
  });
}

Image read_middle_slice(const Series& series, const Context& context) {
  if (!series.stack) throw Error(ErrorCode::bad_file, series.problem);
  return dicom::read_middle_slice(*series.stack, context);
}

OpenedImage open_dicom_folder(const fs::path& folder, const ReadOptions& options, const Context& context) {
  return open_volume(arrange(folder, options.series, context), context);
}

Format dicom_format() {
  return {.name = "DICOM",
          .extensions = {".dcm", ".dicom", ".ima"},
          .recognises = starts_as_dicom,
          .open = open_dicom_file};
}

}  // namespace voxscope

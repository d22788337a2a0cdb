// A folder of numbered TIFF or PNG files, each one slice, as microscopes and micro-CT scanners write them.

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "core/data/error.h"
#include "core/io/dicom/folder.h"
#include "core/io/files/volume_store.h"
#include "core/io/format.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

constexpr Index max_files = 200'000;

// "z012_c1.tif" has the words "z", "_c" and ".tif", and the numbers 12 and 1 between them.
struct Name {
  std::string file;
  std::vector<std::string> words;
  std::vector<double> numbers;
};

Name name_of(const std::string& file) {
  constexpr std::string_view digits = "0123456789";
  Name name{file};
  for (std::size_t at = 0;;) {
    const std::size_t first = file.find_first_of(digits, at);
    name.words.push_back(file.substr(at, first - at));
    if (first == std::string::npos) return name;
    at = std::min(file.find_first_not_of(digits, first), file.size());
    name.numbers.push_back(parse_number(file.substr(first, at - first)).value_or(0));
  }
}

struct Stack {
  /// The files' name, with # for the number that counts the slices.
  std::string name;
  std::vector<fs::path> files;
  std::vector<double> numbers;
};

// Of names that differ only in their numbers, the one with most values counts the slices, and the others,
// such as a channel's, tell stacks apart. If that leaves single files, the others are only time stamps.
std::vector<Stack> stacks_among(std::vector<Name> names, const fs::path& folder) {
  std::ranges::sort(names, {}, &Name::numbers);
  std::size_t counter = 0;
  for (std::size_t i = 0, most = 0; i < names[0].numbers.size(); ++i) {
    std::set<double> values;
    for (const Name& name : names) values.insert(name.numbers[i]);
    if (values.size() > most) counter = i;
    most = std::max(most, values.size());
  }
  const auto group = [&](bool by_other_numbers) {
    std::map<std::string, Stack> stacks;
    for (const Name& name : names) {
      std::string pattern = name.words[0];
      for (std::size_t i = 0; i < name.numbers.size(); ++i)
        pattern +=
            (by_other_numbers && i != counter ? text("{:.0f}", name.numbers[i]) : "#") + name.words[i + 1];
      Stack& stack = stacks[pattern];
      stack.name = pattern;
      stack.files.push_back(folder / name.file);
      stack.numbers.push_back(name.numbers[counter]);
    }
    return std::vector<Stack>(std::from_range, std::views::values(stacks));
  };
  std::set<double> counts;
  for (const Name& name : names) counts.insert(name.numbers[counter]);
  return group(counts.size() < names.size());
}

// Those of at least two files, the largest first.
std::vector<Stack> stacks_in(const fs::path& folder) {
  std::map<std::vector<std::string>, std::vector<Name>> alike;
  std::error_code error;
  Index count = 0;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    const std::string extension = lowercase(entry->path().extension().string());
    if (extension != ".tif" && extension != ".tiff" && extension != ".png") continue;
    if (++count > max_files) fail(ErrorCode::too_large, "the folder holds more than {} slices", max_files);
    const Name name = name_of(entry->path().filename().string());
    if (!name.numbers.empty() && !name.file.starts_with('.')) alike[name.words].push_back(name);
  }
  std::vector<Stack> stacks;
  for (const std::vector<Name>& names : std::views::values(alike))
    stacks.append_range(stacks_among(names, folder));
  std::erase_if(stacks, [](const Stack& stack) { return stack.files.size() < 2; });
  std::ranges::stable_sort(stacks, std::greater(), [](const Stack& stack) { return stack.files.size(); });
  return stacks;
}

// A DICOM export often has numbered previews beside its images.
bool is_slice_folder(const Probe& probe) {
  return probe.is_folder() && !stacks_in(probe.path()).empty() &&
         std::ranges::none_of(dicom::scan_folder(probe.path(), {}), &dicom::Entry::is_image);
}

Notices numbering_notices(const Stack& stack) {
  std::vector<double> steps;
  for (const auto& [one, next] : std::views::pairwise(stack.numbers)) steps.push_back(next - one);
  const auto [least, most] = std::ranges::minmax_element(steps);
  const auto after = [&](auto step) { return stack.files[step - steps.begin() + 1].filename().string(); };
  if (*least == 0)
    fail(ErrorCode::bad_file, "{} has the number of another slice; remove one of the two", after(least));
  if (*least == *most) return {};
  return {{NoticeCode::missing_slices,
           text("the numbers jump before {}, so slices may be missing; none was put in their place",
                after(most))}};
}

const fs::path& middle_of(const Stack& stack) {
  return stack.files[stack.files.size() / 2];
}

ImageInfo stacked(ImageInfo slice, const Stack& stack) {
  if (slice.size[2] > 1 || slice.frames > 1) {
    fail(ErrorCode::bad_file, "its files are stacks themselves, and not slices; name one, such as {}",
         middle_of(stack).filename().string());
  }
  slice.size[2] = std::ssize(stack.files);
  return slice;
}

OpenedImage read_stack(const Stack& stack, ReadOptions options, const Context& context) {
  const auto read = [&](const fs::path& file) { return read_image(file, options, context.silent()); };
  ImageInfo info = stacked(read(middle_of(stack)).info, stack);
  // A palette must be taken the same way in every slice.
  if (info.kind == Kind::labels || info.colour) options.kind = info.kind;
  const VolumeStore store(info, context);
  std::vector<Meaning> masks(stack.files.size());
  run_all(info.size[2], context, [&](Index z) {
    const Image slice = read(stack.files[z]);
    if (slice.voxels.shape() != Shape{1, info.channels, 1, info.size[1], info.size[0]} ||
        slice.info.dtype != info.dtype) {
      fail(ErrorCode::bad_file, "{} differs from {} in size, type or channels, so they are not one stack",
           stack.files[z].filename().string(), middle_of(stack).filename().string());
    }
    if (slice.info.kind == Kind::labels) masks[z].palette = slice.info.meaning.palette;
    const Tensor target = store.slice(0, z);
    copy(slice.voxels.view(target.shape(), {slice.voxels.stride(channel_axis), slice.voxels.stride(y_axis),
                                            slice.voxels.stride(x_axis)}),
         target);
    store.keep(0, z, target);
    return true;
  });
  // A blank slice of a mask does not show that it is one.
  for (const Meaning& mask : masks) {
    if (mask.palette.empty()) continue;
    if (info.kind_certain) info.set_kind(Kind::labels, "its pixels are indices into a palette");
    if (mask.palette.size() > info.meaning.palette.size()) info.meaning.palette = mask.palette;
  }
  return {with_info(store.source(), info)};
}

ImageFile open_slices(const fs::path& folder, const ReadOptions& options, const Context& context) {
  std::vector<Stack> stacks = stacks_in(folder);
  std::string listing;
  for (const Stack& stack : std::views::take(stacks, 60))
    listing += text("\n  {}  {} files", stack.name, stack.files.size());
  std::erase_if(stacks,
                [&](const Stack& stack) { return !options.member.empty() && stack.name != options.member; });
  if (stacks.empty())
    fail(ErrorCode::bad_argument, "has no slices named {}; {} can be:{}", options.member, option("member"),
         listing);
  if (stacks.size() > 1) {
    fail(ErrorCode::missing_argument, "holds several stacks of slices; choose one with {}:{}",
         option("member", "NAME"), listing);
  }
  const Stack& stack = stacks[0];
  const ImageFile middle = open_file(middle_of(stack), {}, context);
  Notices notices = numbering_notices(stack);
  notices.append_range(middle.notices);
  return {stacked(middle.header, stack), notices, stack.files,
          [stack, kind = options.kind](const Context& reading) {
            return read_stack(stack, {.kind = kind}, reading);
          }};
}

std::vector<Member> list_stacks(const fs::path& folder, const Context& context) {
  std::vector<Member> members;
  for (const Stack& stack : stacks_in(folder)) {
    Member& member = members.emplace_back(stack.name, "from " + stack.files[0].filename().string());
    member.files = std::ssize(stack.files);
    member.preview = [file = middle_of(stack)](const Context& reading) {
      return read_image(file, {}, reading);
    };
    try {
      member.header = stacked(open_file(middle_of(stack), {}, context).header, stack);
    } catch (const Error& error) {
      member.problem = error.what();
    }
  }
  return members;
}

}  // namespace

Format slice_folder_format() {
  return {.name = "Folder of slices",
          .recognises = is_slice_folder,
          .open = open_slices,
          .list_members = list_stacks,
          .has_signature = false};
}

}  // namespace voxscope

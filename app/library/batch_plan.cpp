#include "app/library/batch_plan.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/base/paths.h"
#include "core/data/error.h"
#include "core/io/image_file.h"
#include "core/pipeline/parameter.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

std::string output_name(const fs::path& input, const std::string& extension) {
  const std::string file_name = input.filename();
  const std::string fallback = extension.empty() ? ".nii.gz" : extension;
  if (std::error_code unreadable; fs::is_directory(input, unreadable)) return file_name + fallback;
  for (const FileType& type : file_types()) {
    for (const std::string& known : type.extensions) {
      if (!lowercase(file_name).ends_with(known)) continue;
      return type.writable && extension.empty()
                 ? file_name
                 : file_name.substr(0, file_name.size() - known.size()) + fallback;
    }
  }
  return file_name + fallback;
}

fs::path shared_folder(const std::vector<std::string>& inputs) {
  fs::path shared = absolute_name(inputs.front()).parent_path();
  for (const std::string& input : inputs) {
    const fs::path folder = absolute_name(input).parent_path();
    while (std::ranges::mismatch(shared, folder).in1 != shared.end()) shared = shared.parent_path();
  }
  return shared;
}

}  // namespace

std::vector<BatchItem> plan_batch(const std::vector<std::string>& inputs,
                                  const std::vector<std::string>& also_read, const BatchLayout& layout) {
  const fs::path shared = shared_folder(inputs);
  std::map<fs::path, fs::path> as_typed;
  std::set<fs::path> input_files;
  for (const std::string& path : also_read) input_files.insert(identity_of(path));
  for (const std::string& input : inputs) {
    as_typed.emplace(absolute_name(input), input);
    input_files.insert(identity_of(input));
  }
  std::vector<BatchItem> items;
  std::map<fs::path, fs::path> writer_of;
  for (const auto& [input, typed] : as_typed) {
    const fs::path below = layout.keep_folders ? input.parent_path().lexically_relative(shared) : "";
    const fs::path output = normal_path(layout.folder / below / output_name(input, layout.extension));
    if (input_files.contains(identity_of(output))) {
      fail(ErrorCode::bad_argument, "the output {} is one of the inputs; use another {}", output.string(),
           option("out-dir"));
    }
    if (const auto [other, is_new] = writer_of.emplace(output, typed); !is_new) {
      fail(ErrorCode::bad_argument, "{} and {} would both be written to {}; {}", other->second.string(),
           typed.string(), output.string(),
           layout.keep_folders ? "rename one" : "use " + option("keep-folders") + " to keep them apart");
    }
    items.push_back({typed, output});
  }
  return items;
}

std::vector<BatchItem> shard_of(const std::vector<BatchItem>& items, const std::string& shard) {
  const std::vector<std::string_view> parts = split(shard, '/');
  const double count = parts.size() == 2 ? parse_number(parts[1]).value_or(0) : 0;
  const double number = parts.size() == 2 ? parse_number(parts[0]).value_or(-1) : -1;
  if (!Range::counting(1, 1e9).contains(count) || !Range::counting(0, count).contains(number)) {
    fail(ErrorCode::bad_argument, "shard is {}; use I/N with I from 1 to N, such as 3/10", shard);
  }
  const auto step = static_cast<std::size_t>(count);
  std::vector<BatchItem> mine;
  for (std::size_t i = (static_cast<std::size_t>(number) + step - 1) % step; i < items.size(); i += step)
    mine.push_back(items[i]);
  return mine;
}

}  // namespace voxscope

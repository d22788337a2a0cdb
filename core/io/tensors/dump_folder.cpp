// A folder of tensor files, in the order of execution where msprobe's dump.json records it.

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "core/base/paths.h"
#include "core/data/error.h"
#include "core/io/tensors/stored_tensor.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

constexpr int deepest_folder = 16;
constexpr Index most_record_bytes = Index{512} << 20;
constexpr std::string_view record_name = "dump.json";
constexpr std::string_view data_folder = "dump_tensor_data";

bool has_extension(const fs::path& file, std::string_view extensions) {
  const std::string extension = lowercase(without_gzip(file).extension().string());
  return !extension.empty() && std::ranges::contains(split(extensions, ' '), extension);
}

bool is_tensor_file(const fs::path& file, bool volumes) {
  return has_extension(file, ".pt .pth .npy .npz .safetensors .bin") ||
         (volumes && has_extension(file, ".nii .nrrd .mha .mgz"));
}

// Until `visit` returns false. Hidden files are left out, and links to folders are not followed.
void for_each_file(const fs::path& folder, const std::function<bool(const fs::path&)>& visit) {
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error); !error && entry != end(entry);
       entry.increment(error)) {
    std::error_code unreadable;
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry.depth() > deepest_folder) {
      fail(ErrorCode::too_large, "its folders nest more than {} deep, which is the limit", deepest_folder);
    } else if (!entry->is_directory(unreadable) && !visit(entry->path())) {
      return;
    }
  }
  if (error) fail(ErrorCode::system, "the folder cannot be listed: {}", error.message());
}

// Python writes bare NaN and Infinity, which are not JSON.
void blank_non_finite(std::string& json) {
  bool quoted = false;
  for (std::size_t i = 0; i < json.size(); ++i) {
    if (json[i] == '"') quoted = !quoted;
    if (quoted && json[i] == '\\') ++i;
    for (const std::string_view word : {"NaN", "Infinity"}) {
      if (!quoted && std::string_view(json).substr(i).starts_with(word))
        json.replace(i, word.size(), std::string("0").append(word.size() - 1, ' '));
    }
  }
}

// Read as a stream, so that its size and nesting cost little, and a record that a crash cut short still
// counts.
struct Record : nlohmann::json::json_sax_t {
  std::string task;
  std::vector<std::string> files;
  std::string last_key;

  bool key(std::string& name) override { return last_key = name, true; }
  bool string(std::string& value) override {
    // A tensor that was not saved has the name -1.
    if (last_key == "data_name" && value != "-1") files.push_back(value);
    if (last_key == "task" && task.empty()) task = value;
    return true;
  }
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(std::int64_t /*value*/) override { return true; }
  bool number_unsigned(std::uint64_t /*value*/) override { return true; }
  bool number_float(double /*value*/, const std::string& /*digits*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return true; }
  bool end_object() override { return true; }
  bool start_array(std::size_t /*size*/) override { return true; }
  bool end_array() override { return true; }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }
};

Record read_record(const fs::path& file) {
  Record record;
  std::error_code unreadable;
  if (is_empty(file, unreadable)) return record;
  std::string json = InputFile(file).read_rest(most_record_bytes);
  blank_non_finite(json);
  nlohmann::json::sax_parse(json, &record);
  for (const std::string& name : record.files) {
    if (name.empty() || name == "." || name == ".." ||
        name.find_first_of(std::string_view("/\\\0", 3)) != std::string::npos)
      fail(ErrorCode::bad_file, "it names the tensor {:?}, which is outside {}", name.substr(0, 200),
           data_folder);
  }
  return record;
}

bool is_atb_file(const fs::path& file) {
  return file.parent_path().filename() == "before" || file.parent_path().filename() == "after";
}

// What is the same in two runs: no extension, no process id, and no folder that every tensor of a dump is in.
std::string name_of(const fs::path& file, const fs::path& top) {
  std::vector<std::string> parts;
  for (const fs::path& folder : file.lexically_relative(top).parent_path()) {
    std::string part = folder.string();
    const auto is_number = [&](std::size_t start) {
      return start < part.size() && part.find_first_not_of("0123456789", start) == std::string::npos;
    };
    // msprobe writes proc1234, and ATB the device and the process, as 0_1234.
    if (part.starts_with("proc") && is_number(4)) part = "proc";
    const std::size_t end = part.find_first_not_of("0123456789");
    if (is_atb_file(file) && end > 0 && end < part.size() && part[end] == '_' && is_number(end + 1))
      part.resize(end);
    if (part != data_folder) parts.push_back(part);
  }
  parts.push_back(without_gzip(file).stem().string());
  return join(parts, "/");
}

// ATB saves a layer's inputs in "before", and its outputs in "after".
std::string sort_key(const fs::path& file) {
  std::string key = file.generic_string();
  for (std::size_t at = 0; (at = key.find("/before/", at)) != std::string::npos;) key.replace(at, 8, "/!/");
  return key;
}

std::vector<StoredTensor> tensors_in(const fs::path& file, const std::string& name, const Context& context) {
  std::vector<StoredTensor> tensors;
  try {
    tensors = list_tensors(file, context).tensors;
  } catch (const Error& error) {
    context.check_stop();
    const std::string message = error.what();
    std::error_code unreadable;
    tensors = {{.file = file,
                .problem = message.substr(std::min(message.size(), file.string().size() + 2)),
                .is_unsaved = !exists(file, unreadable)}};
  }
  for (StoredTensor& tensor : tensors) {
    tensor.name = tensor.name.empty() ? name : name + '/' + tensor.name;
    tensor.is_batch = true;
  }
  return tensors;
}

// Two files of one time tell nothing, and nor do many that were copied in the order of their names.
bool sort_by_times(std::vector<StoredTensor>& tensors) {
  std::map<fs::path, fs::file_time_type> times;
  std::error_code unreadable;
  for (const StoredTensor& tensor : tensors) times[tensor.file] = last_write_time(tensor.file, unreadable);
  const auto in_name_order = times | std::views::values;
  if (std::set(std::from_range, in_name_order).size() < times.size() ||
      (times.size() > 5 && std::ranges::is_sorted(in_name_order)))
    return false;
  std::ranges::stable_sort(tensors, {}, [&](const StoredTensor& tensor) { return times[tensor.file]; });
  return true;
}

}  // namespace

bool sort_by_numbers(std::vector<StoredTensor>& tensors) {
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  std::map<std::vector<double>, StoredTensor*> numbered;
  for (StoredTensor& tensor : tensors) {
    std::vector<double> numbers;
    for (char before = ' '; const char letter : tensor.name) {
      if (is_digit(letter) && !is_digit(before)) numbers.push_back(0);
      if (is_digit(letter)) numbers.back() = 10 * numbers.back() + (letter - '0');
      before = letter;
    }
    if (numbers.empty() || !numbered.emplace(numbers, &tensor).second) return false;
  }
  std::vector<StoredTensor> sorted;
  for (StoredTensor* tensor : numbered | std::views::values) sorted.push_back(std::move(*tensor));
  tensors = std::move(sorted);
  return true;
}

bool in_natural_order(std::string_view a, std::string_view b) {
  const auto digits = [](std::string_view words) {
    return std::min(words.size(), words.find_first_not_of("0123456789"));
  };
  while (!a.empty() && !b.empty()) {
    const bool numbers = digits(a) > 0 && digits(b) > 0;
    if (numbers && digits(a) != digits(b)) return digits(a) < digits(b);
    const std::size_t length = numbers ? digits(a) : 1;
    if (a.substr(0, length) != b.substr(0, length)) return a < b;
    a.remove_prefix(length);
    b.remove_prefix(length);
  }
  return a.size() < b.size();
}

bool is_tensor_folder(const fs::path& path, bool volumes) {
  Index tensors = 0;
  Index others = 0;
  bool recorded = false;
  try {
    for_each_file(path, [&](const fs::path& file) {
      recorded = file.filename() == record_name;
      if (is_tensor_file(file, volumes)) {
        ++tensors;
      } else if (!has_extension(file, ".json .txt .csv .log .yaml .md .py")) {
        ++others;
      }
      return !recorded && tensors + others < 64;
    });
  } catch (const Error&) {
    // What was seen until then decides, and reading the folder says what is wrong with it.
    return tensors > others;
  }
  return recorded || tensors > others;
}

TensorList list_folder(const fs::path& folder, const Context& context) {
  std::vector<std::pair<std::string, fs::path>> found;
  for_each_file(folder, [&](const fs::path& file) {
    context.check_stop();
    if (file.filename() == record_name || is_tensor_file(file, true))
      found.emplace_back(sort_key(file), file);
    if (std::ssize(found) > most_tensors)
      fail(ErrorCode::too_large, "it holds more than {} tensors, which is the limit", most_tensors);
    return true;
  });
  std::ranges::sort(found, [](const auto& a, const auto& b) { return in_natural_order(a.first, b.first); });

  std::vector<fs::path> files;
  std::set<fs::path> seen;
  std::vector<fs::path> records;
  std::string task;
  for (const fs::path& file : found | std::views::values) {
    if (file.filename() != record_name) continue;
    const Record record = within(file.lexically_relative(folder).string(), [&] { return read_record(file); });
    records.push_back(file);
    task = record.task;
    for (const std::string& name : record.files) {
      if (const fs::path path = file.parent_path() / data_folder / name; seen.insert(path).second)
        files.push_back(path);
    }
  }
  const bool is_recorded = !files.empty();
  for (const fs::path& file : found | std::views::values) {
    if (file.filename() != record_name && !seen.contains(file)) files.push_back(file);
  }
  if (files.empty() && !records.empty()) {
    fail(
        ErrorCode::bad_file,
        R"(the dump has no tensors, and its task was {:?}; set "task": "tensor" in msprobe's config.json, and run again)",
        task.substr(0, 40));
  }

  // One step of one rank pairs with any other.
  const bool one_run = records.size() == 1 && std::ranges::all_of(files, [&](const fs::path& file) {
                         return file.parent_path().parent_path() == records[0].parent_path();
                       });
  std::vector<std::vector<StoredTensor>> each(files.size());
  parallel_for(std::ssize(files), context, [&](Index i) {
    each[i] = tensors_in(files[i], name_of(files[i], one_run ? records[0].parent_path() : folder),
                         context.silent());
  });
  TensorList list{{std::from_range, each | std::views::join | std::views::as_rvalue}, TensorOrder::recorded};
  if (is_recorded || std::ranges::all_of(files, is_atb_file)) return list;
  list.order = sort_by_numbers(list.tensors) ? TensorOrder::numbers
               : sort_by_times(list.tensors) ? TensorOrder::times
                                             : TensorOrder::unknown;
  return list;
}

Format dump_folder_format() {
  return tensor_format<list_folder>(
      {.name = "a folder of tensors",
       .recognises =
           [](const Probe& probe) { return probe.is_folder() && is_tensor_folder(probe.path(), false); },
       .has_signature = false});
}

}  // namespace voxscope

#include <zlib.h>

#include "core/data/module.h"
#include "core/io/tensors/stored_tensor.h"
#include "core/io/tensors/zip_archive.h"
#include "harness.h"
#include "tests/support/files.h"

namespace voxscope::testing {
namespace {

using Seeds = std::vector<std::string>;
using Entries = std::vector<std::pair<std::string, std::string>>;

std::filesystem::path fixture(const std::string& name) {
  return project_folder() / "tests/fixtures/tensors" / name;
}

Entries entries_of(const std::string& name) {
  const auto zip = module_table<ZipModule>().open(fixture(name));
  Entries entries;
  for (Index i = 0; const ZipArchive::Entry& entry : zip->entries()) {
    std::string& bytes = entries.emplace_back(entry.name, std::string(entry.bytes, '\0')).second;
    zip->read(i++, 0, std::as_writable_bytes(std::span(bytes)));
  }
  return entries;
}

// With right checksums, so that what is inside is reached.
std::string zipped(const Entries& entries) {
  const auto number = [](std::uint64_t value, int bytes) {
    return std::string(reinterpret_cast<char*>(&value), bytes);
  };
  std::string files;
  std::string directory;
  for (const auto& [name, bytes] : entries) {
    const std::string facts =
        number(20, 2) + number(0, 8) +
        number(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()), 4) +
        number(bytes.size(), 4) + number(bytes.size(), 4) + number(name.size(), 4);
    directory.append("PK\1\2" + number(20, 2))
        .append(facts)
        .append(10, '\0')
        .append(number(files.size(), 4))
        .append(name);
    files.append("PK\3\4").append(facts).append(name).append(bytes);
  }
  return files + directory + "PK\5\6" + number(0, 4) + number(entries.size(), 2) + number(entries.size(), 2) +
         number(directory.size(), 4) + number(files.size(), 4) + number(0, 2);
}

void read_all(const std::filesystem::path& path, const ReadOptions& options = {}) {
  const Context context{.resources = make_resources({.memory_bytes = Index{1} << 28, .threads = 1})};
  for (const StoredTensor& tensor : list_tensors(path, context).tensors | std::views::take(16)) {
    if (tensor.is_image || std::ranges::contains(tensor.shape, 0)) continue;
    const SourcePtr source = open_tensor(tensor, options, context).read(context).source;
    require(source->read(source->info().region(), context).contiguous().shape() == source->info().shape(),
            "the voxels are as described");
  }
}

void read_file_of(std::string_view bytes, const ReadOptions& options = {}) {
  static const ScratchFolder folder;
  std::filesystem::remove(folder / "a.pt");
  read_all(folder.write("a.pt", bytes), options);
}

// One entry of a fixture is fuzzed, and the others stay.
FuzzTarget first_entry_of(const std::string& name) {
  return {[name] { return Seeds{entries_of(name).front().second}; },
          [entries = entries_of(name)](std::string_view bytes) mutable {
            entries.front().second = bytes;
            read_file_of(zipped(entries));
          }};
}

FuzzTarget whole_files(const Seeds& seeds, const ReadOptions& options = {}) {
  return {[=] { return seeds; }, [=](std::string_view bytes) { read_file_of(bytes, options); }};
}

void read_dump(std::string_view record) {
  static const ScratchFolder folder;
  if (create_directory(folder / "dump_tensor_data"))
    copy(fixture("bfloat16.npy"), folder / "dump_tensor_data/a.npy");
  folder.write("dump.json", record);
  read_all(folder.path());
}

}  // namespace

std::map<std::string, FuzzTarget> fuzz_targets() {
  const std::string values(64, '\1');
  return {
      {"pickle", first_entry_of("all.pt")},
      {"nested_pickle", first_entry_of("nested.pt")},
      {"npz", first_entry_of("all.npz")},
      {"zip", whole_files({file_bytes(fixture("all.pt")), file_bytes(fixture("all.npz"))})},
      {"safetensors", whole_files({file_bytes(fixture("all.safetensors"))})},
      {"atb",
       whole_files({"$Version=1.0\nformat=1\ndtype=27\ndims=2,2,2,4\n$Object.data=0,64\n$End=1\n" + values,
                    "format=3\ndtype=1\ndims=1,1,2,2,8\n$End=1\n" + values,
                    "format=29\ndtype=2\ndims=1,3,1,1,4,4\n$End=1\n" + values.substr(16)},
                   {.true_shape = {1, 3, 2, 2}})},
      {"dump",
       {[] { return Seeds{R"({"task": "tensor", "data": {"a": [{"Max": NaN, "data_name": "a.npy"}]}})"}; },
        read_dump}}};
}

}  // namespace voxscope::testing

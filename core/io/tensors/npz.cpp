// A zip of .npy files.

#include "core/data/error.h"
#include "core/data/module.h"
#include "core/io/arrays/npy.h"
#include "core/io/files/bytes.h"
#include "core/io/tensors/blocked_layouts.h"
#include "core/io/tensors/zip_archive.h"

namespace voxscope {
namespace {

StoredTensor describe_entry(const std::shared_ptr<const ZipArchive>& zip, Index entry) {
  const Index bytes = zip->entries()[entry].bytes;
  Index position = 0;
  StoredTensor tensor = parse_npy_header([&](Index count) {
    if (position + count > bytes) fail(ErrorCode::bad_file, "the array's header is truncated");
    std::string read(count, '\0');
    zip->read(entry, std::exchange(position, position + count), std::as_writable_bytes(std::span(read)));
    return read;
  });
  if (claimed_bytes(tensor.encoding.dtype, tensor.shape) > static_cast<double>(bytes - position))
    fail(ErrorCode::bad_file, "the array of shape {} is truncated; save it again", describe(tensor.shape));
  tensor.is_batch = true;
  tensor.read = [zip, entry, position, tensor](const Context&) {
    const Shape& shape = tensor.shape;
    const Tensor elements(tensor.encoding.dtype,
                          tensor.column_major ? Shape(shape.rbegin(), shape.rend()) : shape);
    decode(tensor.encoding, elements, [&](const Tensor& into) { zip->read(entry, position, into.bytes()); });
    zip->close_if_small();
    return tensor.column_major ? with_axes_reversed(elements) : elements;
  };
  return tensor;
}

TensorList list_npz(const std::filesystem::path& path, const Context& context) {
  const std::shared_ptr<const ZipArchive> zip = module_table<ZipModule>().open(path);
  TensorList list;
  for (Index i = 0; i < std::ssize(zip->entries()); ++i) {
    context.check_stop();
    const std::string& name = zip->entries()[i].name;
    if (!name.ends_with(".npy")) continue;
    StoredTensor& tensor = list.tensors.emplace_back();
    try {
      tensor = describe_entry(zip, i);
    } catch (const Error& error) {
      tensor.problem = error.what();
    }
    tensor.name = tensor.member = name.substr(0, name.size() - 4);
    tensor.file = path;
  }
  zip->close_if_small();
  return list;
}

// By the name of the first entry.
bool is_npz(const Probe& probe) {
  const std::string_view head = probe.head();
  return head.size() > 30 && head.starts_with("PK\3\4") &&
         head.substr(30, integer_at<std::uint16_t>(head, 26)).ends_with(".npy");
}

}  // namespace

Format npz_format() {
  return tensor_format<list_npz>({.name = "NumPy archive", .extensions = {".npz"}, .recognises = is_npz});
}

}  // namespace voxscope

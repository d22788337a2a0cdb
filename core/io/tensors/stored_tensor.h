#pragma once

#include "core/io/format.h"

// Files and folders of named arrays, as frameworks and accelerator tools dump them.
namespace voxscope {

constexpr Index most_tensors = 1 << 20;
constexpr Index most_tensor_axes = 16;

/// An array in a file, whose elements have not been read.
struct StoredTensor {
  /// Within the archive or the folder.
  std::string name;
  /// The file that holds it, and its name there.
  std::filesystem::path file;
  std::string member;
  Encoding encoding;
  Shape shape;
  /// What the file says of the axes: "NHWC", "NC1HWC0". Empty if nothing.
  std::string layout;
  /// From a framework, whose four axes are most often NCHW.
  bool is_batch = true;
  Notices notices;
  /// Where the elements lie in `file`, unless `read` gives them.
  Index offset = 0;
  Packing packing = Packing::none;
  bool column_major = false;
  std::function<Tensor(const Context& context)> read;
  /// Why it cannot be read, or empty.
  std::string problem;
  /// `file` is for `open_file`, and nothing else is known of it.
  bool is_image = false;
};

struct TensorList {
  std::vector<StoredTensor> tensors;
  bool in_execution_order = false;
};

/// Whether it is a folder of tensors or volumes, or a file of a format that names its tensors.
bool may_hold_tensors(const std::filesystem::path& path);
/// Of such a path. Errors name it.
TensorList list_tensors(const std::filesystem::path& path, const Context& context = {});

/// As `open_file`, of one that is listed.
ImageFile open_tensor(const StoredTensor& tensor, const ReadOptions& options, const Context& context = {});

// For the formats themselves.

/// The header of an image, in the axes and layout that the options or the file give.
ImageFile tensor_image_file(const StoredTensor& tensor, const ReadOptions& options);

/// The one that `options.member` names, or the only one.
ImageFile open_member(const TensorList& list, const ReadOptions& options, const Context& context);
std::vector<Member> members_of(const TensorList& list);

/// A format that lists its tensors with `list`.
template <TensorList (*list)(const std::filesystem::path&, const Context&)>
Format tensor_format(Format format) {
  format.list_tensors = list;
  format.open = [](const std::filesystem::path& path, const ReadOptions& options, const Context& context) {
    return open_member(list(path, context), options, context);
  };
  format.list_members = [](const std::filesystem::path& path, const Context& context) {
    return members_of(list(path, context));
  };
  format.holds_arrays = true;
  return format;
}

/// Refuses more than `most_tensor_axes` axes, a negative extent, and more than 2^48 bytes.
void check_tensor_shape(DType dtype, const Shape& shape);

/// Whether most of the first files in a folder are tensors, or with `volumes` also NIfTI and its like.
bool is_tensor_folder(const std::filesystem::path& path, bool volumes);
TensorList list_folder(const std::filesystem::path& folder, const Context& context);

/// "layer2" comes before "layer10".
bool in_natural_order(std::string_view a, std::string_view b);

}  // namespace voxscope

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
  /// The dump names it, and holds no values for it.
  bool is_unsaved = false;
  /// For 8-bit floats, which `read` widens: the step after 1.
  double narrow_epsilon = 0;
};

/// What gave the order of a list, from the surest to none.
enum class TensorOrder { recorded, archive, numbers, times, unknown };

struct TensorList {
  std::vector<StoredTensor> tensors;
  TensorOrder order = TensorOrder::archive;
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

/// Makes a tensor whose bytes are 8-bit floats one of float32. False unless PyTorch has such a `type`.
bool widen_float8(StoredTensor& tensor, std::string_view type);

/// Whether it is complex or has over five axes. It then opens only to be compared, or with five axes named:
/// real and imaginary parts lie along a last axis, and the leading axes are merged.
bool needs_folding(const StoredTensor& tensor);

/// Sorts by the numbers in their names, if each has some and no two have the same.
bool sort_by_numbers(std::vector<StoredTensor>& tensors);

/// "layer2" comes before "layer10".
bool in_natural_order(std::string_view a, std::string_view b);

}  // namespace voxscope

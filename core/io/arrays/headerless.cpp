// Bare elements with no header, as accelerator tools dump them.

#include <algorithm>

#include "core/data/error.h"
#include "core/io/tensors/stored_tensor.h"

namespace voxscope {
namespace {

ImageFile open_headerless(const std::filesystem::path& path, const ReadOptions& options,
                          const Context& /*context*/) {
  const Shape& shape = options.raw_shape;
  if (!options.raw_dtype || shape.empty()) {
    fail(ErrorCode::missing_argument, "a file with no header needs both {} and {}", option("raw-shape"),
         option("raw-dtype"));
  }
  if (std::ranges::min(shape) < 1) {
    fail(ErrorCode::bad_argument, "{} is {}; every length must be at least 1", option("raw-shape"),
         describe(shape));
  }
  const InputFile file(path, Packing::none);
  // The size is the only check there is on the shape and the type, so spare bytes are refused too.
  const double bytes = claimed_bytes(*options.raw_dtype, shape);
  if (bytes != static_cast<double>(file.stored_size())) {
    fail(ErrorCode::bad_argument, "shape {} of {} takes {:.0f} bytes, and the file has {}; check {} and {}",
         describe(shape), name(*options.raw_dtype), bytes, file.stored_size(), option("raw-shape"),
         option("raw-dtype"));
  }
  return tensor_image_file(
      {.file = path, .encoding = {*options.raw_dtype}, .shape = shape, .is_batch = false}, options);
}

}  // namespace

Format headerless_format() {
  return {
      .name = "Bare voxels",
      .extensions = {".bin", ".raw"},
      .recognises =
          [](const Probe& probe) { return probe.options().raw_dtype || !probe.options().raw_shape.empty(); },
      .open = open_headerless,
      .holds_arrays = true,
      .has_signature = false};
}

}  // namespace voxscope

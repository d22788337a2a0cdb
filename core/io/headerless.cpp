// Bare elements with no header, as accelerator tools dump them.

#include <algorithm>

#include "core/data/error.h"
#include "core/io/array_axes.h"
#include "core/io/format.h"
#include "core/io/raw_voxels.h"

namespace voxscope {

OpenedImage open_headerless(const std::filesystem::path& path, const ReadOptions& options,
                            const Context& context) {
  const Shape& shape = options.raw_shape;
  if (!options.raw_dtype || shape.empty()) {
    fail(ErrorCode::missing_argument, "a file with no header needs both --raw-shape and --raw-dtype");
  }
  if (std::ranges::min(shape) < 1) {
    fail(ErrorCode::bad_argument, "--raw-shape is {}; every length must be at least 1", describe(shape));
  }
  InputFile file(path, Packing::none);
  // The size is the only check there is on the shape and the type, so spare bytes are refused too.
  const double bytes = claimed_bytes(*options.raw_dtype, shape);
  if (bytes != static_cast<double>(file.stored_size())) {
    fail(ErrorCode::bad_argument,
         "shape {} of {} takes {:.0f} bytes, and the file has {}; check --raw-shape and --raw-dtype",
         describe(shape), name(*options.raw_dtype), bytes, file.stored_size());
  }
  const ArrayLayout layout = array_layout(*options.raw_dtype, shape, options.axes);
  return {open_raw(file, {.dtype = *options.raw_dtype}, layout.info, layout.axes, context), layout.warnings};
}

}  // namespace voxscope

#include "core/io/tensors/blocked_layouts.h"

#include <algorithm>
#include <numeric>

#include "core/data/error.h"

namespace voxscope {
namespace {

// The stored axes in the order in which neighbours join, and the shape that they then make, padding included.
struct Joined {
  std::vector<int> order;
  Shape padded;
  /// For each axis of that, the size of its blocks.
  Shape blocks;
};

Joined joined(const std::string& layout, const Shape& stored) {
  const int rank = static_cast<int>(stored.size());
  if (layout == "NC1HWC0" && rank == 5)
    return {{0, 1, 4, 2, 3}, {stored[0], stored[1] * stored[4], stored[2], stored[3]}, {1, stored[4], 1, 1}};
  if (layout == "NDC1HWC0" && rank == 6) {
    return {{0, 2, 5, 1, 3, 4},
            {stored[0], stored[2] * stored[5], stored[1], stored[3], stored[4]},
            {1, stored[5], 1, 1, 1}};
  }
  if (layout != "FRACTAL_NZ" || rank < 4) {
    fail(ErrorCode::bad_argument, "the stored shape is {}, and {} has the axes {}", describe(stored), layout,
         layout == "NC1HWC0" ? "N, C1, H, W, C0"
                             : (layout == "NDC1HWC0" ? "N, D, C1, H, W, C0" : "..., N1, M1, M0, N0"));
  }
  const int n1 = rank - 4;
  Joined matrices{std::vector<int>(n1), {stored.begin(), stored.begin() + n1}, Shape(n1, 1)};
  std::ranges::iota(matrices.order, 0);
  matrices.order.append_range(std::array{n1 + 1, n1 + 2, n1, n1 + 3});
  matrices.padded.append_range(std::array{stored[n1 + 1] * stored[n1 + 2], stored[n1] * stored[n1 + 3]});
  matrices.blocks.append_range(std::array{stored[n1 + 2], stored[n1 + 3]});
  return matrices;
}

// ATB records a matrix as (batch, N1, M1 x M0, N0), which is the same bytes.
Shape with_rows_in_blocks(const std::string& layout, Shape stored, const Shape& true_shape) {
  const bool rows_joined = layout == "FRACTAL_NZ" && stored.size() == 4 && stored[2] % 16 == 0 &&
                           true_shape.size() >= 2 &&
                           stored[2] == divide_up(true_shape.rbegin()[1], 16) * 16 &&
                           stored[1] == divide_up(true_shape.back(), std::max<Index>(1, stored[3])) &&
                           (true_shape.size() == 3 || stored[0] == 1);
  if (!rows_joined) return stored;
  stored = {stored[0], stored[1], stored[2] / 16, 16, stored[3]};
  if (true_shape.size() == 2) stored.erase(stored.begin());
  return stored;
}

}  // namespace

bool is_blocked_layout(const std::string& layout) {
  return layout == "NC1HWC0" || layout == "NDC1HWC0" || layout == "FRACTAL_NZ";
}

Shape unblocked_shape(const std::string& layout, const Shape& stored, const Shape& true_shape) {
  const auto [order, padded, blocks] = joined(layout, with_rows_in_blocks(layout, stored, true_shape));
  if (true_shape.empty()) {
    fail(ErrorCode::missing_argument, "{} pads its blocks, so give the shape without padding, such as {}",
         layout, option("true-shape", join(padded, ",")));
  }
  bool fits = true_shape.size() == padded.size();
  for (std::size_t axis = 0; fits && axis < padded.size(); ++axis)
    fits = true_shape[axis] <= padded[axis] && true_shape[axis] > padded[axis] - blocks[axis];
  if (!fits) {
    fail(ErrorCode::bad_argument, "{} is {}, but {} in {} holds {}, less the padding of its last blocks",
         option("true-shape"), describe(true_shape), describe(stored), layout, describe(padded));
  }
  return true_shape;
}

Tensor unblocked(const std::string& layout, const Tensor& stored, const Shape& shape) {
  const Tensor blocks = stored.reshape(with_rows_in_blocks(layout, stored.shape(), shape));
  const Joined whole = joined(layout, blocks.shape());
  const Tensor padded = blocks.permute(whole.order).reshape(whole.padded);
  return padded.view(shape, padded.strides());
}

Tensor with_axes_reversed(const Tensor& tensor) {
  return tensor.permute({std::from_range, std::views::iota(0, tensor.rank()) | std::views::reverse});
}

}  // namespace voxscope

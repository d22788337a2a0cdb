#include "ops/contract/layout.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/data/error.h"

namespace voxscope {
namespace {

// In the order of Layout.
constexpr std::array<std::string_view, 7> names{"untagged", "ND", "NCL", "NCHW", "NHWC", "NCDHW", "NDHWC"};

bool is_channels_last(Layout layout) {
  return layout == Layout::nhwc || layout == Layout::ndhwc;
}

}  // namespace

std::string name(Layout layout) {
  return std::string(names.at(std::to_underlying(layout)));
}

std::optional<Layout> layout_named(std::string_view spelling) {
  const auto position = std::ranges::find(names, uppercase(spelling)) - names.begin();
  if (position == std::ssize(names)) return std::nullopt;
  return static_cast<Layout>(position);
}

void require_layouts(const Layouts& layouts, const std::vector<Layout>& accepted) {
  if (layouts.input != layouts.output) {
    fail(ErrorCode::bad_argument, "the input's layout is {} and the output's {}; they must be equal",
         name(layouts.input), name(layouts.output));
  }
  if (layouts.input == Layout::untagged || std::ranges::contains(accepted, layouts.input)) return;
  std::vector<std::string> choices;
  for (const Layout layout : accepted) choices.push_back(name(layout));
  fail(ErrorCode::bad_argument, "the layout is {}; at this rank use {}", name(layouts.input),
       either(choices));
}

void require_sizes(std::string_view argument, const Shape& sizes, int length) {
  if (std::ssize(sizes) != length || std::ranges::min(sizes) < 1) {
    fail(ErrorCode::bad_argument, "{} is {}; give {} extents, each at least 1", argument, describe(sizes),
         length);
  }
}

Shape channels_first(Shape shape, Layout layout) {
  if (is_channels_last(layout)) std::rotate(shape.begin() + 1, shape.end() - 1, shape.end());
  return shape;
}

Shape listed_in(Layout layout, Shape shape) {
  if (is_channels_last(layout)) std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
  return shape;
}

Tensor with_image_axes(const Tensor& tensor, int axes, Layout layout) {
  Tensor view = tensor.view(channels_first(tensor.shape(), layout), channels_first(tensor.strides(), layout));
  if (view.rank() == axes + 1) view = view.insert_axis(frame_axis);
  return axes == 2 ? view.insert_axis(z_axis) : view;
}

}  // namespace voxscope

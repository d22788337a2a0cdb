#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/data/tensor.h"

namespace [[gnu::visibility("default")]] voxscope {

/// The order in which a spatial operator's shapes are listed. Only `nhwc` and `ndhwc` put the channels last.
enum class Layout {
  untagged,  ///< Channels first, under whichever name the operator takes.
  nd,
  ncl,
  nchw,
  nhwc,
  ncdhw,
  ndhwc,
};

/// The two must be equal. They are apart because a caller of CANN tags each tensor.
struct Layouts {
  Layout input = Layout::untagged;
  Layout output = input;
};

/// "NCHW".
std::string name(Layout layout);
std::optional<Layout> layout_named(std::string_view spelling);

void require_layouts(const Layouts& layouts, const std::vector<Layout>& accepted);

/// Refuses a list of extents unless it has `length` entries, none below 1.
void require_sizes(std::string_view argument, const Shape& sizes, int length);

/// A shape that is listed in `layout`, as N, C, (D,) H, W; and the reverse.
Shape channels_first(Shape shape, Layout layout);
Shape listed_in(Layout layout, Shape shape);

/// A view with the five image axes, of a tensor with `axes` spatial ones and perhaps no batch axis.
Tensor with_image_axes(const Tensor& tensor, int axes, Layout layout);

}  // namespace voxscope

#include "app/library/snapshot/snapshot.h"

#include <algorithm>
#include <cmath>

#include "app/library/snapshot/panels.h"
#include "core/base/text.h"
#include "core/data/axis_order.h"
#include "core/data/field_of_view.h"
#include "core/document/contrast.h"
#include "core/document/paint.h"
#include "ops/filters/onto_grid.h"
#include "ops/sources/channels.h"
#include "ops/sources/masks.h"

namespace voxscope {
namespace {

// One slice of the first frame, as a picture.
SourcePtr slice_of(const Source& image, int across, Index index, const Context& context) {
  Region region = image.info().region();
  region[frame_axis] = {0, 1};
  region[tensor_axis(across)] = {index, index + 1};
  Image slice{image.info(), image.read(region, context)};
  slice.info.set_shape(slice.voxels.shape());
  return as_upright_picture(array_source(slice));
}

// Some channels of a picture, as the window draws them.
std::vector<Rgba> painted(const Source& slice, Span channels, const Paint& paint, const Context& context) {
  Region region = slice.info().region();
  region[channel_axis] = channels;
  const Tensor values = slice.read(region, context).contiguous();
  return paint_slice(
             {.values = values.reshape({channels.size(), slice.info().size[1], slice.info().size[0]})}, paint,
             context)
      .pixels;
}

Tensor greys_of(const Source& slice, const ValueRange& window, const Context& context) {
  const ImageInfo& info = slice.info();
  const Paint paint{.colour_map = info.inverted ? ColourMap::inverted : ColourMap::grey, .window = window};
  Tensor pixels(DType::uint8, {info.size[1], info.size[0], 3});
  for (auto* next = pixels.data<std::uint8_t>();
       const Rgba& pixel : painted(slice, shown_volume(info, {})[channel_axis], paint, context))
    next = std::copy_n(pixel.begin(), 3, next);
  return pixels;
}

// Later layers lie on top.
Tensor colours_of(const SourcePtr& slice, const Context& context) {
  const SourcePtr labels = has_colour_labels(slice->info()) ? packed_colours(slice) : slice;
  const ImageInfo& info = labels->info();
  Tensor pixels(DType::uint8, {info.size[1], info.size[0], 4});
  fill_with(pixels, 0);
  for (Index layer = 0; layer < info.channels; ++layer) {
    const Paint paint{.labels = true, .palette = label_colours(info.meaning, layer)};
    std::ranges::transform(painted(*labels, {layer, layer + 1}, paint, context),
                           std::span(pixels.data<Rgba>(), pixels.count() / 4), pixels.data<Rgba>(),
                           [](const Rgba& over, const Rgba& under) { return over[3] > 0 ? over : under; });
  }
  return pixels;
}

Index3 chosen_slices(const Index3& size, const SourcePtr& labels, const Context& context) {
  Index3 chosen{size[0] / 2, size[1] / 2, size[2] / 2};
  if (!labels) return chosen;
  for (int axis = 0; const std::vector<Index>& counts : count_in_slices(*mask_of(labels), context)) {
    // Of several that are equally full, the middle one.
    const Index most = std::ranges::max(counts);
    std::vector<Index> fullest;
    for (Index i = 0; i < std::ssize(counts); ++i) {
      if (counts[i] == most) fullest.push_back(i);
    }
    chosen[axis++] = fullest[fullest.size() / 2];
  }
  return chosen;
}

}  // namespace

Image snapshot(const SourcePtr& image, const SnapshotOptions& options, const Context& context) {
  const ImageInfo& info = image->info();
  const bool is_own_overlay = info.kind == Kind::labels && !info.colour && !options.labels;
  const SourcePtr labels =
      options.labels ? moved_onto(info, options.labels, context) : (is_own_overlay ? image : nullptr);
  const ValueRange window =
      options.window ? *options.window : measure_contrast(*image, {}, context).automatic;
  const Index3 chosen = chosen_slices(info.size, labels, context);
  const std::array<int, 3> nearest =
      info.oriented ? info.geometry.nearest_patient_axes() : std::array{0, 1, 2};

  std::vector<SlicePanel> panels;
  std::vector<Vec3> extents;
  for (const int lps : {2, 1, 0}) {
    const auto across = static_cast<int>(std::ranges::find(nearest, lps) - nearest.begin());
    if (std::ranges::min(info.size) == 1 && (info.size[across] > 1 || !panels.empty())) continue;
    const SourcePtr slice = slice_of(*image, across, chosen[across], context);
    extents.push_back(extent_of(slice->info()));
    panels.push_back(
        {.pixels = greys_of(*slice, is_own_overlay ? ValueRange{0, INFINITY} : window, context),
         .overlay =
             labels ? colours_of(slice_of(*labels, across, chosen[across], context), context) : Tensor(),
         .letters = info.oriented ? std::array{"APSI", "RLSI", "RLAP"}.at(lps) : "",
         .caption = info.size[across] > 1 ? text("{} = {}", "xyz"[across], chosen[across]) : ""});
  }
  // One scale for all, at which none is taller than the picture or more than twice as wide.
  double longest = 0;
  for (const Vec3& extent : extents) longest = std::max({longest, extent[0] / 2, extent[1]});
  for (auto extent = extents.begin(); SlicePanel& panel : panels) {
    panel.width = static_cast<Index>(std::max(1.0, std::round((*extent)[0] / longest * options.height)));
    panel.height = static_cast<Index>(std::max(1.0, std::round((*extent++)[1] / longest * options.height)));
  }
  const Tensor pixels = draw_panels(panels, options.height, context);
  Image picture = image_of(pixels.permute({2, 0, 1}).insert_axis(1).insert_axis(0));
  picture.info.colour = true;
  picture.info.has_spacing = false;
  return picture;
}

}  // namespace voxscope

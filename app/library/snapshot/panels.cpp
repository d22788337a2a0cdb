#include "app/library/snapshot/panels.h"

#include "app/library/snapshot/lettering.h"
#include "core/io/pictures/picture.h"
#include "ops/filters/filters.h"

namespace voxscope {
namespace {

constexpr Index margin = 20;

Tensor resized(const Tensor& pixels, const SlicePanel& panel, const char* method, const Context& context) {
  Image picture = image_of(pixels.permute({2, 0, 1}).insert_axis(1).insert_axis(0));
  picture.info.state_kind(Kind::image);
  const Vec3 size = to_vec3({panel.width, panel.height, 1});
  const FilterSpec& resample = filter_named("resample");
  const Settings settings{{{"size", Numbers(std::from_range, size)}, {"method", method}, {"dtype", "same"}}};
  return pixels_of(*resample.apply(array_source(picture), complete(resample, settings), context).image,
                   context);
}

void tint(const Tensor& pixels, const Tensor& overlay) {
  const Index width = pixels.extent(1);
  const Index height = pixels.extent(0);
  const auto colour_at = [&](Index x, Index y) {
    return overlay
        .data<Rgba>()[std::clamp<Index>(y, 0, height - 1) * width + std::clamp<Index>(x, 0, width - 1)];
  };
  for (Index y = 0; y < height; ++y) {
    for (Index x = 0; x < width; ++x) {
      const Rgba colour = colour_at(x, y);
      if (colour[3] == 0) continue;
      const bool on_border = colour_at(x - 1, y) != colour || colour_at(x + 1, y) != colour ||
                             colour_at(x, y - 1) != colour || colour_at(x, y + 1) != colour;
      std::uint8_t* pixel = pixels.data<std::uint8_t>() + 3 * (y * width + x);
      for (int part = 0; part < 3; ++part)
        pixel[part] = std::lround(std::lerp(pixel[part], colour[part], on_border ? 1 : 0.22));
    }
  }
}

void draw_panel(const SlicePanel& panel, const Tensor& picture, Span columns, const Context& context) {
  const Index left = columns.begin + (columns.size() - panel.width) / 2;
  const Index top = (picture.extent(0) - margin - panel.height) / 2;
  const Tensor slice = resized(panel.pixels, panel, "linear", context);
  if (panel.overlay) tint(slice, resized(panel.overlay, panel, "nearest", context));
  copy(slice, picture.slice(0, {top, top + panel.height}).slice(1, {left, left + panel.width}));

  const Index x = left + panel.width / 2;
  const Index y = top + panel.height / 2;
  const std::array<Index3, 4> sides{{{left - margin / 2, y},
                                     {left + panel.width + margin / 2, y},
                                     {x, top - margin / 2},
                                     {x, top + panel.height + margin / 2}}};
  for (std::size_t side = 0; side < panel.letters.size(); ++side)
    write_centred(picture, panel.letters.substr(side, 1), sides.at(side)[0], sides.at(side)[1]);
  write_centred(picture, panel.caption, x, picture.extent(0) - margin / 2);
}

}  // namespace

Tensor draw_panels(const std::vector<SlicePanel>& panels, Index height, const Context& context) {
  const auto width_of = [](const SlicePanel& panel) { return std::max<Index>(panel.width, 80) + 2 * margin; };
  Index width = 0;
  for (const SlicePanel& panel : panels) width += width_of(panel);
  const Tensor picture(DType::uint8, {height + 3 * margin, width, 3});
  for (Index part = 0; const double level : {16, 17, 20}) {
    fill_with(picture.slice(2, {part, part + 1}), level);
    ++part;
  }
  for (Index left = 0; const SlicePanel& panel : panels) {
    draw_panel(panel, picture, {left, left + width_of(panel)}, context);
    left += width_of(panel);
  }
  return picture;
}

}  // namespace voxscope

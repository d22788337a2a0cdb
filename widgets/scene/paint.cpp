#include <algorithm>
#include <cmath>

#include "widgets/scene/slice.h"

namespace voxscope {
namespace {

constexpr std::uint8_t outlined_fill = 50;
// Beyond this, borders would be a haze that is slow to draw.
constexpr std::size_t most_borders = 200'000;

std::uint8_t level_of(double value, const Window& window) {
  const double level = (value - window.low) * (255 / (window.high - window.low)) + 0.5;
  return level > 0 ? static_cast<std::uint8_t>(std::min(level, 255.0)) : 0;
}

void paint_labels(std::span<const double> values, const Paint& paint, Rgba* pixels) {
  for (const double value : values) {
    Rgba colour = paint.palette[label_entry(value)];
    if (paint.outline) colour[3] = std::min(colour[3], outlined_fill);
    *pixels++ = colour;
  }
}

void paint_intensities(std::span<const double> values, const Paint paint, Rgba* pixels) {
  const ColourTable& colours = colours_of(paint.colour_map);
  for (const double value : values) {
    const bool clear = std::isnan(value) || value == Slice::outside ||
                       (paint.clear_below_window && value <= paint.window.low);
    *pixels++ = clear ? Rgba{} : colours[level_of(value, paint.window)];
  }
}

// Grey and alpha, RGB or RGBA, one channel after another.
void paint_colours(std::span<const double> values, Index channels, const Paint& paint, Rgba* pixels) {
  const Index count = std::ssize(values) / channels;
  for (Index i = 0; i < count; ++i) {
    for (Index part = 0; part < 3; ++part)
      pixels[i][part] = level_of(values[(channels < 3 ? 0 : part) * count + i], paint.window);
    pixels[i][3] = channels % 2 == 0
                       ? level_of(values[(channels - 1) * count + i], {0, std::max(paint.window.high, 1e-30)})
                       : 255;
    if (std::isnan(values[i]) || values[i] == Slice::outside) pixels[i] = {};
  }
}

void mark_non_finite(std::span<const double> values, Index channels, Rgba* pixels) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i]))
      pixels[i % (values.size() / channels)] = std::isnan(values[i]) ? nan_colour : infinity_colour;
  }
}

void trace_borders(Picture& picture, const ColourTable& palette) {
  const Index columns = picture.slice.columns();
  const Index rows = picture.slice.rows();
  const std::vector<double> labels = picture.slice.values.values();
  for (Index i = 0; i < rows * columns && picture.border_colours.size() < most_borders; ++i) {
    const std::uint8_t entry = label_entry(labels[i]);
    if (entry == 0) continue;
    const Index x = i % columns;
    const Index y = i / columns;
    for (const auto& [dx, dy] : {std::pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
      const bool inside = x + dx >= 0 && x + dx < columns && y + dy >= 0 && y + dy < rows;
      if (inside && labels[i + dy * columns + dx] == labels[i]) continue;
      // Just inside its own voxel, so that both colours of a border show when zoomed in.
      for (const float end : {-0.5F, 0.5F}) {
        picture.border_ends.append_range(
            std::array{x + 0.45F * dx + end * dy, y + 0.45F * dy + end * dx, 0.0F});
      }
      picture.border_colours.push_back(palette[entry]);
    }
  }
}

}  // namespace

Picture paint_slice(Slice slice, const Paint& paint, const Context& context) {
  Picture picture{.slice = std::move(slice)};
  const Tensor& values = picture.slice.values;
  const Index columns = picture.slice.columns();
  const Index channels = values.extent(0);
  picture.pixels.resize(columns * picture.slice.rows());
  const std::vector<Span> bands = pieces({0, picture.slice.rows()}, divide_up(1 << 13, columns));
  parallel_for(std::ssize(bands), context, [&](Index i) {
    const std::vector<double> band = values.slice(1, bands[i]).values();
    Rgba* pixels = &picture.pixels[bands[i].begin * columns];
    if (channels > 1) {
      paint_colours(band, channels, paint, pixels);
    } else {
      (paint.labels ? paint_labels(band, paint, pixels) : paint_intensities(band, paint, pixels));
    }
    if (paint.marks_non_finite) mark_non_finite(band, channels, pixels);
  });
  if (paint.labels && paint.outline && channels == 1) trace_borders(picture, paint.palette);
  return picture;
}

}  // namespace voxscope

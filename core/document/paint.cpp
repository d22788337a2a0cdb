#include "core/document/paint.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/data/field_of_view.h"

namespace voxscope {
namespace {

constexpr std::uint8_t outlined_fill = 50;
// Beyond this, borders would be a haze that is slow to draw.
constexpr std::size_t most_borders = 200'000;

std::uint8_t level_of(double value, const ValueRange& window) {
  const double level = (value - window.low) * (255 / (window.high - window.low)) + 0.5;
  return level > 0 ? static_cast<std::uint8_t>(std::min(level, 255.0)) : 0;
}

// Each side of zero has half of the colours. Blue and red start where the clear values end.
std::uint8_t centred_level(double value, const Paint& paint) {
  const ValueRange start =
      paint.colour_map == ColourMap::blue_red ? paint.clear.value_or(ValueRange{0, 0}) : ValueRange{0, 0};
  return value < 0 ? level_of(value, {paint.window.low, std::max(start.low, 0.999 * paint.window.low)}) / 2
                   : 128 + level_of(value, {std::clamp(start.high, 0.0, 0.999 * paint.window.high),
                                            paint.window.high}) /
                               2;
}

void paint_labels(std::span<const double> values, const Paint& paint, Rgba* pixels) {
  for (const double value : values) {
    Rgba colour = paint.shown_labels.shows(value) ? paint.palette[label_entry(value)] : Rgba{};
    if (paint.outline) colour[3] = std::min(colour[3], outlined_fill);
    *pixels++ = colour;
  }
}

Rgba colour_in(const ColourTable& colours, double value, const Paint& paint) {
  if (std::isnan(value) || value == Slice::outside ||
      (paint.clear && value >= paint.clear->low && value <= paint.clear->high))
    return {};
  return colours[is_centred(paint.colour_map) ? centred_level(value, paint) : level_of(value, paint.window)];
}

void paint_intensities(std::span<const double> values, const Paint& paint, Rgba* pixels) {
  const ColourTable& colours = colours_of(paint.colour_map);
  for (const double value : values) *pixels++ = colour_in(colours, value, paint);
}

// The squares are cubes in the world, so they hold still while a grid changes.
void clear_squares(const Slice& slice, Span rows, double side, Rgba* pixels) {
  const Vec3 step = (1 / side) * slice.geometry.axes[0];
  for (Index y = rows.begin; y < rows.end; ++y) {
    const Vec3 start = (1 / side) * slice.geometry.to_world(to_vec3({0, y, 0}));
    for (Index x = 0; x < slice.columns(); ++x, ++pixels) {
      double squares = 0;
      for (int axis = 0; axis < 3; ++axis) squares += std::floor(start[axis] + x * step[axis] + 1e-6);
      if (std::fmod(squares, 2) != 0) *pixels = {};
    }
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

void trace_borders(Picture& picture, const Tensor& plane, const ColourTable& palette,
                   const LabelChoice& shown) {
  const Index columns = picture.slice.columns();
  const Index rows = picture.slice.rows();
  const std::vector<double> labels = plane.values();
  for (Index i = 0; i < rows * columns && picture.border_colours.size() < most_borders; ++i) {
    const std::uint8_t entry = label_entry(labels[i]);
    if (entry == 0 || !shown.shows(labels[i])) continue;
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

Tensor Slice::cell_at(const Vec3& world) const {
  const auto [column, row, depth] = nearest_voxel(geometry, world);
  if (column < 0 || column >= columns() || row < 0 || row >= rows()) return {};
  const Tensor cell = values.slice(1, {row, row + 1}).slice(2, {column, column + 1});
  return !of_voxels && cell.values()[0] == outside ? Tensor() : cell;
}

std::vector<double> Slice::values_at(const Vec3& world) const {
  const Tensor cell = cell_at(world);
  return cell ? cell.values() : std::vector<double>{};
}

Rgba Paint::colour_of(double value) const {
  return colour_in(colours_of(colour_map), value, *this);
}

std::string Paint::key() const {
  const ValueRange through = clear.value_or(ValueRange{1, 0});
  std::string words =
      text("{} {} {} {} {} {} {} {} {} {}", labels, outline, std::to_underlying(colour_map), window.low,
           window.high, through.low, through.high, marks_non_finite, square_mm, shown_labels.only);
  for (const double label : shown_labels.listed) words += text(" {}", label);
  words.append_range(palette | std::views::join);
  return words;
}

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
    if (paint.square_mm > 0) clear_squares(picture.slice, bands[i], paint.square_mm, pixels);
  });
  if (paint.labels && paint.outline && channels == 1)
    trace_borders(picture, values, paint.palette, paint.shown_labels);
  for (Index layer = 0; const std::optional<ColourTable>& palette : paint.layer_palettes) {
    if (palette && picture.slice.layers)
      trace_borders(picture, picture.slice.layers.slice(0, {layer, layer + 1}), *palette, {});
    ++layer;
  }
  return picture;
}

}  // namespace voxscope

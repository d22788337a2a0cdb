// Whether the indices of a picture with a palette are labels, or only a way to store a photograph.

#include <algorithm>
#include <ranges>

#include "core/io/pictures/picture.h"
#include "core/io/properties.h"

namespace voxscope {
namespace {

using Indices = std::span<const std::uint8_t>;

// Of runs of one index along the rows. Counting these rather than pixels keeps a plain background out of it.
struct Texture {
  Index runs = 0;
  /// Runs of one pixel.
  Index specks = 0;
  /// Runs that touch none of their index in the row above, of which each patch has at least one.
  Index patches = 0;
  /// How often each index lies beside or below each other one.
  std::vector<std::array<Index, 256>> borders{256};
};

Texture texture_of(Indices indices, Index width) {
  Texture texture;
  for (Index start = 0; start < std::ssize(indices); start += width) {
    const Indices row = indices.subspan(start, width);
    const Indices above = indices.subspan(std::max<Index>(0, start - width), width);
    for (Index x = 0, end = 0; x < width; x = end) {
      bool continues = false;
      for (; end < width && row[end] == row[x]; ++end) {
        continues |= start > 0 && above[end] == row[x];
        if (above[end] != row[x]) ++texture.borders[row[x]][above[end]];
      }
      if (end < width) ++texture.borders[row[x]][row[end]];
      ++texture.runs;
      texture.specks += end - x == 1 ? 1 : 0;
      texture.patches += continues ? 0 : 1;
    }
  }
  return texture;
}

// The share of borders that lead from a colour to one of the `nearest` that are most like it.
double gentle_share(const Texture& texture, const Palette& palette, std::vector<int> colours, Index nearest) {
  Index gentle = 0;
  Index all = 0;
  for (const int from : std::vector(colours)) {
    std::ranges::stable_sort(colours, {}, [&](int to) {
      int distance = 0;
      for (int part = 0; part < 4; ++part) distance += std::abs(palette[from][part] - palette[to][part]);
      return distance;
    });
    for (Index rank = 0; const int to : colours) {
      all += texture.borders[from][to];
      gentle += rank++ <= nearest ? texture.borders[from][to] : 0;
    }
  }
  return static_cast<double>(gentle) / static_cast<double>(all);
}

// A mask has few regions of each label, in colours that were chosen to differ. A photograph passes from each
// colour to a similar one. Specks alone leave it open, since a noisy mask has them too.
std::optional<Kind> kind_by_looks(Indices indices, Index width, const Palette& palette,
                                  const std::array<bool, 256>& used) {
  // No photograph is stored in so few colours, or has so few runs.
  constexpr Index few_colours = 8;
  constexpr Index few_runs = 256;
  // Layers and classes are seldom as many.
  constexpr Index many_colours = 48;
  std::vector<int> colours;
  for (int index = 0; index < 256; ++index) {
    if (used[index]) colours.push_back(index);
  }
  const Index count = std::ssize(colours);
  if (count <= few_colours) return Kind::labels;
  const Texture texture = texture_of(indices, width);
  if (texture.runs <= few_runs) return Kind::labels;
  const bool speckled = 3 * texture.specks > texture.runs;
  // By chance, a third of the borders would lead to the nearest third of the colours. This is twice that.
  const bool shaded =
      (speckled || texture.patches > 16 * count) && gentle_share(texture, palette, colours, count / 3) > 0.65;
  if (shaded && !speckled) return Kind::image;
  // A plain gradient has one band of each colour.
  if (count >= many_colours && (shaded || gentle_share(texture, palette, colours, 8) > 0.9))
    return Kind::image;
  return speckled ? std::nullopt : std::optional(Kind::labels);
}

}  // namespace

Image apply_palette(Image indices, const Palette& palette, const ReadOptions& options) {
  const Tensor stored = indices.voxels.contiguous();
  const std::span<const std::uint8_t> values(stored.data<std::uint8_t>(), stored.count());
  std::array<bool, 256> used{};
  for (const std::uint8_t index : values) used[index] = true;
  bool grey = true;
  bool opaque = true;
  bool identity = true;
  for (std::size_t index = 0; index < used.size(); ++index) {
    if (!used[index]) continue;
    if (index >= palette.size())
      fail(ErrorCode::bad_file, "the picture is corrupt: its palette has no colour {}", index);
    const auto [red, green, blue, alpha] = palette[index];
    grey &= red == green && red == blue;
    opaque &= alpha == 255;
    identity &= grey && red == index;
  }
  // This is how BMP stores any grey picture, so it says nothing about the kind.
  if (identity && opaque) return indices;

  const std::optional<Kind> kind =
      options.kind ? options.kind : kind_by_looks(values, indices.info.size[0], palette, used);
  // Greys are as distinct as their indices, so where it is open they can be judged like any other voxels.
  if (kind ? *kind == Kind::labels : !grey) {
    indices.info.set_kind(Kind::labels,
                          kind ? "its pixels are indices into a palette"
                               : "its pixels are indices into a palette, but as speckled as a photograph",
                          kind.has_value());
    indices.info.meaning.palette = palette;
    return indices;
  }
  ImageInfo& info = indices.info;
  info.channels = (grey ? 1 : 3) + (opaque ? 0 : 1);
  info.colour = info.channels > 1;
  const Tensor colours(DType::uint8, {info.channels, info.frames, info.size[2], info.size[1], info.size[0]});
  auto* next = colours.data<std::uint8_t>();
  for (Index channel = 0; channel < info.channels; ++channel) {
    const Index component = !opaque && channel == info.channels - 1 ? 3 : channel;
    for (const std::uint8_t index : values) *next++ = palette[index][component];
  }
  indices.voxels = colours.permute({channel_axis, frame_axis, z_axis, y_axis, x_axis});
  return indices;
}

Palette palette_to_write(const ImageInfo& info, DType dtype) {
  if (!has(info, Property::palette) || dtype != DType::uint8 || info.channels > 1) return {};
  return {std::from_range, std::views::take(info.meaning.palette, 256)};
}

}  // namespace voxscope

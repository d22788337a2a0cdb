#include "ops/lessons/figures/raster.h"

#include <cmath>

#include "ops/lessons/method.h"
#include "ops/sources/sources.h"

namespace voxscope::ink {
namespace {

int screen_pixels(double length, double density) {
  return std::max(1, static_cast<int>(std::lround(length * density)));
}

// Of `outputs` equal pieces of a share of an axis, how much of each piece every input covers.
AxisMap coverage(Index inputs, double start, double share, Index outputs) {
  const auto size = static_cast<double>(inputs);
  const double step = share * size / static_cast<double>(outputs);
  AxisMap map(inputs);
  std::vector<double> weights;
  for (Index i = 0; i < outputs; ++i) {
    const double from = start * size + step * static_cast<double>(i);
    const Index first = std::clamp<Index>(static_cast<Index>(from + 1e-9), 0, inputs - 1);
    const Index end = std::clamp<Index>(static_cast<Index>(std::ceil(from + step - 1e-9)), first + 1, inputs);
    weights.clear();
    for (Index input = first; input < end; ++input)
      weights.push_back((std::min<double>(input + 1, from + step) - std::max<double>(input, from)) / step);
    map.append(first, weights);
  }
  return map;
}

}  // namespace

Raster raster_of(const Tensor& levels, const Rect& frame, double density, const Rect& part) {
  auto pixels =
      std::make_shared<Pixels>(screen_pixels(frame.width, density), screen_pixels(frame.height, density));
  const Tensor clipped(DType::uint8, levels.shape());
  dispatch(Cast{levels, clipped}, {});
  const Tensor planes =
      mapped(clipped,
             {coverage(levels.extent(x_axis), part.left, part.width, pixels->width),
              coverage(levels.extent(y_axis), part.top, part.height, pixels->height), AxisMap::identity(1)});
  const std::size_t count = static_cast<std::size_t>(pixels->width) * pixels->height;
  const std::size_t next = levels.extent(channel_axis) == 3 ? count : 0;
  const std::uint8_t* from = planes.data<std::uint8_t>();
  pixels->bytes.resize(4 * count);
  std::uint8_t* to = pixels->bytes.data();
  for (std::size_t i = 0; i < count; ++i, to += 4) {
    to[0] = from[i];
    to[1] = from[i + next];
    to[2] = from[i + 2 * next];
    to[3] = 255;
  }
  return {frame, std::move(pixels)};
}

const Raster& kept_raster(std::optional<Raster>& kept, const Tensor& levels, const Rect& frame,
                          double density) {
  if (!kept || kept->area != frame || kept->pixels->width != screen_pixels(frame.width, density))
    kept = raster_of(levels, frame, density);
  return *kept;
}

}  // namespace voxscope::ink

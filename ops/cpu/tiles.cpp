#include "ops/cpu/tiles.h"

#include <algorithm>
#include <utility>

namespace voxscope::cpu {
namespace {

// A tile keeps one filtered band for each z tap. Together they should stay in the cache.
constexpr Index band_elements = Index{1} << 19;
constexpr Index strip_elements = Index{1} << 14;
// Below this much work, a further tile costs more than it gains.
constexpr Index least_tile_elements = Index{1} << 14;
// Above this much, a stop request would wait too long.
constexpr Index most_tile_elements = Index{1} << 24;

bool interleaves_channels(const Tensor& tensor) {
  return tensor.stride(channel_axis) == 1 && tensor.stride(x_axis) == tensor.extent(channel_axis);
}

// Parting a colour picture's channels costs more than blending them, so it is done where there are fewer.
bool parts_channels_last(const MapAxes& call) {
  return call.input.extent(channel_axis) > 1 && interleaves_channels(call.input) &&
         !interleaves_channels(call.output) && 2 * call.output.count() <= call.input.count();
}

// (frames, 1, z, y, x * channels)
Tensor with_channels_in_rows(const Tensor& tensor) {
  Shape shape = tensor.shape();
  Shape strides = tensor.strides();
  shape[x_axis] *= std::exchange(shape[channel_axis], 1);
  strides[x_axis] = 1;
  return tensor.view(shape, strides);
}

Tensor box_of(const Tensor& tensor, Index volume, Span z, Span y, Span x) {
  const Shape& strides = tensor.strides();
  const Index channels = tensor.extent(channel_axis);
  const Index offset = volume / channels * strides[frame_axis] + volume % channels * strides[channel_axis] +
                       z.begin * strides[z_axis] + y.begin * strides[y_axis] + x.begin * strides[x_axis];
  return tensor.view({z.size(), y.size(), x.size()}, {strides.begin() + z_axis, strides.end()}, offset);
}

Tensor staging_for(const Tensor& box) {
  if (box.stride(2) == 1 || box.extent(2) == 1) return {};
  return {box.dtype(), {1, box.extent(1), box.extent(2)}};
}

Plane plane_of(const Tensor& box, Index z) {
  return {box.address(z * box.stride(0)), box.stride(1) * size_of(box.dtype())};
}

// Cuts z before y, because neighbouring tiles then write to different pages.
std::pair<Index, Index> tile_depth_and_height(const MapAxes& call, Index volumes, Index band_width,
                                              Index threads) {
  const Index depth = call.output.extent(z_axis);
  const Index height = call.output.extent(y_axis);
  const Index work = std::max(call.input.count(), call.output.count());
  const Index tiles =
      std::max(std::min<Index>(4 * threads, work / least_tile_elements), work / most_tile_elements);
  const Index per_volume = std::max<Index>(1, divide_up(tiles, volumes));

  const Index z_taps = std::max<Index>(1, call.maps[2].most_taps());
  const Index cached_height = std::max<Index>(1, band_elements / (z_taps * band_width));
  // Neighbours in z both filter the input planes that they share, so a tile should span many.
  const Index z_cuts =
      std::clamp<Index>(call.input.extent(z_axis) / (4 * z_taps), 1, std::min(per_volume, depth));
  // Likewise in y, where a tile should be twice as high as its kernel reaches.
  const double reach = static_cast<double>(call.maps[1].most_taps()) * std::min(1.0, call.maps[1].stretch());
  const Index most_y_cuts = std::max<Index>(1, height / std::max<Index>(1, static_cast<Index>(2 * reach)));
  const Index y_cuts =
      std::max(std::min(divide_up(per_volume, z_cuts), most_y_cuts), divide_up(height, cached_height));
  return {divide_up(depth, z_cuts), divide_up(height, y_cuts)};
}

}  // namespace

Tile::Tile(Tensor input, Tensor output, AxisMap z_map, AxisMap y_map)
    : input_(std::move(input)),
      output_(std::move(output)),
      z_map_(std::move(z_map)),
      y_map_(std::move(y_map)),
      staged_input_(staging_for(input_)),
      staged_output_(staging_for(output_)) {}

Tensor Tile::input_column(Index z, Index x) const {
  return input_.view({input_.extent(1)}, {input_.stride(1)}, z * input_.stride(0) + x * input_.stride(2));
}

Plane Tile::read_plane(Index z) {
  if (!staged_input_) return plane_of(input_, z);
  copy(input_.slice(0, {z, z + 1}), staged_input_);
  return plane_of(staged_input_, 0);
}

Plane Tile::start_rows(Index z, Span rows) const {
  if (staged_output_) return plane_of(staged_output_, 0);
  const Plane plane = plane_of(output_, z);
  return {plane.row(rows.begin), plane.row_stride};
}

void Tile::end_rows(Index z, Span rows) const {
  if (staged_output_)
    copy(staged_output_.slice(1, {0, rows.size()}), output_.slice(0, {z, z + 1}).slice(1, rows));
}

XPass x_pass_for(const AxisMaps& maps) {
  const double y = maps[1].stretch();
  const double z = maps[2].stretch();
  if (z < 1 && y * z < 1) return XPass::last;
  return y > 1 ? XPass::first : XPass::middle;
}

void for_each_tile(const MapAxes& call, const Context& context,
                   const std::function<TileKernel(const AxisMap&, Index)>& prepare) {
  if (parts_channels_last(call)) {
    MapAxes whole_pixels = call;
    whole_pixels.output =
        Tensor(call.output.dtype(), call.output.permute({0, 2, 3, 4, 1}).shape()).permute({0, 4, 1, 2, 3});
    for_each_tile(whole_pixels, context, prepare);
    return copy(whole_pixels.output, call.output, {}, context);
  }
  const bool interleave = interleaves_channels(call.input) && interleaves_channels(call.output);
  const Index interleaved = interleave ? call.input.extent(channel_axis) : 1;
  const Tensor input = interleave ? with_channels_in_rows(call.input) : call.input;
  const Tensor output = interleave ? with_channels_in_rows(call.output) : call.output;
  const auto& [x_map, y_map, z_map] = call.maps;

  const Index volumes = output.extent(frame_axis) * output.extent(channel_axis);
  const Index columns = std::clamp<Index>(strip_elements / interleaved, 1, x_map.output_size());
  const Index band_columns =
      x_pass_for(call.maps) == XPass::last ? x_map.extent({0, columns}).size() : columns;
  const auto [depth, height] =
      tile_depth_and_height(call, volumes, band_columns * interleaved, context.threads());
  const std::vector<Span> z_spans = pieces({0, z_map.output_size()}, depth);
  const std::vector<Span> y_spans = pieces({0, y_map.output_size()}, height);
  const Index per_volume = std::ssize(z_spans) * std::ssize(y_spans);
  const auto in_elements = [&](Span x) { return Span{x.begin * interleaved, x.end * interleaved}; };

  const std::vector<Span> strips = pieces({0, x_map.output_size()}, columns);
  parallel_for(std::ssize(strips), context, [&](Index strip) {
    const TileKernel kernel = prepare(x_map.window(strips[strip]), interleaved);
    const Span x_inputs = in_elements(x_map.extent(strips[strip]));
    parallel_for(volumes * per_volume, context, [&](Index i) {
      const Span z = z_spans[i % per_volume / std::ssize(y_spans)];
      const Span y = y_spans[i % std::ssize(y_spans)];
      Tile tile(box_of(input, i / per_volume, z_map.extent(z), y_map.extent(y), x_inputs),
                box_of(output, i / per_volume, z, y, in_elements(strips[strip])), z_map.window(z),
                y_map.window(y));
      kernel(tile);
    });
  });
}

}  // namespace voxscope::cpu

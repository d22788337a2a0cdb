#include "ops/sources/channels.h"

#include "ops/sources/piecewise.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

Reach reading_channels(Index count) {
  return {[count](Region region) {
    region[channel_axis] = {0, count};
    return region;
  }};
}

std::span<std::uint64_t> words_of(const Tensor& tensor) {
  return {tensor.data<std::uint64_t>(), static_cast<std::size_t>(tensor.count())};
}

}  // namespace

SourcePtr part_of(const SourcePtr& input, ImageAxis axis, Span span) {
  ImageInfo info = input->info();
  Shape shape = info.shape();
  if (std::exchange(shape[axis], span.size()) == span.size()) return input;
  info.set_shape(shape);
  return computed_source(info, [=](Region region, const Tensor& voxels, const Context& context) {
    region[axis] = {span.begin + region[axis].begin, span.begin + region[axis].end};
    input->fill(region, voxels, context);
  });
}

SourcePtr joined(std::vector<SourcePtr> parts, ImageAxis axis, const ImageInfo& output) {
  return computed_source(output, [parts = std::move(parts), axis](const Region& region, const Tensor& voxels,
                                                                  const Context& context) {
    Region own = region;
    for (Index first = 0; const SourcePtr& part : parts) {
      const Index count = part->info().shape()[axis];
      own[axis] = {std::max<Index>(0, region[axis].begin - first), std::min(count, region[axis].end - first)};
      const Index start = first + own[axis].begin - region[axis].begin;
      if (own[axis].size() > 0)
        part->fill(own, voxels.slice(axis, {start, start + own[axis].size()}), context);
      first += count;
    }
  });
}

SourcePtr channel_from_each(std::vector<SourcePtr> sources) {
  const ImageInfo info = sources.front()->info();
  for (Index i = 0; i < std::ssize(sources); ++i) sources[i] = part_of(sources[i], channel_axis, {i, i + 1});
  return joined(std::move(sources), channel_axis, info);
}

bool has_colour_labels(const ImageInfo& info) {
  return info.kind == Kind::labels && info.colour && holds_exactly(DType::uint16, info.dtype);
}

SourcePtr packed_colours(const SourcePtr& colours) {
  ImageInfo info = colours->info();
  const Index bits = 8 * size_of(std::exchange(info.dtype, DType::uint64));
  const Index channels = std::exchange(info.channels, 1);
  info.colour = false;
  const auto pack = [=](const Region&, const Tensor& block, const Tensor& voxels, const Context& context) {
    const Tensor packed(DType::uint64, voxels.shape());
    const Tensor part(DType::uint64, voxels.shape());
    fill_with(packed, 0);
    for (const Span& channel : pieces({0, channels}, 1)) {
      dispatch(Cast{block.slice(channel_axis, channel), part}, context);
      for (const std::uint64_t* low = part.data<std::uint64_t>(); std::uint64_t& word : words_of(packed))
        word = word << bits | *low++;
    }
    copy(packed, voxels);
  };
  return piecewise_source(colours, info, reading_channels(channels), pack);
}

SourcePtr unpacked_colours(const SourcePtr& packed, const ImageInfo& colours) {
  const auto unpack = [bits = 8 * size_of(colours.dtype), channels = colours.channels](
                          const Region& region, const Tensor& block, const Tensor& voxels,
                          const Context& context) {
    const Tensor part(DType::uint64, block.shape());
    for (Index i = 0; i < region[channel_axis].size(); ++i) {
      copy(block, part);
      const Index shift = bits * (channels - 1 - region[channel_axis].begin - i);
      for (std::uint64_t& word : words_of(part)) word = word >> shift & ((1U << bits) - 1);
      dispatch(Cast{part, voxels.slice(channel_axis, {i, i + 1})}, context);
    }
  };
  return piecewise_source(packed, colours, reading_channels(1), unpack);
}

}  // namespace voxscope

// A blend with weights w of its own is blend(w * values) / blend(w). Those two are made by the plain sampler,
// so they stream, and keep their bits in any tiling.

#include "ops/resample/sampler.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "ops/sources/channels.h"
#include "ops/sources/offload.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

// Takes any image on one grid to another, as plain numbers of `dtype`, with `fill` beyond its edges.
using Sampler = std::function<SourcePtr(const SourcePtr& input, DType dtype, double fill)>;

// Enough for all threads, and small beside a slab although it is held several times in double.
constexpr Index piece_voxels = Index{1} << 18;

// Lets `mend` change the voxels of `plain`, a piece at a time, and then gives them as `dtype`.
SourcePtr post_processed(const SourcePtr& plain, DType dtype,
                         std::function<void(const Region&, const Tensor&, const Context&)> mend) {
  auto fill = [plain, mend = std::move(mend)](const Region& region, const Tensor& voxels,
                                              const Context& context) {
    plain->fill(region, voxels, context);
    // What a mend reads is needed only here and there, which is not worth a device's while.
    const Context host = context.on(nullptr);
    for_each_part(region, voxels, piece_voxels, host,
                  [&](const Region& part, const Tensor& share) { mend(part, share, host); });
  };
  return cast_source(computed_source(plain->info(), std::move(fill)), dtype);
}

// Calls `change(value, i)` for each voxel, in row-major order.
template <class Change>
void change_each(const Tensor& voxels, const Context& context, const Change& change) {
  const Tensor values(DType::float64, voxels.shape());
  dispatch(Cast{voxels, values}, context);
  auto* value = values.data<double>();
  for (Index i = 0, count = values.count(); i < count; ++i) change(value[i], i);
  dispatch(Cast{values, voxels}, context);
}

template <class Map>
SourcePtr each_through(const SourcePtr& input, DType dtype, const Map& map) {
  return pointwise_source(input, dtype, [map](std::span<double> values, Index) {
    for (double& value : values) value = map(value);
  });
}

// What a blend of the voxels that have data is made from.
struct DataBlend {
  SourcePtr sums;
  SourcePtr weights;
  /// Not 0 near an infinity. Null if an infinity counts as data.
  SourcePtr signs;
  std::shared_ptr<std::atomic<bool>> met_infinity;
  double no_data = NAN;
  /// If the grid stays, the input: just the voxels that had no data have none afterwards.
  SourcePtr own;

  void operator()(const Region& region, const Tensor& voxels, const Context& context) const {
    if (!has_non_finite(voxels, context)) return;
    const Tensor sum = sums->read(region, context).contiguous();
    const Tensor weight = weights->read(region, context).contiguous();
    const Tensor infinite = *met_infinity ? signs->read(region, context).contiguous() : Tensor();
    const Tensor before = own ? own->read(region, context).contiguous() : Tensor();
    change_each(voxels, context, [&](double& value, Index i) {
      if (signs ? std::isfinite(value) : !std::isnan(value)) return;
      const double share = weight.data<double>()[i];
      const bool is_missing = own ? std::isnan(before.data<double>()[i]) : share < least_weight_with_data;
      value = is_missing ? no_data : sum.data<double>()[i] / share;
      if (infinite && infinite.data<double>()[i] != 0) value = infinite.data<double>()[i] * INFINITY;
    });
  }
};

// A blend that is finite has met no missing voxel, and stays as it is. With `nearby`, an infinity shows only
// where that sampler meets it, and is missing elsewhere.
Sampler skipping_missing(Sampler sample, const std::optional<Padding>& padding, Sampler nearby,
                         bool keeps_grid = false) {
  return [=, sample = std::move(sample), nearby = std::move(nearby)](SourcePtr input, DType dtype,
                                                                     double fill) {
    const DType floats = float_holding(input->info().dtype);
    if (padding) input = each_through(input, floats, [=](double v) { return padding->covers(v) ? NAN : v; });
    const auto met_infinity = std::make_shared<std::atomic<bool>>(false);
    const auto is_missing = [met_infinity, confines = nearby != nullptr](double v) {
      if (!confines || !std::isinf(v)) return std::isnan(v);
      return *met_infinity = true;
    };
    const SourcePtr sums = sample(
        each_through(input, floats, [=](double v) { return is_missing(v) ? 0 : v; }), DType::float64, fill);
    const SourcePtr weights =
        sample(each_through(input, DType::float32, [=](double v) { return is_missing(v) ? 0.0 : 1.0; }),
               DType::float64, 1);
    const auto sign = [](double v) { return std::isinf(v) ? std::copysign(1, v) : 0; };
    const SourcePtr signs =
        nearby ? nearby(each_through(input, DType::float32, sign), DType::float64, 0) : nullptr;
    return post_processed(sample(input, float_holding(dtype), fill), dtype,
                          DataBlend{sums, weights, signs, met_infinity, padding ? padding->value : NAN,
                                    keeps_grid ? cast_source(input, DType::float64) : nullptr});
  };
}

// For each colour channel, the alpha of its pixel, and 1 for the alpha channel itself.
Tensor alpha_for(const Region& region, const Source& image, const Context& context) {
  const Index last = image.info().channels - 1;
  Region of_alpha = region;
  of_alpha[channel_axis] = {last, last + 1};
  const Tensor alpha = image.read(of_alpha, context);
  Tensor factors(DType::float64, shape_of(region));
  for (Index i = 0; i < region[channel_axis].size(); ++i) {
    const Tensor channel = factors.slice(channel_axis, {i, i + 1});
    region[channel_axis].begin + i == last ? fill_with(channel, 1) : dispatch(Cast{alpha, channel}, context);
  }
  return factors;
}

// Where nothing shows, the plain blend of the hidden colours stays.
Sampler weighing_by_alpha(Sampler sample) {
  return [sample = std::move(sample)](const SourcePtr& input, DType dtype, double fill) {
    const SourcePtr premultiplied = post_processed(
        cast_source(input, DType::float64), DType::float64,
        [input](const Region& region, const Tensor& voxels, const Context& context) {
          const Tensor alpha = alpha_for(region, *input, context);
          change_each(voxels, context, [&](double& value, Index i) { value *= alpha.data<double>()[i]; });
        });
    const SourcePtr sums = sample(premultiplied, DType::float64, fill * fill);
    const SourcePtr weights = sample(input, DType::float64, fill);
    return post_processed(sample(input, float_holding(dtype), fill), dtype,
                          [=](Region region, const Tensor& voxels, const Context& context) {
                            Span& channels = region[channel_axis];
                            channels.end = std::min(channels.end, input->info().channels - 1);
                            if (channels.size() == 0) return;
                            const Tensor sum = sums->read(region, context).contiguous();
                            const Tensor alpha = alpha_for(region, *weights, context);
                            change_each(voxels.slice(channel_axis, {0, channels.size()}), context,
                                        [&](double& value, Index i) {
                                          if (alpha.data<double>()[i] > 0)
                                            value = sum.data<double>()[i] / alpha.data<double>()[i];
                                        });
                          });
  };
}

Sampler voting_on_colours(Sampler sample) {
  return [sample = std::move(sample)](const SourcePtr& input, DType dtype, double fill) {
    const ImageInfo& before = input->info();
    double packed_fill = 0;
    for (Index channel = 0; channel < before.channels; ++channel)
      packed_fill = std::ldexp(packed_fill, static_cast<int>(8 * size_of(before.dtype))) + fill;
    const SourcePtr voted = sample(packed_colours(input), DType::uint64, packed_fill);
    ImageInfo after = voted->info();
    after.channels = before.channels;
    after.dtype = before.dtype;
    return cast_source(unpacked_colours(voted, after), dtype);
  };
}

}  // namespace

SourcePtr smoothed(const SourcePtr& input, const ImageInfo& output, const AxisMaps& maps) {
  Sampler sample = [=](const SourcePtr& values, DType dtype, double) {
    ImageInfo blended = output;
    blended.dtype = dtype;
    return mapped_source(values, blended, maps);
  };
  const ImageInfo& info = input->info();
  if (info.may_lack_data()) sample = skipping_missing(sample, info.meaning.padding, nullptr, true);
  if (info.has_alpha()) sample = weighing_by_alpha(sample);
  return with_info_on_device(sample(input, output.dtype, 0), output);
}

SourcePtr resampled(const SourcePtr& input, const ImageInfo& output, const Regridding& how,
                    const std::vector<double>& fills,
                    const std::optional<std::array<Sampling, 3>>& samplings) {
  if (!how.transform && !how.kernel->blends() && fills == std::vector{0.0}) {
    if (const SourcePtr drawn = input->drawn_on(output.grid()))
      return with_info(cast_source(drawn, output.dtype), output);
  }
  const auto by = [&](const Kernel& kernel) -> Sampler {
    return [=, kernel = &kernel](const SourcePtr& values, DType dtype, double fill) {
      ImageInfo sampled = output;
      sampled.channels = values->info().channels;
      sampled.dtype = dtype;
      Regridding here = how;
      here.kernel = kernel;
      here.fill = fill;
      return samplings ? sampled_source(values, sampled, *samplings, here)
                       : regridded_source(values, sampled, here);
    };
  };
  const ImageInfo& info = input->info();
  const Kernel& kernel = *how.kernel;
  Sampler sample = by(kernel);
  if (kernel.needs_labels() && has_colour_labels(info)) sample = voting_on_colours(sample);
  // A spline reads 28 voxels along each axis, nearly all of them with next to no weight.
  if (kernel.blends() && info.may_lack_data())
    sample = skipping_missing(sample, info.meaning.padding,
                              kernel.prefilter != nullptr ? by(linear_kernel) : nullptr);
  if (kernel.blends() && info.has_alpha()) sample = weighing_by_alpha(sample);
  std::vector<SourcePtr> sources;
  for (const double fill : fills) sources.push_back(sample(input, output.dtype, fill));
  return with_info_on_device(fills.size() == 1 ? sources[0] : channel_from_each(sources), output);
}

}  // namespace voxscope

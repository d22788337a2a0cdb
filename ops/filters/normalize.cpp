#include <algorithm>
#include <cmath>

#include "core/data/text.h"
#include "ops/filters/measures.h"
#include "ops/filters/results.h"
#include "ops/filters/sources.h"

namespace voxscope {
namespace {

struct Scaling {
  double low = 0;
  double high = 0;
  double mean = 0;
  double deviation = 1;
  /// Nearly all voxels hold one value, so the percentiles would have left no other.
  bool too_sparse_to_clip = false;
};

// `input` with one Scaling for each of its channels.
SourcePtr scaled_source(const SourcePtr& input, const ImageInfo& output,
                        const std::vector<Scaling>& scalings) {
  return computed_source(output, [=](const Region& region, const Tensor& voxels, const Context& context) {
    const Tensor stored = input->read(region, context);
    const Region all = relative_to(region, region);
    const Index volume = voxel_count(all) / (all[frame_axis].size() * all[channel_axis].size());
    // No piece is larger than a volume, so none spans two channels.
    const std::vector<Region> parts = slabs(all, std::min<Index>(volume, 1 << 15));
    parallel_for(std::ssize(parts), context, [&](Index i) {
      const Scaling by = scalings[region[channel_axis].begin + parts[i][channel_axis].begin];
      const Tensor values(DType::float64, shape_of(parts[i]));
      dispatch(Cast{stored.crop(parts[i]), values}, context);
      for (double& value : std::span(values.data<double>(), values.count()))
        value = (std::clamp(value, by.low, by.high) - by.mean) / by.deviation;
      dispatch(Cast{values, voxels.crop(parts[i])}, context);
    });
  });
}

SourcePtr channels_of(const SourcePtr& input, Span channels) {
  ImageInfo info = input->info();
  info.channels = channels.size();
  return computed_source(info, [=](Region region, const Tensor& voxels, const Context& context) {
    region[channel_axis] = {channels.begin + region[channel_axis].begin,
                            channels.begin + region[channel_axis].end};
    input->fill(region, voxels, context);
  });
}

Scaling scaling_for(const SourcePtr& values, const Settings& settings, const Context& context) {
  const Measures all = measure(*values, {settings.number("low"), settings.number("high")}, context);
  if (all.moments.count == 0) return {-INFINITY, INFINITY};
  Scaling scaling{all.percentiles[0], all.percentiles[1]};
  if (scaling.low == scaling.high && all.min < all.max && settings.number("low") < settings.number("high"))
    scaling = {.low = all.min, .high = all.max, .too_sparse_to_clip = true};
  if (!settings.flag("zscore")) return scaling;
  ImageInfo clipped = values->info();
  clipped.dtype = DType::float64;
  const Moments moments =
      measure(*scaled_source(values, clipped, std::vector(clipped.channels, scaling)), {}, context).moments;
  scaling.mean = moments.mean;
  // A flat image becomes zeros.
  if (moments.variance(0) > 0) scaling.deviation = std::sqrt(moments.variance(0));
  return scaling;
}

Outcome normalize(const SourcePtr& input, const Settings& settings, const Context& context) {
  const ImageInfo& before = input->info();
  if (before.kind == Kind::labels) return {input, "unchanged, so labels stay labels"};
  std::vector<Scaling> scalings;
  // The channels of a colour picture share their scaling, which keeps the hues.
  for (const Span& channels : pieces({0, before.channels}, before.colour ? before.channels : 1)) {
    scalings.resize(channels.end, scaling_for(channels_of(input, channels), settings, context));
  }
  ImageInfo after = other_quantity(before, blended_dtype(before.dtype), Kind::image, "a normalised image");
  after.colour = before.colour;
  after.inverted = before.inverted;

  const Scaling& first = scalings.front();
  std::string method = text("kept within {:.6g} to {:.6g}", first.low, first.high);
  if (settings.flag("zscore"))
    method += text(", z-scored with mean {:.6g} and deviation {:.6g}", first.mean, first.deviation);
  const bool apart = before.channels > 1 && !before.colour;
  Outcome outcome{scaled_source(input, after, scalings), apart ? method + " in channel 0" : method};
  const auto sparse = std::ranges::find_if(scalings, &Scaling::too_sparse_to_clip);
  if (sparse != scalings.end()) {
    outcome.warnings = {text("nothing is clipped{}, since both percentiles fall on one value",
                             apart ? text(" in channel {}", sparse - scalings.begin()) : "")};
  }
  return outcome;
}

}  // namespace

FilterSpec normalize_filter() {
  return {
      .id = "normalize",
      .title = "Normalize",
      .summary = "Clip to two percentiles, and scale to mean 0 and deviation 1",
      .description =
          "Each channel is measured over all its frames and finite voxels, background included; the mean and "
          "the population deviation are those after clipping. If both percentiles fall on one value, nothing "
          "is clipped. A label map passes through unchanged, so one "
          "pipeline suits a scan and its labels.",
      .parameters = {{.name = "low",
                      .label = "Low",
                      .help = "The percentile to clip below; 0 clips nothing.",
                      .default_value = 0.5,
                      .range = {0, 100},
                      .range_for =
                          [](const ImageInfo&, const Settings& settings) {
                            return Range{0, settings.number("high")};
                          }},
                     {.name = "high",
                      .label = "High",
                      .help = "The percentile to clip above; 100 clips nothing.",
                      .default_value = 99.5,
                      .range = {0, 100}},
                     {.name = "zscore",
                      .label = "Z-score",
                      .help = "Subtract the mean and divide by the standard deviation.",
                      .type = ParameterType::flag,
                      .default_value = true}},
      .examples = {{"t1.nii.gz t1_z.nii.gz", "as a network usually wants it"},
                   {"ct.nii.gz ct_clipped.nii.gz --low 1 --high 99 --no-zscore",
                    "clip only, and keep the units"}},
      .apply = normalize,
  };
}

}  // namespace voxscope

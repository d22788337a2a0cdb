#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "ops/sources/channels.h"
#include "ops/sources/measures.h"
#include "ops/sources/results.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

struct Scaling {
  double low = 0;
  double high = 0;
  double mean = 0;
  double deviation = 1;
  /// Nearly all voxels hold one value, so the percentiles would have left no other.
  bool too_sparse_to_clip = false;

  double operator()(double value) const { return (std::clamp(value, low, high) - mean) / deviation; }
};

// `input` with one Scaling for each of its channels.
SourcePtr scaled_source(const SourcePtr& input, const ImageInfo& output,
                        const std::vector<Scaling>& scalings) {
  return pointwise_source(input, output, [=](std::span<double> values, Index channel) {
    std::ranges::transform(values, values.begin(), scalings[channel]);
  });
}

// The background and the padding are scaled like any voxel.
Meaning scaled_meaning(const ImageInfo& input, const std::vector<Scaling>& scalings, DType dtype,
                       bool keeps_unit) {
  const Meaning& old = input.meaning;
  Meaning meaning{.unit = keeps_unit ? old.unit : "",
                  .may_have_nan = is_floating(input.dtype) && old.may_have_nan,
                  .gradients = old.gradients};
  for (Index channel = 0; channel < input.channels && !input.colour; ++channel)
    meaning.background.push_back(scalings[channel](old.background_of(channel)));
  // Padding that was clipped can no longer be told from data.
  const Scaling& first = scalings.front();
  if (old.padding && input.channels == 1 && first.low <= old.padding->high &&
      first.high >= old.padding->low) {
    const auto scaled = [&](double value) { return cast_value(first(value), dtype); };
    meaning.padding = {scaled(old.padding->value), scaled(old.padding->low), scaled(old.padding->high)};
  }
  return meaning;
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
  if (certain_kind(before) == Kind::labels) return {input, "unchanged, so labels stay labels"};
  std::vector<Scaling> scalings;
  // The channels of a colour picture share their scaling, which keeps the hues.
  for (const Span& channels : pieces({0, before.channels}, before.colour ? before.channels : 1)) {
    scalings.resize(channels.end, scaling_for(channels_of(input, channels), settings, context));
  }
  ImageInfo after = other_quantity(before, blended_dtype(before.dtype), Kind::image, "a normalised image");
  after.colour = before.colour;
  after.inverted = before.inverted;
  after.meaning = scaled_meaning(before, scalings, after.dtype, !settings.flag("zscore"));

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
      .reading = always<Reading::repeatedly>,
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

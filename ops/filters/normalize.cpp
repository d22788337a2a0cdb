#include <algorithm>
#include <cmath>

#include "core/data/error.h"
#include "ops/filters/onto_grid.h"
#include "ops/measure/statistics.h"
#include "ops/sources/channels.h"
#include "ops/sources/masks.h"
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
  /// Known already if no value is clipped.
  std::optional<Moments> moments;

  double operator()(double value) const { return (std::clamp(value, low, high) - mean) / deviation; }
};

// `input` with one Scaling for each of its channels.
SourcePtr scaled_source(const SourcePtr& input, const ImageInfo& output,
                        const std::vector<Scaling>& scalings) {
  return mapped_values(input, output, [=](std::span<double> values, Index channel) {
    std::ranges::transform(values, values.begin(), scalings[channel]);
  });
}

// Of the values after clipping, which would turn padding into data.
Moments clipped_moments(const SourcePtr& input, const Scaling& scaling, const Context& context) {
  const auto clip = [=, padding = input->info().meaning.padding](std::span<double> values, Index) {
    if (padding) replace_padding(values, *padding, NAN);
    std::ranges::transform(values, values.begin(), scaling);
  };
  const ImageInfo clipped = other_quantity(input->info(), DType::float64, Kind::image, "clipped");
  return measure(*pointwise_source(input, clipped, clip), {}, context).moments;
}

Scaling clipping_for(const Source& values, const Settings& settings, const Context& context) {
  if (settings.has("clip")) return std::make_from_tuple<Scaling>(chosen_range(settings, "clip"));
  if (settings.number("low") == 0 && settings.number("high") == 100 && settings.has("mean") &&
      settings.has("std"))
    return {-INFINITY, INFINITY};
  const Numbers percents{settings.number("low"), settings.number("high")};
  const bool keeps_all = percents == Numbers{0, 100};
  const Statistics all = measure(values, keeps_all ? Numbers{} : percents, context);
  if (all.moments.count == 0) return {-INFINITY, INFINITY};
  Scaling scaling = keeps_all ? Scaling{all.min, all.max} : Scaling{all.percentiles[0], all.percentiles[1]};
  if (scaling.low == scaling.high && all.min < all.max && percents[0] < percents[1])
    scaling = {.low = all.min, .high = all.max, .too_sparse_to_clip = true};
  // An infinity would be clipped, and then counted.
  if (scaling.low == all.min && scaling.high == all.max && all.not_finite == 0) scaling.moments = all.moments;
  return scaling;
}

double for_channel(const Settings& settings, const std::string& name, Index channel, Index channels) {
  const Numbers& given = settings.numbers(name);
  if (given.size() > 1 && std::ssize(given) != channels)
    fail(ErrorCode::bad_argument, "{} has {} numbers, and the input {} channels; give one, or one for each",
         name, given.size(), channels);
  return given[given.size() > 1 ? channel : 0];
}

Scaling scaling_for(const SourcePtr& values, const Settings& settings, const Context& context) {
  Scaling scaling = clipping_for(*values, settings, context);
  if (!settings.flag("zscore")) return scaling;
  if (!settings.has("mean") || !settings.has("std")) {
    const Moments moments = scaling.moments ? *scaling.moments : clipped_moments(values, scaling, context);
    if (moments.count > 0) scaling.mean = moments.mean;
    // A flat image becomes zeros.
    if (moments.variance(0) > 0) scaling.deviation = std::sqrt(moments.variance(0));
  }
  return scaling;
}

// The voxels to measure, with NaN in place of the others.
SourcePtr measured_part(const SourcePtr& input, const Settings& settings, const Context& context) {
  if (!settings.has("mask")) return input;
  const SourcePtr mask = moved_onto(input->info(), mask_of(settings.image("mask")), context);
  if (!bounding_box(*mask, context)) fail(ErrorCode::bad_argument, "the mask covers no voxel of the input");
  return masked(cast_source(input, holds_exactly(DType::float32, input->info().dtype) ? DType::float32
                                                                                      : DType::float64),
                mask, {NAN});
}

Outcome normalize(const SourcePtr& input, const Settings& settings, const Context& context) {
  const ImageInfo& before = input->info();
  if (!settings.flag("zscore") && (settings.has("mean") || settings.has("std")))
    fail(ErrorCode::bad_argument, "mean and std are for the z-score, which is switched off; leave them out");
  refuse_declared_labels(before);
  const SourcePtr measured = measured_part(input, settings, context);
  std::vector<Scaling> scalings;
  // The channels of a colour picture share their scaling, which keeps the hues.
  for (const Span& channels : pieces({0, before.channels}, before.colour ? before.channels : 1))
    scalings.resize(channels.end, scaling_for(part_of(measured, channel_axis, channels), settings, context));
  for (Index channel = 0; Scaling& scaling : scalings) {
    if (settings.has("mean")) scaling.mean = for_channel(settings, "mean", channel, before.channels);
    if (settings.has("std")) scaling.deviation = for_channel(settings, "std", channel, before.channels);
    ++channel;
  }
  ImageInfo after = with_mapped_values(before, blended_dtype(before.dtype), "a normalised image",
                                       [&](double value, Index channel) { return scalings[channel](value); });
  if (!settings.flag("zscore")) after.meaning.unit = before.meaning.unit;

  const Scaling& first = scalings.front();
  std::string method = text("kept within {:.6g} to {:.6g}", first.low, first.high);
  if (settings.flag("zscore"))
    method += text(", z-scored with mean {:.6g} and deviation {:.6g}", first.mean, first.deviation);
  const bool apart = before.channels > 1 && !before.colour;
  Outcome outcome{scaled_source(input, after, scalings), apart ? method + " in channel 0" : method};
  const auto sparse = std::ranges::find_if(scalings, &Scaling::too_sparse_to_clip);
  if (sparse != scalings.end()) {
    outcome.notices.emplace_back(NoticeCode::not_clipped,
                                 text("nothing is clipped{}, since both percentiles fall on one value",
                                      apart ? text(" in channel {}", sparse - scalings.begin()) : ""));
  }
  return outcome;
}

bool measures_clipping(const Settings& settings) {
  return !settings.has("clip");
}

bool scores(const Settings& settings) {
  return settings.value("zscore") != Value{false};
}

}  // namespace

FilterSpec normalize_filter() {
  return {
      .id = "normalize",
      .title = "Normalize",
      .summary = "Clip to two percentiles, and scale to mean 0 and deviation 1",
      .other_names = "normalise, z-score, standardize, whiten",
      .uses = {{"Clip", "clamp, window, Hounsfield", {{{"zscore", false}}}}},
      .description =
          "Each channel is measured over all its frames and the voxels with data, background included; the "
          "mean and the population deviation are those after clipping. If both percentiles fall on one "
          "value, nothing is clipped. In a pipeline, a label map passes through unchanged.",
      .rescales = true,
      .input_use =
          [](const Settings& settings) {
            return settings.has("clip") &&
                           (!scores(settings) || (settings.has("mean") && settings.has("std")))
                       ? InputUse::once
                       : InputUse::repeatedly;
          },
      .parameters = {{.name = "low",
                      .label = "Low",
                      .help = "The percentile to clip below; 0 clips nothing.",
                      .unit = "%",
                      .default_value = 0.5,
                      .range = {0, 100},
                      .range_for = [](const ImageInfo&,
                                      const Settings& settings) { return Range{0, settings.number("high")}; },
                      .applies = measures_clipping},
                     {.name = "high",
                      .label = "High",
                      .help = "The percentile to clip above; 100 clips nothing.",
                      .unit = "%",
                      .default_value = 99.5,
                      .range = {0, 100},
                      .applies = measures_clipping},
                     {.name = "clip",
                      .label = "Clip",
                      .help = "The low and the high value to clip to, in place of the percentiles.",
                      .type = ParameterType::list,
                      .is_level = true},
                     {.name = "zscore",
                      .label = "Z-score",
                      .help = "Subtract the mean and divide by the standard deviation.",
                      .type = ParameterType::flag,
                      .default_value = true},
                     {.name = "mean",
                      .label = "Mean",
                      .help =
                          "Subtract this in place of the measured mean: one number, or one for each channel.",
                      .type = ParameterType::list,
                      .is_level = true,
                      .applies = scores},
                     {.name = "std",
                      .label = "Deviation",
                      .help = "Divide by this in place of the measured deviation, likewise.",
                      .type = ParameterType::list,
                      .range = Range::positive(),
                      .is_level = true,
                      .applies = scores},
                     {.name = "mask",
                      .label = "Inside",
                      .help =
                          "Measure only inside this mask, whatever its grid. Every voxel is still scaled.",
                      .type = ParameterType::image,
                      .any_grid = true}},
      .examples = {{"t1.nii.gz t1_z.nii.gz", "as a network usually wants it"},
                   {"ct.nii.gz ct_clipped.nii.gz --low 1 --high 99 --no-zscore",
                    "clip only, and keep the units"},
                   {"ct.nii.gz ct_z.nii.gz --clip -175,250 --mean 80 --std 70",
                    "with the numbers of a whole cohort"}},
      .apply = normalize,
  };
}

}  // namespace voxscope

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "ops/sources/neighbourhood.h"
#include "ops/sources/results.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

// Smaller windows are ranked faster each by itself, a vector of them at a time.
constexpr Index smallest_sliding_window = 64;

// A percentile takes the nearest rank, and the lower one on a tie, so the result is always an input value.
RankRule rank_rule(const Settings& settings) {
  if (settings.has("k")) return [k = settings.integer("k")](Index) { return k; };
  return [percentile = settings.number("percentile")](Index numbers) {
    const double position = percentile * static_cast<double>(std::max<Index>(0, numbers - 1)) / 100;
    return 1 + static_cast<Index>(std::ceil(position - 0.5));
  };
}

std::string rank_name(Index k, Index count) {
  if (k == 1) return "minimum";
  if (k == count) return "maximum";
  return k == (count + 1) / 2 ? "median" : text("value {} of {}", k, count);
}

Outcome kth(const SourcePtr& input, const Settings& settings, const Context& /*context*/) {
  const Neighbourhood over(input->info(), settings);
  const RankRule rule = rank_rule(settings);
  const Index k = rule(over.count());
  const bool skips_nan = settings.has("percentile") && input->info().may_lack_data();
  const auto into = [&](bool of_indices) {
    return [=](const Tensor& block, const Tensor& voxels, const Context& context) {
      const Tensor values = of_indices ? Tensor{} : voxels;
      const Tensor indices = of_indices ? voxels : Tensor{};
      const bool one_rank = !skips_nan || !has_non_finite(block, context);
      if (!over.axis && (!one_rank || over.count() >= smallest_sliding_window))
        return dispatch(WindowKth{block, over.extents, rule, values, indices}, context);
      dispatch(KthOverAxes{over.stacked(block), over.stacked_axes(), k, values, indices,
                           one_rank ? RankRule{} : rule},
               context);
    };
  };
  const ImageInfo values = over.grid(input->info());
  // Positions must not be blended any more than labels.
  const ImageInfo indices = other_quantity(values, DType::int32, Kind::labels, "a map of indices");
  // A picture format can hold 16 bits.
  const DType index_dtype = over.count() <= 1 << 16 ? DType::uint16 : DType::int32;
  return {.image = over.source(input, values, into(false)),
          .method = method_for(values, rank_name(k, over.count()) + " " + over.phrase(), false),
          .extras = {{"indices", cast_source(over.source(input, indices, into(true)), index_dtype)}}};
}

}  // namespace

FilterSpec kth_filter() {
  std::vector<Parameter> parameters = neighbourhood_parameters();
  parameters.push_back({.name = "percentile",
                        .label = "Percentile",
                        .help = "The nearest rank, or the lower of two: 0 is the minimum, 50 the median and "
                                "100 the maximum.",
                        .range = {0, 100},
                        .group = "rank",
                        .range_for = [](const ImageInfo&, const Settings&) { return Range{0, 100}; },
                        .suggestion = [](const ImageInfo&) { return 50.0; }});
  parameters.push_back({.name = "k",
                        .label = "Rank",
                        .help = "The rank, from 1 for the smallest value up to the number of values.",
                        .range = Range::counting(1),
                        .group = "rank",
                        .range_for =
                            [](const ImageInfo& input, const Settings& settings) {
                              return Range::counting(1, Neighbourhood(input, settings).count());
                            },
                        .suggestion = [](const ImageInfo&) { return 1.0; }});
  return {
      .id = "kth",
      .title = "K-th value",
      .summary = "Take the k-th smallest value along an axis or around each voxel",
      .other_names = "percentile, rank, quantile",
      .uses =
          {{"Median",
            "denoise, despeckle, smooth",
            {{{"radius", Numbers{1}}, {"axis", Value{}}, {"percentile", 50.0}}}},
           {"Maximum intensity projection",
            "MIP",
            {{{"radius", Value{}}, {"axis", "z"}, {"percentile", 100.0}}}},
           {"Minimum intensity projection",
            "MinIP",
            {{{"radius", Value{}}, {"axis", "z"}, {"percentile", 0.0}}}},
           {"Dilate", "grow, maximum", {{{"radius", Numbers{1}}, {"axis", Value{}}, {"percentile", 100.0}}}},
           {"Erode", "shrink, minimum", {{{"radius", Numbers{1}}, {"axis", Value{}}, {"percentile", 0.0}}}}},
      .description =
          "Along an axis this is a minimum, median or maximum projection, and in a window a median "
          "or rank filter. Values keep their type, and equal values keep their order. A percentile leaves "
          "out "
          "NaN, and a rank puts it last.",
      .effect = [](const Settings& settings) { return settings.has("axis") ? Effect::grid : Effect::values; },
      .input_use = neighbourhood_reading,
      .parameters = parameters,
      .extra_outputs = {{"indices",
                         "Also save where each value came from, counted from 0: along the axis, or through "
                         "the window with x fastest. It is uint16, or int32 among more than 65536 values."}},
      .examples = {{"angio.nii.gz mip.nii.gz --axis z --percentile 100 --indices depth.nii.gz",
                    "a maximum projection, and the slice of each maximum"},
                   {"noisy.png clean.png --radius 1 --percentile 50", "a 3 x 3 median filter"}},
      .apply = kth,
  };
}

}  // namespace voxscope

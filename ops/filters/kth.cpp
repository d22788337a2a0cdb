#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "ops/cpu/flat.h"
#include "ops/cpu/windows.h"
#include "ops/sources/neighbourhood.h"
#include "ops/sources/offload.h"
#include "ops/sources/results.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

// Smaller windows are ranked faster each by itself, a vector of them at a time.
constexpr Index smallest_sliding_window = 64;

// A percentile takes the nearest rank, and the lower one on a tie, so the result is always an input value.
cpu::RankRule rank_rule(const Settings& settings) {
  if (settings.has("k")) return [k = settings.integer("k")](Index) { return k; };
  return [percentile = settings.number("percentile")](Index numbers) {
    const double position = percentile * static_cast<double>(std::max<Index>(0, numbers - 1)) / 100;
    return 1 + static_cast<Index>(std::ceil(position - 0.5));
  };
}

// The kernel takes one rank for all lines, and with NaN left out each has its own.
void rank_each_line(const KthOverAxes& call, const cpu::RankRule& rule, const Context& context) {
  const cpu::Flat lines(call.input, {1, call.input.rank()});
  const Index length = call.input.extent(0);
  const cpu::Flat written(call.values ? call.values : call.indices);
  cpu::for_each_piece(lines.count(), divide_up(cpu::task_length, length), context, [&](Span part) {
    std::vector<std::pair<double, Index>> numbers;
    for (Index line = part.begin; line < part.end; ++line) {
      const Index first = lines.offset(line);
      numbers.clear();
      visit_real(call.input.dtype(), [&]<class T>(T) {
        for (Index i = 0; i < length; ++i) {
          const auto value = static_cast<double>(call.input.data<T>()[first + i * call.input.stride(0)]);
          if (!std::isnan(value)) numbers.emplace_back(value, i);
        }
      });
      const auto chosen = numbers.begin() + (rule(std::ssize(numbers)) - 1);
      std::ranges::nth_element(numbers, chosen);
      const Index position = numbers.empty() ? 0 : chosen->second;
      const Index offset = first + position * call.input.stride(0);
      call.values ? written.write_picked({line, line + 1}, call.input, &offset)
                  : written.write_indices({line, line + 1}, &position);
    }
  });
}

std::string rank_name(Index k, Index count) {
  if (k == 1) return "minimum";
  if (k == count) return "maximum";
  return k == (count + 1) / 2 ? "median" : text("value {} of {}", k, count);
}

void offload_kth(const SourcePtr& input, const Neighbourhood& over, Index k, Outcome& moved,
                 const Offload& offload) {
  const SourcePtr ranked = comparable(input);
  const ImageInfo values = moved.image->info();
  const ImageInfo indices = moved.extras.at("indices")->info();
  const Image chosen{values, Tensor(values.dtype, values.shape())};
  const Image positions{indices, Tensor(indices.dtype, indices.shape())};
  for_each_stack(over, ranked, offload, [&](const Region& box, const Tensor& stack) {
    const Kthvalue call{stack,
                        k,
                        0,
                        false,
                        Tensor(stack.dtype(), {voxel_count(box)}),
                        Tensor(DType::int64, {voxel_count(box)})};
    offload.run(call);
    dispatch(Cast{call.values.reshape(shape_of(box)), chosen.voxels.crop(box)}, offload.context);
    dispatch(Cast{call.indices.reshape(shape_of(box)), positions.voxels.crop(box)}, offload.context);
  });
  moved.image = array_source(chosen);
  moved.extras["indices"] = array_source(positions);
}

Outcome kth(const SourcePtr& input, const Settings& settings, const Context& /*context*/) {
  const Neighbourhood over(input->info(), settings);
  const cpu::RankRule rule = rank_rule(settings);
  const Index k = rule(over.count());
  const bool skips_nan = settings.has("percentile") && input->info().may_lack_data();
  const auto into = [&](Tensor KthOverAxes::* output) {
    return [=](const Tensor& block, const Tensor& voxels, const Context& context) {
      KthOverAxes call{over.stacked(block), over.stacked_axes(), k};
      call.*output = voxels;
      const bool one_rank = !skips_nan || !has_nan(block, context);
      if (one_rank && (over.axis || over.count() < smallest_sliding_window))
        return dispatch(std::move(call), context);
      if (over.axis) return rank_each_line(call, rule, context);
      cpu::window_kth(block, over.extents, rule, call.values, call.indices, context);
    };
  };
  const ImageInfo values = over.grid(input->info());
  // Positions must not be blended any more than labels.
  const ImageInfo indices = other_quantity(values, DType::int32, Kind::labels, "a map of indices");
  // A picture format can hold 16 bits.
  const DType index_dtype = over.count() <= 1 << 16 ? DType::uint16 : DType::int32;
  return {.image = over.source(input, values, into(&KthOverAxes::values)),
          .method = method_for(values, rank_name(k, over.count()) + " " + over.phrase(), false),
          .extras = {{"indices",
                      cast_source(over.source(input, indices, into(&KthOverAxes::indices)), index_dtype)}},
          .offload = [=](Outcome& moved, const Offload& offload) {
            if (skips_nan && has_nan(input->read(input->info().region(), offload.context), offload.context))
              decline("the operator ranks NaN last, and a percentile leaves it out");
            offload_kth(input, over, k, moved, offload);
          }};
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
      .description =
          "Along an axis this is a minimum, median or maximum projection, and in a window a median "
          "or rank filter. Values keep their type, and equal values keep their order. A percentile leaves "
          "out "
          "NaN, and a rank puts it last.",
      .changes_values = true,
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

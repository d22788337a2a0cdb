// The one pass that judges and measures every voxel. Blocks are added up in storage order, so the figures do
// not depend on the number of threads.

#include <algorithm>

#include "ops/compare/judge/comparison.h"
#include "ops/compare/judge/tensor_axes.h"
#include "ops/cpu/float_difference_rows.h"

namespace voxscope {
namespace {

using cpu::DifferenceBins;
using cpu::DifferenceSums;

// From these sizes on, time matters more than the eighth digit, and than every voxel being in the histograms
// of values.
constexpr Index float_voxels = 1 << 20;
constexpr Index sampled_voxels = 1 << 24;

void add(PartError& sum, const PartError& part) {
  sum.voxels += part.voxels;
  sum.mismatches += part.mismatches;
  sum.max_abs = std::max(sum.max_abs, part.max_abs);
  sum.sum_abs += part.sum_abs;
  sum.sums += part.sums;
}

void add(DifferenceSums& sum, const DifferenceSums& part) {
  using Sums = DifferenceSums;
  for (const auto count :
       {&Sums::mismatches, &Sums::non_finite, &Sums::over_thousandth, &Sums::over_five_thousandths})
    sum.*count += part.*count;
  for (const auto largest : {&Sums::max_abs, &Sums::max_relative, &Sums::max_ulp})
    sum.*largest = std::max(sum.*largest, part.*largest);
  for (const auto total : {&Sums::abs, &Sums::ulp, &Sums::gap, &Sums::gap_squares, &Sums::result_squares,
                           &Sums::reference_squares, &Sums::products})
    sum.*total += part.*total;
}

// Greater is worse.
using ErrorRank = std::pair<bool, double>;

ErrorRank severity(const VoxelError& voxel) {
  return {voxel.mismatch, voxel.error};
}

Index most_worst(bool brief) {
  return brief ? 1 : Comparison::most_worst;
}

// Returns what a later voxel must exceed to join the list.
ErrorRank keep_worst(std::vector<VoxelError>& worst, Index most) {
  std::ranges::stable_sort(worst, std::greater{}, severity);
  if (std::ssize(worst) < most) return {};
  worst.resize(most);
  return severity(worst.back());
}

class BlockErrors {
 public:
  BlockErrors(const PairBlock& block, const Comparison& whole, const cpu::DifferenceRule& rule, ErrorRank bar)
      : block_(block),
        shape_(whole.result.shape()),
        tolerance_(whole.tolerance),
        rule_(rule),
        bar_(bar),
        brief_(whole.options.brief),
        smallest_kept_(smallest_kept(whole.tolerance.precision)) {
    for (int axis = 0; axis < image_rank; ++axis) slices[axis].resize(block.region[axis].size());
    const std::size_t width = slices[x_axis].size();
    for (std::vector<double>& column : columns_) column.resize(width);
    for (std::vector<float>& column : float_columns_) column.resize(width);
    const Index voxels = element_count(shape_);
    // The squares of smaller values would vanish in float, and a narrow block has too many rows to sum in it.
    const double magnitude = std::max(std::abs(rule.first_value), 1 / rule.bins_per_unit);
    const bool in_float = (brief_ || voxels >= float_voxels) && tolerance_.slice_atols[x_axis].empty() &&
                          magnitude > 1e-14 && magnitude < 1e30 && width >= 32;
    const std::function<bool(const FloatRun&)> shortcut = [&](const FloatRun& run) {
      return take_in_float(run, !brief_ && (voxels < sampled_voxels || is_sampled(run)));
    };
    block.for_each_run([&](const PairRun& run) { take(run); }, in_float ? shortcut : nullptr);
    const Index rows = voxel_count(block.region) / block.region[x_axis].size();
    for (std::size_t x = 0; x < width; ++x)
      slices[x_axis][x] = {rows, static_cast<Index>(columns_[2][x] + float_columns_[2][x]),
                           std::max<double>(columns_[0][x], float_columns_[0][x]),
                           columns_[1][x] + float_columns_[1][x]};
  }

  DifferenceSums sums;
  Index non_finite_mismatches = 0;
  DifferenceBins bins;
  /// By ImageAxis, from the block's corner.
  std::array<std::vector<PartError>, image_rank> slices;
  PartError border;
  PartError interior;
  Zeroed zeroed;
  std::vector<VoxelError> worst;

 private:
  // One run in 16, at other rows in each slice.
  static bool is_sampled(const FloatRun& run) {
    return (run.first[y_axis] + 7 * run.first[z_axis] + run.volume) % 16 == 0;
  }

  bool take_in_float(const FloatRun& run, bool bins_values) {
    const Index x = run.first[x_axis] - block_.region[x_axis].begin;
    rule_.atol = tolerance_.row_atol(run);
    const std::optional<DifferenceSums> row =
        cpu::float_difference_row({run.result, run.reference, run.count, &float_columns_[0][x],
                                   &float_columns_[1][x], &float_columns_[2][x]},
                                  rule_, bins_values, bins);
    if (row) record(run, *row, row->max_abs);
    return row.has_value();
  }

  void take(const PairRun& run) {
    const Index x = run.first[x_axis] - block_.region[x_axis].begin;
    rule_.atol = tolerance_.row_atol(run);
    DifferenceSums row = cpu::difference_row({run.result, run.reference, run.exact_gaps, run.count,
                                              &columns_[0][x], &columns_[1][x], &columns_[2][x]},
                                             rule_, bins);
    Index unmatched = 0;
    for (Index i = 0; row.non_finite > 0 && i < run.count; ++i) {
      if (std::isfinite(run.gap(i)) || run.same(i)) continue;
      ++unmatched;
      ++columns_[2][x + i];
    }
    row.mismatches += unmatched + mark_quiet_columns(run, x);
    non_finite_mismatches += unmatched;
    record(run, row, unmatched > 0 ? INFINITY : row.max_abs);
  }

  // The mismatches that only the tighter atol of a column finds.
  Index mark_quiet_columns(const PairRun& run, Index x) {
    Index found = 0;
    for (Index i = 0; !tolerance_.slice_atols[x_axis].empty() && i < run.count; ++i) {
      if (run.differs(i, std::abs(run.reference[i]) * rule_.rtol + rule_.atol) || !tolerance_.fails(run, i))
        continue;
      ++found;
      ++columns_[2][x + i];
    }
    return found;
  }

  template <class Wide>
  void count_zeroed(const RunOf<Wide>& run) {
    // Few rows have any, and this loop becomes vector code.
    int suspects = 0;
    for (Index i = 0; i < run.count; ++i)
      suspects += static_cast<int>(run.result[i] == 0) & static_cast<int>(run.reference[i] != 0);
    for (Index i = 0; suspects > 0 && i < run.count; ++i) {
      const double size = std::abs(run.reference[i]);
      if (run.result[i] == 0 && size >= smallest_kept_ && std::isfinite(size))
        zeroed = {zeroed.voxels + 1, std::max(zeroed.largest, size)};
    }
  }

  template <class Wide>
  void record(const RunOf<Wide>& run, const DifferenceSums& row, double worst_error) {
    add(sums, row);
    const PartError part{run.count,
                         row.mismatches,
                         row.max_abs,
                         row.abs,
                         {row.gap, row.products - row.reference_squares, row.reference_squares}};
    for (int axis = 0; axis < x_axis; ++axis)
      add(slices[axis][run.first[axis] - block_.region[axis].begin], part);
    if (!brief_) split_at_border(run, part);
    // Against zero, the relative error is 1. A row that fails anyway is looked at only if no error is larger.
    if (row.max_relative > 0.999 && (row.mismatches == 0 || row.max_relative < 1.001)) count_zeroed(run);
    if (ErrorRank{row.mismatches > 0, worst_error} > bar_) collect_worst(run, row.mismatches > 0);
  }

  bool on_edge(int axis, Index index) const {
    return shape_[axis] >= 3 && (index == 0 || index == shape_[axis] - 1);
  }

  template <class Wide>
  PartError error_of(const RunOf<Wide>& run, Span elements) const {
    PartError part{elements.size()};
    for (Index i = elements.begin; i < elements.end; ++i) {
      part.mismatches += tolerance_.fails(run, i) ? 1 : 0;
      const double error = std::abs(run.gap(i));
      if (!std::isfinite(error)) continue;
      part.max_abs = std::max(part.max_abs, error);
      part.sum_abs += error;
    }
    return part;
  }

  template <class Wide>
  void split_at_border(const RunOf<Wide>& run, const PartError& all) {
    if (on_edge(z_axis, run.first[z_axis]) || on_edge(y_axis, run.first[y_axis])) return add(border, all);
    const Index begin = on_edge(x_axis, run.first[x_axis]) ? 1 : 0;
    const Index end =
        std::max(begin, run.count - (on_edge(x_axis, run.first[x_axis] + run.count - 1) ? 1 : 0));
    PartError ends = error_of(run, {0, begin});
    add(ends, error_of(run, {end, run.count}));
    add(border, ends);
    // The inner voxels are looked at again only if an end may hide their largest error.
    if (static_cast<Wide>(ends.max_abs) == all.max_abs && all.max_abs > interior.max_abs)
      return add(interior, error_of(run, {begin, end}));
    add(interior, {end - begin, all.mismatches - ends.mismatches, all.max_abs,
                   std::max(0.0, all.sum_abs - ends.sum_abs)});
  }

  template <class Wide>
  void collect_worst(const RunOf<Wide>& run, bool has_mismatches) {
    for (Index i = 0; i < run.count; ++i) {
      const double gap = std::abs(run.gap(i));
      if (gap == 0 || ((bar_.first || !has_mismatches) && gap <= bar_.second) || run.same(i)) continue;
      const ErrorRank found{tolerance_.fails(run, i), std::isnan(gap) ? INFINITY : gap};
      if (found <= bar_) continue;
      const Position at = run.position(i);
      VoxelError voxel{.voxel = {at[x_axis], at[y_axis], at[z_axis]},
                       .frame = at[frame_axis],
                       .channel = at[channel_axis],
                       .error = found.second,
                       .mismatch = found.first};
      exact_values(block_.result, inside(block_.region, at), {&voxel.result, 1});
      exact_values(block_.reference, inside(block_.region, at), {&voxel.reference, 1});
      worst.push_back(voxel);
      if (std::ssize(worst) == 4 * most_worst(brief_)) bar_ = keep_worst(worst, most_worst(brief_));
    }
  }

  const PairBlock& block_;
  Shape shape_;
  const Tolerance& tolerance_;
  cpu::DifferenceRule rule_;
  ErrorRank bar_;
  bool brief_;
  double smallest_kept_;
  std::array<std::vector<double>, 3> columns_;  // The largest error, the sum and the mismatches at each x.
  std::array<std::vector<float>, 3> float_columns_;
};

struct Histograms {
  static constexpr int side = DifferenceBins::value_bins;

  std::array<Index, side> result{};
  std::array<Index, side> reference{};
  std::array<Index, DifferenceBins::exponents> errors{};

  void add(const DifferenceBins& bins) {
    const auto total = [](const auto& copies) {
      return std::ranges::fold_left(copies, Index{0}, std::plus{});
    };
    for (int bin = 0; bin < side * side; ++bin) {
      const Index count = total(bins.values[bin]);
      reference[bin / side] += count;
      result[bin % side] += count;
    }
    for (int bin = 0; bin < DifferenceBins::exponents; ++bin) errors[bin] += total(bins.errors[bin]);
  }

  // Half a voxel is added to each bin, so that an empty one does not make it infinite.
  double divergence() const {
    double sum = 0;
    double total = 0;
    for (int bin = 0; bin < side; ++bin) {
      const double expected = static_cast<double>(reference[bin]) + 0.5;
      sum += expected * std::log(expected / (static_cast<double>(result[bin]) + 0.5));
      total += expected;
    }
    return sum / total;
  }

  std::vector<ErrorBin> error_bins() const {
    std::vector<ErrorBin> bins;
    for (int bin = 1; bin < DifferenceBins::exponents; ++bin) {
      if (errors[bin] > 0 || !bins.empty())
        bins.push_back({std::ldexp(1.0, bin - 1023), std::ldexp(2.0, bin - 1023), errors[bin]});
    }
    while (!bins.empty() && bins.back().voxels == 0) bins.pop_back();
    return bins;
  }
};

Metrics metrics_of(const DifferenceSums& sums, Index finite, const Histograms& histograms) {
  if (finite == 0) return {};
  const auto count = static_cast<double>(finite);
  const double norms = std::sqrt(sums.result_squares) * std::sqrt(sums.reference_squares);
  return {.max_abs = sums.max_abs,
          .mean_abs = sums.abs / count,
          .bias = sums.gap / count,
          .rmse = std::sqrt(sums.gap_squares / count),
          .euclidean = std::sqrt(sums.gap_squares),
          .cosine = sums.max_abs == 0 ? 1 : std::clamp(sums.products / norms, -1.0, 1.0),
          .max_relative = sums.max_relative,
          .within_thousandth = 1 - static_cast<double>(sums.over_thousandth) / count,
          .within_five_thousandths = 1 - static_cast<double>(sums.over_five_thousandths) / count,
          .max_ulp = sums.max_ulp,
          .mean_ulp = sums.ulp / count,
          .histogram_kl = histograms.divergence()};
}

cpu::DifferenceRule rule_for(const Tolerance& tolerance, const ValueScales& survey) {
  cpu::DifferenceRule rule{
      .rtol = tolerance.rtol, .ulp = ulp_scale(tolerance.precision), .first_value = survey.low};
  rule.bins_per_unit = Histograms::side / (survey.high - survey.low);
  if (!std::isnormal(rule.bins_per_unit)) {
    // A flat reference goes in the middle of a bin, so that other values can lie on both sides of it.
    rule.bins_per_unit = 1;
    rule.first_value -= 0.5 * (Histograms::side - 1);
  }
  return rule;
}

}  // namespace

Comparison compare_voxels(const Source& result, const Source& reference, const Region& region,
                          const Tolerance& tolerance, const ValueScales& of_reference, const Context& context,
                          bool brief) {
  Comparison whole{.result = result.info(),
                   .reference = reference.info(),
                   .options = {.brief = brief},
                   .tolerance = tolerance};
  for (int axis = 0; axis < image_rank; ++axis)
    whole.slices[axis].resize(whole.result.shape()[tensor_axis(axis)]);
  const cpu::DifferenceRule rule = rule_for(tolerance, of_reference);
  DifferenceSums sums;
  Histograms histograms;
  ErrorRank bar;
  for_each_pair_slab(result, reference, region, context, [&](const std::vector<PairBlock>& blocks) {
    std::vector<std::unique_ptr<BlockErrors>> parts(blocks.size());
    parallel_for(std::ssize(blocks), context.silent(),
                 [&](Index i) { parts[i] = std::make_unique<BlockErrors>(blocks[i], whole, rule, bar); });
    for (const auto& [block, part] : std::views::zip(blocks, parts)) {
      add(sums, part->sums);
      histograms.add(part->bins);
      whole.non_finite_mismatches += part->non_finite_mismatches;
      add(whole.border, part->border);
      add(whole.interior, part->interior);
      whole.zeroed = {whole.zeroed.voxels + part->zeroed.voxels,
                      std::max(whole.zeroed.largest, part->zeroed.largest)};
      whole.worst.append_range(part->worst);
      for (int axis = 0; axis < image_rank; ++axis) {
        for (Index at = block.region[axis].begin; const PartError& slice : part->slices[axis])
          add(whole.slices[x_axis - axis][at++], slice);
      }
    }
    bar = keep_worst(whole.worst, most_worst(brief));
    return true;
  });
  whole.voxels = voxel_count(region);
  whole.mismatches = sums.mismatches;
  whole.non_finite_matches = sums.non_finite - whole.non_finite_mismatches;
  whole.equal = histograms.errors[0] - sums.non_finite;
  whole.metrics = metrics_of(sums, whole.voxels - sums.non_finite, histograms);
  whole.histogram = histograms.error_bins();
  if (brief) whole.metrics.histogram_kl = Metrics::none;
  return whole;
}

Comparison compare_planes(const SourcePtr& result, const SourcePtr& reference, const Tolerance& tolerance,
                          const ValueScales& of_reference, const Context& context) {
  const ImageInfo& info = reference->info();
  const Index width = info.size[0];
  const Index plane = width * info.size[1];
  if (width >= 128 || plane > 1 << 14)
    return compare_voxels(*result, *reference, info.region(), tolerance, of_reference, context, true);
  const auto folded = [&](const SourcePtr& source) {
    ImageInfo flat = source->info();
    flat.size = {plane, 1, info.size[2]};
    return view_source(flat, [&, source](const Region& region, const Context& reading) {
      Region planes = info.region();
      std::copy_n(region.begin(), y_axis, planes.begin());
      Shape shape = shape_of(region);
      shape[x_axis] = plane;
      return source->read(planes, reading).reshape(shape).slice(x_axis, region[x_axis]);
    });
  };
  const SourcePtr ours = folded(result);
  Comparison whole = compare_voxels(*ours, *folded(reference), ours->info().region(), tolerance, of_reference,
                                    context, true);
  whole.result = result->info();
  whole.reference = info;
  const std::vector<PartError> places = std::exchange(whole.slices[0], std::vector<PartError>(width));
  whole.slices[1].assign(info.size[1], {});
  for (Index i = 0; i < plane; ++i) {
    add(whole.slices[0][i % width], places[i]);
    add(whole.slices[1][i / width], places[i]);
  }
  for (VoxelError& worst : whole.worst)
    worst.voxel = {worst.voxel[0] % width, worst.voxel[0] / width, worst.voxel[2]};
  return whole;
}

}  // namespace voxscope

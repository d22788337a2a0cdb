#include "ops/compare/networks/error_profile.h"

#include <algorithm>

namespace voxscope {
namespace {

// The mildest that networks mask with is -1e4, which bfloat16 rounds to -9984.
constexpr double masked_below = -9900;
// What normalising layers add to a variance.
constexpr double usual_epsilon = 1e-5;

struct Part {
  double count = 0;
  double sum = 0;
  double squares = 0;
  double gap_squares = 0;

  void add(const Part& more) {
    *this = {count + more.count, sum + more.sum, squares + more.squares, gap_squares + more.gap_squares};
  }
  double standardised_squares() const {
    if (count < 2 || squares == 0) return 0;
    const double variance = std::max(0.0, squares / count - std::pow(sum / count, 2));
    return gap_squares / (variance + usual_epsilon * std::min(1.0, squares / count));
  }
};

class Profiler {
 public:
  Profiler(const TensorPair& pair, bool is_gradient)
      : is_gradient_(is_gradient),
        is_exact_(!is_floating(pair[0]->info().dtype)),
        channels_(std::min<Index>(pair[1]->info().frames * pair[1]->info().channels, most_parts)),
        columns_(std::min(pair[1]->info().size[0], most_parts)) {
    if (pair[0]->info().dtype == DType::float32) narrow_ = {DType::bfloat16, DType::float16};
  }

  void add(const PairRun& run) {
    Part row;
    for (Index i = 0; i < run.count; ++i) {
      const double reference = run.reference[i];
      const double gap = run.gap(i);
      if (std::max(reference, run.result[i]) < masked_below) continue;
      if (!std::isfinite(gap)) {
        found_.size.non_finite_mismatches += run.same(i) ? 0 : 1;
        continue;
      }
      const Part voxel{1, reference, reference * reference, gap * gap};
      row.add(voxel);
      columns_[(run.first[x_axis] + i) % most_parts].add(voxel);
      found_.size.sums += {gap, gap * reference, voxel.squares};
      add_values(run.result[i], reference);
    }
    channels_[run.volume % most_parts].add(row);
    row_squares_ += row.standardised_squares();
    found_.size.voxels += static_cast<Index>(row.count);
    found_.size.gap_squares += row.gap_squares;
  }

  ErrorProfile finish() {
    const auto total = [](const std::vector<Part>& parts) {
      return std::ranges::fold_left(parts | std::views::transform(&Part::standardised_squares), 0.0,
                                    std::plus{});
    };
    found_.standardised = {total(channels_), row_squares_, total(columns_)};
    for (double& squares : found_.standardised)
      squares = std::sqrt(squares / std::max<Index>(1, found_.size.voxels));
    if (!narrow_.empty() && found_.flip_squares < found_.size.gap_squares) found_.held = narrow_.front();
    return found_;
  }

 private:
  static constexpr Index most_parts = 1 << 16;

  void add_values(double result, double reference) {
    found_.lowest = std::min(found_.lowest, reference);
    found_.highest = std::max(found_.highest, reference);
    found_.nonzero += reference != 0 || is_exact_ ? 1 : 0;
    std::erase_if(narrow_, [&](DType dtype) { return rounded_to(dtype, result) != result; });
    const auto [small, large] = std::minmax({std::abs(result), std::abs(reference)});
    if (result == reference || !(is_exact_ || small <= (is_gradient_ ? large / 2 : 0))) return;
    ++found_.flips[small == std::abs(result) ? 0 : 1];
    found_.flip_squares += std::pow(result - reference, 2);
  }

  bool is_gradient_;
  bool is_exact_;
  std::vector<Part> channels_;
  std::vector<Part> columns_;
  double row_squares_ = 0;
  std::vector<DType> narrow_;
  ErrorProfile found_;
};

}  // namespace

double ErrorSize::absolute() const {
  return std::sqrt(gap_squares / std::max<Index>(1, voxels));
}

double ErrorSize::magnitude() const {
  return std::sqrt(sums.reference_squares / std::max<Index>(1, voxels));
}

double ErrorSize::relative() const {
  return gap_squares == 0 ? 0 : std::sqrt(gap_squares / sums.reference_squares);
}

double ErrorSize::gain() const {
  return sums.reference_squares == 0 ? 0 : sums.gap_products / sums.reference_squares;
}

ErrorSize error_size_of(const Comparison& comparison) {
  ErrorSize size{comparison.voxels, comparison.non_finite_mismatches};
  for (const PartError& frame : comparison.slices[x_axis - frame_axis]) size.sums += frame.sums;
  if (comparison.metrics.max_abs > 0) size.gap_squares = std::pow(comparison.metrics.euclidean, 2);
  return size;
}

ErrorProfile error_profile_of(const TensorPair& pair, bool is_gradient, const Context& context) {
  Profiler profiler(pair, is_gradient);
  for_each_pair_slab(*aligned_with(pair[0], pair[1]->info()), *pair[1], pair[1]->info().region(), context,
                     [&](const std::vector<PairBlock>& blocks) {
                       for (const PairBlock& block : blocks)
                         block.for_each_run([&](const PairRun& run) { profiler.add(run); });
                       return true;
                     });
  return profiler.finish();
}

}  // namespace voxscope

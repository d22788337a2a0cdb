#include "ops/compare/judge/rounding.h"

#include <bit>
#include <utility>

#include "core/base/text.h"

namespace voxscope {
namespace {

std::optional<DType> type_cut_to(Rounding rounding) {
  if (rounding == Rounding::cut_to_bfloat16) return DType::bfloat16;
  return rounding == Rounding::cut_to_float16 ? std::optional(DType::float16) : std::nullopt;
}

// Tells whether one value is another, rounded.
class Rounder {
 public:
  Rounder(Rounding rounding, const ValueScales& of_fine, Tolerance slack)
      : rounding_(rounding), tolerance_(std::move(slack)) {
    const std::optional<DType> cut = type_cut_to(rounding);
    const std::optional<DType> dtype = cut ? cut : dtype_named(name(rounding));
    if (!dtype) return;
    // Arithmetic in a narrow type is further off than one rounding.
    if (!cut) tolerance_ = floating_tolerance(*dtype, of_fine);
    ulp_ = ulp_scale(*dtype);
    dropped_bits_ = static_cast<std::uint64_t>(0x1p52 * ulp_.epsilon) - 1;
  }

  bool can_give(double value) const {
    if (dropped_bits_ != 0) return (std::bit_cast<std::uint64_t>(value) & dropped_bits_) == 0;
    return std::abs(value) >= 0x1p52 || value == static_cast<double>(static_cast<std::int64_t>(value));
  }

  bool gives(double coarse, double fine, Index volume) const {
    if (std::isnan(coarse) || std::isnan(fine)) return std::isnan(coarse) && std::isnan(fine);
    if (std::isinf(coarse) || std::isinf(fine))
      return coarse == fine ||
             (dropped_bits_ != 0 && std::abs(fine) > ulp_.high && std::isinf(coarse) && coarse * fine > 0);
    if (!can_give(coarse)) return false;
    const double allowed = tolerance_.allowed(fine, volume);
    // Whole numbers are 1 apart however large they are.
    const double slack = std::min(allowed, 0.25);
    const double loss = fine - coarse;
    switch (rounding_) {
      case Rounding::whole:
        return std::abs(loss) <= 0.5 + slack;
      case Rounding::truncated:
        return std::abs(loss) < 1 + slack && (coarse == 0 || (coarse > 0 ? loss : -loss) >= -slack);
      case Rounding::floored:
        return loss >= -slack && loss < 1 + slack;
      case Rounding::fixed_point:
        return std::abs(loss) <= 1 + slack;
      case Rounding::cut_to_bfloat16:
      case Rounding::cut_to_float16:
        return std::abs(loss) < ulp_at(fine, ulp_) + allowed && (fine > 0 ? loss : -loss) >= -allowed;
      default:
        return std::abs(loss) <= allowed + 0.5 * ulp_.low * ulp_.epsilon;
    }
  }

 private:
  Rounding rounding_;
  Tolerance tolerance_;
  cpu::UlpScale ulp_;
  std::uint64_t dropped_bits_ = 0;  // Of a double, or 0 for whole numbers.
};

}  // namespace

std::string name(Rounding rounding) {
  return std::array{
      "none",     "rounded", "truncated", "floored",    "truncated-bfloat16", "truncated-float16",
      "bfloat16", "float16", "float32",   "fixed-point"}
      .at(std::to_underlying(rounding));
}

std::string title(Rounding rounding) {
  switch (rounding) {
    case Rounding::none:
      return "not rounded";
    case Rounding::whole:
      return "rounded to whole numbers";
    case Rounding::truncated:
      return "truncated to whole numbers";
    case Rounding::floored:
      return "rounded down to whole numbers";
    case Rounding::cut_to_bfloat16:
    case Rounding::cut_to_float16:
      return text("truncated to {}, and not rounded", name(*type_cut_to(rounding)));
    case Rounding::fixed_point:
      return "computed in whole numbers and at most 1 off";
    default:
      return "rounded to " + name(rounding);
  }
}

Rounding rounding_between(const Source& coarse, const Source& fine, const ValueScales& of_fine,
                          const Tolerance& slack, const std::vector<VoxelError>& differing,
                          std::span<const Rounding> tried, const Context& context) {
  const Index channels = coarse.info().channels;
  for (const Rounding rounding : tried) {
    if ((dtype_named(name(rounding)) || type_cut_to(rounding)) && !is_floating(coarse.info().dtype)) continue;
    const Rounder rounder(rounding, of_fine, slack);
    const auto accounted_for = [&](const VoxelError& voxel) {
      return rounder.gives(voxel.result.to_double(), voxel.reference.to_double(),
                           voxel.frame * channels + voxel.channel);
    };
    // A value that the rounding can give would have stayed as it was.
    const auto needs_rounding = [&](const VoxelError& voxel) {
      return std::isfinite(voxel.reference.to_double()) && !rounder.can_give(voxel.reference.to_double());
    };
    if (!std::ranges::all_of(differing, accounted_for) || std::ranges::none_of(differing, needs_rounding))
      continue;
    // Rounding is never off by more than half a step.
    const auto shows_a_cut = [&](const VoxelError& voxel) {
      return voxel.error > 0.6 * ulp_at(voxel.reference.to_double(), ulp_scale(*type_cut_to(rounding)));
    };
    if (type_cut_to(rounding) && std::ranges::count_if(differing, shows_a_cut) < 8) continue;
    const auto holds = [&](const PairRun& run) {
      for (Index i = 0; i < run.count; ++i) {
        if (!rounder.gives(run.result[i], run.reference[i], run.volume)) return false;
      }
      return true;
    };
    if (all_runs(coarse, fine, context, holds)) return rounding;
  }
  return Rounding::none;
}

}  // namespace voxscope

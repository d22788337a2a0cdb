#include "ops/cpu/float_difference_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/cpu/float_difference_rows.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>

#include <array>
#include <cmath>

#include "ops/cpu/flat.h"
#include "ops/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace voxscope::cpu::HWY_NAMESPACE {

// The loops are not inlined: in one function, their sums would be spilled to memory.
using Floats = hn::ScalableTag<float>;

HWY_NOINLINE void add_products(const FloatDifferenceRow row, float* errors, DifferenceSums& sums) {
  const Floats d;
  auto largest = hn::Zero(d);
  auto total = largest;
  auto gaps = largest;
  auto gap_squares = largest;
  auto result_squares = largest;
  auto reference_squares = largest;
  auto products = largest;
  for_each_vector(d, row.count, [&](Index i, auto lanes) HWY_ATTR {
    const auto result = load(d, row.result + i, lanes);
    const auto reference = load(d, row.reference + i, lanes);
    const auto gap = hn::Sub(result, reference);
    hn::StoreU(hn::Abs(gap), d, errors + i);
    largest = hn::Max(largest, hn::Abs(gap));
    total = hn::Add(total, hn::Abs(gap));
    gaps = hn::Add(gaps, gap);
    gap_squares = hn::MulAdd(gap, gap, gap_squares);
    result_squares = hn::MulAdd(result, result, result_squares);
    reference_squares = hn::MulAdd(reference, reference, reference_squares);
    products = hn::MulAdd(result, reference, products);
  });
  sums.max_abs = hn::ReduceMax(d, largest);
  sums.abs = hn::ReduceSum(d, total);
  sums.gap = hn::ReduceSum(d, gaps);
  sums.gap_squares = hn::ReduceSum(d, gap_squares);
  sums.result_squares = hn::ReduceSum(d, result_squares);
  sums.reference_squares = hn::ReduceSum(d, reference_squares);
  sums.products = hn::ReduceSum(d, products);
}

HWY_NOINLINE void add_ratios(const FloatDifferenceRow row, const float* errors, const UlpScale ulp,
                             DifferenceSums& sums) {
  // An error against zero is some 2^126 steps, which a sum has no room for.
  constexpr float headroom = 0x1p-40F;
  const Floats d;
  const hn::RebindToUnsigned<Floats> bits;
  const auto low = hn::Set(d, static_cast<float>(ulp.low));
  const auto high = hn::Set(d, static_cast<float>(ulp.high));
  auto max_relative = hn::Zero(d);
  auto max_ulp = max_relative;
  auto total_ulp = max_relative;
  Index over_thousandth = 0;
  Index over_five_thousandths = 0;
  for_each_vector(d, row.count, [&](Index i, auto lanes) HWY_ATTR {
    // The next row usually follows, and memory is idle meanwhile.
    hwy::Prefetch(row.result + row.count + i);
    hwy::Prefetch(row.reference + row.count + i);
    const auto error = hn::LoadU(d, errors + i);
    const auto size = hn::Abs(load(d, row.reference + i, lanes));
    const auto relative = hn::Div(error, size);
    over_thousandth += hn::CountTrue(d, hn::Ge(relative, hn::Set(d, 0.001F)));
    over_five_thousandths += hn::CountTrue(d, hn::Ge(relative, hn::Set(d, 0.005F)));
    max_relative = hn::Max(max_relative, hn::IfThenElseZero(hn::Gt(size, hn::Zero(d)), relative));
    const auto power = hn::And(hn::Clamp(size, low, high), hn::Inf(d));
    const auto reciprocal = hn::BitCast(d, hn::Sub(hn::Set(bits, 254U << 23), hn::BitCast(bits, power)));
    const auto steps = hn::Mul(hn::Mul(error, hn::Set(d, headroom)), reciprocal);
    max_ulp = hn::Max(max_ulp, steps);
    total_ulp = hn::Add(total_ulp, steps);
  });
  sums.over_thousandth = over_thousandth;
  sums.over_five_thousandths = over_five_thousandths;
  sums.max_relative = hn::ReduceMax(d, max_relative);
  sums.max_ulp = hn::ReduceMax(d, max_ulp) / (ulp.epsilon * headroom);
  sums.ulp = hn::ReduceSum(d, total_ulp) / (ulp.epsilon * headroom);
}

// Sets `wrong` to 0 or 1, and returns false if double might judge some element otherwise.
HWY_NOINLINE bool mark_mismatches(const FloatDifferenceRow row, const float* errors,
                                  const DifferenceRule& rule, float* wrong, DifferenceSums& sums) {
  const Floats d;
  const auto rtol = hn::Set(d, static_cast<float>(rule.rtol));
  const auto atol = hn::Set(d, static_cast<float>(rule.atol));
  auto mismatches = hn::Zero(d);
  auto clearance = mismatches;
  for_each_vector(d, row.count, [&](Index i, auto lanes) HWY_ATTR {
    const auto error = hn::LoadU(d, errors + i);
    const auto allowed = hn::MulAdd(hn::Abs(load(d, row.reference + i, lanes)), rtol, atol);
    const auto over = hn::IfThenElseZero(hn::Gt(error, allowed), hn::Set(d, 1));
    clearance = hn::Min(clearance, hn::NegMulAdd(allowed, hn::Set(d, 1e-6F), hn::AbsDiff(error, allowed)));
    mismatches = hn::Add(mismatches, over);
    hn::StoreU(over, d, wrong + i);
  });
  sums.mismatches = static_cast<Index>(hn::ReduceSum(d, mismatches));
  return hn::ReduceMin(d, clearance) == 0;
}

// A row has few distinct exponents, so they are counted from the top, six in each pass. `exponents` has room
// to be padded.
HWY_NOINLINE void count_exponents(std::uint8_t* exponents, Index count, int top, DifferenceBins& bins) {
  const hn::ScalableTag<std::uint8_t> d;
  const hn::Repartition<std::uint64_t, decltype(d)> wide;
  hn::StoreU(hn::Set(d, 255), d, exponents + count);
  const auto count_six = [&](std::array<int, 6> wanted) HWY_ATTR {
    std::array<hn::Vec<decltype(d)>, 6> found{};
    for (Index i = 0; i < count; i += hn::Lanes(d)) {
      const auto loaded = hn::Load(d, exponents + i);
      HWY_UNROLL(6)
      for (int k = 0; k < 6; ++k)
        found[k] = hn::Sub(found[k], hn::VecFromMask(d, hn::Eq(loaded, hn::Set(d, wanted[k]))));
    }
    Index counted = 0;
    HWY_UNROLL(6)
    for (int k = 0; k < 6; ++k) {
      if (wanted[k] < (k == 0 ? 0 : 1)) continue;
      const auto total = static_cast<Index>(hn::ReduceSum(wide, hn::SumsOf8(found[k])));
      bins.errors[wanted[k] == 0 ? 0 : wanted[k] + 1023 - 127][0] += total;
      counted += total;
    }
    return counted;
  };
  Index left = count - count_six({0, top, top - 1, top - 2, top - 3, top - 4});
  for (int next = top - 5; left > 0; next -= 6)
    left -= count_six({next, next - 1, next - 2, next - 3, next - 4, next - 5});
}

// `wrong` is null if no element is.
HWY_NOINLINE void record_errors(const FloatDifferenceRow row, const float* errors, const float* wrong,
                                double largest, DifferenceBins& bins) {
  const Floats d;
  const hn::RebindToSigned<Floats> bits;
  const hn::Rebind<std::uint8_t, Floats> narrow_d;
  HWY_ALIGN std::array<std::uint8_t, run_length + HWY_MAX_BYTES> exponents;
  for_each_vector(d, row.count, [&](Index i, auto lanes) HWY_ATTR {
    const auto error = hn::LoadU(d, errors + i);
    store(hn::Max(load(d, row.column_max + i, lanes), error), d, row.column_max + i, lanes);
    store(hn::Add(load(d, row.column_sum + i, lanes), error), d, row.column_sum + i, lanes);
    hn::StoreU(hn::DemoteTo(narrow_d, hn::ShiftRight<23>(hn::BitCast(bits, error))), narrow_d,
               exponents.data() + i);
    if (wrong == nullptr) return;
    store(hn::Add(load(d, row.column_mismatches + i, lanes), hn::LoadU(d, wrong + i)), d,
          row.column_mismatches + i, lanes);
  });
  count_exponents(exponents.data(), row.count, std::ilogb(largest) + 127, bins);
}

HWY_NOINLINE void record_values(const FloatDifferenceRow row, const DifferenceRule& rule,
                                DifferenceBins& bins) {
  constexpr int side = DifferenceBins::value_bins;
  const Floats d;
  const hn::RebindToSigned<Floats> whole;
  const auto first = hn::Set(d, static_cast<float>(rule.first_value));
  const auto density = hn::Set(d, static_cast<float>(rule.bins_per_unit));
  Run<std::int32_t> places;
  for_each_vector(d, row.count, [&](Index i, auto lanes) HWY_ATTR {
    const auto bin_of = [&](const float* values) HWY_ATTR {
      const auto place = hn::Mul(hn::Sub(load(d, values + i, lanes), first), density);
      return hn::ConvertInRangeTo(whole, hn::Clamp(place, hn::Zero(d), hn::Set(d, side - 1)));
    };
    hn::StoreU(hn::MulAdd(bin_of(row.reference), hn::Set(whole, side), bin_of(row.result)), whole,
               places.data() + i);
  });
  for (Index i = 0; i < row.count; ++i) ++bins.values[places[i]][i & (DifferenceBins::copies - 1)];
}

std::optional<DifferenceSums> differ_in_float(const FloatDifferenceRow& row, const DifferenceRule& rule,
                                              bool bins_values, DifferenceBins& bins) {
  HWY_ALIGN Run<float> errors;
  HWY_ALIGN Run<float> wrong;
  DifferenceSums sums;
  add_products(row, errors.data(), sums);
  if (!std::isfinite(sums.gap_squares + sums.result_squares + sums.reference_squares)) return {};
  if (sums.max_abs == 0) {
    bins.errors[0][0] += row.count;
  } else {
    add_ratios(row, errors.data(), rule.ulp, sums);
    if (sums.max_abs < 1e-17 || !std::isfinite(sums.ulp + sums.max_relative)) return {};
    if (sums.max_abs > 0.999 * rule.atol && !mark_mismatches(row, errors.data(), rule, wrong.data(), sums))
      return {};
    record_errors(row, errors.data(), sums.mismatches > 0 ? wrong.data() : nullptr, sums.max_abs, bins);
  }
  if (bins_values) record_values(row, rule, bins);
  return sums;
}

}  // namespace voxscope::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace voxscope::cpu {

HWY_EXPORT(differ_in_float);

std::optional<DifferenceSums> float_difference_row(const FloatDifferenceRow& row, const DifferenceRule& rule,
                                                   bool bins_values, DifferenceBins& bins) {
  return HWY_DYNAMIC_DISPATCH(differ_in_float)(row, rule, bins_values, bins);
}

}  // namespace voxscope::cpu
#endif

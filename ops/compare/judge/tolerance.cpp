#include "ops/compare/judge/tolerance.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <random>
#include <set>

#include "core/data/error.h"

namespace voxscope {
namespace {

constexpr Index sample_voxels = 1 << 15;

struct Format {
  DType dtype;
  double rtol;
  /// atol, as a share of the reference's spread.
  double share;
  cpu::UlpScale ulp;
};

// Coarsest first. Interpolation rounds its positions too: in float32 they are off by 3e-5 voxels at index
// 512, and the result by that share of the step between two neighbours.
constexpr std::array formats{Format{DType::bfloat16, 1.6e-2, 8e-3, {0x1p-7, FLT_MIN, FLT_MAX}},
                             Format{DType::float16, 2e-3, 1e-3, {0x1p-10, 0x1p-14, 65504}},
                             Format{DType::float32, 1e-5, 1e-4, {FLT_EPSILON, FLT_MIN, FLT_MAX}},
                             Format{DType::float64, 1e-10, 1e-10, {DBL_EPSILON, DBL_MIN, 0x1p1022}}};

const Format& format_of(DType dtype) {
  return *std::ranges::find(formats, dtype, &Format::dtype);
}

DType coarser(DType a, DType b) {
  if (!is_floating(a) || !is_floating(b)) return is_floating(a) ? b : a;
  return format_of(a).rtol > format_of(b).rtol ? a : b;
}

void sort_distinct(std::vector<double>& values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

// Single voxels say as much as many times more in runs, and a small volume is quick to read whole.
std::vector<double> scattered_values(const Tensor& volume, Index count) {
  const Tensor dense = volume.contiguous();
  const Index voxels = dense.count();
  std::vector<double> values;
  values.reserve(count);
  std::minstd_rand random(1);
  visit_real(dense.dtype(), [&]<class T>(T) {
    for (Index i = 0; i < count; ++i) {
      const auto value = static_cast<double>(dense.data<T>()[static_cast<Index>(random()) * voxels >> 31]);
      if (value != 0 || i < 8) values.push_back(value);
    }
  });
  sort_distinct(values);
  return values;
}

// Sorted. Where a sample meets little but background, the whole region is searched.
std::vector<double> distinct_values(const Source& source, const Region& region, Index budget,
                                    const Context& context) {
  std::vector<double> values;
  for (const Region& run : sample_runs(region, budget))
    values.append_range(source.read(run, context).values());
  sort_distinct(values);
  if (values.size() >= 4 || voxel_count(region) <= budget || !is_floating(source.info().dtype)) return values;

  std::set<double> found(values.begin(), values.end());
  for (const Region& slab : slabs(region, sample_voxels)) {
    context.check_stop();
    if (std::ssize(found) >= budget) break;
    for (double previous = NAN; const double value : source.read(slab, context).values()) {
      if (value != previous && std::isfinite(value)) found.insert(value);
      previous = value;
    }
  }
  return {found.begin(), found.end()};
}

ValueScales::Scale scale_of(const std::vector<double>& distinct) {
  ValueScales::Scale scale;
  const Index tenth = divide_up(std::ssize(distinct) - 1, 10);
  if (distinct.size() > 2) scale.spread = std::min(distinct.rbegin()[tenth] - distinct[tenth], DBL_MAX);
  for (const double value : distinct) {
    if (value != 0 && (scale.smallest == 0 || std::abs(value) < scale.smallest))
      scale.smallest = std::abs(value);
  }
  if (!distinct.empty()) scale.largest = std::max(-distinct.front(), distinct.back());
  return scale;
}

void check(const CompareOptions& options) {
  for (const auto& [flag, value] : {std::pair{"rtol", options.rtol}, {"atol", options.atol}}) {
    if (value && !(std::isfinite(*value) && *value >= 0))
      fail(ErrorCode::bad_argument, "{} is {}; use 0 or more", flag, *value);
  }
  if (options.precision && !is_floating(*options.precision)) {
    fail(ErrorCode::bad_argument, "the precision is {}; use bfloat16, float16, float32 or float64",
         name(*options.precision));
  }
}

std::string rule_of(const Tolerance& tolerance, const std::string& reason) {
  const auto [low, high] = std::ranges::minmax(tolerance.atols);
  const std::string ending = is_floating(tolerance.precision) ? " NaN and infinity must match by place." : "";
  if (high == 0 && tolerance.rtol == 0) return text("Values must be equal, {}.{}", reason, ending);
  const std::string atol = low == high ? text("{:.3g}", low) : "atol";
  const std::string range =
      low == high ? "" : text(" By frame and channel, atol is {:.3g} to {:.3g}.", low, high);
  return text("Each voxel needs |result - reference| <= {} + {:.3g} x |reference|, {}.{}{}", atol,
              tolerance.rtol, reason, range, ending);
}

}  // namespace

ValueScales value_scales_of(const Source& source, const Context& context) {
  const ImageInfo& info = source.info();
  const Index volumes = info.frames * info.channels;
  const Index volume_voxels = voxel_count(info.region()) / volumes;
  const std::vector<Region> parts = volumes <= 1 << 16 && volume_voxels >= 64
                                        ? slabs(info.region(), volume_voxels)
                                        : std::vector{info.region()};
  ValueScales survey{.low = INFINITY, .high = -INFINITY};
  for (const Region& part : parts) {
    context.check_stop();
    const Index few = std::max<Index>(64, 2048 / std::ssize(parts));
    std::vector<double> values;
    if (voxel_count(part) > few && voxel_count(part) <= 1 << 20)
      values = scattered_values(source.read(part, context.silent()), few);
    if (std::ssize(values) < few / 4) {
      values = distinct_values(source, part, std::max<Index>(2048, sample_voxels / std::ssize(parts)),
                               context.silent());
    }
    survey.scales.push_back(scale_of(values));
    if (values.empty()) continue;
    survey.low = std::min(survey.low, values.front());
    survey.high = std::max(survey.high, values.back());
  }
  if (survey.low > survey.high) survey.low = survey.high = 0;
  return survey;
}

Tolerance floating_tolerance(DType precision, const ValueScales& of_reference) {
  const Format& format = format_of(precision);
  Tolerance tolerance{.precision = precision, .rtol = format.rtol, .atols = {}};
  // Channels are made from each other's values, so one that is only somewhat smaller has the errors of the
  // rest.
  std::vector<double> spreads(std::from_range,
                              of_reference.scales | std::views::transform(&ValueScales::Scale::spread));
  const auto middle = spreads.begin() + std::ssize(spreads) / 2;
  std::ranges::nth_element(spreads, middle);
  for (const auto& [own, smallest, largest] : of_reference.scales) {
    const double spread = own >= *middle / 8 ? std::max(own, *middle) : own;
    // A mask has no spread, and its zeros may still be a rounding error off.
    tolerance.atols.push_back(std::max({format.share * spread, format.rtol * std::min(1.0, smallest),
                                        subnormal_allowance(precision, largest)}));
  }
  return tolerance;
}

Tolerance tolerance_for(const ImageInfo& result, const ImageInfo& reference, const ValueScales& of_reference,
                        const CompareOptions& options) {
  check(options);
  const DType stored = coarser(result.dtype, reference.dtype);
  Tolerance tolerance{.precision = stored};
  std::string reason = text("since {} holds whole numbers", name(stored));
  if (!options.precision && result.kind == Kind::labels && reference.kind == Kind::labels) {
    reason = "since both are label maps";
  } else if (is_floating(stored)) {
    tolerance = floating_tolerance(coarser(stored, options.precision.value_or(stored)), of_reference);
    reason = text("for {} and the spread of the reference's values", name(tolerance.precision));
  }
  if (options.noise > 0 && tolerance.rtol > 0) {
    tolerance.rtol += options.noise;
    for (double& atol : tolerance.atols) atol *= 1 + options.noise / spread_share(tolerance.precision);
    reason += ", and for the error of earlier layers";
  }
  if (options.rtol) tolerance.rtol = *options.rtol;
  if (options.atol) tolerance.atols = {*options.atol};
  if (options.rtol || options.atol)
    reason =
        options.rtol && options.atol ? "as asked" : text("with {} as asked", options.rtol ? "rtol" : "atol");
  tolerance.rule = rule_of(tolerance, reason);
  return tolerance;
}

void Tolerance::tighten(const std::vector<QuietSlice>& quiet, const Shape& shape) {
  for (const auto& [axis, index, own] : quiet) {
    slice_atols[axis].resize(shape[axis], INFINITY);
    slice_atols[axis][index] = own;
  }
  rule += text(" In {} of far smaller values, atol is as low as {:.3g}.",
               quiet.size() == 1 ? "one slice" : text("{} slices", quiet.size()),
               std::ranges::min(quiet, {}, &QuietSlice::atol).atol);
}

double spread_share(DType precision) {
  return format_of(precision).share;
}

double subnormal_allowance(DType precision, double scale) {
  const double step = ulp_at(0, format_of(precision).ulp);
  return scale >= 16 * step ? step : 0;
}

double smallest_kept(DType precision) {
  // Most processors and libraries flush what is subnormal in float32.
  return precision == DType::float16 ? 2 * ulp_at(0, ulp_scale(precision)) : 0x1p-120;
}

cpu::UlpScale ulp_scale(DType precision) {
  return is_floating(precision) ? format_of(precision).ulp : cpu::UlpScale{};
}

double ulp_at(double value, const cpu::UlpScale& scale) {
  return std::ldexp(scale.epsilon, std::ilogb(std::clamp(std::abs(value), scale.low, scale.high)));
}

}  // namespace voxscope

#include "core/io/dicom/quantise.h"

#include <algorithm>
#include <cmath>

#include "core/data/error.h"

namespace voxscope::dicom {
namespace {

double as_written(double number) {
  return *parse_number(decimal_string(number));
}

// With five digits, so that a whole multiple of it still fits a Decimal String.
double rounded_up(double step) {
  return *parse_number(text("{:.5g}", step * 1.0001));
}

}  // namespace

ValueRange range_of(const Source& source, const Context& context) {
  ValueRange range;
  const std::optional<Padding>& padding = source.info().meaning.padding;
  std::vector<double> values;
  for_each_slab(source, source.info().region(), context, [&](const Region& /*slab*/, const Tensor& voxels) {
    for (const Span& part : pieces({0, voxels.count()}, 1 << 14)) {
      values.resize(part.size());
      to_doubles(voxels.dtype(), voxels.address(part.begin), values);
      for (const double value : values) {
        range.has_nan |= std::isnan(value);
        range.whole &= !(value > std::floor(value));
        range.low = value < range.low ? value : range.low;
        range.high = value > range.high ? value : range.high;
        if (padding && padding->covers(value)) continue;
        range.data_low = value < range.data_low ? value : range.data_low;
        range.data_high = value > range.data_high ? value : range.data_high;
      }
    }
  });
  if (range.low > range.high) range.low = range.high = 0;
  if (range.data_low > range.data_high) range.data_low = range.data_high = 0;
  return range;
}

int Quantiser::stored(double value) const {
  if (std::isnan(value)) return 0;
  const double lowest = is_signed ? -32768 : has_nan ? 1 : 0;
  return static_cast<int>(
      std::clamp<double>(std::rint((value - intercept) / slope), lowest, is_signed ? 32767 : 65535));
}

Quantiser quantiser_for(const ImageInfo& info, const ValueRange& range, bool through_zero) {
  if (holds_exactly(DType::int16, info.dtype)) return {.is_signed = true};
  if (info.dtype == DType::uint16) return {};
  const auto [low, high, data_low, data_high, whole, has_nan] = range;
  if (!(std::max(-low, high) < 1e300))
    fail(ErrorCode::bad_argument, "DICOM cannot hold infinite values; save as .nii.gz");
  if (whole && !has_nan && low >= -32768 && high <= 32767) return {.is_signed = true};
  if (whole && !has_nan && low >= 0 && high <= 65535) return {};
  const double first = has_nan ? 1 : 0;
  if (whole && !through_zero && high - low <= 65535 - first && std::abs(low) < 1e15)
    return {.intercept = low - first, .has_nan = has_nan};
  if (info.kind == Kind::labels && whole) {
    fail(ErrorCode::bad_argument,
         "DICOM's 16 bits cannot hold labels from {} to {}; save as .nii.gz, or use {}", low, high,
         option("kind", "image"));
  }
  if (through_zero)
    return {.slope = rounded_up(std::max({-low, high, 1e-300}) / (low < 0 ? 32767 : 65535)),
            .is_signed = low < 0};
  // The intercept is a whole number of steps, so that a background of 0 stays 0.
  const double least = std::max({std::abs(low) * 1e-9, std::abs(high) * 1e-9, 1e-300});
  const double slope = rounded_up(std::max((high - low) / (65534 - first), least));
  return {
      .slope = slope, .intercept = as_written(slope * (std::floor(low / slope) - first)), .has_nan = has_nan};
}

std::string decimal_string(double number) {
  std::string digits;
  for (int count = 15; digits.empty() || digits.size() > 16; --count)
    digits = text("{:.{}g}", number + 0.0, count);
  return digits;
}

}  // namespace voxscope::dicom

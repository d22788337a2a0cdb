#pragma once

#include <optional>
#include <string>

#include <cmath>

#include "core/data/source.h"

namespace voxscope::dicom {

/// How values become the 16 bits of a pixel: a value is `slope` * stored + `intercept`.
struct Quantiser {
  /// Both are exactly what `decimal_string` gives of them.
  double slope = 1;
  double intercept = 0;
  bool is_signed = false;
  /// The stored 0 is kept for NaN.
  bool has_nan = false;

  /// The nearest stored number.
  int stored(double value) const;
  double value_of(int number) const { return slope * number + intercept; }
};

struct ValueRange {
  double low = INFINITY;
  double high = -INFINITY;
  /// The same without padding.
  double data_low = INFINITY;
  double data_high = -INFINITY;
  bool whole = true;
  bool has_nan = false;
};

ValueRange range_of(const Source& source, const Context& context);

/// Keeps every value if they are whole numbers within a range of 16 bits. Refuses infinities, and labels that
/// would change. With `through_zero`, as PET must be, there is no intercept and NaN becomes 0.
Quantiser quantiser_for(const ImageInfo& info, const ValueRange& range, bool through_zero);

/// As many digits as fit in the 16 characters of a Decimal String.
std::string decimal_string(double number);

}  // namespace voxscope::dicom

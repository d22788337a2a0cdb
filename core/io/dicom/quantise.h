#pragma once

#include <optional>
#include <string>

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

/// Keeps every value if they are whole numbers within a range of 16 bits. Refuses infinities, and labels that
/// would change.
Quantiser quantiser_for(const Source& source, const Context& context);

/// As many digits as fit in the 16 characters of a Decimal String.
std::string decimal_string(double number);

}  // namespace voxscope::dicom

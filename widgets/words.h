#pragma once

#include <QString>
#include <string>
#include <vector>

#include "core/data/dtype.h"

// How the window writes sizes, numbers and names.
namespace voxscope {

inline QString qt(const std::string& words) {
  return QString::fromStdString(words);
}

/// "64 x 64" as "64 × 64", for sizes that we wrote ourselves.
QString with_times(const std::string& words);
/// To four digits, with no exponent for the large numbers that scans hold.
QString short_number(double number);
/// With each option that it advises by the name of its control.
QString message_text(const std::string& message);
/// The same, with a capital letter first.
QString sentence(const std::string& words);

/// An Outcome's device: "CPU", "Emulator", or the NPU's name.
QString device_title(const std::string& device);
/// A voxel's values, with all the digits that its type holds unless `digits` says fewer.
QString value_text(const std::vector<double>& values, DType dtype, int digits = 17);

}  // namespace voxscope

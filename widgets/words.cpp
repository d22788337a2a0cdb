#include "widgets/words.h"

#include <QStringList>
#include <cmath>

namespace voxscope {

QString with_times(const std::string& words) {
  return qt(words).replace(" x ", " × ");
}

QString short_number(double number) {
  return std::abs(number) >= 1000 && std::abs(number) < 1e12 ? QString::number(number, 'f', 0)
                                                             : QString::number(number, 'g', 4);
}

QString sentence(const std::string& words) {
  const QString all = qt(words);
  return all.left(1).toUpper() + all.mid(1);
}

QString device_title(const std::string& device) {
  return device == "cpu" ? "CPU" : sentence(device);
}

QString value_text(const std::vector<double>& values, DType dtype, int digits) {
  QStringList parts;
  for (const double value : values) {
    const bool whole = value == std::floor(value) && std::abs(value) < 1e15;
    parts << (whole ? QString::number(static_cast<qint64>(value))
                    : QString::number(value, 'g', std::min(digits, size_of(dtype) == 8 ? 15 : 7)));
  }
  return parts.join(", ");
}

}  // namespace voxscope

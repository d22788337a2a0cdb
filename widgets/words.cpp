#include "widgets/words.h"

#include <QStringList>
#include <cmath>

#include "core/base/text.h"

namespace voxscope {

QString with_times(const std::string& words) {
  return qt(words).replace(" x ", " × ");
}

QString short_number(double number) {
  return std::abs(number) >= 1000 && std::abs(number) < 1e12 ? QString::number(number, 'f', 0)
                                                             : QString::number(number, 'g', 4);
}

QString message_text(const std::string& message) {
  return qt(with_options_spelt(message, [](std::string_view name, std::string_view value) {
    // These are given when the window is started.
    if (name == "memory" || name == "axes" || name == "member") return as_flag(name, value);
    const std::string label =
        name == "like" ? "Match grid" : uppercase(name.substr(0, 1)).append(name.substr(1));
    return text("“{}{}{}”", label, value.empty() ? "" : ": ", value);
  }));
}

QString sentence(const std::string& words) {
  const QString all = message_text(words);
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

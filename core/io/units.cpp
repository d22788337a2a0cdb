#include "core/io/units.h"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "core/base/text.h"

namespace voxscope {
namespace {

std::optional<double> look_up(std::string_view unit,
                              std::initializer_list<std::pair<std::string_view, double>> spellings) {
  std::string wanted = lowercase(trim(unit));
  if (wanted.size() > 3 && wanted.ends_with('s')) wanted.pop_back();
  for (const auto& [names, size] : spellings) {
    if (std::ranges::contains(split(names, ' '), wanted)) return size;
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> millimetres_in(std::string_view unit) {
  // Micro is also the Latin-1 sign, the same in UTF-8, the Greek letter, and ImageJ's escape.
  return look_up(unit, {{"m meter metre", 1e3},
                        {"in inch inche", 25.4},
                        {"cm centimeter centimetre", 10},
                        {"mm millimeter millimetre", 1},
                        {"um micron micrometer micrometre \xb5m µm μm \\u00b5m", 1e-3},
                        {"nm nanometer nanometre", 1e-6},
                        {"Å angstrom \\u00c5", 1e-7},
                        {"pm", 1e-9}});
}

std::optional<double> seconds_in(std::string_view unit) {
  return look_up(unit, {{"h hr hour", 3600},
                        {"min minute", 60},
                        {"s sec second", 1},
                        {"ms msec millisecond", 1e-3},
                        {"us µs usec microsecond", 1e-6}});
}

}  // namespace voxscope

#pragma once

#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "core/pipeline/settings.h"

namespace voxscope {

enum class ParameterType {
  flag,
  number,
  choice,
  per_axis,  ///< Numbers: one for all axes, or x,y,z.
  list,      ///< Numbers: one or more.
  image,
  transforms,  ///< One or more, each given with a flag of its own.
  text,
};

/// The numbers that a parameter takes. They are never infinite.
struct Range {
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  bool whole = false;
  bool excludes_min = false;
  bool takes_nan = false;

  static constexpr Range positive() { return {.min = 0, .excludes_min = true}; }
  /// Up to what a double counts exactly, unless `max` is given.
  static constexpr Range counting(double min, double max = 0x1p53) { return {min, max, true}; }

  bool contains(double number) const;
};

/// One parameter of a filter. Its flag, its help, its row in the form and its JSON key all come from this.
struct Parameter {
  /// The flag without its dashes. A flag that is on by default is typed as --no-NAME.
  std::string name;
  std::string label;
  std::string help;
  ParameterType type = ParameterType::number;
  std::string unit;
  Value default_value;
  /// For a number: words that it takes as well, such as "auto". For numbers per axis, only "keep".
  std::vector<std::string> choices;
  Range range;
  /// Of the parameters that name the same group, exactly one is given. Alone in its group, one is required.
  std::string group;
  /// A group that may be left empty while this is given, or for a flag, while it is on.
  std::string waives;
  /// An argument of the command after IN, instead of a flag.
  bool positional = false;
  /// For an image: only its header is used, so its voxels are never read.
  bool grid_only = false;
  /// A narrower range that follows the image and the other settings, whose own ranges are already checked.
  std::function<Range(const ImageInfo&, const Settings&)> range_for;
  /// Whether it has any effect with these settings, which may be incomplete. A form hides it otherwise.
  std::function<bool(const Settings&)> applies;
  /// Whether it means anything for this image. A form hides it otherwise, unless it is set.
  std::function<bool(const ImageInfo&)> suits;
  /// What a form starts from if there is no default.
  std::function<Value(const ImageInfo&)> suggestion;
};

/// "--spacing", "-k" or "--no-antialias".
std::string flag_name(const Parameter& parameter);

/// "a whole number from 1 to 512".
std::string describe(const Range& range);

/// Reads what a user typed. A file is left unopened.
Value parse_value(const Parameter& parameter, std::string_view typed);

/// The same for a parameter that is given several times, which only transforms may be.
Value parse_values(const Parameter& parameter, const std::vector<std::string>& typed);

/// Refuses a value of the wrong type or outside `range`.
void check_value(const Parameter& parameter, const Range& range, const Value& value);

}  // namespace voxscope

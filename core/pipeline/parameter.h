#pragma once

#include <functional>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/data/image.h"
#include "core/data/registration.h"
#include "core/data/source.h"

namespace [[gnu::visibility("default")]] voxscope {

using Numbers = std::vector<double>;
using Words = std::vector<std::string>;

/// A second image that a filter takes. The application opens it: filters do no I/O.
struct ImageArgument {
  std::string path;
  SourcePtr source;
  ReadOptions read;

  /// "labels" if the path is "@labels", which stands for that image of each case. Otherwise empty.
  std::string role() const;
  bool operator==(const ImageArgument&) const = default;
};

/// A parameter's value, or monostate if it is not given.
using Value =
    std::variant<std::monostate, bool, double, std::string, Numbers, ImageArgument, Transforms, Words>;

/// Among the numbers for each axis, the word "keep": that axis stays as it is. No arithmetic gives this
/// number by mistake, as it may give infinity or NaN.
constexpr double keep_axis = std::numeric_limits<double>::lowest();

/// The values of a filter's parameters, by name.
struct Settings {
  std::map<std::string, Value> values;

  const Value& value(const std::string& name) const;
  bool has(const std::string& name) const { return value(name).index() != 0; }

  // For settings that `complete` has checked.
  bool flag(const std::string& name) const { return std::get<bool>(value(name)); }
  double number(const std::string& name) const { return std::get<double>(value(name)); }
  Index integer(const std::string& name) const { return static_cast<Index>(number(name)); }
  const std::string& choice(const std::string& name) const { return std::get<std::string>(value(name)); }
  const Numbers& numbers(const std::string& name) const { return std::get<Numbers>(value(name)); }
  const SourcePtr& image(const std::string& name) const {
    return std::get<ImageArgument>(value(name)).source;
  }
  /// Whether a flag is given, and on.
  bool is_on(const std::string& name) const { return value(name) == Value{true}; }
  /// As it was typed. Empty if it is not given.
  std::string words(const std::string& name) const;
  /// Empty if none is given.
  Transforms transforms(const std::string& name) const;
  /// x, y and z. One number stands for all three; with two, which only a 2D image takes, z repeats y.
  Vec3 per_axis(const std::string& name) const;

  /// NaN equals NaN here.
  bool operator==(const Settings& other) const;
};

/// As it is typed on the command line, with no digit lost.
std::string describe(const Value& value);

/// The links of those of its transforms that are open.
std::vector<TransformLink> links_in(const Value& value);

/// The open images and displacement fields that it holds.
std::vector<SourcePtr> sources_in(const Value& value);

enum class ParameterType {
  flag,
  number,
  choice,
  per_axis,  ///< Numbers: one for all axes, or x,y,z.
  list,      ///< Numbers: one or more.
  image,
  transforms,  ///< One or more, each given with a flag of its own.
  text,
  words,  ///< Text that is given once or more.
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

/// One parameter of a filter, an operator or a command. Its flag, its help, its row in the form and its JSON
/// key all come from this.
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
  /// For an image: it is matched by position, so it may have any grid.
  bool any_grid = false;
  /// It is a value in the image's own unit, such as a level to clip at.
  bool is_level = false;
  /// For an image: it may be given several times, and the filter is then applied once for each.
  bool repeats = false;
  /// For text that lists OLD=NEW: it may name a table of two columns, which is read in its place.
  bool takes_table = false;
  /// Three numbers that are a place in the input, in LPS millimetres.
  bool is_point = false;
  bool required = false;
  /// What help shows for its value, if its type's word does not suit: "FILE".
  std::string placeholder;
  /// The heading that help lists it under, if not the first.
  std::string heading;
  /// A narrower range that follows the image and the other settings, whose own ranges are already checked.
  std::function<Range(const ImageInfo&, const Settings&)> range_for;
  /// Whether it has any effect with these settings, which may be incomplete. A form hides it otherwise.
  std::function<bool(const Settings&)> applies;
  /// Whether it means anything for this image. A form hides it otherwise, unless it is set.
  std::function<bool(const ImageInfo&)> suits;
  /// What a form starts from if there is no default.
  std::function<Value(const ImageInfo&)> suggestion;
};

struct Example {
  /// What follows "voxscope NAME".
  std::string arguments;
  std::string effect;
};

/// Null if there is none.
const Parameter* find_parameter(const std::vector<Parameter>& parameters, const std::string& name);

/// Refuses an unknown name, naming the nearest.
const Parameter& parameter_named(const std::vector<Parameter>& parameters, const std::string& name);

/// Reads and checks what was typed for each parameter. A flag is "true" or "false".
Settings parse_settings(const std::vector<Parameter>& parameters, const std::map<std::string, Words>& typed);

/// The settings with every default filled in. Refuses one that is unknown, missing or out of its range.
Settings complete(const std::vector<Parameter>& parameters, Settings settings);

/// "--spacing", "-k" or "--no-antialias".
std::string flag_name(const Parameter& parameter);

/// What help shows for its value: "X[,Y,Z]". Empty for a flag.
std::string placeholder_of(const Parameter& parameter);
/// Its help, with its unit, its choices and its default.
std::string full_help(const Parameter& parameter);

/// "a whole number from 1 to 512".
std::string describe(const Range& range);

/// Reads what a user typed. A file is left unopened.
Value parse_value(const Parameter& parameter, std::string_view typed);

/// The same for a parameter that is given several times, which only transforms and words may be.
Value parse_values(const Parameter& parameter, const std::vector<std::string>& typed);

/// Refuses a value of the wrong type or outside `range`.
void check_value(const Parameter& parameter, const Range& range, const Value& value);

}  // namespace voxscope

#pragma once

#include <limits>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "core/data/read_options.h"
#include "core/data/source.h"
#include "core/pipeline/transform_argument.h"

namespace voxscope {

using Numbers = std::vector<double>;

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
using Value = std::variant<std::monostate, bool, double, std::string, Numbers, ImageArgument, Transforms>;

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

}  // namespace voxscope

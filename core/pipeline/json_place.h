#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/table.h"

namespace voxscope {

/// A file that people write is never near this size.
constexpr Index max_json_bytes = Index{4} << 20;

/// Parses UTF-8, with or without a byte order mark and comments. A key given twice is refused, as is nesting
/// beyond 16 levels.
Json parse_json(std::string_view bytes);

/// A value in a user's document, which knows where it is and says so when it is not what was expected.
class JsonPlace {
 public:
  explicit JsonPlace(const Json& value, std::string path = "") : value_(&value), path_(std::move(path)) {}

  const Json& value() const { return *value_; }
  /// Such as "steps[0].parameters".
  const std::string& path() const { return path_; }

  /// Refuses anything but an object with no other keys than these, naming the nearest.
  void allow_only(const std::vector<std::string>& keys) const;
  /// Refuses a document of another format or a later version.
  void expect_format(const std::string& format, int latest_version) const;

  /// Whether the key is there and not null.
  bool has(const std::string& key) const;
  JsonPlace operator[](const std::string& key) const;
  std::vector<JsonPlace> items(std::size_t most) const;

  bool flag() const;
  double number() const;
  double number(double min, double max) const;
  std::string string() const;
  /// The position of a string among `choices`.
  std::size_t one_of(const std::vector<std::string>& choices) const;

  [[noreturn]] void refuse(const std::string& problem) const;
  [[noreturn]] void refuse_type(const std::string& expected) const;

 private:
  const Json* value_;
  std::string path_;
};

}  // namespace voxscope

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/index.h"

namespace voxscope {

/// What a Python pickle describes, as plain data. Nothing is imported or called: a call is only written down.
class Pickle {
 public:
  static constexpr Index most_bytes = Index{64} << 20;
  static constexpr Index most_values = Index{1} << 22;

  enum class Type { other, integer, text, global, sequence, dictionary, call, persistent };

  /// A place among the values, which may refer to each other in circles.
  using Id = std::size_t;

  struct Value {
    Type type = Type::other;
    Index integer = 0;
    /// Of a global, "module.name".
    std::string text;
    /// The items of a sequence; keys and values in turn; a global and its arguments; or a persistent id.
    std::vector<Id> items;
  };

  /// An OrderedDict becomes a dictionary.
  explicit Pickle(std::string_view bytes);

  const Value& root() const { return values_[root_]; }
  /// Refuses an item that is missing.
  const Value& item(const Value& holder, std::size_t index) const;
  /// And one of another type.
  const Value& item(const Value& holder, std::size_t index, Type type) const;

 private:
  std::vector<Value> values_;
  Id root_ = 0;
};

}  // namespace voxscope

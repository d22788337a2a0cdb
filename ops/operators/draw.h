#pragma once

#include <random>

#include "core/pipeline/parameter.h"

namespace voxscope {

/// All that sets one hard case apart from the simplest, by name: output-w=17, view=gaps.
using Choices = std::map<std::string, std::string>;

/// "output-w=17 view=gaps", and the reverse.
std::string describe(const Choices& choices);
Choices parse_choices(std::string_view words);

/// Makes the choices of one case. They are named, so that a case can be made again with any one simpler.
class Draw {
 public:
  /// Repeats a case. What is not given is as simple as can be.
  explicit Draw(Choices given) : given_(std::move(given)) {}
  /// A new case. A `plain` one takes the first of all options, so that only its numbers are hard.
  Draw(std::mt19937_64& random, bool plain);

  Index number(const std::string& name, Index low, Index high);
  /// Small, prime, or about the size of a vector or a tile. Some cases take `usual`, unless it is 0.
  Index extent(const std::string& name, Index usual = 0);
  /// The first is the simplest and the likeliest.
  std::string option(const std::string& name, const Words& words);
  bool flag(const std::string& name) { return option(name, {"false", "true"}) == "true"; }
  /// Otherwise the case is dropped.
  void require(bool condition) { is_fair_ = is_fair_ && condition; }

  bool is_fair() const { return is_fair_; }
  const Choices& made() const { return made_; }
  /// Each a name and another value for it, simplest first.
  const std::vector<std::pair<std::string, std::string>>& simpler() const { return simpler_; }

 private:
  Index below(Index count);
  Index settle(const std::string& name, Index low, Index high, Index drawn);

  Choices given_;
  std::mt19937_64* random_ = nullptr;
  bool plain_ = true;
  /// Of three extents, how many are the usual one.
  Index usual_thirds_ = 0;
  bool is_fair_ = true;
  Choices made_;
  std::vector<std::pair<std::string, std::string>> simpler_;
};

}  // namespace voxscope

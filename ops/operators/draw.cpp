#include "ops/operators/draw.h"

#include <algorithm>

#include "core/base/text.h"

namespace voxscope {
namespace {

constexpr auto hard_extents = std::to_array<Index>({7, 8, 9, 13, 15, 16, 17, 31, 32, 33, 67, 255, 256, 257});

}  // namespace

std::string describe(const Choices& choices) {
  Words pairs;
  for (const auto& [name, value] : choices) pairs.push_back(text("{}={}", name, value));
  return join(pairs, " ");
}

Choices parse_choices(std::string_view words) {
  Choices choices;
  for (const std::string_view pair : split(trim(words), ' ')) {
    const std::vector<std::string_view> sides = split(pair, '=');
    choices.emplace(sides.front(), sides.back());
  }
  return choices;
}

Draw::Draw(std::mt19937_64& random, bool plain) : random_(&random), plain_(plain) {
  usual_thirds_ = std::array{0, 0, 1, 3}.at(below(4));
}

// Not a std::uniform_int_distribution, whose numbers differ between standard libraries.
Index Draw::below(Index count) {
  return random_ != nullptr ? static_cast<Index>((*random_)() % count) : 0;
}

Index Draw::settle(const std::string& name, Index low, Index high, Index drawn) {
  const double given = given_.contains(name) ? parse_number(given_.at(name)).value_or(0) : 0;
  const Index value = std::clamp(given > 0 && given < 0x1p31 ? static_cast<Index>(given) : drawn, low, high);
  if (value > low) made_[name] = std::to_string(value);
  for (Index less = low; less < std::min<Index>(value, 512); ++less) {
    if (less < 7 || less == value / 2 || less == value - 1 || std::ranges::contains(hard_extents, less))
      simpler_.emplace_back(name, std::to_string(less));
  }
  return value;
}

Index Draw::number(const std::string& name, Index low, Index high) {
  return settle(name, low, high, low + below(high - low + 1));
}

Index Draw::extent(const std::string& name, Index usual) {
  Index drawn = below(3) == 2 ? hard_extents.at(below(hard_extents.size())) : 1 + below(5);
  if (usual > 0 && below(3) < usual_thirds_) drawn = usual;
  return settle(name, 1, INT32_MAX, drawn);
}

std::string Draw::option(const std::string& name, const Words& words) {
  auto chosen =
      words.begin() + (plain_ || below(2) == 0 ? 0 : 1 + below(std::max<Index>(1, std::ssize(words) - 1)));
  if (given_.contains(name)) chosen = std::ranges::find(words, given_.at(name));
  if (chosen == words.begin() || chosen == words.end()) return words.front();
  for (auto word = words.begin(); word != chosen; ++word) simpler_.emplace_back(name, *word);
  return made_[name] = *chosen;
}

}  // namespace voxscope

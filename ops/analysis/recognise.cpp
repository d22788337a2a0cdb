// Each value gets a vote, however many voxels hold it, and contacts with the background are left out. So a
// masked or saturated scan cannot pass as labels on the strength of its flat parts, and a thin structure is
// not taken for noise.

#include "ops/analysis/recognise.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "ops/analysis/contacts.h"

namespace voxscope {
namespace {

constexpr Index many_values = 32;
constexpr std::size_t many_partners = 32;

std::vector<Contact> joined(const ContactsByDirection& contacts) {
  return {std::from_range, std::views::join(contacts)};
}

// Leaves out the direction in which neighbours are most often equal.
std::vector<Contact> without_flattest_direction(ContactsByDirection contacts) {
  std::ranges::max_element(contacts, {}, [](const std::vector<Contact>& pairs) {
    const auto equal =
        std::ranges::count_if(pairs, [](const Contact& pair) { return pair.first == pair.second; });
    return static_cast<double>(equal) / std::max<Index>(1, std::ssize(pairs));
  })->clear();
  return joined(contacts);
}

struct ValueContacts {
  Index all = 0;
  Index same = 0;
  // With other values than the background.
  Index foreign = 0;
  std::unordered_set<double> partners;
  Index rank = 0;
};

// Where a figure is "typical", it is the median over the values that touch any foreground.
struct Evidence {
  Index values = 0;
  double background_share = 0;
  bool all_separate = false;
  /// The typical share of a value's contacts that are with itself.
  double cohesion = 0;
  /// The typical number of other values that one touches.
  double partners = 0;
  /// The share of steps that lead to one of the four closest values.
  double gentle_steps = 0;
};

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.empty() ? 0 : values[values.size() / 2];
}

Evidence weigh(const std::vector<Contact>& contacts) {
  std::unordered_map<double, ValueContacts> by_value;
  for (const auto& [a, b] : contacts) {
    ValueContacts& around = by_value[a];
    around.all += a == b ? 2 : 1;
    if (a == b) around.same += 2;
    if (a != b) ++by_value[b].all;
  }
  std::vector<double> sorted;
  for (const auto& [value, around] : by_value) sorted.push_back(value);
  std::ranges::sort(sorted);
  for (Index rank = 0; const double value : sorted) by_value[value].rank = rank++;
  const double background =
      *std::ranges::max_element(sorted, {}, [&](double value) { return by_value[value].all; });

  double steps = 0;
  double gentle = 0;
  for (const auto& [a, b] : contacts) {
    if (a == b || a == background || b == background) continue;
    ValueContacts& first = by_value[a];
    ValueContacts& second = by_value[b];
    for (const auto& [around, partner] : {std::pair(&first, b), std::pair(&second, a)}) {
      ++around->foreign;
      if (around->partners.size() <= many_partners) around->partners.insert(partner);
    }
    ++steps;
    if (std::abs(first.rank - second.rank) <= 2) ++gentle;
  }
  std::vector<double> cohesion;
  std::vector<double> partners;
  for (const auto& [value, around] : by_value) {
    if (value == background || around.same + around.foreign == 0) continue;
    cohesion.push_back(static_cast<double>(around.same) / (around.same + around.foreign));
    partners.push_back(around.partners.size());
  }
  return {.values = std::ssize(sorted),
          .background_share = by_value[background].all / (2.0 * contacts.size()),
          .all_separate = cohesion.empty(),
          .cohesion = median(cohesion),
          .partners = median(partners),
          .gentle_steps = steps > 0 ? gentle / steps : 0};
}

Recognition judge(const Evidence& seen) {
  if (seen.all_separate && seen.values > 2 && seen.background_share > 0.9) {
    return {Kind::labels, "it holds whole numbers at separate points"};
  }
  // In a scan, a neighbour is about as often one level off as equal. Regions a few voxels across still stand
  // out.
  const double one_level_off = (1 - seen.cohesion) * seen.gentle_steps / 4;
  if (seen.cohesion < std::clamp(3 * one_level_off, 0.2, 0.4)) {
    return {Kind::image, "its values vary from voxel to voxel"};
  }
  if (seen.values > many_values && seen.gentle_steps > 0.8)
    return {Kind::image, "its values change smoothly"};
  // Regions touch a dozen or two others. The levels of a scan enlarged by copying touch all those near them.
  if (seen.partners > many_partners && seen.gentle_steps > std::max(0.1, 12.0 / seen.values)) {
    return {Kind::image, "its values vary from block to block"};
  }
  return {Kind::labels, "it holds whole numbers in regions of one value"};
}

}  // namespace

Recognition recognise_kind(const Source& image, const Context& context) {
  if (image.info().dtype == DType::boolean) return {Kind::labels, "its values are true and false"};
  if (image.info().colour) return {Kind::image, "it is in colour"};
  if (is_floating(image.info().dtype) && !holds_only_whole_numbers(image, context)) {
    return {Kind::image, "its values are not all whole numbers"};
  }
  const ContactsByDirection by_direction = sample_contacts(image, context);
  const std::vector<Contact> contacts = joined(by_direction);
  if (contacts.empty()) {
    // An empty or full mask should keep its type like the rest of its cohort.
    const bool mask = is_integer(image.info().dtype);
    return {mask ? Kind::labels : Kind::image, "it is one flat region"};
  }
  const Evidence seen = weigh(contacts);
  Recognition verdict = judge(seen);
  if (verdict.kind == Kind::image || seen.values <= many_values) return verdict;
  // A scan whose slices are repeated is flat in one direction. Regions are flat in the others too.
  const std::vector<Contact> across = without_flattest_direction(by_direction);
  return across.empty() ? verdict : judge(weigh(across));
}

}  // namespace voxscope

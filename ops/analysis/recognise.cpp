// Each value gets a vote, however many voxels hold it, and contacts with the background are left out. So a
// masked or saturated scan cannot pass as labels on the strength of its flat parts, and a thin structure is
// not taken for noise.

#include "ops/analysis/recognise.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

namespace voxscope {
namespace {

constexpr Index sampled_voxels = Index{1} << 17;
constexpr Index many_values = 32;
constexpr std::size_t many_partners = 32;
// Stands for NaN, which some tools write as the background of a label map.
constexpr double not_a_number = -0.5;

// The rows of an image, along whichever spatial axis is fastest in memory.
class Rows {
 public:
  explicit Rows(const Tensor& voxels) : voxels_(voxels) {
    std::vector<int> order{frame_axis, channel_axis, z_axis, y_axis, x_axis};
    std::stable_sort(order.begin() + z_axis, order.end(), [&](int a, int b) {
      return std::pair(voxels.extent(a) == 1, voxels.stride(a)) >
             std::pair(voxels.extent(b) == 1, voxels.stride(b));
    });
    voxels_ = voxels.permute(order);
  }

  Index count() const { return voxels_.count() / width(); }
  Index width() const { return voxels_.extent(x_axis); }

  /// The rows beside `row` in the two other directions.
  std::vector<Index> next_to(Index row) const {
    const Index height = voxels_.extent(y_axis);
    const Index depth = voxels_.extent(z_axis);
    std::vector<Index> rows;
    if (row % height + 1 < height) rows.push_back(row + 1);
    if (row / height % depth + 1 < depth) rows.push_back(row + height);
    return rows;
  }

  /// Whether the row is one value, the same as the rows beside it.
  bool is_featureless(Index row) const {
    const Index size = size_of(voxels_.dtype());
    const Index step = voxels_.stride(x_axis) * size;
    const std::byte* first = start(row);
    if (step == size && std::memcmp(first, first + size, (width() - 1) * size) != 0) return false;
    for (Index x = 1; step != size && x < width(); ++x) {
      if (std::memcmp(first, first + x * step, size) != 0) return false;
    }
    return std::ranges::all_of(next_to(row),
                               [&](Index other) { return std::memcmp(first, start(other), size) == 0; });
  }

  std::vector<double> values(Index row) const {
    return voxels_.view({width()}, {voxels_.stride(x_axis)}, offset(row)).values();
  }

 private:
  Index offset(Index row) const {
    Index elements = 0;
    for (int axis = y_axis; axis >= 0; row /= voxels_.extent(axis--)) {
      elements += row % voxels_.extent(axis) * voxels_.stride(axis);
    }
    return elements;
  }
  const std::byte* start(Index row) const { return voxels_.address(offset(row)); }

  Tensor voxels_;
};

bool holds_only_whole_numbers(const Rows& rows, const Context& context) {
  std::atomic<bool> whole = true;
  parallel_for(rows.count(), context, [&](Index row) {
    if (whole &&
        std::ranges::any_of(rows.values(row), [](double v) { return std::isinf(v) || std::floor(v) < v; })) {
      whole = false;
    }
  });
  return whole;
}

using Contact = std::pair<double, double>;
using ContactsByDirection = std::array<std::vector<Contact>, 3>;

// The values of neighbouring voxels, from rows spread evenly over those in which anything happens.
ContactsByDirection sample_contacts(const Rows& rows, const Context& context) {
  std::vector<Index> busy;
  for (Index row = 0; row < rows.count(); ++row) {
    if (!rows.is_featureless(row)) busy.push_back(row);
  }
  const auto values = [&](Index row) {
    std::vector<double> found = rows.values(row);
    found.resize(std::min(rows.width(), sampled_voxels));
    std::ranges::replace_if(found, [](double value) { return std::isnan(value); }, not_a_number);
    return found;
  };
  ContactsByDirection contacts;
  const Index wanted = std::min(std::ssize(busy), divide_up(sampled_voxels, rows.width()));
  for (Index i = 0; i < wanted; ++i) {
    context.check_stop();
    const Index row = busy[i * std::ssize(busy) / wanted];
    const std::vector<double> here = values(row);
    for (std::size_t x = 1; x < here.size(); ++x) contacts[0].emplace_back(here[x - 1], here[x]);
    for (const Index other : rows.next_to(row)) {
      for (std::size_t x = 0; const double value : values(other))
        contacts[other == row + 1 ? 1 : 2].emplace_back(here[x++], value);
    }
  }
  return contacts;
}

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

struct Neighbourhood {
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
  std::unordered_map<double, Neighbourhood> by_value;
  for (const auto& [a, b] : contacts) {
    Neighbourhood& around = by_value[a];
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
    Neighbourhood& first = by_value[a];
    Neighbourhood& second = by_value[b];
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

Recognition recognise_kind(const Image& image, const Context& context) {
  if (image.info.dtype == DType::boolean) return {Kind::labels, "its values are true and false"};
  if (image.info.colour) return {Kind::image, "it is in colour"};
  const Rows rows(image.voxels);
  if (is_floating(image.info.dtype) && !holds_only_whole_numbers(rows, context)) {
    return {Kind::image, "its values are not all whole numbers"};
  }
  const ContactsByDirection by_direction = sample_contacts(rows, context);
  const std::vector<Contact> contacts = joined(by_direction);
  if (contacts.empty()) {
    // An empty or full mask should keep its type like the rest of its cohort.
    const bool mask = is_integer(image.info.dtype);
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

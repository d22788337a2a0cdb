#include "ops/recognise/contacts.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace voxscope {
namespace {

// The place of a value among all those of the sample, in rising order.
using Rank = int;

struct Bounds {
  Index low = INT64_MAX;
  Index high = INT64_MIN;

  void include(Index begin, Index end) {
    low = std::min(low, begin);
    high = std::max(high, end);
  }
  double size() const { return static_cast<double>(high - low); }
};

// What the cells of one value touch.
struct Touches {
  double cells = 0;
  double volume = 0;
  double interior = 0;
  double same = 0;
  double background = 0;
  double foreign = 0;
  double specks = 0;
  double steps = 0;
  std::vector<std::pair<Rank, double>> partners;
  // These are in voxels, whatever the unit.
  double foreign_area = 0;
  Vec3 background_area{};
  Vec3 border_area{};
  std::array<Bounds, 3> voxel_box;
  /// Along x, y, z and the volumes.
  std::array<Bounds, 4> cell_box;

  void meet(Rank partner, double area) {
    if (std::ssize(partners) == Contacts::max_partners) return;
    const auto known = std::ranges::find(partners, partner, &std::pair<Rank, double>::first);
    if (known != partners.end()) {
      known->second += area;
    } else {
      partners.emplace_back(partner, area);
    }
  }
};

// The cells of each patch as ranks. Fills in the values and their counts.
std::vector<std::vector<Rank>> rank_values(const std::vector<Patch>& patches, Contacts& seen) {
  std::unordered_map<double, Rank> arrivals;
  std::vector<std::vector<Rank>> ranked;
  for (const Patch& patch : patches) {
    std::vector<Rank>& ranks = ranked.emplace_back(patch.values.size());
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      const bool repeated = i > 0 && patch.values[i] == patch.values[i - 1];
      ranks[i] =
          repeated ? ranks[i - 1] : arrivals.try_emplace(patch.values[i], arrivals.size()).first->second;
    }
  }
  std::vector<std::pair<double, Rank>> sorted(arrivals.begin(), arrivals.end());
  std::ranges::sort(sorted);
  std::vector<Rank> rank_of(sorted.size());
  for (const auto& [value, arrival] : sorted) {
    rank_of[arrival] = static_cast<Rank>(seen.values.size());
    seen.values.push_back(value);
  }
  seen.cells.resize(sorted.size());
  for (std::vector<Rank>& ranks : ranked) {
    for (Rank& rank : ranks) ++seen.cells[rank = rank_of[rank]];
  }
  return ranked;
}

// A common value in the middle of the range is the level of a quiet scan, and no background.
Rank background_of(const Contacts& seen, bool colour) {
  const auto commonest = static_cast<Rank>(std::ranges::max_element(seen.cells) - seen.cells.begin());
  const bool above_one_mark = commonest == 1 && seen.values[1] == 0;
  const bool white =
      commonest + 1 == std::ssize(seen.values) && seen.values[0] != 0 && std::isfinite(seen.values[0]);
  return colour || above_one_mark || white ? commonest : 0;
}

class Counter {
 public:
  Counter(const Contacts& seen, const ImageInfo& info, Unit unit)
      : touches(seen.values.size()),
        background(background_of(seen, info.colour)),
        size_(info.size),
        unit_(unit) {}

  void add(const Patch& patch, const std::vector<Rank>& ranks) {
    const Index3 strides{1, std::ssize(patch.planes[0]),
                         std::ssize(patch.planes[0]) * std::ssize(patch.planes[1])};
    for (Index z = patch.core[2].begin; z < patch.core[2].end; ++z) {
      for (Index y = patch.core[1].begin; y < patch.core[1].end; ++y) {
        const Rank* row = &ranks[z * strides[2] + y * strides[1]];
        for (Index x = patch.core[0].begin; x < patch.core[0].end; ++x) {
          if (row[x] != background) add_cell(patch, {x, y, z}, row + x, strides);
        }
      }
    }
  }

  std::vector<Touches> touches;
  Rank background;

 private:
  static constexpr Rank outside = -1;

  void add_cell(const Patch& patch, const Index3& at, const Rank* cell, const Index3& strides) {
    Touches& own = touches[*cell];
    const std::array spans{patch.planes[0][at[0]], patch.planes[1][at[1]], patch.planes[2][at[2]]};
    double volume = 1;
    double interior = 1;
    for (int axis = 0; axis < 3; ++axis) {
      own.voxel_box[axis].include(spans[axis].begin, spans[axis].end);
      own.cell_box[axis].include(patch.corner[axis] + at[axis], patch.corner[axis] + at[axis] + 1);
      if (size_[axis] == 1) continue;
      const Rank before = at[axis] > 0 ? cell[-strides[axis]] : outside;
      const Rank after = at[axis] + 1 < std::ssize(patch.planes[axis]) ? cell[strides[axis]] : outside;
      const double face = spans[(axis + 1) % 3].size() * spans[(axis + 2) % 3].size();
      const double area = unit_ == Unit::voxel ? face : 1;
      const double length = unit_ == Unit::voxel ? spans[axis].size() : 1;
      const int edges = touch(*cell, before, axis, face, area) + touch(*cell, after, axis, face, area);
      own.same += 2 * (length - 1) * area;
      if (edges == 2 && length == 1 && before == after && before != background) own.specks += 2 * area;
      volume *= length;
      interior *= std::max(0.0, length - edges);
    }
    own.cell_box[3].include(patch.volume, patch.volume + 1);
    ++own.cells;
    own.volume += volume;
    own.interior += interior;
  }

  // 1 if there is an edge between the two.
  int touch(Rank rank, Rank other, int axis, double face, double area) {
    Touches& own = touches[rank];
    if (other == rank) {
      own.same += area;
      return 0;
    }
    if (other == outside) {
      own.border_area[axis] += face;
      return 0;
    }
    if (other == background) {
      own.background += area;
      own.background_area[axis] += face;
      return 1;
    }
    own.foreign += area;
    own.foreign_area += face;
    own.steps += area * std::abs(rank - other);
    own.meet(other, area);
    return 1;
  }

  Index3 size_;
  Unit unit_;
};

using Voters = std::vector<const Touches*>;

// A value for which `measure` gives NaN has no say.
double typical(const Voters& voters, const std::function<double(const Touches&)>& measure,
               double share = 0.5) {
  std::vector<double> votes;
  for (const Touches* voter : voters) {
    if (const double vote = measure(*voter); !std::isnan(vote)) votes.push_back(vote);
  }
  if (votes.empty()) return 0;
  const auto chosen = votes.begin() + static_cast<Index>(share * static_cast<double>(votes.size()));
  std::ranges::nth_element(votes, chosen);
  return *chosen;
}

double total(const Voters& voters, const std::function<double(const Touches&)>& measure) {
  double sum = 0;
  for (const Touches* voter : voters) sum += measure(*voter);
  return sum;
}

void measure_solidity(const Voters& voters, Contacts& seen) {
  const auto cohesion = [](const Touches& t) { return t.same / (t.same + t.foreign); };
  const auto edges = [](const Touches& t) { return t.foreign + t.background; };
  const double volume = total(voters, &Touches::volume);
  const double all_edges = total(voters, edges);
  seen.any = all_edges > 0;
  if (!seen.any) return;
  seen.isolation = total(voters, &Touches::background) / (all_edges + total(voters, &Touches::same));
  seen.cohesion = typical(voters, cohesion);
  seen.cohesion_above_chance = typical(voters, [&](const Touches& t) {
    return t.volume == volume ? cohesion(t) : (cohesion(t) * volume - t.volume) / (volume - t.volume);
  });
  seen.interior = typical(voters, [](const Touches& t) { return t.interior / t.volume; });
  seen.thin_edges =
      total(voters, [&](const Touches& t) { return t.interior < 0.05 * t.volume ? edges(t) : 0; }) /
      all_edges;
  seen.speckle = typical(voters, [&](const Touches& t) { return t.specks / edges(t); });
}

void measure_order(const Voters& voters, const Touches* lowest, Contacts& seen) {
  seen.partners = typical(voters, [](const Touches& t) { return t.partners.size(); });
  seen.step = typical(voters, [](const Touches& t) { return t.steps / t.foreign; });
  const auto is_in_sequence = [&](const Touches& t) {
    double next = 0;
    double other = 0;
    for (const auto& [partner, area] : t.partners) {
      double& most = std::abs(partner - (&t - lowest)) == 1 ? next : other;
      most = std::max(most, area);
    }
    return next > other;
  };
  seen.in_sequence = total(voters, is_in_sequence) / static_cast<double>(voters.size());
}

// A sheet has two large faces, so the axis that is most exposed is left out of a volume.
double exposure(Vec3 areas, double foreign_area, bool is_volume) {
  std::ranges::sort(areas);
  const double sides = is_volume ? 2 * areas[1] : areas[1] + areas[2];
  return sides / (sides + foreign_area);
}

double diagonal(const std::array<Bounds, 3>& box) {
  return std::hypot(box[0].size(), box[1].size(), box[2].size());
}

void measure_shape(const Voters& voters, const Index3& size, Contacts& seen) {
  const bool is_volume = std::ranges::min(size) > 1;
  seen.exposure = typical(
      voters, [&](const Touches& t) { return exposure(t.background_area, t.foreign_area, is_volume); });
  seen.exposure_with_border = typical(voters, [&](const Touches& t) {
    Vec3 areas = t.background_area;
    for (int axis = 0; axis < 3; ++axis) areas[axis] += t.border_area[axis];
    return exposure(areas, t.foreign_area, is_volume);
  });
  std::array<Bounds, 3> all;
  for (const Touches* voter : voters) {
    for (int axis = 0; axis < 3; ++axis)
      all[axis].include(voter->voxel_box[axis].low, voter->voxel_box[axis].high);
  }
  seen.spread = typical(voters, [](const Touches& t) { return diagonal(t.voxel_box); }, 0.9) / diagonal(all);
  const auto compact_cells = [](const Touches& t) {
    double box = 1;
    for (const Bounds& bounds : t.cell_box) box *= bounds.size();
    return t.cells >= 0.4 * box ? t.cells : 0;
  };
  seen.compact = total(voters, compact_cells) / total(voters, &Touches::cells);
}

}  // namespace

Contacts count_contacts(const std::vector<Patch>& patches, const ImageInfo& info, Unit unit) {
  Contacts seen;
  const std::vector<std::vector<Rank>> ranks = rank_values(patches, seen);
  if (seen.values.size() < 2) return seen;
  Counter counter(seen, info, unit);
  for (std::size_t i = 0; i < patches.size(); ++i) counter.add(patches[i], ranks[i]);
  Voters voters;
  for (const Touches& touches : counter.touches) {
    if (touches.cells > 0) voters.push_back(&touches);
  }
  measure_solidity(voters, seen);
  if (!seen.any) return seen;
  measure_order(voters, counter.touches.data(), seen);
  measure_shape(voters, info.size, seen);
  return seen;
}

}  // namespace voxscope

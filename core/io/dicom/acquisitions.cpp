#include "core/io/dicom/acquisitions.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>

#include "core/base/text.h"

namespace voxscope::dicom {
namespace {

// Slices that cover a set of positions one or more times.
struct Slab {
  /// Sorted, each once.
  std::vector<Index> levels;
  /// Indices into the part's slices.
  std::vector<std::size_t> members;
  std::set<Contrast> contrasts;
  /// Its place in the order of acquisition.
  Index rank = 0;
  Index passes = 1;
};

// Some scanners give every slice its own temporal position, or vary Image Type along one volume.
void forget_idle_contrast(std::vector<Slice>& slices, Index positions) {
  std::set<double> times;
  for (const Slice& slice : slices) times.insert(slice.identity.contrast.time);
  for (Slice& slice : slices) {
    if (times.size() == slices.size()) slice.identity.contrast.time = 0;
    if (positions == std::ssize(slices)) slice.identity.contrast.type = {};
  }
}

// MR may take every other slice in one pass and the rest in the next. They are one volume if together they
// have the spacing that they state.
bool are_interleaved_on_purpose(const std::vector<Slice>& slices, const std::vector<Index>& levels,
                                Index positions) {
  const Elements& elements = *slices[0].elements;
  if (elements.words(Tag::modality) != "MR" || positions < 3) return false;
  std::vector<double> heights(positions);
  std::vector<Index> repeats(positions);
  for (std::size_t i = 0; i < slices.size(); ++i) {
    heights[levels[i]] = dot(*slices[i].position, slices[0].normal());
    ++repeats[levels[i]];
  }
  if (std::ranges::count(repeats, repeats[0]) != positions) return false;
  const double stated = std::abs(elements.number(Tag::spacing_between_slices, 0));
  return std::ranges::all_of(heights | std::views::pairwise_transform(std::minus{}),
                             [&](double back) { return std::abs(back + stated) < 0.02 * stated; });
}

// One for each acquisition and contrast.
std::vector<Slab> passes_of(const std::vector<Slice>& slices, const std::vector<Index>& levels,
                            bool by_contrast_alone) {
  std::map<std::tuple<double, std::string_view, Contrast>, Slab> passes;
  for (std::size_t i = 0; i < slices.size(); ++i) {
    const Identity& identity = slices[i].identity;
    Slab& pass =
        passes[{by_contrast_alone ? 0 : identity.clues[by_acquisition], identity.stack, identity.contrast}];
    pass.levels.push_back(levels[i]);
    pass.members.push_back(i);
    pass.contrasts.insert(identity.contrast);
  }
  std::vector<Slab> all;
  for (Slab& pass : passes | std::views::values) {
    std::ranges::sort(pass.levels);
    pass.levels.erase(std::ranges::unique(pass.levels).begin(), pass.levels.end());
    pass.rank = std::ssize(all);
    all.push_back(std::move(pass));
  }
  return all;
}

// A pass over some of a slab's positions is one of its frames with slices missing. But CT often scans a part
// of the body once more, and a picture of another type is no frame of these.
bool is_frame_of(const Slab& slab, const Slab& pass, bool is_ct) {
  if (slab.levels == pass.levels) return true;
  const Contrast& own = *pass.contrasts.begin();
  return (!is_ct || slab.passes > 1 || own.time != slab.contrasts.begin()->time) &&
         std::ranges::all_of(pass.levels,
                             [&](Index level) { return std::ranges::binary_search(slab.levels, level); }) &&
         std::ranges::contains(slab.contrasts, std::pair(own.type, own.component),
                               [](const Contrast& other) { return std::pair(other.type, other.component); });
}

// The phases of a contrast CT are few, and each covers a length of its own. A perfusion scan has many passes.
bool are_phases(const std::vector<Slab>& passes) {
  constexpr std::size_t max_phases = 5;
  const auto overlaps = [](const Slab& part, const Slab& whole) {
    return part.levels.size() > 1 && part.levels != whole.levels && part.contrasts == whole.contrasts &&
           part.levels.front() < whole.levels.back() && whole.levels.front() < part.levels.back();
  };
  return passes.size() <= max_phases && std::ranges::any_of(passes, [&](const Slab& part) {
           return std::ranges::any_of(passes, [&](const Slab& whole) { return overlaps(part, whole); });
         });
}

// Joins passes over the same positions. The result is in the order of acquisition.
std::vector<Slab> slabs_of(std::vector<Slab> passes, bool is_ct) {
  if (is_ct && are_phases(passes)) return passes;
  std::ranges::stable_sort(passes, std::greater{}, [](const Slab& pass) { return pass.levels.size(); });
  std::vector<Slab> slabs;
  std::map<std::vector<Index>, std::size_t> by_levels;
  // The largest slab that has each level.
  std::map<Index, std::size_t> by_level;
  for (Slab& pass : passes) {
    const auto same = by_levels.find(pass.levels);
    const auto larger = by_level.find(pass.levels[0]);
    const std::size_t found = same != by_levels.end()    ? same->second
                              : larger != by_level.end() ? larger->second
                                                         : 0;
    if (!slabs.empty() && is_frame_of(slabs[found], pass, is_ct)) {
      Slab& slab = slabs[found];
      slab.members.append_range(pass.members);
      slab.contrasts.merge(pass.contrasts);
      slab.rank = std::min(slab.rank, pass.rank);
      ++slab.passes;
      continue;
    }
    by_levels.emplace(pass.levels, slabs.size());
    for (const Index level : pass.levels) by_level.emplace(level, slabs.size());
    slabs.push_back(std::move(pass));
  }
  std::ranges::sort(slabs, {}, &Slab::rank);
  return slabs;
}

// Slabs that continue each other.
struct Chain {
  /// The first and last level of each.
  std::set<std::pair<Index, Index>> ranges;
  std::set<Index> levels;
  Part part;
  Index shared_slices = 0;

  // It may share an end with a neighbour.
  bool has_room_for(const Slab& slab) const {
    const auto next = ranges.lower_bound({slab.levels.front(), slab.levels.back()});
    return (next == ranges.end() || next->first >= slab.levels.back()) &&
           (next == ranges.begin() || std::prev(next)->second <= slab.levels.front());
  }
};

}  // namespace

std::vector<Part> split_by_acquisition(Part part) {
  std::vector<Slice>& slices = part.slices;
  const std::vector<Index> levels = levels_of(slices);
  const Index positions = std::ranges::max(levels) + 1;
  forget_idle_contrast(slices, positions);
  const std::vector<Slab> slabs =
      slabs_of(passes_of(slices, levels, are_interleaved_on_purpose(slices, levels, positions)),
               slices[0].elements->words(Tag::modality) == "CT");
  std::vector<Chain> chains;
  // The latest chain of each set of contrasts.
  std::map<std::set<Contrast>, std::size_t> open;
  for (const Slab& slab : slabs) {
    const auto [latest, is_new] = open.try_emplace(slab.contrasts, chains.size());
    if (is_new || !chains[latest->second].has_room_for(slab)) {
      const std::string_view cause = chains.empty() ? part.differs_in
                                     : is_new       ? "time, echo or contrast"
                                                    : "acquisition";
      latest->second = chains.size();
      chains.push_back({.part = {.notices = part.notices, .differs_in = cause, .is_aside = part.is_aside}});
    }
    Chain& chain = chains[latest->second];
    for (const std::size_t i : slab.members) {
      if (chain.levels.contains(levels[i])) {
        ++chain.shared_slices;
      } else {
        chain.part.slices.push_back(std::move(slices[i]));
      }
    }
    chain.ranges.emplace(slab.levels.front(), slab.levels.back());
    chain.levels.insert_range(slab.levels);
  }
  std::vector<Part> parts;
  for (Chain& chain : chains) {
    if (chain.shared_slices > 0) {
      chain.part.notices.emplace_back(
          NoticeCode::set_aside,
          text("where acquisitions meet at one position, the earlier image is kept; {} {} set aside",
               chain.shared_slices, chain.shared_slices == 1 ? "is" : "are"));
    }
    parts.push_back(std::move(chain.part));
  }
  return parts;
}

}  // namespace voxscope::dicom

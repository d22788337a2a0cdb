#include "core/io/dicom/frames.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "core/data/error.h"

namespace voxscope::dicom {
namespace {

using Positions = std::vector<std::vector<Slice>>;

double clue_of(const Slice& slice, Clue clue) {
  return slice.identity.clues[clue];
}

const Contrast& contrast_of(const Slice& slice) {
  return slice.identity.contrast;
}

// What only some images state cannot order them all.
void forget_partial_clues(Positions& positions) {
  auto all = positions | std::views::join;
  for (std::size_t clue = 0; clue < clue_count; ++clue) {
    if (std::ranges::none_of(all, [&](const Slice& slice) { return slice.identity.clues[clue] == absent; }))
      continue;
    for (Slice& slice : all) slice.identity.clues[clue] = absent;
  }
  if (std::ranges::none_of(all, [](const Slice& slice) { return slice.identity.dimensions.empty(); })) return;
  for (Slice& slice : all) slice.identity.dimensions.clear();
}

// By the clues before `weight`, then by contrast, then by the rest. The earlier contrast comes, the surer it
// is that frames do not mix, and the less they keep the order of acquisition.
std::partial_ordering compare(const Slice& left, const Slice& right, Clue weight) {
  const Identity& a = left.identity;
  const Identity& b = right.identity;
  if (weight != by_time && a.dimensions != b.dimensions) return a.dimensions <=> b.dimensions;
  if (a.contrast.component != b.contrast.component) return a.contrast.component <=> b.contrast.component;
  const auto [own, other] = std::ranges::mismatch(a.clues, b.clues);
  if (own < a.clues.begin() + weight) return *own <=> *other;
  return std::tie(a.contrast, a.dimensions, a.clues, a.coil, left.frame) <=>
         std::tie(b.contrast, b.dimensions, b.clues, b.coil, right.frame);
}

// Whether the first `count` frames each have one contrast.
bool are_unmixed(const Positions& positions, std::size_t count) {
  return std::ranges::all_of(positions, [&](const std::vector<Slice>& repeats) {
    return std::ranges::equal(std::span(repeats).first(count), std::span(positions[0]).first(count), {},
                              contrast_of, contrast_of);
  });
}

bool sort_unmixed(Positions& positions, std::size_t count) {
  return std::ranges::any_of(std::array{clue_count, by_clock, by_time}, [&](Clue weight) {
    for (std::vector<Slice>& repeats : positions)
      std::ranges::stable_sort(repeats,
                               [&](const Slice& a, const Slice& b) { return compare(a, b, weight) < 0; });
    return are_unmixed(positions, count);
  });
}

bool are_equally_full(const Positions& positions) {
  return std::ranges::all_of(positions,
                             [&](const auto& repeats) { return repeats.size() == positions[0].size(); });
}

// A scan that was stopped leaves its last temporal position or acquisition unfinished, in every echo.
void drop_last_moment(Positions& positions) {
  const auto moment = [](const Slice& slice) {
    return std::pair(clue_of(slice, by_time), clue_of(slice, by_acquisition));
  };
  const auto last = std::ranges::max(positions | std::views::join | std::views::transform(moment));
  const auto is_last = [&](const Slice& slice) { return moment(slice) == last; };
  const auto left = [&](const std::vector<Slice>& repeats) {
    return std::ssize(repeats) - std::ranges::count_if(repeats, is_last);
  };
  const Index count = left(positions[0]);
  if (count == 0 ||
      std::ranges::any_of(positions, [&](const auto& repeats) { return left(repeats) != count; }))
    return;
  for (std::vector<Slice>& repeats : positions) std::erase_if(repeats, is_last);
}

// Whether the sorted slices beyond `count` are the start of one more frame. Otherwise some are missing from
// an earlier frame, or are strays.
bool rest_is_unfinished(const Positions& positions, std::size_t count) {
  std::set<std::pair<Contrast, double>> kept_kinds;
  std::set<double> kept_numbers;
  const auto kind = [](const Slice& slice) {
    return std::pair(contrast_of(slice), clue_of(slice, by_echo_time));
  };
  std::vector<const Slice*> rest;
  for (const std::vector<Slice>& repeats : positions) {
    if (repeats.size() > count + 1) return false;
    if (repeats.size() > count) rest.push_back(&repeats.back());
    for (const Slice& slice : std::span(repeats).first(count)) {
      kept_kinds.insert(kind(slice));
      kept_numbers.insert(clue_of(slice, by_instance));
    }
  }
  if (std::ranges::none_of(rest, [&](const Slice* slice) { return kept_kinds.contains(kind(*slice)); }))
    return true;
  // GE's volumes are told apart only by numbers that run on.
  const auto total = static_cast<double>(count * positions.size());
  return rest[0]->elements->words(Tag::modality) == "MR" &&
         static_cast<double>(kept_numbers.size()) == total &&
         *kept_numbers.rbegin() - *kept_numbers.begin() + 1 == total &&
         std::ranges::all_of(
             rest, [&](const Slice* slice) { return clue_of(*slice, by_instance) > *kept_numbers.rbegin(); });
}

void drop_unfinished(Positions& positions) {
  drop_last_moment(positions);
  if (are_equally_full(positions)) return;
  const auto [fewest, most] = std::ranges::minmax_element(positions, {}, &std::vector<Slice>::size);
  const std::size_t count = fewest->size();
  if (!sort_unmixed(positions, count) || !rest_is_unfinished(positions, count)) {
    fail(ErrorCode::bad_file,
         "duplicate positions: {} images, among them {} and {}, share one position, and another position has "
         "{}; remove the extra files or add the missing ones",
         most->size(), most->front().file_name(), most->back().file_name(), count);
  }
  for (std::vector<Slice>& repeats : positions) repeats.resize(count);
}

// Only their files' names would say which frame each belongs to.
void refuse_twins(const std::vector<Slice>& repeats) {
  const auto twin = std::ranges::adjacent_find(
      repeats, [](const Slice& a, const Slice& b) { return compare(a, b, by_time) == 0; });
  if (twin == repeats.end()) return;
  fail(ErrorCode::bad_file,
       "duplicate positions: nothing in their headers tells {} from {}, not even Instance Number "
       "(0020,0013); move "
       "each volume to a folder of its own",
       twin[0].file_name(), twin[1].file_name());
}

bool varies(const std::vector<Slice>& repeats, Clue clue) {
  return std::ranges::any_of(
      repeats, [&](const Slice& slice) { return clue_of(slice, clue) != clue_of(repeats[0], clue); });
}

// 0 unless the clue rises evenly.
double even_step(const std::vector<Slice>& repeats, Clue clue) {
  const double step =
      (clue_of(repeats.back(), clue) - clue_of(repeats[0], clue)) / static_cast<double>(repeats.size() - 1);
  for (const auto& [before, after] : repeats | std::views::pairwise) {
    if (!(std::abs(clue_of(after, clue) - clue_of(before, clue) - step) < 0.1 * step)) return 0;
  }
  return step;
}

bool differ_in_time_alone(const std::vector<Slice>& repeats) {
  const Contrast& first = contrast_of(repeats[0]);
  return !varies(repeats, by_echo) && !varies(repeats, by_echo_time) && !varies(repeats, by_inversion_time) &&
         std::ranges::all_of(repeats, [&](const Slice& slice) {
           const Contrast& own = contrast_of(slice);
           const bool weighted = own.b_value > 0 || first.b_value > 0;
           return own.component == first.component && (weighted || own.type == first.type) &&
                  slice.identity.coil == repeats[0].identity.coil;
         });
}

}  // namespace

void order_frames(Positions& positions, Notices& notices) {
  forget_partial_clues(positions);
  if (!are_equally_full(positions)) {
    const auto total = [&] { return std::ranges::distance(positions | std::views::join); };
    const Index before = total();
    drop_unfinished(positions);
    notices.emplace_back(NoticeCode::set_aside,
                         text("the last volume is incomplete, so it is left out: {} of the {} images",
                              before - total(), before));
  }
  if (!sort_unmixed(positions, positions[0].size())) {
    fail(ErrorCode::bad_file,
         "the positions do not all have the same times, echoes and contrasts, so the images beside {} make "
         "no whole "
         "frames; add the missing files",
         positions[0][0].file_name());
  }
  if (positions.size() > 1) std::ranges::for_each(positions, refuse_twins);
}

double frame_step(const std::vector<Slice>& repeats) {
  if (repeats.size() == 1 || !differ_in_time_alone(repeats)) return 0;
  const Elements& elements = *repeats[0].elements;
  if (const double film = elements.number(Tag::frame_time, 0); film > 0) return film / 1000;
  // Repetition Time is the time between volumes in echo-planar imaging, and elsewhere often that between
  // lines.
  const double repetition = std::max(0.0, elements.number(Tag::repetition_time, 0) / 1000);
  // GE's epiRT pauses after each volume, and states that in seconds.
  if (repeats[0].identity.echo_planar && repetition > 0)
    return repetition + std::max(0.0, std::round(elements.number(Tag::ge_group_delay, 0) * 1e5) / 1e5);
  if (!varies(repeats, by_delay) && !varies(repeats, by_clock))
    return varies(repeats, by_time) ? repetition : 0;
  const double measured = even_step(repeats, varies(repeats, by_delay) ? by_delay : by_clock);
  // Philips calls its fMRI gradient echo, in which no line takes this long.
  if (measured == 0 && repetition >= 0.3 && varies(repeats, by_time) &&
      elements.words(Tag::scanning_sequence) == "GR")
    return repetition;
  // A clock of days and seconds is good to a microsecond.
  return std::abs(measured - repetition) < 0.02 * repetition ? repetition : std::round(measured * 1e5) / 1e5;
}

}  // namespace voxscope::dicom

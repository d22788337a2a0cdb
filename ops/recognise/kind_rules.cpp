#include "ops/recognise/kind_rules.h"

#include <algorithm>

#include "core/base/text.h"

namespace voxscope {
namespace {

/// Up to this many values, a thresholded scan is a map of tissue classes.
constexpr Index classes = 4;
/// Up to this many, nested regions with ids in order are layers: the background and the cortex's six.
constexpr Index layers = 7;
constexpr Index few_values = 32;
/// More nested regions than this are the levels of a smooth image.
constexpr Index many_levels = 64;
/// A region seldom touches more others than this.
constexpr Index usual_partners = 16;
/// Up to this many voxels, an array is a worked example and has no regions to speak of.
constexpr Index tiny = 64;
/// Up to this many, the likelier kind is taken without asking.
constexpr Index small = 1024;

/// Cohesion above chance that regions have and noise lacks. With few values, chance itself is high, and
/// leaves less.
constexpr double region_cohesion = 0.3;
constexpr double class_cohesion = 0.2;
/// Below this, neighbours have nothing to do with each other, as in random numbers.
constexpr double chance_cohesion = 0.05;
/// Below this, values that touch others lie in specks.
constexpr double speck_cohesion = 0.4;
/// A cube of 2 x 2 x 2 voxels has half of its contacts with itself, and a pair of voxels a sixth.
constexpr double block_cohesion = 0.45;
constexpr double pair_cohesion = 0.15;
/// Parcels with less than the first are single voxels, and with more than the second larger than pairs.
constexpr double least_parcel_cohesion = 0.08;
constexpr double sure_parcel_cohesion = 0.2;
/// A share that allows for a few exceptions.
constexpr double nearly_all = 0.9;
/// A value with less of its voxels inside is a line or a shell, as the contours of a smooth image are.
constexpr double thick_interior = 0.1;
/// A drawn region has next to no stray voxels. Noise that is as large as a level leaves more than the first
/// share, and far larger noise more than the second.
constexpr double some_speckle = 0.06;
constexpr double heavy_speckle = 0.2;
/// Anti-aliasing puts thin values along most edges, and a mask has them along few.
constexpr double soft_edges = 0.25;
/// How far a value reaches that keeps to one part of the subject, and one that lies all over it.
constexpr double local_spread = 0.6;
constexpr double wide_spread = 0.8;
/// Two values taken at random are a third of all apart. Neighbours in a scan are closer than the first share,
/// and shuffled ids further than the second.
constexpr double near_step = 0.2;
constexpr double random_step = 0.25;
/// The share of values that touch the next one most: nearly all levels, and few parcels.
constexpr double graded_sequence = 0.75;
constexpr double parcel_sequence = 0.3;
/// A contour lies between its neighbours and never faces the background. A thin segment of a tract does with
/// its rim, a region beside others with a good part of its surface, and a slab with most of it.
constexpr double rim_exposure = 0.04;
constexpr double side_exposure = 0.1;
constexpr double slab_exposure = 0.5;
constexpr double slab_cohesion = 0.8;
/// Counts of rare events have more single ones than this, each value being several times as rare as the last.
constexpr double many_events = 100;
constexpr double event_ratio = 4;
/// The top level of a measurement is at least this much rarer than the typical one. A class is not.
constexpr double tail_ratio = 16;

constexpr const char* noisy = "its values vary from voxel to voxel";
constexpr const char* copied = "its values vary from block to block";
constexpr const char* smooth = "its values change smoothly";

// Steps between neighbours lead mostly to the next value, as between the levels of a smooth image. Its
// partners lie half above a value and half below, and a few steps skip one.
bool is_graded(const Contacts& seen) {
  return seen.in_sequence >= graded_sequence && seen.step <= std::max(1.2, 0.5 * seen.partners);
}

bool is_correlated(const Contacts& seen) {
  return seen.step < near_step * static_cast<double>(seen.values.size());
}

bool is_shuffled(const Contacts& seen) {
  return seen.step > random_step * static_cast<double>(seen.values.size());
}

bool is_speckled(const Contacts& seen) {
  return seen.speckle > some_speckle;
}

// Each value keeps to one place and meets a few unrelated others, as even the smallest parcels of an atlas
// do.
bool is_parcelled(const Contacts& seen) {
  return std::ssize(seen.values) > few_values && seen.cohesion >= least_parcel_cohesion &&
         seen.spread <= local_spread && seen.partners <= usual_partners && seen.in_sequence < parcel_sequence;
}

// As a network's tensors are, which need no counting: hardly a number is whole, and none comes twice in a
// stretch.
bool is_all_fractions(const Patch& patch) {
  constexpr std::size_t tried = 32;
  if (patch.values.size() < 2 * tried) return false;
  std::vector<double> some(std::from_range, std::span(patch.values).subspan(patch.values.size() / 2, tried));
  std::ranges::sort(some);
  const auto is_whole = [](double value) { return !(std::abs(value - std::rint(value)) > 1e-3); };
  return std::ranges::adjacent_find(some) == some.end() &&
         std::ranges::count_if(patch.values, is_whole) < std::ssize(patch.values) / 16;
}

class Judge {
 public:
  Judge(const ImageInfo& info, const std::vector<Patch>& patches, bool whole)
      : info_(info),
        patches_(patches),
        ids_(whole && !info.colour),
        seen_(count_contacts(patches, info, Unit::cell)),
        count_(std::ssize(seen_.values)) {}

  KindGuess verdict() {
    if (!seen_.any) return flat();
    if (voxel_count(info_.region()) <= tiny) return example();
    if (count_ == 2 && has_blank()) return {Kind::labels, "it is a mask of one value"};
    if (seen_.isolation > nearly_all && seen_.partners < 3 && !as_stored_is_solid()) return points();
    KindGuess by_cells = regions();
    if (by_cells.kind == Kind::labels && by_cells.certain) return by_cells;
    if (by_cells.certain && may_be_classes())
      by_cells = {Kind::image, text("its {} values could be noisy classes or the levels of a scan", count_),
                  false};
    const bool may_be_boxes = seen_.compact > nearly_all || count_ <= many_levels;
    return may_be_boxes && as_stored_is_solid() ? blocks(by_cells) : by_cells;
  }

 private:
  KindGuess labels() const {
    if (info_.colour) return {Kind::labels, "it is drawn in regions of one colour"};
    // A phantom has flat regions too, but in a unit such as HU.
    if (!ids_ ||
        std::ranges::any_of(seen_.values, [](double value) { return value < -1 && std::isfinite(value); }))
      return {Kind::labels,
              text("it has solid regions, but values that are {}", ids_ ? "negative" : "not whole numbers"),
              false};
    return {Kind::labels, "it holds whole numbers in regions of one value"};
  }

  const Contacts& as_stored() {
    if (!stored_) stored_ = count_contacts(patches_, info_, Unit::voxel);
    return *stored_;
  }

  bool as_stored_is_solid() {
    return as_stored().cohesion >= block_cohesion && as_stored().isolation <= nearly_all;
  }

  bool has_blank() const {
    return info_.colour || std::isinf(seen_.values[0]) ||
           std::ranges::any_of(seen_.values, [](double value) { return std::abs(value) < 1e-3; });
  }

  bool is_binary() const {
    return ids_ && std::ranges::all_of(seen_.values, [](double value) {
             return std::isinf(value) || std::rint(value) == 0 || std::rint(value) == 1;
           });
  }

  // Whether the values above the lowest take up much of their range, as ids that were counted out do.
  bool is_numbered() const { return ids_ && seen_.values.back() - seen_.values[1] < 4.0 * count_; }

  // A classification by intensity is as noisy as its scan, but is counted out from 0 or 1 and has no tail.
  bool may_be_classes() const {
    if (!is_numbered() || count_ > few_values || std::abs(seen_.values[1]) > 2 ||
        seen_.cohesion_above_chance < chance_cohesion)
      return false;
    std::vector<double> cells = seen_.cells;
    std::ranges::sort(cells);
    return tail_ratio * seen_.cells.back() > cells[cells.size() / 2];
  }

  // An empty or full mask should keep its type like the rest of its cohort.
  KindGuess flat() const {
    const bool mask = is_integer(info_.dtype) ? ids_ && count_ <= 2 && (count_ == 0 || seen_.values[0] >= 0)
                                              : is_binary() && voxel_count(info_.region()) > tiny;
    return {mask ? Kind::labels : Kind::image, "it is one flat region"};
  }

  KindGuess example() {
    const bool solid =
        as_stored().cohesion >= block_cohesion && as_stored().cohesion_above_chance >= region_cohesion;
    if (ids_ && (solid || (is_integer(info_.dtype) && is_binary()))) return labels();
    return {Kind::image, ids_ ? noisy : "it is too small to have regions"};
  }

  KindGuess points() const {
    const bool counts =
        count_ > 2 && seen_.cells[1] > many_events && seen_.cells[1] > event_ratio * seen_.cells[2];
    const bool measured = !ids_ || seen_.values[1] <= 0 || (count_ > few_values && seen_.values[1] > count_);
    if (counts || measured || count_ == 2) return {Kind::image, noisy};
    return {Kind::labels, "it holds whole numbers at separate points"};
  }

  KindGuess regions() const {
    if (ids_ && is_parcelled(seen_)) {
      if (seen_.cohesion >= sure_parcel_cohesion) return labels();
      return {Kind::labels, text("its {} values lie in specks of a few voxels", count_), false};
    }
    if (seen_.partners > 0 &&
        seen_.cohesion_above_chance < (count_ <= classes ? class_cohesion : region_cohesion))
      return {Kind::image, noisy};
    if (!ids_ && seen_.thin_edges > soft_edges) return {Kind::image, "it has soft edges or fine lines"};
    // A quiet scan may have as few values as a map of tissues, but they do not start near zero.
    const bool classified = ids_ ? std::abs(seen_.values[0]) <= 1 || has_blank() : count_ <= classes;
    if (!classified && is_speckled(seen_) && (!ids_ || is_graded(seen_))) return {Kind::image, noisy};
    // The levels of a scan lie all over it, and touch all those near them.
    const bool crowded = seen_.partners > (seen_.spread > wide_spread ? usual_partners : 2 * usual_partners);
    if (crowded && is_correlated(seen_)) return {Kind::image, noisy};
    // The order of colours means nothing, but the bands of a colour map touch two others each.
    const bool banded = info_.colour && seen_.partners == 2 && count_ > few_values;
    if (count_ > classes && (is_graded(seen_) || banded)) return levels();
    const bool in_specks = seen_.partners > 0 && (seen_.cohesion_above_chance < speck_cohesion ||
                                                  (is_speckled(seen_) && seen_.interior < thick_interior));
    if (count_ > layers && (seen_.partners == Contacts::max_partners || in_specks)) {
      return {Kind::image, text("its {} values lie in scattered specks", count_), false};
    }
    return labels();
  }

  // Each value lies between the one below and the one above: the segments of something long, or contours.
  KindGuess levels() const {
    const bool thin = seen_.interior < thick_interior;
    const double exposure = thin ? seen_.exposure : seen_.exposure_with_border;
    const bool segments = (exposure >= rim_exposure && seen_.spread <= local_spread) ||
                          (exposure >= slab_exposure && seen_.cohesion >= slab_cohesion);
    if (segments && !is_speckled(seen_)) return labels();
    KindGuess open{count_ <= 2 * layers && is_numbered() ? Kind::labels : Kind::image,
                   text("its {} values lie in bands, each between the next lower and higher", count_), false};
    if (count_ <= layers) {
      if (thin && is_speckled(seen_)) return {Kind::image, noisy};
      const bool side_by_side = exposure >= side_exposure && !is_speckled(seen_);
      return side_by_side || (!thin && is_numbered()) ? labels() : open;
    }
    if (is_speckled(seen_)) return {Kind::image, noisy};
    // The bands of a scan are broken by edges, where values are skipped.
    if (thin || count_ > many_levels || seen_.partners > 4) return {Kind::image, smooth};
    return open;
  }

  // Regions that are boxes shrink to single cells, just as the voxels of an enlarged scan do. But a scan's
  // values come back all over it.
  KindGuess blocks(const KindGuess& by_cells) {
    if (seen_.compact > nearly_all) {
      if (count_ > few_values && !is_numbered()) {
        if (by_cells.kind == Kind::labels) return by_cells;
        if (!ids_ || is_correlated(seen_)) return {Kind::image, copied};
        return {Kind::image, "each of its values fills one block", false};
      }
    } else if (count_ > classes) {
      const bool shuffled = ids_ && seen_.cohesion_above_chance < region_cohesion && is_shuffled(seen_) &&
                            as_stored().interior > thick_interior;
      if (!shuffled) return by_cells;
      if (count_ <= few_values / 2) return labels();
      return {Kind::labels, text("its {} values are scattered in blocks", count_), false};
    }
    seen_ = as_stored();
    return regions();
  }

  const ImageInfo& info_;
  const std::vector<Patch>& patches_;
  /// Whether the values could be ids: whole numbers, and not colours.
  bool ids_;
  Contacts seen_;
  Index count_;
  std::optional<Contacts> stored_;
};

}  // namespace

std::optional<KindGuess> judge_glance(const ImageInfo& info, const std::vector<Patch>& patches) {
  if (!patches.empty() && std::ranges::all_of(patches, is_all_fractions))
    return KindGuess{Kind::image, noisy};
  const Contacts seen = count_contacts(patches, info, Unit::cell);
  // In a few small patches, the stray voxels of a noisy atlas outvote its regions. But they are unrelated to
  // their neighbours, and a scan's are not.
  if (std::ssize(seen.values) <= few_values || seen.partners < 3 || is_parcelled(seen) || is_shuffled(seen))
    return std::nullopt;
  if (seen.cohesion < pair_cohesion || (is_graded(seen) && seen.speckle > heavy_speckle))
    return KindGuess{Kind::image, noisy};
  return std::nullopt;
}

KindGuess judge_sample(const ImageInfo& info, const std::vector<Patch>& patches, bool whole) {
  KindGuess verdict = Judge(info, patches, whole).verdict();
  if (voxel_count(info.region()) <= small) verdict.certain = true;
  return verdict;
}

}  // namespace voxscope

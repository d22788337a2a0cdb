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

constexpr const char* noisy = "its values vary from voxel to voxel";
constexpr const char* copied = "its values vary from block to block";
constexpr const char* smooth = "its values change smoothly";

// Steps between neighbours lead mostly to the next value, as between the levels of a smooth image.
bool is_graded(const Contacts& seen) {
  return seen.in_sequence >= 0.75 && seen.step <= std::max(1.2, 0.5 * seen.partners);
}

// Neighbours are closer in value than two voxels taken at random, which are a third of the values apart.
bool is_correlated(const Contacts& seen) {
  return seen.step < 0.2 * static_cast<double>(seen.values.size());
}

bool is_speckled(const Contacts& seen) {
  return seen.speckle > 0.06;
}

// Each value keeps to one place and meets a few unrelated others, as even the smallest parcels of an atlas
// do.
bool is_parcelled(const Contacts& seen) {
  return std::ssize(seen.values) > few_values && seen.cohesion >= 0.08 && seen.spread <= 0.6 &&
         seen.partners <= usual_partners && seen.in_sequence < 0.3;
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
    if (seen_.isolation > 0.9 && seen_.partners < 3 && !as_stored_is_solid()) return points();
    KindGuess by_cells = regions();
    if (by_cells.kind == Kind::labels && by_cells.certain) return by_cells;
    const bool may_be_boxes = seen_.compact > 0.9 || count_ <= many_levels;
    return may_be_boxes && as_stored_is_solid() ? blocks(by_cells) : by_cells;
  }

 private:
  KindGuess labels() const {
    if (info_.colour) return {Kind::labels, "it is drawn in regions of one colour"};
    return {Kind::labels, ids_ ? "it holds whole numbers in regions of one value"
                               : "it holds a few values in solid regions"};
  }

  const Contacts& as_stored() {
    if (!stored_) stored_ = count_contacts(patches_, info_, Unit::voxel);
    return *stored_;
  }

  bool as_stored_is_solid() { return as_stored().cohesion >= 0.45 && as_stored().isolation <= 0.9; }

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

  // An empty or full mask should keep its type like the rest of its cohort.
  KindGuess flat() const {
    const bool mask = is_integer(info_.dtype) ? ids_ && count_ <= 2 && (count_ == 0 || seen_.values[0] >= 0)
                                              : is_binary() && voxel_count(info_.region()) > tiny;
    return {mask ? Kind::labels : Kind::image, "it is one flat region"};
  }

  KindGuess example() {
    const bool solid = as_stored().cohesion >= 0.5 && as_stored().cohesion_above_chance >= 0.3;
    if (ids_ && (solid || (is_integer(info_.dtype) && is_binary()))) return labels();
    return {Kind::image, ids_ ? noisy : "it is too small to have regions"};
  }

  KindGuess points() const {
    // Rare events are mostly single, and seldom double.
    const bool counts = count_ > 2 && seen_.cells[1] > 100 && seen_.cells[1] > 4 * seen_.cells[2];
    const bool measured = !ids_ || seen_.values[1] <= 0 || (count_ > few_values && seen_.values[1] > count_);
    if (counts || measured || count_ == 2) return {Kind::image, noisy};
    return {Kind::labels, "it holds whole numbers at separate points"};
  }

  KindGuess regions() const {
    if (ids_ && is_parcelled(seen_)) {
      if (seen_.cohesion >= 0.2) return labels();
      return {Kind::labels, text("its {} values lie in specks of a few voxels", count_), false};
    }
    if (seen_.partners > 0 && seen_.cohesion_above_chance < (count_ <= classes ? 0.2 : 0.3))
      return {Kind::image, noisy};
    if (!ids_ && seen_.thin_edges > 0.25) return {Kind::image, "it has soft edges or fine lines"};
    // A quiet scan may have as few values as a map of tissues, but they do not start near zero.
    const bool classified = ids_ ? std::abs(seen_.values[0]) <= 1 || has_blank() : count_ <= classes;
    if (!classified && is_speckled(seen_) && (!ids_ || is_graded(seen_))) return {Kind::image, noisy};
    // The levels of a scan lie all over it, and touch all those near them.
    const bool crowded = seen_.partners > (seen_.spread > 0.8 ? usual_partners : 2 * usual_partners);
    if (crowded && is_correlated(seen_)) return {Kind::image, noisy};
    // The order of colours means nothing, but the bands of a colour map touch two others each.
    const bool banded = info_.colour && seen_.partners == 2 && count_ > few_values;
    if (count_ > classes && (is_graded(seen_) || banded)) return levels();
    if (count_ > layers && (seen_.partners == Contacts::max_partners ||
                            (seen_.partners > 0 && seen_.cohesion_above_chance < 0.4))) {
      return {Kind::image, text("its {} values lie in scattered specks", count_), false};
    }
    return solid_regions();
  }

  KindGuess solid_regions() const {
    if (ids_ || info_.colour || count_ <= few_values) return labels();
    return {Kind::labels, "it has solid regions, but many values that are not whole numbers", false};
  }

  // Each value lies between the one below and the one above: the segments of something long, or contours.
  KindGuess levels() const {
    const bool thin = seen_.interior < 0.1;
    const double exposure = thin ? seen_.exposure : seen_.exposure_with_border;
    const bool segments =
        (exposure >= 0.04 && seen_.spread <= 0.5) || (exposure >= 0.5 && seen_.cohesion >= 0.8);
    if (segments && !is_speckled(seen_)) return solid_regions();
    KindGuess open{count_ <= 2 * layers && is_numbered() ? Kind::labels : Kind::image,
                   text("its {} values lie in bands, each between the next lower and higher", count_), false};
    if (count_ <= layers) {
      if (thin && is_speckled(seen_)) return {Kind::image, noisy};
      const bool side_by_side = exposure >= 0.1 && !is_speckled(seen_);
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
    if (seen_.compact > 0.9) {
      if (count_ > few_values && !is_numbered()) {
        if (by_cells.kind == Kind::labels) return by_cells;
        if (!ids_ || is_correlated(seen_)) return {Kind::image, copied};
        return {Kind::image, "each of its values fills one block", false};
      }
    } else if (count_ > classes) {
      const bool shuffled = ids_ && seen_.cohesion_above_chance < 0.3 && seen_.step > 0.25 * count_ &&
                            as_stored().interior > 0.1;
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
  const Contacts seen = count_contacts(patches, info, Unit::cell);
  if (std::ssize(seen.values) <= few_values || seen.partners < 3 || is_parcelled(seen)) return std::nullopt;
  if (seen.cohesion < 0.15 || (is_graded(seen) && seen.speckle > 0.2)) return KindGuess{Kind::image, noisy};
  return std::nullopt;
}

KindGuess judge_sample(const ImageInfo& info, const std::vector<Patch>& patches, bool whole) {
  KindGuess verdict = Judge(info, patches, whole).verdict();
  if (voxel_count(info.region()) <= small) verdict.certain = true;
  return verdict;
}

}  // namespace voxscope

#pragma once

#include "ops/recognise/patches.h"

namespace voxscope {

/// How the values of a sample lie against one another. Each value gets one vote, however many voxels hold it,
/// and "typical" is the median of those other than the background. Contacts with the background count only
/// where that is said. So a masked or saturated scan cannot pass as labels on the strength of its flat parts,
/// and a thin structure is not taken for noise.
struct Contacts {
  /// In rising order, the background among them. NaN is minus infinity.
  std::vector<double> values;
  /// The cells that hold each.
  std::vector<double> cells;
  /// Whether any two neighbours differ.
  bool any = false;
  /// The share of the foreground's contacts that are with the background.
  double isolation = 0;

  /// The typical share of a value's contacts that are with itself.
  double cohesion = 0;
  /// The same, scaled so that shuffled voxels would give 0.
  double cohesion_above_chance = 0;
  /// The typical share of a value's voxels that touch nothing else.
  double interior = 0;
  /// The share of all edges, the background's too, that belong to values with hardly any interior.
  double thin_edges = 0;
  /// The typical share of a value's edges at which one voxel of it interrupts another value.
  double speckle = 0;

  /// The typical number of other values that one touches, up to `max_partners`.
  double partners = 0;
  static constexpr int max_partners = 48;
  /// The share of values that touch the next value up or down more than any other.
  double in_sequence = 0;
  /// How many places apart in `values` neighbours typically are, where they differ.
  double step = 0;

  /// The typical share of a value's surface that faces the background, as the side of a disc in a stack does.
  double exposure = 0;
  /// The same, if the image's own border counts as background.
  double exposure_with_border = 0;
  /// How far nine in ten values reach at most, as a share of the width of all the foreground.
  double spread = 0;
  /// The share of the foreground whose value is in one place only, and fills much of a box there.
  double compact = 0;
};

/// What counts as one voxel: a cell, which undoes enlargement by copying, or a voxel as stored.
enum class Unit { cell, voxel };

Contacts count_contacts(const std::vector<Patch>& patches, const ImageInfo& info, Unit unit);

}  // namespace voxscope

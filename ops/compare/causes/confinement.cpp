// Mismatches that keep to the border, or to a few slices.

#include <algorithm>

#include "core/base/text.h"
#include "ops/compare/causes/cause_search.h"

namespace voxscope {
namespace {

// Some indices along each of x, y, z, the channels and the frames, in order.
using Marks = std::array<std::vector<Index>, image_rank>;

Index extent_of(const Comparison& comparison, int axis) {
  return std::ssize(comparison.slices[axis]);
}

std::vector<Index> slices_over(const Comparison& comparison, int axis, Index mismatches) {
  std::vector<Index> found;
  for (Index i = 0; i < extent_of(comparison, axis); ++i) {
    if (comparison.slices[axis][i].mismatches > mismatches) found.push_back(i);
  }
  return found;
}

double share_of_voxels(const Comparison& comparison, const Marks& marks) {
  double outside = 1;
  for (int axis = 0; axis < image_rank; ++axis)
    outside *= 1 - static_cast<double>(marks[axis].size()) / static_cast<double>(extent_of(comparison, axis));
  return 1 - outside;
}

bool holds_all_mismatches(const CauseSearch& search, const Marks& marks) {
  const Comparison& comparison = search.comparison;
  Index at_most = 0;
  for (int axis = 0; axis < image_rank; ++axis) {
    for (const Index i : marks[axis]) at_most += comparison.slices[axis][i].mismatches;
  }
  if (at_most < comparison.mismatches) return false;
  return all_runs(*search.result, *search.reference, search.context, [&](const PairRun& run) {
    for (int axis = 1; axis < image_rank; ++axis) {
      if (std::ranges::binary_search(marks[axis], run.first[tensor_axis(axis)])) return true;
    }
    for (Index i = 0; i < run.count; ++i) {
      if (comparison.tolerance.fails(run, i) && !std::ranges::binary_search(marks[0], run.first[x_axis] + i))
        return false;
    }
    return true;
  });
}

// "slice z=17", "slices x=16, 32, 48 (every 16)", "frames 2 to 5".
std::string describe_slices(int axis, const std::vector<Index>& slices) {
  const std::string kind = axis_name(tensor_axis(axis));
  const char* plural = slices.size() > 1 ? "s" : "";
  const std::string start = axis < 3 ? text("slice{} {}=", plural, kind) : text("{}{} ", kind, plural);
  if (slices.size() > 2 && slices.back() - slices.front() < std::ssize(slices))
    return text("{}{} to {}", start, slices.front(), slices.back());
  std::string list = join(slices | std::views::take(8), ", ");
  if (slices.size() > 8) list += text(" and {} more", slices.size() - 8);
  // A seam may be two slices thick.
  for (const std::size_t stride : {1U, 2U}) {
    bool regular = slices.size() >= stride + 2;
    for (std::size_t i = stride + 1; regular && i < slices.size(); ++i)
      regular = slices[i] - slices[i - stride] == slices[stride] - slices[0];
    if (regular)
      return text("{}{} (every {}, as at the seams of tiles)", start, list, slices[stride] - slices[0]);
  }
  return start + list;
}

Cause slice_cause(const Comparison& comparison, const Marks& marks) {
  std::vector<std::string> parts;
  for (int axis = 0; axis < image_rank; ++axis) {
    if (!marks[axis].empty()) parts.push_back(describe_slices(axis, marks[axis]));
  }
  return {"slice", text("All {} mismatches lie in {}.", comparison.mismatches, join(parts, ", or in "))};
}

// The slices of one axis, if they are few and the mismatches spread out within them, as a speck's do not.
std::optional<Marks> few_slices(const Comparison& comparison) {
  Marks touched;
  for (int axis = 0; axis < image_rank; ++axis) touched[axis] = slices_over(comparison, axis, 0);
  std::optional<Marks> best;
  for (int axis = image_rank - 1; axis >= 0; --axis) {
    const Index count = std::ssize(touched[axis]);
    const Index most = std::max<Index>(1, extent_of(comparison, axis) / (axis < 3 ? 4 : 2));
    if (count > most || count == extent_of(comparison, axis) || comparison.mismatches < 4 * count) continue;
    bool spreads = false;
    for (int other = 0; other < 3; ++other) {
      const Index wanted = std::clamp<Index>(extent_of(comparison, other), 2, 4 * count);
      spreads |= other != axis && std::ssize(touched[other]) >= wanted;
    }
    Marks marks;
    marks[axis] = touched[axis];
    if (spreads && (!best || share_of_voxels(comparison, marks) < share_of_voxels(comparison, *best)))
      best = marks;
  }
  return best;
}

// Seams along several axes touch every slice, but hold far more mismatches than the slices between them.
std::optional<Marks> crossing_seams(const CauseSearch& search) {
  const Comparison& comparison = search.comparison;
  Marks marks;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<Index> counts;
    for (const PartError& slice : comparison.slices[axis]) counts.push_back(slice.mismatches);
    std::ranges::sort(counts);
    const Index usual = counts[counts.size() * 2 / 3];
    if (usual > 0) marks[axis] = slices_over(comparison, axis, 2 * usual + 4);
  }
  if (share_of_voxels(comparison, marks) > 0.5 || !holds_all_mismatches(search, marks)) return {};
  return marks;
}

std::optional<Cause> border_cause(const CauseSearch& search) {
  const Comparison& comparison = search.comparison;
  for (Index depth = 1; depth <= 4; ++depth) {
    Marks marks;
    for (int axis = 0; axis < 3; ++axis) {
      const Index size = extent_of(comparison, axis);
      const Index layers = std::min(depth, (size - 1) / 2);
      marks[axis].append_range(std::views::iota(Index{0}, layers));
      marks[axis].append_range(std::views::iota(size - layers, size));
    }
    // A few stray voxels may well lie there by chance.
    const double share = share_of_voxels(comparison, marks);
    if (std::pow(share, comparison.mismatches) > 1e-3 || comparison.mismatches < 2) break;
    if (depth == 1 && comparison.interior.mismatches == 0) {
      return Cause{"border", text("All {} mismatches lie on the border, and the interior matches.",
                                  comparison.mismatches)};
    }
    if (depth > 1 && share < 0.8 && holds_all_mismatches(search, marks)) {
      return Cause{"border", text("All {} mismatches lie in the outer {} voxels, and the interior matches.",
                                  comparison.mismatches, depth)};
    }
  }
  return {};
}

}  // namespace

std::vector<Cause> confinement(const CauseSearch& search) {
  const Comparison& comparison = search.comparison;
  const std::optional<Cause> border = border_cause(search);
  std::optional<Marks> slices = few_slices(comparison);
  if (!slices && !border) slices = crossing_seams(search);
  std::vector<Cause> causes;
  if (slices) causes.push_back(slice_cause(comparison, *slices));
  // A slice that merely lies near an edge is no fault of the border.
  if (border && (!slices || comparison.border.mismatches * 5 >= comparison.mismatches))
    causes.insert(causes.begin(), *border);
  return causes;
}

}  // namespace voxscope

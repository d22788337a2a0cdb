// Mismatches where one side is stuck at one value: memory that was never written, and clamps.

#include <algorithm>
#include <atomic>

#include "core/base/text.h"
#include "ops/compare/causes/cause_search.h"
#include "ops/compare/judge/tensor_axes.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

bool varies_among_the_worst(const Comparison& comparison, ExactNumber VoxelError::* side) {
  return std::ranges::any_of(comparison.worst, [&](const VoxelError& voxel) {
    return voxel.mismatch &&
           !is_same((voxel.*side).to_double(), (comparison.worst.front().*side).to_double());
  });
}

// The stretches of memory that hold one value and some mismatch.
struct Stretches {
  Index count = 0;
  Index elements = 0;
  Index shortest = std::numeric_limits<Index>::max();
  /// From the first mismatch of the last one to its end.
  Span last;
  /// Around all the mismatches.
  std::optional<Region> box;

  void add(Span stretch, Index first_mismatch) {
    ++count;
    elements += stretch.size();
    shortest = std::min(shortest, stretch.size());
    last = {first_mismatch, stretch.end};
  }
  void include(const Position& position) {
    if (!box) box = region_at(position);
    for (int axis = 0; axis < image_rank; ++axis) {
      Span& span = (*box)[axis];
      span = {std::min(span.begin, position[axis]), std::max(span.end, position[axis] + 1)};
    }
  }
};

// Absent if some mismatch holds another value.
std::optional<Stretches> stretches_of(const CauseSearch& search, double value) {
  Stretches found;
  Index offset = 0;
  Index begin = 0;
  Index first_mismatch = -1;
  bool holds = true;
  const auto close = [&] {
    if (first_mismatch >= 0) found.add({begin, offset}, std::exchange(first_mismatch, -1));
    begin = offset + 1;
  };
  const auto take = [&](const PairRun& run) {
    for (Index i = 0; i < run.count; ++i, ++offset) {
      const bool differs = search.comparison.tolerance.fails(run, i);
      if (!is_same(run.result[i], value)) {
        holds &= !differs;
        close();
      } else if (differs) {
        if (first_mismatch < 0) first_mismatch = offset;
        found.include(run.position(i));
      }
    }
  };
  for_each_pair_slab(*search.result, *search.reference, search.result->info().region(), search.context,
                     [&](const std::vector<PairBlock>& blocks) {
                       for (const PairBlock& block : blocks) block.for_each_run(take);
                       return holds;
                     });
  close();
  return holds && found.box ? std::optional(found) : std::nullopt;
}

bool holds_only(const CauseSearch& search, const Region& box, double value) {
  return std::ranges::all_of(slabs(box, 1 << 16), [&](const Region& slab) {
    return std::ranges::all_of(search.result->read(slab, search.context).values(),
                               [&](double held) { return is_same(held, value); });
  });
}

std::string describe_box(const ImageInfo& info, const Region& box) {
  std::vector<std::string> parts;
  for (int axis = 0; axis < image_rank; ++axis) {
    const auto [begin, end] = box[axis];
    if (end - begin == info.shape()[axis]) continue;
    parts.push_back(
        text("{} = {}{}", axis_title(info, axis), begin, end - begin > 1 ? text(" to {}", end - 1) : ""));
  }
  return join(parts, ", ");
}

// Where one side is clamped to `range`, if that explains every mismatch. Otherwise empty.
std::string clamped_limits(const CauseSearch& search, const FiniteRange& range, bool in_result) {
  std::atomic<bool> below = false;
  std::atomic<bool> above = false;
  const auto holds = [&](const PairRun& run) {
    for (Index i = 0; i < run.count; ++i) {
      if (!search.comparison.tolerance.fails(run, i)) continue;
      const auto [clamped, other] =
          in_result ? std::pair(run.result[i], run.reference[i]) : std::pair(run.reference[i], run.result[i]);
      if (clamped != std::clamp(other, range.min, range.max)) return false;
      (other < range.min ? below : above).store(true, std::memory_order_relaxed);
    }
    return true;
  };
  if (!all_runs(*search.result, *search.reference, search.context, holds)) return "";
  if (below && above) return text("to {:.6g} and {:.6g}", range.min, range.max);
  return below ? text("below at {:.6g}", range.min) : text("above at {:.6g}", range.max);
}

}  // namespace

std::vector<Cause> unwritten(const CauseSearch& search) {
  const Comparison& comparison = search.comparison;
  if (comparison.reference.kind == Kind::labels || comparison.mismatches < 2 ||
      varies_among_the_worst(comparison, &VoxelError::result))
    return {};
  const double value = comparison.worst.front().result.to_double();
  const std::optional<Stretches> found = stretches_of(search, value);
  if (!found || found->elements == comparison.voxels) return {};
  // In sparse data, any lost voxel lies in a long stretch of background.
  const auto is_dense = [&](Index elements) { return 8 * comparison.mismatches >= elements; };
  const auto cause = [&](const std::string& where) {
    return std::vector<Cause>{{"unwritten", text("{} all hold {:.6g}, and the rest matches.", where, value)}};
  };
  const Span last = found->last;
  if (found->count == 1 && last.end == comparison.voxels && is_dense(last.size()))
    return cause(text("The last {} values in memory", last.size()));
  const Index in_box = voxel_count(*found->box);
  if (in_box >= 32 && in_box < comparison.voxels && is_dense(in_box) &&
      holds_only(search, *found->box, value))
    return cause("The values at " + describe_box(comparison.result, *found->box));
  if (!is_dense(found->elements) || found->shortest < (comparison.mismatches >= 32 ? 4 : 8)) return {};
  if (found->count == 1)
    return cause(text("The {} values from position {} in memory", last.size(), last.begin));
  return cause(text("{} stretches of memory, of {} values or more,", found->count, found->shortest));
}

std::vector<Cause> clamps(const CauseSearch& search, const FiniteRange& of_result) {
  const Comparison& comparison = search.comparison;
  if (comparison.reference.kind == Kind::labels || comparison.mismatches < 3) return {};
  for (const bool extra : {true, false}) {
    const auto held = extra ? &VoxelError::result : &VoxelError::reference;
    const auto free = extra ? &VoxelError::reference : &VoxelError::result;
    const VoxelError& worst = comparison.worst.front();
    const auto differs_from_the_worst = [&](const Probe& probe) {
      const auto [limit, value] =
          extra ? std::pair(probe.result, probe.reference) : std::pair(probe.reference, probe.result);
      return limit == (worst.*held).to_double() && value != limit && value != (worst.*free).to_double();
    };
    if (!varies_among_the_worst(comparison, free) &&
        std::ranges::none_of(search.probes, differs_from_the_worst))
      continue;
    const FiniteRange range = extra ? of_result : finite_range_of(*search.reference, search.context);
    if (!(range.min < range.max) || (worst.*held != range.min && worst.*held != range.max)) continue;
    const std::string limits = clamped_limits(search, range, extra);
    if (limits.empty()) continue;
    return {{"clamp", extra ? text("The result is clamped {}, and the reference is not.", limits)
                            : text("The reference is clamped {}, and the result is not.", limits)}};
  }
  return {};
}

}  // namespace voxscope

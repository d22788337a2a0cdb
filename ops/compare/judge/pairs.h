#pragma once

#include <cmath>

#include "core/data/exact_number.h"
#include "core/data/source.h"

// Walking two images of one shape side by side.
namespace voxscope {

/// An index for each ImageAxis.
using Position = std::array<Index, image_rank>;

/// Some adjacent voxels along x, of both images.
template <class Wide>
struct RunOf {
  Position first{};
  /// frame * channels + channel.
  Index volume = 0;
  Index count = 0;
  const Wide* result = nullptr;
  const Wide* reference = nullptr;
  /// Only where a 64-bit integer is involved, which a double may round.
  const double* exact_gaps = nullptr;

  double gap(Index i) const {
    return exact_gaps != nullptr ? exact_gaps[i] : static_cast<double>(result[i]) - reference[i];
  }
  /// Whether the two are equal, or both NaN.
  bool same(Index i) const {
    if (std::isfinite(result[i])) return gap(i) == 0;
    return std::isnan(result[i]) ? std::isnan(reference[i]) : result[i] == reference[i];
  }
  /// Whether the two differ by more than `allowed`, or only one is NaN or a given infinity.
  bool differs(Index i, double allowed) const {
    return std::isfinite(gap(i)) ? std::abs(gap(i)) > allowed : !same(i);
  }
  Position position(Index i) const {
    Position at = first;
    at[x_axis] += i;
    return at;
  }
};

using PairRun = RunOf<double>;
using FloatRun = RunOf<float>;

/// One box of both images: as much as one thread takes at a time.
struct PairBlock {
  Region region;
  Tensor result;
  Tensor reference;
  Index channels = 1;

  /// If float holds both dtypes, `shortcut` gets each run first, and `visit` only those that it returns false
  /// for.
  void for_each_run(const std::function<void(const PairRun&)>& visit,
                    const std::function<bool(const FloatRun&)>& shortcut = {}) const;
};

/// Reads `region` slab by slab, and hands each slab over as blocks in storage order, until `visit` returns
/// false. The blocks do not depend on the number of threads.
void for_each_pair_slab(const Source& result, const Source& reference, const Region& region,
                        const Context& context,
                        const std::function<bool(const std::vector<PairBlock>&)>& visit);

/// Whether `holds` is true of every run. It is called on all threads, and not for long after a false.
bool all_runs(const Source& result, const Source& reference, const Context& context,
              const std::function<bool(const PairRun&)>& holds);

/// Short runs along x, scattered in the same way each time, of about `budget` voxels. A region that is no
/// larger comes back whole.
std::vector<Region> sample_runs(const Region& region, Index budget);

/// Moves to the next row in storage order, if there is one.
bool next_row(const Region& region, Position& position);

Region region_at(const Position& position);

ExactNumber exact_value(const Source& source, const Position& position, const Context& context);
/// Of the elements along x that start at `first`, which is counted from the tensor's corner.
void exact_values(const Tensor& voxels, const Position& first, std::span<ExactNumber> values);

/// In elements, from the corner of a tensor with the five image axes.
Index offset_of(const Tensor& voxels, const Position& position);

/// `position`, counted from the corner of `region`.
Position inside(const Region& region, Position position);

/// "x", "y", "z", "channel" or "frame".
std::string axis_name(int image_axis);

}  // namespace voxscope

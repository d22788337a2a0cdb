#include <algorithm>
#include <cmath>

#include "core/data/image.h"
#include "ops/contract/sampling.h"
#include "ops/cpu/flat.h"
#include "ops/cpu/kernels.h"

namespace voxscope::cpu {
namespace {

struct Taps {
  Index first;
  std::span<const double> weights;
};

// Calls `visit(Bits{})` with an unsigned integer of the dtype's size. Values are told apart by their bits, so
// every dtype is exact.
template <class Visit>
void visit_bits(DType dtype, const Visit& visit) {
  // clang-format off
  switch (size_of(dtype)) {
    case 1: return visit(std::uint8_t{});
    case 2: return visit(std::uint16_t{});
    case 4: return visit(std::uint32_t{});
    default: return visit(std::uint64_t{});
  }
  // clang-format on
}

// Counts the votes for one voxel after another.
template <class Bits>
class Ballot {
 public:
  /// The last three axes of `input` are z, y and x, along which its elements are adjacent.
  explicit Ballot(const Tensor& input)
      : dtype_(input.dtype()),
        y_stride_(input.stride(input.rank() - 2)),
        z_stride_(input.stride(input.rank() - 3)) {}

  const Bits* row(const Bits* volume, Index y, Index z) const {
    return volume + z * z_stride_ + y * y_stride_;
  }

  Bits elect(const Bits* volume, const std::array<Taps, 3>& taps) {
    candidates_.clear();
    const auto& [x, y, z] = taps;
    for (Index k = z.first; const double z_weight : z.weights) {
      for (Index j = y.first; const double y_weight : y.weights) {
        const Bits* voxel = row(volume, j++, k) + x.first;
        for (const double x_weight : x.weights) add(*voxel++, z_weight * y_weight * x_weight);
      }
      ++k;
    }
    return leader().bits;
  }

  /// Whether a box, as x, y, z, holds one value only. Most do, and need no weights.
  bool is_unanimous(const Bits* volume, const std::array<Span, 3>& box) const {
    const Bits first = row(volume, box[1].begin, box[2].begin)[box[0].begin];
    Bits differences = 0;
    for (Index z = box[2].begin; z < box[2].end; ++z) {
      for (Index y = box[1].begin; y < box[1].end; ++y) {
        for (Index x = box[0].begin; x < box[0].end; ++x) differences |= row(volume, y, z)[x] ^ first;
      }
    }
    return differences == 0;
  }

 private:
  struct Candidate {
    Bits bits;
    double weight;
  };

  void add(Bits bits, double weight) {
    const auto known = std::ranges::find(candidates_, bits, &Candidate::bits);
    if (known == candidates_.end()) return candidates_.push_back({bits, weight});
    known->weight += weight;
  }

  double value_of(const Candidate& candidate) const {
    double value = 0;
    to_doubles(dtype_, &candidate.bits, {&value, 1});
    return value;
  }

  const Candidate& leader() const {
    return *std::ranges::max_element(candidates_, [&](const Candidate& a, const Candidate& b) {
      return std::abs(a.weight - b.weight) > 1e-9 ? a.weight < b.weight : value_of(a) > value_of(b);
    });
  }

  DType dtype_;
  Index y_stride_;
  Index z_stride_;
  std::vector<Candidate> candidates_;
};

// Votes along the rows of a separable resampling. Inside a region, one look at the inputs settles a whole
// run.
template <class Bits>
class RowVoter {
 public:
  RowVoter(const Tensor& input, const AxisMaps& maps)
      : maps_(maps), ballot_(input), differences_(maps[0].input_size()), run_ends_(differences_.size()) {}

  void vote(const Bits* volume, Index y, Index z, Bits* to, Index stride) {
    const Bits* first = find_runs(volume, maps_[1].taps(y), maps_[2].taps(z));
    const Taps y_taps = taps(1, y);
    const Taps z_taps = taps(2, z);
    for (Index x = 0, width = maps_[0].output_size(); x < width; ++x, to += stride) {
      const Span inputs = maps_[0].taps(x);
      *to = inputs.end <= run_ends_[inputs.begin] ? first[inputs.begin]
                                                  : ballot_.elect(volume, {taps(0, x), y_taps, z_taps});
    }
  }

 private:
  Taps taps(int axis, Index at) const { return {maps_[axis].taps(at).begin, maps_[axis].weights(at)}; }

  static void mark_differences(const Bits* a, const Bits* b, Index count, Bits* __restrict differences) {
    for (Index i = 0; i < count; ++i) differences[i] |= a[i] ^ b[i];
  }

  // For each column, how far from there on all the rows hold one value. Returns the first row.
  const Bits* find_runs(const Bits* volume, Span ys, Span zs) {
    const Index width = std::ssize(differences_);
    const Bits* first = ballot_.row(volume, ys.begin, zs.begin);
    std::ranges::fill(differences_, 0);
    for (Index z = zs.begin; z < zs.end; ++z) {
      for (Index y = ys.begin; y < ys.end; ++y)
        mark_differences(first, ballot_.row(volume, y, z), width, differences_.data());
    }
    for (Index x = width - 1, end = width; x >= 0; --x) {
      if (differences_[x] != 0) end = x;
      run_ends_[x] = end;
      if (x > 0 && first[x - 1] != first[x]) end = x;
    }
    return first;
  }

  const AxisMaps& maps_;
  Ballot<Bits> ballot_;
  std::vector<Bits> differences_;
  std::vector<Index> run_ends_;
};

// Votes at any position in a block.
template <class Bits>
class PointVoter {
 public:
  explicit PointVoter(const SampleAffine& call)
      : call_(call), block_(call.input.data<Bits>()), ballot_(call.input) {}

  /// Leaves `winner` alone outside the volume.
  void vote(const Vec3& position, Bits& winner) {
    std::array<Span, 3> box;
    for (int axis = 0; axis < 3; ++axis) {
      const Index size = call_.input_size[axis];
      if (!(position[axis] >= -0.5 - edge_tolerance && position[axis] <= size - 0.5 + edge_tolerance)) return;
      // It holds every tap of triangle_taps.
      const double radius = call_.vote_radius[axis];
      const double centre = std::clamp(position[axis], -0.5, size - 0.5);
      box[axis] = {static_cast<Index>(std::max(0.0, centre - radius + 1)) - call_.input_corner[axis],
                   std::min(size, static_cast<Index>(centre + radius) + 1) - call_.input_corner[axis]};
    }
    winner = ballot_.is_unanimous(block_, box) ? ballot_.row(block_, box[1].begin, box[2].begin)[box[0].begin]
                                               : elect(position);
  }

 private:
  Bits elect(const Vec3& position) {
    std::array<Taps, 3> taps{};
    for (int axis = 0; axis < 3; ++axis) {
      const Index first =
          triangle_taps(position[axis], call_.vote_radius[axis], call_.input_size[axis], weights_[axis]);
      taps[axis] = {first - call_.input_corner[axis], weights_[axis]};
    }
    return ballot_.elect(block_, taps);
  }

  const SampleAffine& call_;
  const Bits* block_;
  Ballot<Bits> ballot_;
  std::array<std::vector<double>, 3> weights_;
};

}  // namespace

void compute(const VoteAxes& call, const Context& context) {
  if (call.output.count() == 0) return;
  const Tensor input = call.input.stride(x_axis) == 1 ? call.input : call.input.contiguous();
  const Tensor& output = call.output;
  const Flat volumes(input, {0, z_axis});
  const Flat rows(output, {0, x_axis});
  const Index height = output.extent(y_axis);
  const Index depth = output.extent(z_axis);
  const Index row_work = divide_up(std::max(input.count(), output.count()), rows.count());
  visit_bits(input.dtype(), [&]<class Bits>(Bits) {
    for_each_piece(rows.count(), divide_up(task_length / 8, row_work), context, [&](Span task) {
      RowVoter<Bits> voter(input, call.maps);
      for (Index row = task.begin; row < task.end; ++row) {
        voter.vote(input.data<Bits>() + volumes.offset(row / height / depth), row % height,
                   row / height % depth, output.data<Bits>() + rows.offset(row), output.stride(x_axis));
      }
    });
  });
}

void vote_voxels(const SampleAffine& call) {
  fill_with(call.output, call.fill);
  const auto [left, top, front] = call.output_corner;
  const Index width = call.output.extent(2);
  const Index height = call.output.extent(1);
  const Vec3 step = call.placement.axes[0];
  visit_bits(call.input.dtype(), [&]<class Bits>(Bits) {
    PointVoter<Bits> voter(call);
    Bits* winner = call.output.data<Bits>();
    for (Index row = 0; row < call.output.extent(0) * height; ++row) {
      const Vec3 start = call.placement.to_world(to_vec3({0, top + row % height, front + row / height}));
      for (Index x = left; x < left + width; ++x)
        voter.vote({start[0] + x * step[0], start[1] + x * step[1], start[2] + x * step[2]}, *winner++);
    }
  });
}

}  // namespace voxscope::cpu

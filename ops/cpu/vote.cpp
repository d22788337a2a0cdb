#include <algorithm>

#include "core/data/image.h"
#include "ops/cpu/ballot.h"
#include "ops/cpu/flat.h"
#include "ops/cpu/kernels.h"

namespace voxscope::cpu {
namespace {

// Votes along the rows of a separable resampling. Inside a region, one look at the inputs settles a whole
// run.
template <class Bits>
class RowVoter {
 public:
  RowVoter(const Tensor& input, const AxisMaps& maps, double quorum)
      : maps_(maps),
        ballot_(input, quorum),
        differences_(maps[0].input_size()),
        run_ends_(differences_.size()) {}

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
      RowVoter<Bits> voter(input, call.maps, call.quorum);
      for (Index row = task.begin; row < task.end; ++row) {
        voter.vote(input.data<Bits>() + volumes.offset(row / height / depth), row % height,
                   row / height % depth, output.data<Bits>() + rows.offset(row), output.stride(x_axis));
      }
    });
  });
}

}  // namespace voxscope::cpu

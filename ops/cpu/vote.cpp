#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/data/image.h"
#include "ops/contract/sampling.h"
#include "ops/cpu/kernels.h"

namespace voxscope::cpu {
namespace {

struct Taps {
  Index first;
  std::span<const double> weights;
};

// Counts the votes for one voxel after another. Values are told apart by their bits, so every dtype is exact.
class Ballot {
 public:
  /// The last three axes of `input` are z, y and x.
  explicit Ballot(const Tensor& input) : dtype_(input.dtype()), size_(size_of(dtype_)) {
    for (int axis = 0; axis < 3; ++axis) steps_[axis] = input.stride(input.rank() - 1 - axis) * size_;
  }

  void elect(const std::byte* volume, const std::array<Taps, 3>& taps, std::byte* winner) {
    // clang-format off
    switch (size_) {
      case 1: return elect_as<std::uint8_t>(volume, taps, winner);
      case 2: return elect_as<std::uint16_t>(volume, taps, winner);
      case 4: return elect_as<std::uint32_t>(volume, taps, winner);
      default: return elect_as<std::uint64_t>(volume, taps, winner);
    }
    // clang-format on
  }

 private:
  struct Candidate {
    std::uint64_t bits;
    double weight;
  };

  template <class Bits>
  void elect_as(const std::byte* volume, const std::array<Taps, 3>& taps, std::byte* winner) {
    candidates_.clear();
    const auto& [x, y, z] = taps;
    for (Index k = z.first; const double z_weight : z.weights) {
      for (Index j = y.first; const double y_weight : y.weights) {
        const std::byte* voxel = volume + k * steps_[2] + j++ * steps_[1] + x.first * steps_[0];
        for (const double x_weight : x.weights) {
          Bits bits;
          std::memcpy(&bits, voxel, sizeof bits);
          add(bits, z_weight * y_weight * x_weight);
          voxel += steps_[0];
        }
      }
      ++k;
    }
    const auto bits = static_cast<Bits>(leader().bits);
    std::memcpy(winner, &bits, sizeof bits);
  }

  void add(std::uint64_t bits, double weight) {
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
  Index size_;
  Index3 steps_{};
  std::vector<Candidate> candidates_;
};

}  // namespace

void compute(const VoteAxes& call, const Context& context) {
  const Tensor& output = call.output;
  const Shape& shape = output.shape();
  const auto taps = [&](int axis, Index at) {
    return Taps{call.maps[axis].taps(at).begin, call.maps[axis].weights(at)};
  };
  parallel_for(output.count() / shape[x_axis], context, [&](Index row) {
    const Index y = row % shape[y_axis];
    const Index z = row / shape[y_axis] % shape[z_axis];
    const Index volume = row / shape[y_axis] / shape[z_axis];
    const auto start_of_volume = [&](const Tensor& tensor) {
      return volume / shape[channel_axis] * tensor.stride(frame_axis) +
             volume % shape[channel_axis] * tensor.stride(channel_axis);
    };
    const std::byte* from = call.input.address(start_of_volume(call.input));
    const Index to = start_of_volume(output) + z * output.stride(z_axis) + y * output.stride(y_axis);
    Ballot ballot(call.input);
    for (Index x = 0; x < shape[x_axis]; ++x) {
      ballot.elect(from, {taps(0, x), taps(1, y), taps(2, z)},
                   output.address(to + x * output.stride(x_axis)));
    }
  });
}

void vote_voxels(const SampleAffine& call) {
  fill_with(call.output, call.fill);
  Ballot ballot(call.input);
  std::array<std::vector<double>, 3> weights;
  const Index width = call.output.extent(2);
  const Index height = call.output.extent(1);
  for (Index i = 0; i < call.output.count(); ++i) {
    const auto [x, y, z] = call.output_corner;
    const Vec3 position =
        call.placement.to_world(to_vec3({x + i % width, y + i / width % height, z + i / width / height}));
    std::array<Taps, 3> taps{};
    bool inside = true;
    for (int axis = 0; axis < 3 && inside; ++axis) {
      const Index size = call.input_size[axis];
      inside = position[axis] >= -0.5 - edge_tolerance && position[axis] <= size - 0.5 + edge_tolerance;
      const Index first = triangle_taps(position[axis], call.vote_radius[axis], size, weights[axis]);
      taps[axis] = {first - call.input_corner[axis], weights[axis]};
    }
    if (inside) ballot.elect(call.input.address(), taps, call.output.address(i));
  }
}

}  // namespace voxscope::cpu

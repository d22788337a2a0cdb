#pragma once

#include <algorithm>
#include <cmath>

#include "core/data/tensor.h"

namespace voxscope::cpu {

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
  explicit Ballot(const Tensor& input, double quorum = 0)
      : dtype_(input.dtype()),
        quorum_(quorum),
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
    return quorum_ > 0 ? highest_with_quorum() : leader().bits;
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

  Bits highest_with_quorum() const {
    const Candidate* highest = nullptr;
    for (const Candidate& candidate : candidates_) {
      if (candidate.weight >= quorum_ && (highest == nullptr || value_of(candidate) > value_of(*highest)))
        highest = &candidate;
    }
    return highest != nullptr ? highest->bits : 0;
  }

  DType dtype_;
  double quorum_;
  Index y_stride_;
  Index z_stride_;
  std::vector<Candidate> candidates_;
};

}  // namespace voxscope::cpu

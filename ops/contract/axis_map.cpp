#include "ops/contract/axis_map.h"

#include <algorithm>
#include <stdexcept>

namespace voxscope {

AxisMap AxisMap::identity(Index size) {
  AxisMap map(size);
  for (Index i = 0; i < size; ++i) map.append_copy_of(i);
  return map;
}

void AxisMap::append(Index first, std::span<const double> weights) {
  if (first < (firsts_.empty() ? 0 : firsts_.back()) ||
      first + std::max<Index>(1, std::ssize(weights)) > input_size_) {
    throw std::logic_error("an axis map must move forwards and stay inside its input");
  }
  firsts_.push_back(first);
  weights_.append_range(weights);
  starts_.push_back(std::ssize(weights_));
  most_taps_ = std::max(most_taps_, std::ssize(weights));
}

std::span<const double> AxisMap::weights(Index output) const {
  return std::span(weights_).subspan(starts_[output], taps(output).size());
}

Span AxisMap::extent(Span outputs) const {
  Span inputs{firsts_[outputs.begin], firsts_[outputs.end - 1] + 1};
  for (Index output = outputs.begin; output < outputs.end; ++output) {
    inputs.end = std::max(inputs.end, taps(output).end);
  }
  return inputs;
}

AxisMap AxisMap::window(Span outputs) const {
  const Span inputs = extent(outputs);
  AxisMap part(inputs.size(), total_);
  for (Index output = outputs.begin; output < outputs.end; ++output) {
    part.append(firsts_[output] - inputs.begin, weights(output));
  }
  return part;
}

}  // namespace voxscope

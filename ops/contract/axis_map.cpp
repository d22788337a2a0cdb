#include "ops/contract/axis_map.h"

#include <algorithm>
#include <stdexcept>

#include "core/base/text.h"
#include "core/data/context.h"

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
  most_taps_ = std::max<Index>(most_taps_, std::ssize(weights));
}

std::span<const double> AxisMap::weights(Index output) const {
  return std::span(weights_).subspan(starts_[output], taps(output).size());
}

double AxisMap::stretch() const {
  if (stretch_of_whole_ > 0) return stretch_of_whole_;
  const Index inputs = std::max<Index>(1, taps(output_size() - 1).end - firsts_.front());
  return static_cast<double>(output_size()) / static_cast<double>(inputs);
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
  part.stretch_of_whole_ = stretch();
  for (Index output = outputs.begin; output < outputs.end; ++output) {
    part.append(firsts_[output] - inputs.begin, weights(output));
  }
  return part;
}

AxisMap AxisMap::transposed() const {
  AxisMap back(output_size(), Total::any);
  std::vector<double> column;
  Span readers;
  for (Index input = 0; input < input_size_; ++input) {
    while (readers.end < output_size() && firsts_[readers.end] <= input) ++readers.end;
    while (readers.begin < readers.end && taps(readers.begin).end <= input) ++readers.begin;
    column.clear();
    for (Index output = readers.begin; output < readers.end; ++output) {
      column.push_back(input < taps(output).end ? weights(output)[input - firsts_[output]] : 0);
    }
    back.append(std::min(readers.begin, output_size() - 1), column);
  }
  return back;
}

void require_room_for_map(Index input_size, Index output_size) {
  require_machine_memory(64 * (static_cast<double>(input_size) + static_cast<double>(output_size)),
                         text("the table for an axis of {} samples", std::max(input_size, output_size)));
}

}  // namespace voxscope

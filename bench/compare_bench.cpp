// Comparing two CT-sized volumes. The limit is the time to read both.

#include <algorithm>
#include <cmath>

#include "bench/cases.h"
#include "ops/compare/causes/causes.h"

namespace voxscope::bench {
namespace {

const Shape ct_shape{1, 1, 300, 512, 512};

using Fault = std::function<Tensor(const Tensor& reference)>;

Tensor changed(const Tensor& reference, const std::function<float(float)>& change) {
  const Tensor result(DType::float32, reference.shape());
  std::ranges::transform(std::span(reference.data<float>(), reference.count()), result.data<float>(), change);
  return result;
}

Tensor flipped(const Tensor& reference) {
  const Tensor result(DType::float32, reference.shape());
  copy(reference, result, {x_axis});
  return result;
}

Tensor shifted(const Tensor& reference) {
  const Tensor result = changed(reference, std::identity{});
  copy(reference.slice(y_axis, {0, 511}), result.slice(y_axis, {1, 512}));
  return result;
}

void add_fault(const std::string& name, const Fault& fault, bool with_causes) {
  add(name + "/voxscope", [=]() -> std::function<void()> {
    const Tensor voxels = noise(ct_shape);
    const SourcePtr reference = array_source(image_of(voxels));
    const SourcePtr result = array_source(image_of(fault(voxels)));
    if (!with_causes) return [=] { compare(result, reference); };
    return [=, comparison = compare(result, reference)] { find_causes(result, reference, comparison); };
  });
}

Fault each_value(const std::function<float(float)>& change) {
  return [=](const Tensor& reference) { return changed(reference, change); };
}

const bool registered = [] {
  for (const auto& [name, fault] :
       {std::pair<std::string, Fault>{"compare/close",
                                      each_value([](float value) { return value * 1.0000002F; })},
        {"compare/far", flipped}}) {
    add_fault(name, fault, false);
    add_memory_limit(name, 2 * element_count(ct_shape) * size_of(DType::float32), 0);
  }
  add_fault("compare/causes_flip", flipped, true);
  add_fault(
      "compare/causes_swap",
      [](const Tensor& reference) { return reference.permute({0, 1, 2, 4, 3}).contiguous(); }, true);
  add_fault("compare/causes_shift", shifted, true);
  add_fault("compare/causes_gain", each_value([](float value) { return 2 * value + 1; }), true);
  add_fault("compare/causes_float16",
            each_value([](float value) { return static_cast<float>(static_cast<Float16>(value)); }), true);
  add_fault("compare/causes_none", each_value([](float value) { return std::fmod(997 * value, 1.0F); }),
            true);
  return true;
}();

}  // namespace
}  // namespace voxscope::bench

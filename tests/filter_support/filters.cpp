#include "tests/filter_support/filters.h"

#include <algorithm>

#include "core/pipeline/evaluator.h"
#include "ops/filters/filters.h"

namespace voxscope::testing {

Outcome set_up(const std::string& filter, const Image& input, const Given& settings) {
  return Evaluator().apply({&filter_named(filter), {settings}}, array_source(input));
}

Image materialize(const Source& source, const Context& context) {
  return {source.info(), source.read(source.info().region(), context)};
}

Image filtered(const std::string& filter, const Image& input, const Given& settings, const Context& context) {
  return materialize(*set_up(filter, input, settings).image, context);
}

::testing::AssertionResult same_in_any_tiling(Random& random, const Source& source) {
  const Region all = source.info().region();
  const Tensor whole = source.read(all, on_threads(1));
  const Tensor tiled(whole.dtype(), whole.shape());
  const Context many = on_threads(static_cast<int>(pick(random, 2, 7)));
  for (const Region& slab : slabs(all, divide_up(whole.count(), pick(random, 1, 20))))
    source.fill(slab, tiled.crop(slab), many);
  if (auto same = same_bits(tiled, whole); !same) return same << " in slabs";

  for (int trial = 0; trial < 6; ++trial) {
    Region box = all;
    for (Span& span : box) {
      span.begin = pick(random, 0, span.end - 1);
      span.end = pick(random, span.begin + 1, span.end);
    }
    // The window reads slices, which some kernels have a path of their own for.
    if (trial < 3) box[tensor_axis(trial)].end = box[tensor_axis(trial)].begin + 1;
    if (auto same = same_bits(source.read(box, {}), whole.crop(box)); !same) return same << " in a box";
  }
  return ::testing::AssertionSuccess();
}

Image as_labels(Image image) {
  image.info.kind = Kind::labels;
  return image;
}

Image random_labels(Random& random, const Index3& size, int count, DType dtype) {
  std::vector<Index3> seeds(count + 1);
  for (Index3& seed : seeds)
    seed = {pick(random, 0, size[0]), pick(random, 0, size[1]), pick(random, 0, size[2])};
  Values labels(size[0] * size[1] * size[2]);
  for (Index i = 0; double& label : labels) {
    const Index x = i % size[0];
    const Index y = i / size[0] % size[1];
    const Index z = i++ / (size[0] * size[1]);
    Index best = INT64_MAX;
    for (int n = 0; n <= count; ++n) {
      const Index* seed = seeds[n].data();
      const Index distance =
          (x - seed[0]) * (x - seed[0]) + (y - seed[1]) * (y - seed[1]) + (z - seed[2]) * (z - seed[2]);
      if (distance < best) label = n;
      best = std::min(best, distance);
    }
  }
  return as_labels(image_of(Tensor::of(dtype, {1, 1, size[2], size[1], size[0]}, labels)));
}

}  // namespace voxscope::testing

#include "ops/compare/judge/variants.h"

#include <random>

#include "core/data/error.h"
#include "core/pipeline/evaluator.h"
#include "ops/compare/judge/pairs.h"
#include "ops/devices/devices.h"
#include "ops/filters/upsample.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

Outcome computed_on(Step step, Device device, const SourcePtr& input, const Context& context) {
  const std::string& id = step.filter->id;
  if (step.filter->role == FilterRole::measure)
    fail(ErrorCode::bad_argument, "{} makes no image to compare; choose a filter that does", id);
  step.enabled = true;
  step.device = device;
  Outcome outcome = within(id, [&] { return Evaluator(0, on_device).apply(step, input, context); });
  if (outcome.device == "cpu" && (device == Device::ascend || device == Device::emulator)) {
    fail(ErrorCode::bad_argument,
         "the device {} left {} to the CPU, so there is nothing of its own to check: {}", name(device), id,
         outcome.device_reason);
  }
  return outcome;
}

// A value beyond the type's range becomes infinite, as it does in an operator.
SourcePtr narrowed(const SourcePtr& source, DType dtype) {
  ImageInfo info = source->info();
  info.dtype = dtype;
  return computed_source(info, [source](const Region& region, const Tensor& voxels, const Context& context) {
    dispatch(Cast{source->read(region, context), voxels, Overflow::to_infinity}, context);
  });
}

Image signed_noise(const Index3& size, unsigned seed) {
  const Tensor voxels(DType::float32, {1, 1, size[2], size[1], size[0]});
  std::minstd_rand random(seed);
  for (float& value : std::span(voxels.data<float>(), voxels.count()))
    value = static_cast<float>(random()) * 0x1p-30F - 1;
  return image_of(voxels);
}

// The sum of the products, and the sum of their squares.
std::pair<double, double> products_of(const Source& a, const Source& b, const Context& context) {
  if (a.info().shape() != b.info().shape()) {
    fail(ErrorCode::bad_argument, "an inner product needs one shape, not {} and {}",
         describe(a.info().shape()), describe(b.info().shape()));
  }
  double sum = 0;
  double squares = 0;
  for_each_pair_slab(a, b, a.info().region(), context, [&](const std::vector<PairBlock>& blocks) {
    for (const PairBlock& block : blocks) {
      block.for_each_run([&](const PairRun& run) {
        for (Index i = 0; i < run.count; ++i) {
          const double product = run.result[i] * run.reference[i];
          sum += product;
          squares += product * product;
        }
      });
    }
    return true;
  });
  return {sum, squares};
}

}  // namespace

VariantPair on_two_devices(const Step& step, const SourcePtr& input, Device tested, Device reference,
                           const Context& context) {
  if (tested == reference || tested == Device::automatic || reference == Device::automatic) {
    fail(ErrorCode::bad_argument, "the devices are {} and {}; choose two of cpu, ascend and emulator",
         name(tested), name(reference));
  }
  const auto variant_on = [&](Device device) {
    const Outcome outcome = computed_on(step, device, input, context);
    return Variant{outcome.image, text("{} on {}", step.filter->id, outcome.device), outcome.device};
  };
  return {variant_on(tested), variant_on(reference)};
}

VariantPair in_two_precisions(const Step& step, const SourcePtr& input, DType narrow,
                              const Context& context) {
  if (narrow != DType::float16 && narrow != DType::bfloat16)
    fail(ErrorCode::bad_argument, "the precision is {}; use float16 or bfloat16", name(narrow));
  const auto variant_in = [&](DType dtype) {
    const SourcePtr rounded = input ? cast_source(narrowed(input, dtype), DType::float32) : nullptr;
    SourcePtr image = computed_on(step, Device::cpu, rounded, context).image;
    // Masks and indices stay whole numbers.
    if (is_floating(image->info().dtype)) image = narrowed(image, dtype);
    return Variant{image, text("{} in {}", step.filter->id, name(dtype)), "cpu"};
  };
  return {variant_in(narrow), variant_in(DType::float32)};
}

AdjointCheck adjoint_of(const Source& x, const Source& ax, const Source& y, const Source& by,
                        const Context& context) {
  const auto [forward, forward_squares] = products_of(ax, y, context.silent());
  const auto [backward, backward_squares] = products_of(x, by, context.silent());
  const double gap = std::abs(forward - backward);
  return {forward, backward, gap == 0 ? 0 : gap / std::sqrt(std::max(forward_squares, backward_squares))};
}

AdjointCheck adjoint_check(const Step& step, const ImageInfo& gradient, const Context& context) {
  if (!step.filter->is_backward_pass)
    fail(ErrorCode::bad_argument, "{} is no backward pass; the adjoint check is for upsample-backward",
         step.filter->id);
  Image noise = signed_noise(gradient.size, 1);
  noise.info.kind = gradient.kind;
  const SourcePtr y = array_source(noise);
  const Outcome backward = computed_on(step, step.device, y, context);
  const Image x = signed_noise(backward.image->info().size, 2);

  // The operator itself, since the forward filter would leave an axis of one voxel as it is.
  const Tensor ax(DType::float32, noise.voxels.shape());
  dispatch(upsample_call(complete(*step.filter, step.settings), gradient, x.voxels, ax), context.silent());

  AdjointCheck check =
      adjoint_of(*array_source(x), *array_source(image_of(ax)), *y, *backward.image, context);
  check.device = backward.device;
  return check;
}

Table adjoint_table(const AdjointCheck& check) {
  return {
      {"forward", "backward", "relative_gap", "device", "verdict"},
      {{check.forward, check.backward, check.relative_gap, check.device, check.passed() ? "pass" : "FAIL"}}};
}

}  // namespace voxscope

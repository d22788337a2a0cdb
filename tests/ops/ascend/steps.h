#pragma once

#include "core/pipeline/evaluator.h"
#include "emulated.h"
#include "ops/filters/filters.h"

namespace voxscope::testing {

/// Runs steps on the emulator. The CPU's filters, which are tested against independent references, are the
/// reference.
class EmulatedSteps : public Emulated {
 public:
  Image scan(DType dtype = DType::int16, const Shape& shape = {2, 1, 6, 9, 11}) {
    Image image = image_of(random_tensor(random, dtype, shape));
    image.info.meaning.may_have_nan = false;
    return image;
  }

  static Step step(const std::string& filter, const Given& settings) {
    return {&filter_named(filter), {settings}};
  }

  static std::vector<Outcome> run_on(const DeviceChoice& placement, const Pipeline& steps, const Image& input,
                                     const Context& context = {}) {
    const Placer place = [&](const StepToPlace& next, const Context& limits) {
      return placed(next, placement, limits);
    };
    return Evaluator(0, place).run(steps, array_source(input), context);
  }

  static Tensor voxels_of(const Outcome& outcome) { return materialize(*outcome.image).voxels; }

  static ::testing::AssertionResult agree(const Outcome& actual, const Outcome& expected, double tolerance) {
    return tolerance == 0 ? same_bits(voxels_of(actual), voxels_of(expected))
                          : near(voxels_of(actual).values(), voxels_of(expected).values(), tolerance);
  }

  static Given like(Image reference, const Geometry& geometry) {
    reference.info.geometry = geometry;
    return {{"like", ImageArgument{.path = "reference", .source = array_source(reference)}},
            {"fill", -500.0},
            {"antialias", false}};
  }

  static constexpr Geometry mirrored{.axes = {{{0, -0.5, 0}, {0.9, 0, 0}, {0, 0, 1}}},
                                     .origin = {{-2, 7, 1}}};
  static constexpr Geometry oblique{.axes = {{{0.8, 0.3, 0.1}, {-0.3, 0.8, 0}, {0, -0.1, 0.7}}},
                                    .origin = {{2, -1, 0}}};
};

}  // namespace voxscope::testing

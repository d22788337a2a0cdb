#include "ops/lessons/method.h"

#include <algorithm>

#include "ops/lessons/cells.h"
#include "ops/resample/regrid.h"
#include "ops/resample/shapes.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

bool suits(const Method& method, const MethodUse& use) {
  const Method family = family_of(method);
  return std::ranges::contains(offered_methods(use), family) &&
         (!use.at_points || family.convention == method.convention);
}

}  // namespace

const std::vector<Method>& method_families() {
  using enum Convention;
  static const std::vector<Method> all{{nearest},
                                       {nearest_exact},
                                       {linear},
                                       {.kernel = &cubic_kernel},
                                       {.kernel = &bspline_kernel},
                                       {.kernel = bspline_kernel.basis},
                                       {.kernel = &lanczos_kernel},
                                       {.kernel = &vote_kernel},
                                       {.kernel = &shape_kernel},
                                       {avg_pool},
                                       {max_pool},
                                       {.convention = nearest_exact, .push = true}};
  return all;
}

Method family_of(const Method& method) {
  const bool varies = method.convention == Convention::linear_align_corners ||
                      method.convention == Convention::linear_antialias;
  return {.convention = varies ? Convention::linear : method.convention,
          .kernel = method.kernel,
          .push = method.push};
}

std::vector<Method> offered_methods(const MethodUse& use) {
  std::vector<Method> offered = method_families();
  std::erase_if(offered, [&](const Method& method) {
    if (method.push) return !use.turns;
    if (needs_labels(method)) return !use.labels;
    return use.at_points && (pools(method.convention) || method.convention == Convention::nearest);
  });
  return offered;
}

void check_methods(const std::vector<Method>& methods, const MethodUse& use) {
  demand(!methods.empty() && methods.size() <= most_methods, "give 1 to {} methods", most_methods);
  std::vector<std::string> names;
  for (const Method& method : offered_methods(use)) names.push_back(name(method));
  for (const Method& method : methods) {
    demand(suits(method, use), "{} does not suit this step; use {}", title(method), either(names));
    demand(method.width >= 1 && method.width <= widest_kernel, "the width is {}; use 1 to {}", method.width,
           widest_kernel);
  }
}

void refit_methods(std::vector<Method>& methods, const MethodUse& use) {
  for (Method& method : methods) {
    if (!suits(method, use)) {
      const bool picks = method.push || needs_labels(method) || method.convention == Convention::nearest;
      method.convention = picks ? Convention::nearest_exact : Convention::linear;
      method.push = false;
      if (picks) method.kernel = nullptr;
    }
    if (kernel_of(method).use == KernelUse::pick) method.width = 1;
  }
}

const std::vector<DType>& taught_dtypes() {
  static const std::vector all{DType::float32, DType::float16, DType::bfloat16};
  return all;
}

const std::vector<std::string>& edge_names() {
  static const std::vector<std::string> all{"repeat", "mirror", "wrap", "zero"};
  return all;
}

std::string name(const Method& method) {
  if (method.push) return "push";
  if (method.kernel == bspline_kernel.basis) return "bspline-basis";
  return method.kernel != nullptr ? std::string(method.kernel->name) : name(method.convention);
}

std::string title(const Method& method) {
  static const std::map<std::string, std::string> titles{{"bspline", "B-spline"},
                                                         {"bspline-basis", "B-spline basis"},
                                                         {"lanczos", "Lanczos"},
                                                         {"avg-pool", "average pooling"},
                                                         {"max-pool", "max pooling"}};
  const std::string family = name(family_of(method));
  const std::string words = titles.contains(family) ? titles.at(family) : family;
  if (method.convention == Convention::linear_align_corners) return words + " with align_corners";
  return method.convention == Convention::linear_antialias ? words + " with anti-aliasing" : words;
}

const Kernel& kernel_of(const Method& method) {
  if (method.kernel != nullptr) return *method.kernel;
  return family_of(method).convention == Convention::linear ? linear_kernel : nearest_kernel;
}

AxisMap point_map(const Method& method, const Sampling& sampling, double widening) {
  const Kernel& kernel = kernel_of(method);
  if (kernel.use == KernelUse::pick) return nearest_map(sampling);
  AxisMap map(sampling.input_size);
  std::vector<double> weights;
  for (Index i = 0; i < sampling.output_size; ++i) {
    const double position =
        std::clamp(sampling.position(i), -0.5, static_cast<double>(sampling.input_size) - 0.5);
    const Index first = kernel_taps(kernel, position, widening, sampling.input_size, weights);
    map.append(first, weights);
  }
  return map;
}

Sampling sampling_of(const Resizing& resizing, int axis) {
  const double first = resizing.position(axis, 0);
  return {resizing.from[axis], resizing.to[axis], first, resizing.position(axis, 1) - first};
}

double widening_of(const Method& method, const Sampling& sampling) {
  return method.convention == Convention::linear_antialias ? std::max(1.0, sampling.step) : 1;
}

AxisMaps maps_of(const Method& method, const Resizing& resizing) {
  if (method.kernel == nullptr) return resizing.maps();
  AxisMaps maps;
  for (int axis = 0; axis < 3; ++axis) {
    const Sampling sampling = sampling_of(resizing, axis);
    const double widening = widening_of(method, sampling);
    // kernel_map copies where samples fall on voxels, and the bare basis does not pass through them.
    maps[axis] = method.kernel == bspline_kernel.basis && sampling.input_size > 1
                     ? point_map(method, sampling, widening)
                     : kernel_map(*method.kernel, sampling, widening > 1);
  }
  return maps;
}

Tensor mapped(const Tensor& given, AxisMaps maps, Combination combination) {
  const Shape shape{1, given.extent(channel_axis), maps[2].output_size(), maps[1].output_size(),
                    maps[0].output_size()};
  if (combination == Combination::largest || combination == Combination::shape) {
    ImageInfo pooled{.dtype = given.dtype()};
    pooled.set_shape(shape);
    const auto make = combination == Combination::shape ? shaped_source : maximised_source;
    return make(array_source(image_of(given)), pooled, maps)->read(pooled.region(), {});
  }
  Tensor result(given.dtype(), shape);
  if (combination == Combination::vote) {
    dispatch(VoteAxes{given, result, std::move(maps)}, {});
  } else {
    const Arithmetic arithmetic = arithmetic_for(maps, given.dtype(), given.dtype());
    dispatch(MapAxes{given, result, std::move(maps), arithmetic, Overflow::to_infinity}, {});
  }
  return result;
}

Combination combination_of(const Method& method) {
  if (needs_labels(method)) return combination_of(*method.kernel);
  return method.convention == Convention::max_pool ? Combination::largest : Combination::sum;
}

}  // namespace voxscope

#include <algorithm>
#include <cmath>

#include "ops/resample/sampler.h"
#include "ops/sources/results.h"

namespace voxscope {
namespace {

constexpr double reach_in_sigmas = 4;
constexpr Index most_weights = Index{1} << 24;

AxisMap gaussian_map(Index size, double sigma) {
  const double reach = std::floor(reach_in_sigmas * sigma + 0.5);
  if (reach == 0 || size == 1) return AxisMap::identity(size);
  if (reach * static_cast<double>(size) > most_weights)
    fail(ErrorCode::too_large,
         "sigma is {:.4g} voxels, along an axis of {}; use at most {:.4g}, or shrink the image first", sigma,
         size, static_cast<double>(most_weights) / reach_in_sigmas / static_cast<double>(size));
  const auto radius = static_cast<Index>(reach);
  std::vector<double> bell;
  for (Index step = -radius; step <= radius; ++step)
    bell.push_back(std::exp(-0.5 * std::pow(step / sigma, 2)));
  const double total = std::ranges::fold_left(bell, 0.0, std::plus{});
  AxisMap map(size);
  for (Index at = 0; at < size; ++at) {
    const Index first = std::max<Index>(0, at - radius);
    std::vector<double> weights(std::min(size - 1, at + radius) - first + 1);
    for (Index tap = at - radius; const double weight : bell)
      weights[std::clamp<Index>(tap++, 0, size - 1) - first] += weight / total;
    map.append(first, weights);
  }
  return map;
}

Outcome smooth(const SourcePtr& input, const Settings& settings, const Context& /*context*/) {
  const ImageInfo& before = input->info();
  refuse_labels(before, "smoothed");
  const Vec3 sigma = settings.has("sigma") ? settings.per_axis("sigma")
                                           : (1 / std::sqrt(8 * std::log(2))) * settings.per_axis("fwhm");
  AxisMaps maps;
  for (int axis = 0; axis < 3; ++axis)
    maps[axis] = gaussian_map(before.size[axis], sigma[axis] / before.geometry.spacing()[axis]);
  return {.image = smoothed(input, regridded(before, before.size, settings, true), maps),
          .method = "a Gaussian",
          .stencil = [maps, skips = before.may_lack_data() || before.has_alpha()] {
            Stencil stencil = mapped_stencil(maps);
            stencil.skips_missing = skips;
            return stencil;
          }};
}

Parameter width(const std::string& name, const std::string& label, const std::string& help,
                double suggested) {
  return {.name = name,
          .label = label,
          .help = help,
          .type = ParameterType::per_axis,
          .unit = "mm",
          .range = {0, 1e9},
          .group = "width",
          .suggestion = [=](const ImageInfo&) { return Numbers{suggested}; }};
}

}  // namespace

FilterSpec smooth_filter() {
  return {.id = "smooth",
          .title = "Smooth",
          .summary = "Blur with a Gaussian of a width in millimetres",
          .other_names = "blur, Gaussian, denoise, FWHM",
          .description =
              "The kernel reaches 4 sigma, and the edges are repeated. A voxel without data is left out, and "
              "stays "
              "so. In a pipeline, a label map passes through unchanged.",
          .keeps_quantity = true,
          .rescales = true,
          .parameters = {width("sigma", "Sigma", "The standard deviation.", 1),
                         width("fwhm", "FWHM", "The full width at half the maximum.", 4),
                         dtype_parameter("float32 (float64 stays)")},
          .examples = {{"t1.nii.gz soft.nii.gz --sigma 2", "2 mm, whatever the spacing"},
                       {"fmri.nii.gz smooth.nii.gz --fwhm 6", "each frame"}},
          .apply = smooth};
}

}  // namespace voxscope

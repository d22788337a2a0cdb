// Positions and weights are computed with the operations of the tool that is followed, in its order, since
// its rounding decides its ties.

#include "ops/resample/recipes.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "ops/resample/resample_grid.h"
#include "ops/resample/sampler.h"
#include "ops/sources/foreground.h"
#include "ops/sources/results.h"

namespace voxscope {
namespace {

double position_of(const ResampleRecipe& recipe, const Sampling& sampling, Index output) {
  return recipe.anchor == "extent" ? sampling.step * (static_cast<double>(output) + 0.5) - 0.5
                                   : sampling.position(output);
}

// For picking, or for a vote. It reads an input that has `margin` more voxels at each end.
AxisMap label_map(const ResampleRecipe& recipe, const Sampling& sampling, bool picks, Index margin = 0) {
  AxisMap map(sampling.input_size + 2 * margin);
  for (Index output = 0; output < sampling.output_size; ++output) {
    const double position =
        std::clamp<double>(position_of(recipe, sampling, output), -margin, sampling.input_size - 1 + margin);
    const double near = 1 - (position - std::floor(position));
    if (picks || near == 1) {
      map.append_copy_of(margin + std::llround(recipe.quorum > 0 ? std::floor(position + 0.5)
                                                                 : rounded(position, Ties::to_even)));
    } else {
      map.append(margin + std::llround(std::floor(position)), std::array{near, 1 - near});
    }
  }
  return map;
}

// Beyond an edge, SciPy adds two weights of the last voxel, and their sum may fall just short of one.
SourcePtr voted(const SourcePtr& input, const ImageInfo& after, const ResampleRecipe& recipe,
                const std::array<Sampling, 3>& samplings, std::optional<int> thick) {
  ImageInfo padded = input->info();
  AxisMaps edges;
  AxisMaps maps;
  for (int axis = 0; axis < 3; ++axis) {
    const Index size = samplings[axis].input_size;
    const Index margin = axis != thick && position_of(recipe, samplings[axis], 0) < 0 ? 1 : 0;
    padded.size[axis] += 2 * margin;
    edges[axis] = AxisMap(size);
    for (Index i = -margin; i < size + margin; ++i)
      edges[axis].append_copy_of(std::clamp<Index>(i, 0, size - 1));
    maps[axis] = label_map(recipe, samplings[axis], axis == thick, margin);
  }
  return voted_source(padded.size == input->info().size ? input : mapped_source(input, padded, edges), after,
                      maps, recipe.quorum);
}

// The least and the greatest value of each volume, or of each of its slices along one axis.
class Ranges {
 public:
  Ranges(const SourcePtr& image, std::optional<int> axis, const Context& context)
      : axis_(axis),
        channels_(image->info().channels),
        slices_(axis ? image->info().size[*axis] : 1),
        lows_(image->info().frames * channels_ * slices_, INFINITY),
        highs_(lows_.size(), -INFINITY) {
    const SourcePtr floats = cast_source(image, float_holding(image->info().dtype));
    std::mutex guard;
    const std::vector<Region> parts = slabs(floats->info().region(), Index{1} << 18);
    parallel_for(std::ssize(parts), context, [&](Index i) {
      const Tensor values = floats->read(parts[i], context).contiguous();
      for_each_stretch(parts[i], values, [&]<class T>(std::span<T> stretch, Index place) {
        // Lanes of their own, so that the compiler may use vectors.
        constexpr std::size_t lanes = 16;
        std::array<T, lanes> low;
        std::array<T, lanes> high;
        low.fill(INFINITY);
        high.fill(-INFINITY);
        const auto take = [&](std::size_t at, std::size_t count) {
          for (std::size_t lane = 0; lane < count; ++lane) {
            low[lane] = std::min(low[lane], stretch[at + lane]);
            high[lane] = std::max(high[lane], stretch[at + lane]);
          }
        };
        std::size_t at = 0;
        for (; at + lanes <= stretch.size(); at += lanes) take(at, lanes);
        take(at, stretch.size() - at);
        const std::scoped_lock lock(guard);
        lows_[place] = std::min<double>(lows_[place], std::ranges::min(low));
        highs_[place] = std::max<double>(highs_[place], std::ranges::max(high));
      });
    });
  }

  void clip(const Region& region, const Tensor& values) const {
    for_each_stretch(region, values, [&]<class T>(std::span<T> stretch, Index place) {
      const auto low = static_cast<T>(lows_[place]);
      const auto high = static_cast<T>(highs_[place]);
      for (T& value : stretch) value = std::min(std::max(value, low), high);
    });
  }

 private:
  // Calls `visit` with the contiguous values that share a range, and the place of that range.
  template <class Visit>
  void for_each_stretch(const Region& region, const Tensor& values, const Visit& visit) const {
    const int outer = axis_ ? tensor_axis(*axis_) : channel_axis;
    const Shape strides = row_major_strides(values.shape());
    const auto index = [&](Index at, int axis) {
      return region[axis].begin + at / strides[axis] % region[axis].size();
    };
    for (Index at = 0, count = values.count(); at < count; at += strides[outer]) {
      const Index place = (index(at, frame_axis) * channels_ + index(at, channel_axis)) * slices_ +
                          (axis_ ? index(at, outer) : 0);
      values.dtype() == DType::float32 ? visit(std::span(values.data<float>() + at, strides[outer]), place)
                                       : visit(std::span(values.data<double>() + at, strides[outer]), place);
    }
  }

  std::optional<int> axis_;
  Index channels_;
  Index slices_;
  std::vector<double> lows_;
  std::vector<double> highs_;
};

SourcePtr clipped(const SourcePtr& blend, Ranges ranges) {
  return computed_source(
      blend->info(), [blend, ranges = std::move(ranges)](const Region& region, const Tensor& voxels,
                                                         const Context& context) {
        const Tensor values = voxels.is_contiguous() ? voxels : Tensor(voxels.dtype(), voxels.shape());
        blend->fill(region, values, context);
        for_each_part(region, values, Index{1} << 18, context, std::bind_front(&Ranges::clip, &ranges));
        if (!voxels.is_contiguous()) copy(values, voxels);
      });
}

SourcePtr blended(const SourcePtr& input, const ImageInfo& after, const ResampleRecipe& recipe,
                  const Kernel& kernel, const std::array<Sampling, 3>& samplings, std::optional<int> thick,
                  const Context& context) {
  const ImageInfo& before = input->info();
  const bool clips = recipe.clips && kernel.overshoots();
  const bool rounds = recipe.rounds_ct && likely_unit(before.meaning) == "HU";
  ImageInfo blend = after;
  if (clips || rounds) blend.dtype = float_holding(after.dtype);
  std::array<Sampling, 3> within = samplings;
  if (thick) {
    blend.size[*thick] = before.size[*thick];
    within[*thick] = {blend.size[*thick], blend.size[*thick]};
  }
  SourcePtr result = resampled(input, blend, {&kernel, false}, {0}, within);
  if (clips) result = clipped(result, Ranges(input, thick, context.silent()));
  if (rounds) {
    result = pointwise_source(result, blend, [](std::span<double> values, Index) {
      for (double& value : values) value = std::nearbyint(value);
    });
  }
  if (!thick || blend.size == after.size) return with_info(cast_source(result, after.dtype), after);
  AxisMaps picks;
  for (int axis = 0; axis < 3; ++axis)
    picks[axis] =
        axis == thick ? label_map(recipe, samplings[axis], true) : AxisMap::identity(after.size[axis]);
  return mapped_source(result, after, picks);
}

std::optional<int> chosen_thick_axis(const ResampleRecipe& recipe, const Settings& settings,
                                     const Vec3& old_spacing, const Vec3& new_spacing) {
  const std::string& slices = settings.choice("slices");
  if (!recipe.parts_slices || slices == "none") return std::nullopt;
  return slices == "auto" ? thick_axis(old_spacing, new_spacing) : slices[0] - 'x';
}

}  // namespace

const ResampleRecipe* recipe_in(const Settings& settings) {
  const auto found = std::ranges::find(resample_recipes(), settings.words("recipe"), &ResampleRecipe::name);
  return found == resample_recipes().end() ? nullptr : &*found;
}

std::optional<int> coarsest_axis(const Vec3& spacing) {
  const auto coarsest = std::ranges::max_element(spacing);
  if (std::ranges::count(spacing, *coarsest) > 1) return std::nullopt;
  return coarsest - spacing.begin();
}

std::optional<int> thick_axis(const Vec3& old_spacing, const Vec3& new_spacing) {
  for (const Vec3& spacing : {old_spacing, new_spacing}) {
    if (std::ranges::max(spacing) / std::ranges::min(spacing) > 3) return coarsest_axis(spacing);
  }
  return std::nullopt;
}

Outcome resample_by_recipe(const SourcePtr& input, const ResampleRecipe& recipe, const Kernel* asked,
                           const Settings& settings, const Context& context) {
  const ImageInfo& before = input->info();
  const ResampleGrid grid = resample_grid(before, settings);
  Vec3 target = grid.geometry.spacing();
  for (int axis = 0; axis < 3 && settings.has("spacing"); ++axis) {
    if (settings.per_axis("spacing")[axis] != keep_axis) target[axis] = settings.per_axis("spacing")[axis];
  }
  const std::optional<int> thick = chosen_thick_axis(recipe, settings, stored_spacing(before), target);
  const bool is_its_own_vote = asked == &vote_kernel && recipe.quorum > 0;
  const bool is_labels = (asked == nullptr || is_its_own_vote) && certain_kind(before) == Kind::labels;
  const Kernel& kernel = asked != nullptr ? *asked
                         : is_labels      ? (recipe.quorum > 0 ? vote_kernel : nearest_kernel)
                                          : *recipe.kernel;
  ImageInfo after = regridded(before, grid.size, settings, before.kind != Kind::labels || kernel.blends());
  after.geometry = grid.geometry;
  AxisMaps maps;
  for (int axis = 0; axis < 3; ++axis) {
    maps[axis] = axis == thick || &kernel == &nearest_kernel || is_labels
                     ? label_map(recipe, grid.samplings[axis], axis == thick || &kernel == &nearest_kernel)
                     : kernel_map(kernel, grid.samplings[axis], false);
  }
  Outcome outcome{
      .method = method_for(before,
                           text("{} {}{}", kernel.name,
                                kernel.needs_labels() && !is_labels ? text("on {}'s grid", recipe.name)
                                                                    : text("as {} does", recipe.name),
                                thick ? text(", in each slice across {}", "xyz"[*thick]) : ""),
                           kernel.blends()),
      .stencil = [maps, how = combination_of(kernel)] { return mapped_stencil(maps, how); }};
  outcome.overshoots = kernel.overshoots() && !recipe.clips;
  outcome.image = &kernel == &nearest_kernel ? mapped_source(input, after, maps)
                  : is_labels ? voted(input, after, recipe, grid.samplings, thick)
                              : blended(input, after, recipe, kernel, grid.samplings, thick, context);
  return outcome;
}

}  // namespace voxscope

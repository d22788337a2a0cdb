// A rotated slab reads most of its input, so the output is cut into blocks whose inputs fit the cache.

#include <algorithm>

#include "core/data/field_of_view.h"
#include "ops/resample/regrid.h"
#include "ops/resample/shapes.h"
#include "ops/resample/shared_tiles.h"
#include "ops/resample/transform.h"
#include "ops/sources/offload.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

constexpr Index most_block_inputs = Index{1} << 18;
constexpr Index most_block_outputs = Index{1} << 15;

// `run` reads the outputs of `first`; the result reads what they were made of.
AxisRun through(const AxisMap& first, const AxisRun& run) {
  const Span inputs = first.extent(run.span());
  AxisRun wide{inputs.begin, std::vector<double>(inputs.size())};
  for (Index output = run.first; const double weight : run.weights) {
    for (Index at = first.taps(output).begin - inputs.begin; const double share : first.weights(output))
      wide.weights[at++] += weight * share;
    ++output;
  }
  return wide;
}

// What is done along the input's own axes before it is sampled at points.
struct Preparation {
  AxisMaps maps;
  /// A spline's coefficients go on changing beyond the edge, as far as its basis reaches.
  Index3 margin{};

  bool is_needed() const { return !std::ranges::all_of(maps, &AxisMap::only_copies); }
};

// A blur to the width of an output voxel, and then the kernel's prefilter.
Preparation preparation_for(const Kernel& kernel, const Index3& size, const Vec3& widening) {
  // A triangle would blur away what a long kernel is chosen for.
  const Kernel& blur_kernel = kernel.radius > cubic_kernel.radius ? kernel : linear_kernel;
  Preparation preparation;
  AxisRun run;
  for (int axis = 0; axis < 3; ++axis) {
    AxisMap blur = AxisMap::identity(size[axis]);
    if (kernel.blends() && widening[axis] > 1) {
      blur = AxisMap(size[axis]);
      for (Index i = 0; i < size[axis]; ++i) {
        run.first = kernel_taps(blur_kernel, static_cast<double>(i), widening[axis], size[axis], run.weights);
        blur.append(run.first, run.weights);
      }
    }
    AxisMap& map = preparation.maps[axis] = blur;
    if (kernel.prefilter == nullptr || size[axis] == 1) continue;
    map = AxisMap(size[axis]);
    const Index margin = preparation.margin[axis] = static_cast<Index>(kernel.basis->radius);
    for (Index i = -margin; i < size[axis] + margin; ++i) {
      run.first = kernel_taps(*kernel.prefilter, static_cast<double>(i), 1, size[axis], run.weights);
      const AxisRun both = through(blur, run);
      map.append(both.first, both.weights);
    }
  }
  return preparation;
}

// All that a warp works out before it sees a voxel.
struct WarpPlan {
  WarpPlan(const ImageInfo& input, const ImageInfo& output, const Regridding& how)
      : transform(how.transform ? how.transform : std::make_shared<Transform>(input, output)),
        sampling{.kernel = how.kernel->basis != nullptr ? how.kernel->basis : how.kernel,
                 .input_size = input.size,
                 .fill = how.fill,
                 .ties_down = ties_down(input),
                 .image_dtype = input.dtype,
                 .stored_dtype = output.dtype} {
    const Vec3 widening = how.antialias ? transform->footprint() : Vec3{1, 1, 1};
    if (how.kernel->use == KernelUse::vote) sampling.widening = widening;
    if (how.kernel->blends()) preparation = preparation_for(*how.kernel, input.size, widening);
  }

  std::shared_ptr<const Transform> transform;
  PointSampling sampling;
  std::optional<Preparation> preparation;
};

class Warper {
 public:
  Warper(const WarpPlan& plan, DType sample_dtype)
      : transform_(plan.transform),
        shapes_fill_(plan.sampling.kernel == &shape_kernel ? std::optional(plan.sampling.fill)
                                                           : std::nullopt),
        sampler_(shapes_fill_ ? PointSampling{.input_size = plan.sampling.input_size, .fill = -INFINITY}
                              : plan.sampling,
                 plan.preparation ? plan.preparation->margin : Index3{}),
        sample_dtype_(sample_dtype) {}

  void operator()(const SourcePtr& input, const Region& region, const Tensor& voxels,
                  const Context& context) const {
    std::vector<Region> blocks;
    wants_whole_volumes(context) ? blocks.push_back(region) : cut_into_blocks(region, blocks);
    parallel_for(std::ssize(blocks), context, [&](Index i) {
      const Points points = transform_->positions(blocks[i], context);
      const Tensor samples = new_block(sample_dtype_, {1, points.count()}, context);
      // The positions serve every frame and channel.
      for (const Region& volume : slabs(blocks[i], points.count())) {
        if (shapes_fill_) {
          fill_with(samples, *shapes_fill_);
          sample_shapes(*input, volume, sampler_, points, samples, context);
        } else {
          sampler_.sample(*input, volume, points, samples, context);
        }
        dispatch(Cast{samples.reshape(shape_of(volume)), voxels.crop(relative_to(region, volume))}, context);
      }
    });
  }

 private:
  bool is_small(const Region& block) const {
    const Points points = points_of(block, transform_->placement());
    if (points.count() > most_block_outputs) return false;
    const auto box = sampler_.input_bounds(points);
    return !box || (*box)[0].size() * (*box)[1].size() * (*box)[2].size() <= most_block_inputs;
  }

  void cut_into_blocks(const Region& region, std::vector<Region>& blocks) const {
    // Rows stay longer than the other sides, for the vectors' sake.
    const auto urgency = [&](int axis) {
      return region[axis].size() == 1 ? 0 : region[axis].size() * (axis == x_axis ? 1 : 2);
    };
    const int axis = std::ranges::max({z_axis, y_axis, x_axis}, {}, urgency);
    if (urgency(axis) == 0 || is_small(region)) return blocks.push_back(region);
    const Index half = divide_up(region[axis].size(), 2);
    Region part = region;
    for (const Span& span :
         pieces(region[axis], axis == x_axis && half > 8 ? divide_up(half, 8) * 8 : half)) {
      part[axis] = span;
      cut_into_blocks(part, blocks);
    }
  }

  std::shared_ptr<const Transform> transform_;
  /// Set if the sampler blends distances, and not the labels themselves.
  std::optional<double> shapes_fill_;
  PointSampler sampler_;
  DType sample_dtype_;
};

// The host works out the positions of a displacement field, so only an affine warp is all calls.
SourcePtr warped_directly(const SourcePtr& input, const ImageInfo& output, const Regridding& how,
                          const Warper& warper) {
  const bool is_on_host = how.kernel == &shape_kernel;
  return (how.transform || is_on_host ? computed_source : call_source)(
      output, [=](const Region& region, const Tensor& voxels, const Context& context) {
        warper(input, region, voxels, is_on_host ? context.on(nullptr) : context);
      });
}

// The taps of one axis in what is sampled, which is the prepared image if there is one.
AxisRun taps_at(const WarpPlan& plan, int axis, double position) {
  const PointSampling& how = plan.sampling;
  const Index margin = plan.preparation ? plan.preparation->margin[axis] : 0;
  const Sampling point{.input_size = how.input_size[axis] + 2 * margin,
                       .first = position + static_cast<double>(margin),
                       .step = how.widening[axis],
                       .ties_down = how.ties_down[axis]};
  if (margin == 0) return run_of(kernel_map(*how.kernel, point, true), 0);
  AxisRun run;
  run.first = kernel_taps(*how.kernel, point.first, 1, point.input_size, run.weights);
  return run;
}

}  // namespace

SourcePtr warped_source(const SourcePtr& input, const ImageInfo& output, const Regridding& how) {
  const WarpPlan plan(input->info(), output, how);
  if (!plan.preparation) {
    // Picked values keep their type until the end, unless the fill needs the output's.
    const DType picked = how.fill == 0 ? input->info().dtype : output.dtype;
    return warped_directly(cast_source(input, picked), output, how, {plan, picked});
  }
  ImageInfo prepared = input->info();
  prepared.dtype = float_holding(prepared.dtype);
  const Warper warper(plan, prepared.dtype == DType::float64 ? prepared.dtype : float_holding(output.dtype));
  if (!plan.preparation->is_needed()) return warped_directly(input, output, how, warper);
  const AxisMaps& maps = plan.preparation->maps;
  for (int axis = 0; axis < 3; ++axis) prepared.size[axis] = maps[axis].output_size();
  const MapRule rule =
      how.kernel->prefilter != nullptr ? MapRule{SamplingRule{.kernel = how.kernel}} : AntialiasRule{};
  // A tile is computed from its margin too, so a long kernel needs large ones.
  const Index side = how.kernel->radius > cubic_kernel.radius ? 64 : 24;
  const Shape tile = prepared.size[2] > 1 ? Shape{1, 1, side, side, 128} : Shape{1, 1, 1, 4 * side, 512};
  return sharing_tiles(mapped_source(input, prepared, maps, rule), tile,
                       4 * slab_bytes + static_cast<Index>(output.byte_size() / 2), output, warper);
}

Stencil warped_stencil(const ImageInfo& input, const ImageInfo& output, const Regridding& how,
                       const Context& context) {
  return {combination_of(*how.kernel),
          [plan = WarpPlan(input, output, how), context](const Index3& voxel) -> std::optional<Footprint> {
            const Vec3 position = plan.transform->position(voxel, context);
            if (!is_inside(position, plan.sampling.input_size)) return std::nullopt;
            Footprint runs;
            for (int axis = 0; axis < 3; ++axis) {
              runs[axis] = taps_at(plan, axis, position[axis]);
              if (plan.preparation) runs[axis] = through(plan.preparation->maps[axis], runs[axis]);
            }
            return runs;
          }};
}

}  // namespace voxscope

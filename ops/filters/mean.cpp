#include <cmath>

#include "ops/sources/neighbourhood.h"
#include "ops/sources/piecewise.h"
#include "ops/sources/results.h"

namespace voxscope {
namespace {

void average_present(const Tensor& block, int axis, const Tensor& voxels, const Context& context) {
  const Tensor values(DType::float64, block.shape());
  dispatch(Cast{block, values}, context);
  const Tensor sums(DType::float64, voxels.shape());
  const Index inner = row_major_strides(block.shape())[axis];
  std::vector<double> counts(inner);
  const auto* value = values.data<double>();
  for (auto* sum = sums.data<double>(); sum < sums.data<double>() + sums.count(); sum += inner) {
    std::fill_n(sum, inner, 0);
    std::ranges::fill(counts, 0);
    for (Index along = 0; along < block.extent(axis); ++along, value += inner) {
      for (Index i = 0; i < inner; ++i) {
        sum[i] += std::isnan(value[i]) ? 0 : value[i];
        counts[i] += std::isnan(value[i]) ? 0 : 1;
      }
    }
    for (Index i = 0; i < inner; ++i) sum[i] /= counts[i];
  }
  dispatch(Cast{sums, voxels}, context);
}

void pool(const Tensor& block, int axis, const Tensor& voxels, const Context& context) {
  // Frames and channels take the place of z.
  std::vector order{0, 1, 2, 3, 4};
  const int place = std::max<int>(axis, z_axis);
  std::swap(order[axis], order[place]);
  const Tensor from = block.permute(order);
  AxisMaps maps;
  for (int along = 0; along < 3; ++along) {
    const Index size = from.extent(tensor_axis(along));
    maps[along] = tensor_axis(along) == place ? average_pool_map(size, 1) : AxisMap::identity(size);
  }
  dispatch(MapAxes{from, voxels.permute(order), maps, Arithmetic::float64}, context.on(nullptr));
}

Outcome mean(const SourcePtr& given, const Settings& settings, const Context& /*context*/) {
  refuse_labels(given->info(), "averaged");
  const SourcePtr input = given->info().meaning.padding ? with_nan_for_padding(given) : given;
  const Neighbourhood over(input->info(), settings);
  const int axis = *over.axis;
  ImageInfo after = over.grid(input->info());
  after.dtype = blended_dtype(after.dtype);
  after.meaning.value_step = 0;
  if (axis == frame_axis) after.meaning.gradients.clear();
  if (axis == channel_axis && after.meaning.background.size() > 1) after.meaning.background.clear();
  const auto inputs = [axis, count = over.count()](Region region) {
    region[axis] = {0, count};
    return region;
  };
  const auto compute = [=](const Region& region, const Tensor& block, const Tensor& voxels,
                           const Context& context) {
    if (!input->info().may_lack_data()) return pool(block, axis, voxels, context);
    const std::vector<Region> parts =
        slabs(relative_to(region, region), divide_up(1 << 17, block.extent(axis)));
    parallel_for(std::ssize(parts), context, [&](Index i) {
      average_present(block.crop(inputs(parts[i])), axis, voxels.crop(parts[i]), context.on(nullptr));
    });
  };
  return {piecewise_source(input, after, {inputs}, compute), "the mean " + over.phrase()};
}

}  // namespace

FilterSpec mean_filter() {
  return {.id = "mean",
          .title = "Mean",
          .summary = "Average along an axis, or across frames",
          .other_names = "average, projection",
          .description =
              "Voxels without data are left out. Sums are kept in float64, and the result is float32 "
              "(float64 stays).",
          .effect = always<Effect::grid>,
          .input_use = always<InputUse::once>,
          .parameters = {neighbourhood_parameters().back()},
          .examples = {{"fmri.nii.gz mean.nii.gz --axis frames", "each voxel's mean over time"}},
          .apply = mean};
}

}  // namespace voxscope

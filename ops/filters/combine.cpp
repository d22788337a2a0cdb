#include <cmath>

#include "core/data/field_of_view.h"
#include "ops/contract/kl_div.h"
#include "ops/filters/onto_grid.h"
#include "ops/sources/results.h"

namespace voxscope {
namespace {

// Beyond its edge an image has no data, and a mask is 0.
SourcePtr by_position(const ImageInfo& grid, const SourcePtr& other, const Context& context) {
  if (grid.has_spacing && other->info().has_spacing && shared_volume(grid, other->info()) == 0)
    fail(ErrorCode::bad_argument, "the other image does not overlap the input; register them first");
  return moved_onto(grid, other, context, other->info().kind == Kind::image ? Value{double{NAN}} : Value{});
}

void check_operands(const ImageInfo& input, const ImageInfo& other) {
  refuse_labels(input, "computed with");
  if ((other.frames != 1 && other.frames != input.frames) ||
      (other.channels != 1 && other.channels != input.channels))
    fail(ErrorCode::bad_argument,
         "the other image has {} frames of {} channels; it needs the input's {} and {}, or one", other.frames,
         other.channels, input.frames, input.channels);
  if (other.channels > 1 &&
      (other.meaning.components != input.meaning.components || other.meaning.basis != input.meaning.basis))
    fail(ErrorCode::bad_argument,
         "the images' vectors or tensors differ in their form; convert both to one format first");
}

template <class T, class Operation>
void operate(const T* __restrict first, const T* __restrict second, Index count, T* __restrict results,
             Operation operation) {
  for (Index i = 0; i < count; ++i) results[i] = operation(first[i], second[i]);
}

Tensor as_dense(const Tensor& block, DType dtype, const Context& context) {
  if (block.dtype() == dtype) return block.contiguous();
  const Tensor values(dtype, block.shape());
  dispatch(Cast{block, values}, context);
  return values;
}

template <class Operation>
SourcePtr combined(const SourcePtr& input, const SourcePtr& other, const ImageInfo& output,
                   Operation operation) {
  const bool is_narrow = holds_exactly(DType::float32, input->info().dtype) &&
                         holds_exactly(DType::float32, other->info().dtype);
  const DType wide = is_narrow ? DType::float32 : DType::float64;
  return computed_source(output, [=](const Region& region, const Tensor& voxels, const Context& context) {
    const Context host = context.on(nullptr);
    Region theirs = region;
    if (other->info().frames == 1) theirs[frame_axis] = {0, 1};
    if (other->info().channels == 1) theirs[channel_axis] = {0, 1};
    const Tensor first = input->read(region, host);
    const Tensor second = broadcast_to(other->read(theirs, host), voxels.shape());
    const std::vector<Region> parts = slabs(relative_to(region, region), 1 << 16);
    parallel_for(std::ssize(parts), host, [&](Index i) {
      const Tensor a = as_dense(first.crop(parts[i]), wide, host);
      const Tensor b = as_dense(second.crop(parts[i]), wide, host);
      const Tensor to = voxels.crop(parts[i]);
      const bool is_direct = to.dtype() == wide && to.is_contiguous();
      const Tensor results = is_direct ? to : Tensor(wide, to.shape());
      wide == DType::float32
          ? operate(a.data<float>(), b.data<float>(), a.count(), results.data<float>(), operation)
          : operate(a.data<double>(), b.data<double>(), a.count(), results.data<double>(), operation);
      if (!is_direct) dispatch(Cast{results, to}, host);
    });
  });
}

Outcome combine(const SourcePtr& given, const Settings& settings, const Context& context) {
  check_operands(given->info(), settings.image("with")->info());
  const SourcePtr input = with_nan_for_padding(given);
  const SourcePtr other = with_nan_for_padding(by_position(given->info(), settings.image("with"), context));
  const std::string& operation = settings.choice("operation");
  ImageInfo after = input->info();
  after.dtype = blended_dtype(given->info().dtype);
  after.meaning.may_have_nan = true;
  after.meaning.value_step = 0;
  after.meaning.background.clear();
  // A sum of two CTs is not in HU.
  if (after.meaning.unit == "HU" || operation == "multiply" || operation == "divide")
    after.meaning.unit.clear();
  const auto with = [&](auto function) {
    return Outcome{combined(input, other, after, function), operation + ", by position"};
  };
  if (operation == "add") return with(std::plus{});
  if (operation == "subtract") return with(std::minus{});
  return operation == "multiply" ? with(std::multiplies{})
                                 : with([](auto a, auto b) { return b == 0 ? NAN : a / b; });
}

}  // namespace

FilterSpec combine_filter() {
  return {.id = "combine",
          .title = "Combine",
          .summary = "Add, subtract, multiply or divide by another image",
          .other_names = "arithmetic, maths, difference, ratio, sum",
          .description =
              "The other image is matched by position, and its one frame or channel serves for all. The "
              "result has "
              "no data where either has none, or where the divisor is 0.",
          .rescales = true,
          .input_use = always<InputUse::once>,
          .parameters = {{.name = "with",
                          .label = "With",
                          .help = "The other image, on any grid.",
                          .type = ParameterType::image,
                          .group = "other",
                          .any_grid = true},
                         {.name = "operation",
                          .label = "Operation",
                          .help = "What to do with it.",
                          .type = ParameterType::choice,
                          .default_value = "subtract",
                          .choices = {"add", "subtract", "multiply", "divide"}}},
          .examples = {{"t1.nii.gz change.nii.gz --with mni.nii.gz --operation subtract",
                        "the input minus the other"}},
          .apply = combine};
}

}  // namespace voxscope

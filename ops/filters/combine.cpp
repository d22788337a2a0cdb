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

template <class Operation>
SourcePtr combined(const SourcePtr& input, const SourcePtr& other, const ImageInfo& output,
                   Operation operation) {
  return computed_source(output, [=](const Region& region, const Tensor& voxels, const Context& context) {
    const Context host = context.on(nullptr);
    Region theirs = region;
    if (other->info().frames == 1) theirs[frame_axis] = {0, 1};
    if (other->info().channels == 1) theirs[channel_axis] = {0, 1};
    const Tensor first = input->read(region, host);
    const Tensor second = broadcast_to(other->read(theirs, host), voxels.shape());
    const std::vector<Region> parts = slabs(relative_to(region, region), 1 << 14);
    parallel_for(std::ssize(parts), host, [&](Index i) {
      const Tensor a(DType::float64, shape_of(parts[i]));
      const Tensor b(DType::float64, a.shape());
      dispatch(Cast{first.crop(parts[i]), a}, host);
      dispatch(Cast{second.crop(parts[i]), b}, host);
      std::transform(a.data<double>(), a.data<double>() + a.count(), b.data<double>(), a.data<double>(),
                     operation);
      dispatch(Cast{a, voxels.crop(parts[i])}, host);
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
                                 : with([](double a, double b) { return b == 0 ? NAN : a / b; });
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

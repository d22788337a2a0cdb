#include "core/base/text.h"
#include "ops/sources/piecewise.h"
#include "ops/sources/results.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

Outcome select_values(const SourcePtr& input, const Settings& settings, const Context& /*context*/) {
  const Numbers& values = settings.numbers("values");
  const bool invert = settings.flag("invert");
  // The voxels that are not marked include padding, which is first made one value.
  SourcePtr searched = input;
  Numbers sought = values;
  if (const std::optional<Padding> padding = input->info().meaning.padding; padding && invert) {
    sought.push_back(padding->value);
    if (padding->low < padding->high) {
      searched = pointwise_source(input, input->info().dtype, [=](std::span<double> run, Index) {
        replace_padding(run, *padding, padding->value);
      });
    }
  }
  auto mark = [sought, invert](const Region&, const Tensor& block, const Tensor& voxels,
                               const Context& context) {
    dispatch(IsInSet{block, sought, invert, voxels}, context);
  };
  const std::string listed = values.size() > 8 ? text("{} values", values.size()) : describe(Value{values});
  const ImageInfo mask = other_quantity(input->info(), DType::uint8, Kind::labels, "a mask");
  return {.image = piecewise_calls(searched, mask, {}, std::move(mark)),
          .method = text("1 where the value is {}among {}", invert ? "not " : "", listed)};
}

// A typed number is a double. Beyond 2^53 it may have been rounded to some other label.
Range exactly_typed(const ImageInfo& input, const Settings& /*settings*/) {
  return holds_exactly(DType::float64, input.dtype) ? Range{} : Range{1 - 0x1p53, 0x1p53 - 1};
}

}  // namespace

FilterSpec select_filter() {
  return {
      .id = "select",
      .title = "Select values",
      .topic = Topic::labels,
      .summary = "Make a mask of the voxels that hold any of some values",
      .other_names = "isin, pick labels, extract",
      .description =
          "The mask is uint8, with 1 for a match. For a floating-point image each value is first "
          "rounded to the image's type. NaN matches nothing.",
      .input_use = always<InputUse::once>,
      .parameters =
          {
              {.name = "values",
               .label = "Values",
               .help = "The labels or intensities to look for.",
               .type = ParameterType::list,
               .group = "values",
               .range_for = exactly_typed,
               .suggestion = [](const ImageInfo&) { return Numbers{0}; }},
              {.name = "invert",
               .label = "Invert",
               .help = "Mark every other voxel that has data instead, so no NaN or padding.",
               .type = ParameterType::flag,
               .default_value = false},
          },
      .examples = {{"atlas.nii.gz hippocampus.nii.gz --values 37,38", "two regions as one mask"},
                   {"atlas.nii.gz brain.nii.gz --values 0 --invert", "everything but the background"}},
      .apply = select_values,
  };
}

}  // namespace voxscope

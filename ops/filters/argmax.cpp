// One class of one tile is read at a time, so a resample before this step never exists whole.

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/error.h"
#include "core/pipeline/filter_spec.h"
#include "ops/cpu/argmax_rows.h"
#include "ops/cpu/rows.h"
#include "ops/sources/results.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

// A tile's scores, best scores and winners stay in the last cache.
constexpr Index tile_voxels = Index{1} << 18;
constexpr Index most_classes = 1 << 16;

// A resample reads a margin around each, so they are thick, but taller than deep, since memory is read
// fastest in long runs.
std::vector<Region> tiles_of(const Region& region) {
  const Index rows = divide_up(tile_voxels, region[x_axis].size());
  const Index depth = std::min(region[z_axis].size(), static_cast<Index>(std::ceil(std::sqrt(rows) / 3)));
  std::vector<Region> tiles;
  for (const Span& frame : pieces(region[frame_axis], 1)) {
    for (const Span& z : pieces(region[z_axis], depth)) {
      for (const Span& y : pieces(region[y_axis], rows / depth))
        tiles.push_back({frame, region[channel_axis], z, y, region[x_axis]});
    }
  }
  return tiles;
}

template <class Wide>
void find_winners(const Source& scores, int class_axis, const Numbers& fills, Region tile,
                  const Tensor& labels, const Context& context) {
  const Tensor values(scores.info().dtype, labels.shape());
  const Tensor best(cpu::dtype_of<Wide>, labels.shape());
  const Tensor winners(best.dtype(), labels.shape());
  std::fill_n(best.data<Wide>(), best.count(), NAN);
  std::fill_n(winners.data<Wide>(), winners.count(), 0);
  // One fill for all classes is a tie, which 0 wins. Those of a normalised image differ, and must not vote.
  std::vector<std::uint8_t> is_fill(fills.empty() ? 0 : values.count(), 1);
  for (Index index = 0, classes = scores.info().shape()[class_axis]; index < classes; ++index) {
    tile[class_axis] = {index, index + 1};
    scores.fill(tile, values, context);
    cpu::keep_larger(values.dtype(), values.address(), static_cast<Wide>(index), values.count(),
                     best.data<Wide>(), winners.data<Wide>());
    if (fills.empty()) continue;
    for (auto so_far = is_fill.begin(); const double value : values.values())
      *so_far++ &= value == fills[index];
  }
  for (Wide* winner = winners.data<Wide>(); const std::uint8_t filled : is_fill) *winner++ *= 1 - filled;
  dispatch(Cast{winners, labels}, context);
}

template <class Wide>
void find_regions(const Source& scores, int class_axis, const Numbers& regions, Region tile,
                  const Tensor& labels, const Context& context) {
  const Tensor values(scores.info().dtype, labels.shape());
  const Tensor winners(values.dtype(), labels.shape());
  std::fill_n(winners.data<Wide>(), winners.count(), 0);
  for (Index index = 0; index < std::ssize(regions); ++index) {
    tile[class_axis] = {index, index + 1};
    scores.fill(tile, values, context);
    std::transform(values.data<Wide>(), values.data<Wide>() + values.count(), winners.data<Wide>(),
                   winners.data<Wide>(), [label = static_cast<Wide>(regions[index])](Wide score, Wide old) {
                     return score > 0 ? label : old;
                   });
  }
  dispatch(Cast{winners, labels}, context);
}

void check_classes(const ImageInfo& before, Index classes, const Numbers& regions) {
  if (!regions.empty() && std::ssize(regions) != classes)
    fail(ErrorCode::bad_argument, "regions has {} labels, and the input {} scores; give one for each",
         regions.size(), classes);
  if (classes == 1 && regions.empty()) {
    fail(
        ErrorCode::bad_argument,
        "the input has one channel and one frame, so there are no classes to choose from; for an array whose "
        "first axis is the class, use {}",
        option("axes", before.size[2] > 1 ? "cyx" : "czyx"));
  }
  if (classes > most_classes)
    fail(ErrorCode::too_large, "the input has {} classes; the most is {}", classes, most_classes);
}

Outcome argmax(const SourcePtr& input, const Settings& settings, const Context& /*context*/) {
  const ImageInfo& before = input->info();
  const int class_axis = before.channels > 1 ? channel_axis : frame_axis;
  Shape shape = before.shape();
  const Index classes = std::exchange(shape[class_axis], 1);
  const Numbers regions = settings.has("regions") ? settings.numbers("regions") : Numbers{};
  check_classes(before, classes, regions);
  ImageInfo after = other_quantity(
      before,
      (regions.empty() ? classes <= 256 : std::ranges::max(regions) < 256) ? DType::uint8 : DType::uint16,
      Kind::labels, "the index of the largest class");
  after.set_shape(shape);
  if (after.array_axes.letters == "czyx") after.array_axes.letters = "zyx";
  const DType wide = float_holding(before.dtype);
  const SourcePtr scores = regions.empty() ? input : cast_source(input, wide);
  Numbers fills;
  for (Index channel = 0; channel < before.channels && before.meaning.background.size() > 1; ++channel)
    fills.push_back(cast_value(before.meaning.background_of(channel), before.dtype));
  const bool narrow = wide == DType::float32;
  const auto fill = [=](const Region& region, const Tensor& voxels, const Context& context) {
    const std::vector<Region> tiles = tiles_of(region);
    parallel_for(std::ssize(tiles), context, [&](Index i) {
      const auto find = regions.empty() ? (narrow ? find_winners<float> : find_winners<double>)
                                        : (narrow ? find_regions<float> : find_regions<double>);
      find(*scores, class_axis, regions.empty() ? fills : regions, tiles[i],
           voxels.crop(relative_to(region, tiles[i])), context);
    });
  };
  return {.image = computed_source(after, fill),
          .method = text("the {} of {} {}", regions.empty() ? "largest" : "last above 0", classes,
                         class_axis == channel_axis ? "channels" : "frames")};
}

}  // namespace

FilterSpec argmax_filter() {
  return {.id = "argmax",
          .title = "Argmax",
          .topic = Topic::labels,
          .summary = "Turn a score for each class into a label map",
          .other_names = "segmentation, prediction, logits, classes",
          .description =
              "Each voxel gets the index of its largest channel, or of its largest frame if there is one "
              "channel. The lowest index wins a tie, NaN never wins, and voxels that were filled get 0. "
              "After a resample in a pipeline, it works tile by tile, so the enlarged scores are never held.",
          .suits = [](const ImageInfo& input) { return input.frames * input.channels > 1; },
          .input_use = always<InputUse::once>,
          .parameters = {{.name = "regions",
                          .label = "Regions",
                          .help = "For regions that overlap, as nnU-Net's: a label for each score, which it "
                                  "writes where it is above 0. Later ones overwrite.",
                          .type = ParameterType::list,
                          .range = Range::counting(0, most_classes - 1)}},
          .examples = {{"logits.nii.gz classes.nii.gz", "one volume for each class"},
                       {"logits.npy classes.nii.gz --axes czyx", "a network's output"}},
          .apply = argmax};
}

}  // namespace voxscope

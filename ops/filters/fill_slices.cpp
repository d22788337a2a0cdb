#include <algorithm>

#include "core/data/field_of_view.h"
#include "ops/cpu/ballot.h"
#include "ops/sources/channels.h"
#include "ops/sources/distances.h"
#include "ops/sources/results.h"

namespace voxscope {
namespace {

// One label of one volume, and along each axis the runs of slices that lack it.
struct Drawing {
  Region volume;
  LabelBox label;
  std::array<std::vector<Span>, 3> gaps;
};

void find_gaps(const Source& labels, Drawing& drawing, const Context& context) {
  const Box& box = drawing.label.box;
  SliceCounts counts;
  for (int axis = 0; axis < 3; ++axis) counts[axis].resize(box[axis].size());
  for (const Region& part : slabs(with_box(drawing.volume, box), Index{1} << 20)) {
    Marks marks(box_of(part));
    LabelBlock(labels, part, context).mark(drawing.label.bits, marks);
    const auto [xs, ys, zs] = marks.box;
    for (Index z = zs.begin; z < zs.end; ++z) {
      for (Index y = ys.begin; y < ys.end; ++y) {
        const std::span row(marks.row(y, z), xs.size());
        if (!std::ranges::contains(row, 1)) continue;
        counts[1][y - box[1].begin] = counts[2][z - box[2].begin] = 1;
        for (Index x = xs.begin - box[0].begin; const std::uint8_t flag : row) counts[0][x++] |= flag;
      }
    }
  }
  for (int axis = 0; axis < 3; ++axis) {
    for (Index at = box[axis].begin, last = at; const Index count : counts[axis]) {
      if (count > 0 && at > last + 1) drawing.gaps[axis].push_back({last + 1, at});
      if (count > 0) last = at;
      ++at;
    }
  }
}

std::vector<Drawing> drawings_in(const Source& labels, const Context& context) {
  const Region all = labels.info().region();
  std::vector<Drawing> drawings;
  for (const Region& volume : slabs(all, voxel_count(box_of(all)))) {
    for (const LabelBox& label : label_boxes(labels, volume, context)) {
      if (!label.is_background()) drawings.push_back({volume, label});
    }
  }
  parallel_for(std::ssize(drawings), context, [&](Index i) { find_gaps(labels, drawings[i], context); });
  return drawings;
}

// The one with the most gaps, and of two with as many, that with the most missing slices.
int axis_with_gaps(const std::vector<Drawing>& drawings) {
  return std::ranges::max({2, 1, 0}, {}, [&](int axis) {
    std::pair<Index, Index> missing;
    for (const Drawing& drawing : drawings) {
      for (const Span& gap : drawing.gaps[axis]) missing = {missing.first + 1, missing.second + gap.size()};
    }
    return missing;
  });
}

void fill_gap(const Source& labels, const Drawing& drawing, int axis, Span gap, const Box& part,
              Contest& contest, const Context& context) {
  const ImageInfo& info = labels.info();
  const Box around = overlap_of(grown(drawing.label.box, {1, 1, 1}), box_of(info.region()));
  std::array<Tensor, 2> ends;
  Box slice = part;
  for (const auto [distances, drawn] : std::views::zip(ends, std::array{gap.begin - 1, gap.end})) {
    Box read = around;
    read[axis] = slice[axis] = {drawn, drawn + 1};
    distances = signed_distances(LabelBlock(labels, with_box(drawing.volume, read), context), drawing.label,
                                 info.geometry.spacing(), slice, length(extent_of(info)));
  }
  const Tensor scores(DType::float32, ends[0].shape());
  for (const Span& at : pieces(part[axis], 1)) {
    const auto past = static_cast<float>(at.begin - gap.begin + 1) / static_cast<float>(gap.size() + 1);
    const auto left = static_cast<float>(gap.end - at.begin) / static_cast<float>(gap.size() + 1);
    std::transform(ends[0].data<float>(), ends[0].data<float>() + scores.count(), ends[1].data<float>(),
                   scores.data<float>(), [=](float a, float b) { return left * a + past * b; });
    slice[axis] = at;
    contest.offer(drawing.label.bits, slice, scores);
  }
}

void fill_part(const Source& labels, const std::vector<Drawing>& drawings, int axis, const Region& region,
               const Tensor& voxels, const Context& context) {
  std::optional<Contest> contest;
  Tensor winners;
  for (const Drawing& drawing : drawings) {
    if (with_box(region, box_of(drawing.volume)) != drawing.volume) continue;
    for (const Span& gap : drawing.gaps[axis]) {
      Box part = drawing.label.box;
      part[axis] = gap;
      part = overlap_of(part, box_of(region));
      if (voxel_count(part) == 0) continue;
      if (!contest) {
        fill_with(winners = Tensor(voxels.dtype(), voxels.shape()), 0);
        contest.emplace(winners, box_of(region), 0,
                        1e-4 * std::ranges::min(labels.info().geometry.spacing()));
      }
      fill_gap(labels, drawing, axis, gap, part, *contest, context);
    }
  }
  labels.fill(region, voxels, context);
  if (!contest) return;
  // What was drawn stays.
  const Tensor drawn = voxels.contiguous();
  cpu::visit_bits(drawn.dtype(), [&]<class Bits>(Bits) {
    std::transform(drawn.data<Bits>(), drawn.data<Bits>() + drawn.count(), winners.data<Bits>(),
                   winners.data<Bits>(), [](Bits own, Bits won) { return own != 0 ? own : won; });
  });
  copy(winners, voxels);
}

Outcome fill_slices(const SourcePtr& given, const Settings& settings, const Context& context) {
  ImageInfo after = given->info();
  require_labels(after, "the input");
  after.set_kind(Kind::labels, "its slices were filled");
  const SourcePtr labels = has_colour_labels(after) ? packed_colours(given) : without_nan(given);
  std::vector<Drawing> drawings = drawings_in(*labels, context.silent());
  const int axis =
      settings.choice("axis") == "auto" ? axis_with_gaps(drawings) : settings.choice("axis")[0] - 'x';
  std::size_t gaps = 0;
  for (Drawing& drawing : drawings) {
    std::erase_if(drawing.gaps[axis], [&](Span gap) {
      return settings.has("largest-gap") && gap.size() > settings.integer("largest-gap");
    });
    gaps += drawing.gaps[axis].size();
  }
  const auto fill = [=, drawings = std::move(drawings)](const Region& region, const Tensor& voxels,
                                                        const Context& reading) {
    for_each_part(region, voxels, std::min(voxel_count(box_of(region)), Index{1} << 21), reading,
                  [&](const Region& part, const Tensor& share) {
                    fill_part(*labels, drawings, axis, part, share, reading.on(nullptr));
                  });
  };
  const SourcePtr filled = computed_source(labels->info(), fill);
  return {has_colour_labels(after) ? unpacked_colours(filled, after) : with_info(filled, after),
          gaps == 0 ? "no label has a gap"
                    : text("{} {} filled along {}", gaps, gaps == 1 ? "gap" : "gaps", "xyz"[axis])};
}

}  // namespace

FilterSpec fill_slices_filter() {
  return {.id = "fill-slices",
          .title = "Fill slices",
          .topic = Topic::labels,
          .summary = "Fill the slices of a label map that were not drawn",
          .other_names = "interpolate contours, fill between slices, sparse, gaps",
          .description =
              "Between two slices that have a label, its signed distances are blended. Nothing is added "
              "beyond its "
              "first and last slice, and no other label is overwritten.",
          .is_for_labels = true,
          .suits = [](const ImageInfo& input) { return input.kind == Kind::labels && input.size[2] > 1; },
          .input_use = always<InputUse::repeatedly>,
          .parameters = {{.name = "axis",
                          .label = "Axis",
                          .help = "The axis across the slices: auto is the one with the most gaps.",
                          .type = ParameterType::choice,
                          .default_value = "auto",
                          .choices = {"auto", "x", "y", "z"}},
                         {.name = "largest-gap",
                          .label = "Largest gap",
                          .help = "Leave wider gaps, as between two lesions, empty.",
                          .unit = "slices",
                          .range = Range::counting(1)}},
          .examples = {{"labels.nii.gz filled.nii.gz", "after drawing every few slices"}},
          .apply = fill_slices};
}

}  // namespace voxscope

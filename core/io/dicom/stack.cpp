#include "core/io/dicom/stack.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "core/data/error.h"
#include "core/io/dicom/description.h"
#include "core/io/dicom/frames.h"
#include "core/io/dicom/grid.h"
#include "core/io/dicom/objects.h"
#include "core/io/dicom/segmentation.h"
#include "core/io/format.h"

namespace voxscope::dicom {
namespace {

std::vector<std::vector<Slice>> group_by_position(std::vector<Slice> slices) {
  const std::vector<Index> levels = levels_of(slices);
  std::vector<std::vector<Slice>> positions(std::ranges::max(levels) + 1);
  for (std::size_t i = 0; i < slices.size(); ++i) positions[levels[i]].push_back(std::move(slices[i]));
  return positions;
}

void describe_plane(const Slice& slice, Stack& stack) {
  ImageInfo& info = stack.info;
  info.size = {slice.columns, slice.rows, 1};
  info.channels = slice.file->channels();
  info.colour = info.channels == 3;
  info.inverted = slice.file->colours == Colours::inverted_grey;
  info.oriented = slice.orientation && slice.elements->has(Tag::orientation);
  if (!info.oriented) stack.notices.push_back(no_orientation());
  if (info.oriented) info.frame_of_reference.uid = slice.elements->words(Tag::frame_of_reference);
  stack.notices.append_range(slice.notices);

  const auto [across, down] = slice.orientation.value_or(std::array<Vec3, 2>{{{1, 0, 0}, {0, 1, 0}}});
  const auto [x_step, y_step] = slice.pixel_spacing.value_or(std::array{1.0, 1.0});
  info.geometry.axes = {x_step * across, y_step * down, slice.thickness * slice.normal()};
  if (slice.is_placed()) info.geometry.origin = *slice.position;
}

// One weighted image without a direction is a trace or an ADC map, and loses nothing.
bool has_gradients(const std::vector<Slice>& repeats) {
  return std::ranges::any_of(repeats, [&](const Slice& slice) {
    const Contrast& contrast = slice.identity.contrast;
    return contrast.b_value > 0 && (repeats.size() > 1 || contrast.gradient != std::array<double, 3>{});
  });
}

// GE's epi_pepolar stores a volume of reversed phase encoding upside down. Its mode says which those are:
// all, the first and every other, or the rest.
void mark_reversed_volumes(Stack& stack) {
  for (std::vector<Slice>& repeats : stack.positions) {
    for (int frame = 0; Slice& slice : repeats) {
      const double mode = slice.elements->number(Tag::ge_polarity, 0);
      const int alternating = 2 + frame++ % 2;
      slice.upside_down = slice.elements->words(Tag::ge_sequence).contains("epi_pepolar") &&
                          (mode == 1 || mode == alternating);
    }
  }
}

}  // namespace

std::vector<std::filesystem::path> Stack::files() const {
  std::set<const SliceFile*> seen;
  std::vector<std::filesystem::path> paths;
  for (const Slice& slice : positions | std::views::join) {
    if (seen.insert(slice.file.get()).second) paths.push_back(slice.file->path);
  }
  std::ranges::sort(paths);
  return paths;
}

Stack stack_slices(Part part) {
  Stack stack{.places = {0},
              .segmentation = is_segmentation(*part.slices[0].elements),
              .notices = std::move(part.notices)};
  stack.positions = group_by_position(std::move(part.slices));
  if (!stack.segmentation) order_frames(stack.positions, stack.notices);
  const Slice& first = stack.positions[0][0];
  describe_plane(first, stack);
  if (first.is_placed()) (stack.segmentation ? lay_on_sparse_grid : lay_on_grid)(stack, first.normal());
  check_geometry(stack.info.geometry);
  if (stack.segmentation) {
    describe_segmentation(stack);
    return stack;
  }
  mark_reversed_volumes(stack);
  stack.info.frames = std::ssize(stack.positions[0]);
  stack.info.frame_step = frame_step(stack.positions[0]);
  describe_values(stack);
  if (has_gradients(stack.positions[0]))
    stack.notices.emplace_back(
        NoticeCode::gradients_left_out,
        "the diffusion gradients are not read; to keep them, convert the series with dcm2niix and open its "
        "NIfTI file, since its .bvec fits no other");
  return stack;
}

}  // namespace voxscope::dicom

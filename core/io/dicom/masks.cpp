#include "core/io/dicom/masks.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/io/dicom/contours.h"

namespace voxscope::dicom {
namespace {

Segment segment_of(const Meaning& meaning, double label, Index layer) {
  if (label != std::floor(label) || std::isinf(label))
    fail(ErrorCode::bad_argument,
         "labels are whole numbers, and this image has {}; make a mask of it with threshold", label);
  const Segment* named = meaning.segment(label, layer);
  Segment segment = named != nullptr ? *named : Segment{.label = label, .layer = layer};
  if (segment.name.empty())
    segment.name = text("Label {}{}", label, layer > 0 ? text(" of layer {}", layer + 1) : "");
  if (!segment.colour && label >= 0 && label < static_cast<double>(meaning.palette.size())) {
    const Rgba& rgba = meaning.palette[static_cast<std::size_t>(label)];
    segment.colour = (1.0 / 255) * to_vec3({rgba[0], rgba[1], rgba[2]});
  }
  return segment;
}

class Collector {
 public:
  explicit Collector(const Meaning& meaning) : meaning_(meaning) {}

  void add_row(std::span<const double> row, Index first, Index y, Index z, Index layer) {
    const double background = std::isnan(meaning_.background_of(layer)) ? 0 : meaning_.background_of(layer);
    for (auto begin = row.begin(), end = begin; begin != row.end(); begin = end) {
      const double label = *begin;
      end = std::find_if(begin + 1, row.end(), [&](double next) { return next != label; });
      if (label == background || std::isnan(label)) continue;
      const auto [mask, is_new] = masks.try_emplace({layer, label});
      if (is_new) mask->second.segment = segment_of(meaning_, label, layer);
      if (masks.size() > max_structures)
        fail(ErrorCode::too_large,
             "one file may have {} labels, and this image has more; choose some with select", max_structures);
      mask->second.slices[z].push_back({y, {first + (begin - row.begin()), first + (end - row.begin())}});
      ++runs;
    }
  }

  std::map<std::pair<Index, double>, Mask> masks;
  double runs = 0;

 private:
  const Meaning& meaning_;
};

}  // namespace

std::vector<Mask> masks_of(const Source& labels, const Context& context) {
  Collector found(labels.info().meaning);
  for_each_slab(labels, labels.info().region(), context, [&](const Region& slab, const Tensor& voxels) {
    const auto indices = [&](int axis) { return std::views::iota(slab[axis].begin, slab[axis].end); };
    std::vector<double> row(slab[x_axis].size());
    for (Index done = 0; const auto [layer, z, y] : std::views::cartesian_product(
                             indices(channel_axis), indices(z_axis), indices(y_axis))) {
      to_doubles(voxels.dtype(), voxels.address(done++ * std::ssize(row)), row);
      found.add_row(row, slab[x_axis].begin, y, z, layer);
    }
    context.require_memory(found.runs * sizeof(Run), "the outline of the labels");
  });
  return found.masks | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
}

}  // namespace voxscope::dicom

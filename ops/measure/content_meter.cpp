#include "ops/measure/content_meter.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/field_of_view.h"
#include "ops/cpu/stretch_rows.h"
#include "ops/cpu/total_rows.h"

namespace voxscope {

// Counts labels in a small table first, since the same few come up in row after row.
class ContentMeter::Tally {
 public:
  explicit Tally(std::map<LayerLabel, Index>& counts) : counts_(counts) {}

  // Each labelled voxel has a mass of 1.
  cpu::RowMass add(DType dtype, const std::byte* row, Index width, Index layer) {
    if (layer != layer_) flush();
    layer_ = layer;
    Index mass = 0;
    Index twice_moment = 0;
    visit_real(dtype, [&]<class T>(T) {
      using Exact = std::conditional_t<std::is_integral_v<T>, T, double>;
      for (Index start = 0; start < width; start += cpu::run_length) {
        const Index found = cpu::find_stretches(dtype, row + start * sizeof(T),
                                                std::min(cpu::run_length, width - start), ends_);
        for (Index i = 0, begin = start; i < found; begin = start + ends_[i++]) {
          const auto label = static_cast<Exact>(reinterpret_cast<const T*>(row)[begin]);
          if (label == 0 || std::isnan(label)) continue;
          const Index end = start + ends_[i];
          count(label, std::hash<Exact>{}(label), end - begin);
          mass += end - begin;
          twice_moment += (end - begin) * (begin + end - 1);
        }
      }
    });
    return {static_cast<double>(mass), static_cast<double>(twice_moment) / 2};
  }

  void flush() {
    for (Slot& slot : slots_) flush(slot);
  }

 private:
  struct Slot {
    ExactNumber label;
    Index voxels = 0;
  };

  void count(const ExactNumber& label, std::size_t hash, Index voxels) {
    Slot& slot = slots_[hash % slots_.size()];
    if (slot.label != label) flush(slot);
    slot = {label, slot.voxels + voxels};
  }

  void flush(Slot& slot) {
    if (slot.voxels > 0) counts_[{layer_, slot.label}] += std::exchange(slot.voxels, 0);
  }

  std::map<LayerLabel, Index>& counts_;
  Index layer_ = 0;
  std::array<Slot, 251> slots_;
  cpu::Run<std::int32_t> ends_{};
};

ContentMeter::ContentMeter(const ImageInfo& image, const std::vector<Grid>& bounds, ContentOptions options)
    : image_(image), options_(std::move(options)) {
  for (const Grid& grid : bounds) bounds_.push_back({grid.size, index_map(grid.geometry, image.geometry)});
}

// The part of the row from `first` on that is no fill.
Span ContentMeter::inside(const Vec3& first, Index width) const {
  double low = 0;
  auto high = static_cast<double>(width - 1);
  for (const auto& [size, map] : bounds_) {
    const Vec3 start = map.to_world(first);
    for (int axis = 0; axis < 3; ++axis) {
      const double step = map.axes[0][axis] == 0 ? 1e-300 : map.axes[0][axis];
      const AxisBounds inside = bounds_of(size[axis], 1e-4);
      const double enters = (inside.low - start[axis]) / step;
      const double leaves = (inside.high - start[axis]) / step;
      low = std::max(low, std::min(enters, leaves));
      high = std::min(high, std::max(enters, leaves));
    }
  }
  return low > high ? Span{} : Span{static_cast<Index>(std::ceil(low)), static_cast<Index>(high) + 1};
}

void ContentMeter::add_range(const std::byte* row, Index width, Totals& totals) const {
  const auto counts = [&](double value) {
    return std::isfinite(value) && !(image_.meaning.padding && image_.meaning.padding->covers(value)) &&
           !std::ranges::contains(options_.fills, value);
  };
  const auto take = [&](double value) {
    if (!counts(value)) return;
    totals.lowest = std::min(totals.lowest, value);
    totals.highest = std::max(totals.highest, value);
  };
  const cpu::RowTotals found = cpu::total_row(image_.dtype, row, width);
  take(found.min);
  take(found.max);
  if (found.min >= totals.lowest && found.max <= totals.highest) return;
  // An extreme of the row is no data, and hides the next one.
  std::vector<double> values(width);
  to_doubles(image_.dtype, row, values);
  std::ranges::for_each(values, take);
}

void ContentMeter::add_row(const std::byte* row, Index width, const Vec3& first, Index layer, Tally& tally,
                           Totals& totals) const {
  const Span part = inside(first, width);
  const Index size = size_of(image_.dtype);
  if (options_.range && part.size() > 0) add_range(row + part.begin * size, part.size(), totals);
  const auto weigh = [&](Span span) {
    const double background = image_.meaning.background_of(0);
    const cpu::RowMass found =
        cpu::weigh_row(image_.dtype, row + span.begin * size, span.size(),
                       std::isnan(background) ? 0 : background, image_.meaning.padding);
    totals.without_data += found.nan + found.padding;
    return found;
  };
  const bool weighs = image_.kind != Kind::labels && layer == 0;
  if (image_.may_lack_data()) {
    for (const Span& span : {Span{0, part.begin}, weighs ? Span{} : part, Span{part.end, width}}) {
      if (span.size() > 0) weigh(span);
    }
  }
  if (!weighs && image_.kind != Kind::labels) return;
  const cpu::RowMass found =
      weighs ? weigh(part) : tally.add(image_.dtype, row + part.begin * size, part.size(), layer);
  totals.mass += found.mass;
  totals.moment[0] += found.moment + found.mass * (first[0] + static_cast<double>(part.begin));
  totals.moment[1] += found.mass * first[1];
  totals.moment[2] += found.mass * first[2];
}

ContentMeter::Totals ContentMeter::count(const Region& box, const Tensor& voxels) const {
  Totals totals;
  Tally tally(totals.labels);
  const Index width = box[x_axis].size();
  const std::byte* row = voxels.address();
  for (Index frame = box[frame_axis].begin; frame < box[frame_axis].end; ++frame) {
    for (Index channel = box[channel_axis].begin; channel < box[channel_axis].end; ++channel) {
      for (Index z = box[z_axis].begin; z < box[z_axis].end; ++z) {
        Vec3 first = to_vec3({box[x_axis].begin, box[y_axis].begin, z});
        for (Index y = 0; y < box[y_axis].size(); ++y, ++first[1], row += width * size_of(image_.dtype))
          add_row(row, width, first, frame * image_.channels + channel, tally, totals);
      }
    }
  }
  tally.flush();
  return totals;
}

Region ContentMeter::counted_part(Region region) const {
  if (image_.kind == Kind::labels || image_.may_lack_data() || options_.range) return region;
  for (const int axis : {frame_axis, channel_axis}) region[axis].end = std::max<Index>(region[axis].begin, 1);
  return region;
}

void ContentMeter::add(const Region& slab, const Tensor& voxels, const Context& context) {
  const Region counted = counted_part(slab);
  if (voxel_count(counted) == 0) return;
  const std::vector<Region> parts = slabs(counted, std::max(slab[x_axis].size(), cpu::task_length));
  std::vector<Totals> found(parts.size());
  parallel_for(std::ssize(parts), context, [&](Index i) {
    found[i] = count(parts[i], voxels.crop(relative_to(slab, parts[i])).contiguous());
  });
  // In storage order, so that the sums are repeatable.
  for (const Totals& part : found) {
    for (const auto& [label, count] : part.labels) totals_.labels[label] += count;
    totals_.moment = totals_.moment + part.moment;
    totals_.mass += part.mass;
    totals_.without_data += part.without_data;
    totals_.lowest = std::min(totals_.lowest, part.lowest);
    totals_.highest = std::max(totals_.highest, part.highest);
  }
}

void ContentMeter::add(const Source& image, const Context& context) {
  const std::vector<Region> boxes = slabs(counted_part(image_.region()), slab_voxels(image_.dtype));
  for (double done = 0; const Region& slab : boxes) {
    add(slab, image.read(slab, context.silent()), context);
    context.report(++done / static_cast<double>(boxes.size()));
  }
}

std::optional<Vec3> ContentMeter::centroid() const {
  if (!(totals_.mass > 0) || !std::isfinite(totals_.mass)) return std::nullopt;
  return image_.geometry.to_world((1 / totals_.mass) * totals_.moment);
}

}  // namespace voxscope

#include "ops/sources/label_boxes.h"

#include <algorithm>
#include <unordered_map>

#include "ops/cpu/ballot.h"
#include "ops/cpu/stretch_rows.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

class BoxCollector {
 public:
  void add(const LabelBox& part) {
    constexpr std::size_t most_labels = 100'000;
    LabelBox*& recent = recent_[part.bits % recent_.size()];
    if (recent == nullptr || recent->bits != part.bits) {
      recent = &boxes_.try_emplace(part.bits, 0, part.bits, part.box).first->second;
      if (boxes_.size() > most_labels)
        fail(ErrorCode::too_large, "the label map has more than {} different values", most_labels);
    }
    for (int axis = 0; axis < 3; ++axis) {
      Span& span = recent->box[axis];
      span = {std::min(span.begin, part.box[axis].begin), std::max(span.end, part.box[axis].end)};
    }
    recent->voxels += part.voxels;
  }

  std::vector<LabelBox> sorted(DType dtype) const {
    std::vector all(std::from_range, boxes_ | std::views::values);
    for (LabelBox& one : all) to_doubles(dtype, &one.bits, {&one.label, 1});
    std::ranges::sort(all, {}, [](const LabelBox& one) {
      return std::pair(std::isnan(one.label) ? 0 : one.label, one.bits);
    });
    return all;
  }

 private:
  std::unordered_map<std::uint64_t, LabelBox> boxes_;
  std::array<LabelBox*, 256> recent_{};
};

template <class Bits>
void mark_row(const Bits* __restrict labels, Index count, Bits wanted, bool others,
              std::uint8_t* __restrict flags) {
  for (Index x = 0; x < count; ++x) flags[x] |= (labels[x] == wanted) != others ? 1 : 0;
}

}  // namespace

LabelBlock::LabelBlock(const Source& labels, const Region& region, const Context& context)
    : box_(box_of(region)), voxels_(labels.read(region, context)) {
  if (voxels_.stride(x_axis) != 1) voxels_ = voxels_.contiguous();
}

const std::byte* LabelBlock::address(Index x, Index y, Index z) const {
  return voxels_.address((z - box_[2].begin) * voxels_.stride(z_axis) +
                         (y - box_[1].begin) * voxels_.stride(y_axis) + x - box_[0].begin);
}

std::vector<LabelBox> LabelBlock::labels() const {
  BoxCollector boxes;
  cpu::Run<std::int32_t> ends;
  const std::vector<Span> runs = pieces(box_[0], cpu::run_length);
  cpu::visit_bits(voxels_.dtype(), [&]<class Bits>(Bits) {
    for (Index z = box_[2].begin; z < box_[2].end; ++z) {
      for (Index y = box_[1].begin; y < box_[1].end; ++y) {
        for (const Span& run : runs) {
          const std::byte* row = address(run.begin, y, z);
          const Index count = cpu::find_stretches(voxels_.dtype(), row, run.size(), ends);
          for (Index i = 0, begin = 0; i < count; begin = ends[i++]) {
            boxes.add({.bits = reinterpret_cast<const Bits*>(row)[begin],
                       .box = {{{run.begin + begin, run.begin + ends[i]}, {y, y + 1}, {z, z + 1}}},
                       .voxels = ends[i] - begin});
          }
        }
      }
    }
  });
  return boxes.sorted(voxels_.dtype());
}

void LabelBlock::mark(std::uint64_t bits, Marks& marks, bool others) const {
  const auto& [xs, ys, zs] = marks.box;
  cpu::visit_bits(voxels_.dtype(), [&]<class Bits>(Bits) {
    for (Index z = zs.begin; z < zs.end; ++z) {
      for (Index y = ys.begin; y < ys.end; ++y) {
        mark_row(reinterpret_cast<const Bits*>(address(xs.begin, y, z)), xs.size(), static_cast<Bits>(bits),
                 others, marks.row(y, z));
      }
    }
  });
}

std::vector<LabelBox> label_boxes(const Source& labels, const Region& volume, const Context& context) {
  const std::vector<Region> parts = slabs(volume, Index{1} << 20);
  std::vector<std::vector<LabelBox>> found(parts.size());
  parallel_for(std::ssize(parts), context,
               [&](Index i) { found[i] = LabelBlock(labels, parts[i], context.silent()).labels(); });
  BoxCollector boxes;
  for (const LabelBox& part : found | std::views::join) boxes.add(part);
  return boxes.sorted(labels.info().dtype);
}

Region one_volume(const ImageInfo& info, Index frame, Index channel) {
  Region volume = info.region();
  volume[frame_axis] = {frame, frame + 1};
  volume[channel_axis] = {channel, channel + 1};
  return volume;
}

SourcePtr without_nan(const SourcePtr& labels) {
  if (!labels->info().may_lack_data()) return labels;
  return pointwise_source(labels, labels->info().dtype, [](std::span<double> values, Index) {
    for (double& value : values) value = std::isnan(value) ? 0 : value + 0.0;
  });
}

void require_labels(const ImageInfo& info, const std::string& subject) {
  // To ask for work on labels is to say which of two possible kinds it is.
  if (info.kind == Kind::labels || !info.kind_certain) return;
  fail(ErrorCode::bad_argument, "{} must be a label map, and is an image because {}; use {} if it is one",
       subject, info.kind_reason, option("kind", "labels"));
}

}  // namespace voxscope

#pragma once

#include <cmath>
#include <cstdint>

#include "ops/sources/masks.h"

// Where each label lies, so that work on one costs only what its box holds.
namespace voxscope {

struct LabelBox {
  double label = 0;
  /// Labels are told apart by their bits, so every dtype is exact.
  std::uint64_t bits = 0;
  Box box;
  Index voxels = 0;

  bool is_background() const { return label == 0 || std::isnan(label); }
};

/// In ascending order. `volume` has one frame and one channel.
std::vector<LabelBox> label_boxes(const Source& labels, const Region& volume, const Context& context);

/// All of one frame and channel.
Region one_volume(const ImageInfo& info, Index frame, Index channel);

/// Some voxels of a box, each marked with 1.
struct Marks {
  explicit Marks(const Box& within) : box(within), flags(voxel_count(within)) {}

  Index offset(Index y, Index z) const {
    return ((z - box[2].begin) * box[1].size() + y - box[1].begin) * box[0].size();
  }
  std::uint8_t* row(Index y, Index z) { return flags.data() + offset(y, z); }
  const std::uint8_t* row(Index y, Index z) const { return flags.data() + offset(y, z); }

  Box box;
  std::vector<std::uint8_t> flags;
};

/// A box of one volume of a label map, in memory.
class LabelBlock {
 public:
  LabelBlock(const Source& labels, const Region& region, const Context& context);

  const Box& box() const { return box_; }
  /// In ascending order.
  std::vector<LabelBox> labels() const;
  /// Adds the voxels that have these bits, or with `others` those that have not. The marks lie in the block.
  void mark(std::uint64_t bits, Marks& marks, bool others = false) const;

 private:
  const std::byte* address(Index x, Index y, Index z) const;

  Box box_;
  Tensor voxels_;
};

/// With 0 in place of NaN, which some tools write as the background.
SourcePtr without_nan(const SourcePtr& labels);

/// Refuses intensities. `subject` starts the message: "the input".
void require_labels(const ImageInfo& info, const std::string& subject);

}  // namespace voxscope

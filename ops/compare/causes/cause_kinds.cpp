#include "ops/compare/causes/causes.h"

namespace voxscope {

const std::vector<CauseKind>& cause_kinds() {
  static const std::vector<CauseKind> kinds{
      {{"flip-x", "flip-y", "flip-z", "flip-channels"}, "The result is the reference with an axis mirrored"},
      {{"axis-swap"},
       "It has its axes in another order, frames and channels included",
       "Check the order of the axes on each side."},
      {{"shift"},
       "It is moved by part of a voxel, by up to 64 along one axis, or by up to 4 along several",
       "Check the padding and the coordinate convention, such as align_corners."},
      {{"gain-offset"},
       "It is the reference times one number plus another, in the whole image or with other numbers in each "
       "channel",
       "Check the scale factors, the divisor of a mean or variance, and epsilon."},
      {{"bias"},
       "It is off by a constant, in the whole image or in each channel, or its small errors have one sign",
       "Check for a missing or doubled bias term, a wrong constant, and the rounding mode."},
      {{"unwritten"},
       "All the mismatches hold one value, and lie in a tail, a box or stretches of memory",
       "Check how the work is split: the last tile, the loop's bounds and the size of the copy back."},
      {{"layout"},
       "It holds the same values in another order in memory: channels last, blocked, or with padded rows or "
       "planes",
       "Check the tensor's format and strides, and make it contiguous before the call."},
      {{"misplaced"},
       "A channel or frame holds the values of another",
       "Check the offset of each channel or batch item, and the order of any concatenation."},
      {{"clamp"},
       "One image is the other, limited to a range, as by a ReLU",
       "Check for a fused activation or a saturating cast on one side only."},
      {{"underflow"},
       "The smallest values became zero",
       "Scale the values up, or keep them in bfloat16 or float32."},
      {{"rounding"}, "One image is the other, rounded to whole numbers"},
      {{"truncation"},
       "One image is the other cut to whole numbers, or one truncates where the other rounds, or the low "
       "bits were dropped to make bfloat16 or float16",
       "Round to nearest in the cast."},
      {{"float16", "bfloat16", "float32"},
       "One image holds only values of that type, within its tolerance of the other"},
      {{"constant"},
       "The result has one value, and the reference does not",
       "Check that the kernel ran, and that the stream was synchronised before the copy."},
      {{"border"},
       "The mismatches keep to the outer 1 to 4 voxels",
       "Check the padding mode, and whether padding counts in an average."},
      {{"slice"},
       "They keep to a few slices, seams, frames or channels",
       "Check the halo and the bounds of the tiles that meet there."},
      {{"mask"},
       "Both hold -infinity, as attention's scores do, but in other places",
       "Check the mask's offset, its diagonal and its padding."},
      {{"non-finite"},
       "NaN or infinity does not match",
       "Look for an overflow, a division by zero, or memory that was never written."},
      {{"geometry"}, "The shapes, spacings, origins, directions or time steps differ"},
  };
  return kinds;
}

}  // namespace voxscope

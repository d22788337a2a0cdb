#pragma once

#include "ops/devices/ascend/estimate.h"
#include "ops/devices/devices.h"

// One image of a step, which has been set up on a stand-in for its input, read with an Offload in the
// Context.
namespace voxscope {

struct StepImage {
  SourcePtr image;
  /// The stand-in that it reads, and what that stands for.
  SourcePtr stand_in;
  SourcePtr input;
};

/// What the image's calls come to. No voxel is read for it.
struct CallTotals {
  /// False if some of its Sources work on the host, of which the rest then says nothing.
  bool is_all_calls = true;
  /// Whether any call does more than move values.
  bool computes = false;
  /// Of the input, as often as they are read.
  Index read_bytes = 0;
  /// Without copies.
  ascend::Estimate estimate;
};

/// Throws the reason if no device can make those calls.
CallTotals survey(const StepImage& step, const Context& context);

struct StepVoxels {
  /// On the device if there is room, and else on the host.
  Tensor voxels;
  Index clipped = 0;
  /// Whether a call computed any of them, and whether NaN or an infinity was used as a fill.
  bool computed = false;
  bool has_special_fill = false;
};

/// Works in slabs, which shrink until they fit the device, and looks for a stop between its calls.
StepVoxels compute_on_device(const StepImage& step, const CallTotals& surveyed, const DeviceChoice& placement,
                             Traffic& traffic, const Context& context);

}  // namespace voxscope

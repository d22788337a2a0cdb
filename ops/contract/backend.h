#pragma once

#include <expected>
#include <string>
#include <variant>

#include "core/data/context.h"
#include "ops/contract/axis_map.h"
#include "ops/contract/grid_sample.h"
#include "ops/contract/is_in.h"
#include "ops/contract/kl_div.h"
#include "ops/contract/linspace.h"
#include "ops/contract/pool.h"
#include "ops/contract/statistics.h"
#include "ops/contract/upsample.h"
#include "ops/contract/warping.h"

namespace [[gnu::visibility("default")]] voxscope {

/// One piece of work, with its inputs and its allocated outputs. The operators come first, with the
/// parameters of their CANN namesakes. The rest are more general, and serve filters and parts of images.
using Call =
    std::variant<Upsample, UpsampleBackward, AdaptiveAvgPool, AdaptiveMaxPool, Var, Kthvalue,
                 IsInScalarTensor, IsInTensorScalar, KlDiv, KlDivBackward, Linspace, GridSample, MapAxes,
                 Cast, VoteAxes, SamplePoints, WindowMax, KthOverAxes, WindowVar, WindowKth, IsInSet>;

/// A device that computes. It is only given calls that are valid.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual const char* name() const = 0;
  /// Yes, or the reason why not.
  virtual std::expected<void, std::string> supports(const Call& call) const = 0;
  virtual void run(const Call& call, const Context& context) const = 0;
  /// Whether a filter should give it whole volumes, and not pieces that suit the cache and the memory limit.
  virtual bool takes_whole_volumes() const { return false; }
};

/// Validates a call, runs it, and records the device in the Counters. A refused call writes nothing.
void execute(const Backend& backend, const Call& call, const Context& context = {});

}  // namespace voxscope

#pragma once

#include "core/pipeline/parameter.h"
#include "ops/contract/upsample.h"

namespace voxscope {

/// The forward operator that the completed settings of upsample, or of its backward pass, stand for. `input`
/// is what that filter reads. The tensors are float32, with the five image axes.
Upsample upsample_call(const Settings& settings, const ImageInfo& input, const Tensor& from,
                       const Tensor& to);

}  // namespace voxscope

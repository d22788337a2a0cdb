#pragma once

#include "ops/contract/backend.h"
#include "ops/sources/neighbourhood.h"
#include "ops/sources/regrid.h"

// A filter's work as operators. They take no window, so a device computes the whole result at once, and
// regions are then read from memory. Whatever a device cannot compute as the CPU does throws the reason.
namespace voxscope {

struct Offload {
  const Backend& backend;
  Context context;

  void run(const Call& call) const;
};

[[noreturn]] void decline(const std::string& reason);

/// Runs `work` from the whole of `input` to the whole of `output`, both as float32, which is the one type
/// that every resampling operator takes. It declines unless float32 holds every input value, so a label that
/// is only picked comes back unchanged.
SourcePtr in_float32(const SourcePtr& input, const ImageInfo& output, bool blends, const Offload& offload,
                     const std::function<void(const Tensor& from, const Tensor& to)>& work);

/// D, H, W of a tensor with the five image axes.
Shape spatial_size(const Tensor& tensor);

/// `input` in a type that Kthvalue and IsIn take on every chip. Integers stay integers.
SourcePtr comparable(const SourcePtr& input);

/// Calls `work` on pieces that cover `over.grid()`. Each column of `values` is the neighbourhood of one voxel
/// of `box`, in storage order.
void for_each_stack(const Neighbourhood& over, const SourcePtr& input, const Offload& offload,
                    const std::function<void(const Region& box, const Tensor& values)>& work);

/// What `sampled_source` and `warped_source` give, computed by `how.offload`.
SourcePtr offloaded_sampling(const SourcePtr& input, const ImageInfo& output,
                             const std::array<Sampling, 3>& samplings, const Regridding& how);
SourcePtr offloaded_warp(const SourcePtr& input, const ImageInfo& output, const Regridding& how);

}  // namespace voxscope

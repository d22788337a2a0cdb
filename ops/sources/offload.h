#pragma once

#include "core/data/source.h"
#include "ops/contract/backend.h"

// How a step's blocks stay on a device from one call to the next. The host cannot touch such a block's
// elements, so only a `call_source` is ever given one. Without an Offload in the Context, everything here
// works on the host.
namespace voxscope {

/// A back end with memory of its own. It takes every call, with tensors on either side.
class Offload : public Backend {
 public:
  std::expected<void, std::string> supports(const Call& /*call*/) const final { return {}; }
  bool takes_whole_volumes() const final { return true; }

  virtual Tensor allocate(DType dtype, const Shape& shape, const Context& context) const = 0;
  virtual bool holds(const Tensor& tensor) const = 0;
  virtual void copy(const Tensor& from, const Tensor& to, const std::vector<int>& mirrored,
                    const Context& context) const = 0;
  virtual void fill(const Tensor& tensor, double value, const Context& context) const = 0;
  /// A region of any Source that is no `call_source`, on either side.
  virtual Tensor fetch(const Source& source, const Region& region, const Context& context) const = 0;
};

/// The context's back end, if it is one.
const Offload* offload_of(const Context& context);

/// A `computed_source` whose function touches its voxels only by `dispatch` and by the functions below.
SourcePtr call_source(ImageInfo info, FillFunction fill);

/// `with_info`, through which blocks can stay on a device.
SourcePtr with_info_on_device(SourcePtr source, ImageInfo info);

// As Tensor's constructor, `read`, `fill`, `copy` and `fill_with`.
Tensor new_block(DType dtype, const Shape& shape, const Context& context);
Tensor read_block(const Source& source, const Region& region, const Context& context);
void fill_block(const Source& source, const Region& region, const Tensor& voxels, const Context& context);
void copy_block(const Tensor& from, const Tensor& to, const std::vector<int>& mirrored,
                const Context& context);
void set_block(const Tensor& voxels, double value, const Context& context);

}  // namespace voxscope

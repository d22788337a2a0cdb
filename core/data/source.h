#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "core/data/context.h"
#include "core/data/image.h"

namespace [[gnu::visibility("default")]] voxscope {

/// An image that never changes and gives any region on request, from any thread. A region read alone has the
/// same bits as that region of the whole.
class Source {
 public:
  explicit Source(ImageInfo info);
  virtual ~Source() = default;

  const ImageInfo& info() const { return info_; }
  /// Never given to another Source, so it stands for the content.
  Index id() const { return id_; }

  /// The voxels of `region`, with any strides. They may be shared: do not write to them.
  virtual Tensor read(const Region& region, const Context& context) const;
  /// The same, into `voxels`, which has the region's shape.
  virtual void fill(const Region& region, const Tensor& voxels, const Context& context) const = 0;
  /// Whether `read` only makes a view, so that a region of any size costs nothing.
  virtual bool is_in_memory() const { return false; }
  /// Shapes that have no voxels of their own, such as contours, drawn afresh on `grid`. Null for all else.
  virtual std::shared_ptr<const Source> drawn_on(const Grid& /*grid*/) const { return nullptr; }

 private:
  ImageInfo info_;
  Index id_;
};

using SourcePtr = std::shared_ptr<const Source>;
using FillFunction = std::function<void(const Region& region, const Tensor& voxels, const Context& context)>;

/// Voxels that are in memory, for which `reservation` may have been made. Reading them copies nothing.
SourcePtr array_source(const Image& image, std::shared_ptr<void> reservation = {});

/// Voxels that `fill` computes when they are asked for.
SourcePtr computed_source(ImageInfo info, FillFunction fill);

/// Only a description, for a filter that takes nothing but the grid. Reading it is a bug.
SourcePtr grid_source(ImageInfo info);

/// The same voxels under another description, which has the same shape and dtype.
SourcePtr with_info(SourcePtr source, ImageInfo info);

/// The same voxels, but what happens in computing them counts in `counters`, or nowhere, whoever reads them.
/// They are another step's work, so they do not go to the reader's back end either.
SourcePtr counted_in(const SourcePtr& source, std::shared_ptr<Counters> counters);

/// All of `region` in `voxels`, a slab at a time, so that no step before `source` is ever held whole.
void fill_in_slabs(const Source& source, const Region& region, const Tensor& voxels, const Context& context);

/// How many voxels to work on at a time: enough to occupy every thread, and little beside a scan. It does not
/// follow the memory limit, since sums are grouped by slab and must not depend on that.
Index slab_voxels(DType dtype);

/// Calls `visit` on contiguous slabs that cover `region` in storage order, and reports progress.
void for_each_slab(const Source& source, const Region& region, const Context& context,
                   const std::function<void(const Region& slab, const Tensor& voxels)>& visit);

}  // namespace voxscope

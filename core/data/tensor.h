#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/data/dtype.h"
#include "core/data/region.h"

namespace [[gnu::visibility("default")]] voxscope {

struct Context;

/// A view of shared storage. Copies and views share the elements, and `const` covers the view alone: whoever
/// allocates a tensor fills it, and nobody writes to it after it is handed on.
class Tensor {
 public:
  /// A null tensor, which is not the same as one with no elements.
  Tensor() = default;

  /// Contiguous and uninitialised. Refuses a size beyond the machine's memory.
  Tensor(DType dtype, Shape shape);

  /// Memory that `first` keeps alive for its owner, with strides in elements.
  static Tensor wrap(DType dtype, Shape shape, Shape strides, std::shared_ptr<std::byte> first);

  /// Each of `values`, which must fit `dtype`, in row-major order.
  static Tensor of(DType dtype, Shape shape, const std::vector<double>& values);

  explicit operator bool() const { return storage_ != nullptr; }
  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  /// In elements, and never negative.
  const Shape& strides() const { return strides_; }
  int rank() const { return static_cast<int>(shape_.size()); }
  Index extent(int axis) const { return shape_[axis]; }
  Index stride(int axis) const { return strides_[axis]; }
  Index count() const;
  Index byte_size() const { return count() * size_of(dtype_); }
  bool is_contiguous() const;

  /// The element `offset` elements after the first.
  std::byte* address(Index offset = 0) const { return storage_.get() + (offset_ + offset) * element_size_; }
  template <class T>
  T* data() const {
    return reinterpret_cast<T*>(address());
  }
  /// The bytes of a contiguous tensor.
  std::span<std::byte> bytes() const;

  /// Any view of the same storage, starting `offset` elements after this one. Refuses to leave the storage.
  Tensor view(Shape shape, Shape strides, Index offset = 0) const;
  Tensor slice(int axis, Span span) const;
  Tensor crop(const Region& region) const;
  /// Axis `i` of the result is axis `order[i]` of this tensor.
  Tensor permute(const std::vector<int>& order) const;
  /// The same elements in row-major order. A view if this tensor is contiguous, and a copy otherwise.
  Tensor reshape(Shape shape) const;
  /// A view with a new axis of extent 1 at `axis`.
  Tensor insert_axis(int axis) const;
  /// This tensor if it is contiguous, and a copy otherwise.
  Tensor contiguous() const;

  /// Every element in row-major order. For small tensors: a double takes eight bytes.
  std::vector<double> values() const;

 private:
  DType dtype_ = DType::uint8;
  Index element_size_ = 1;
  Shape shape_;
  Shape strides_;
  std::shared_ptr<std::byte> storage_;
  Index capacity_ = 0;
  Index offset_ = 0;
};

Index element_count(const Shape& shape);
Shape row_major_strides(const Shape& shape);

/// "(2, 3, 4)".
std::string describe(const Shape& shape);

/// Copies between tensors of one dtype and shape, whatever their strides, reversing the axes in `mirrored`.
void copy(const Tensor& from, const Tensor& to, const std::vector<int>& mirrored = {});
/// The same on the context's threads.
void copy(const Tensor& from, const Tensor& to, const std::vector<int>& mirrored, const Context& context);

/// Sets every element to `value`, which must fit the dtype.
void fill_with(const Tensor& tensor, double value);

}  // namespace voxscope

#pragma once

#include <array>
#include <functional>
#include <vector>

#include "core/data/context.h"
#include "core/data/tensor.h"

namespace voxscope::cpu {

/// The longest run that a kernel handles at once: its buffers stay in the first-level cache.
constexpr Index run_length = 2048;

template <class T>
using Run = std::array<T, run_length>;

/// Room for a run of any dtype.
struct alignas(64) RawRun : std::array<std::byte, 16 * run_length> {};

/// Some of a tensor's axes as one row-major line, whatever their strides. Kernels see it a run at a time.
/// `base` moves the whole line by that many elements: it is the offset along the other axes.
class Flat {
 public:
  Flat(const Tensor& tensor, Span axes);
  explicit Flat(const Tensor& tensor) : Flat(tensor, {0, tensor.rank()}) {}

  DType dtype() const { return tensor_.dtype(); }
  Index count() const { return count_; }
  Index offset(Index element) const;
  const std::byte* address(Index element, Index base) const {
    return tensor_.address(base + offset(element));
  }
  void offsets(Span run, Index* each) const;

  /// The run's elements side by side: in place if they are so already, and otherwise in `room`.
  const std::byte* read(Span run, RawRun& room, Index base = 0) const;
  /// The same as float or double, which must hold the dtype.
  template <class Wide>
  const Wide* read_wide(Span run, Run<Wide>& room, Index base = 0) const;

  void write(Span run, const void* elements) const;
  /// Rounds to the dtype. A float overflows to infinity.
  template <class Wide>
  void write_wide(Span run, const Wide* values) const;
  /// Copies the elements of `source`, which has this dtype, that lie at `offsets`.
  void write_picked(Span run, const Tensor& source, const Index* offsets) const;
  /// As int32 or int64.
  void write_indices(Span run, const Index* indices) const;

 private:
  struct Axis {
    Index extent;
    Index stride;
  };

  template <class Visit>
  void for_each_stretch(Span run, const Visit& visit) const;

  Tensor tensor_;
  Index element_size_;
  Index count_ = 1;
  std::vector<Axis> axes_;  // Fastest first, and joined where one continues another.
};

/// Calls `visit(float{})` if that holds every one of `dtypes`, and otherwise `visit(double{})`.
template <class Visit>
void visit_wide(std::initializer_list<DType> dtypes, const Visit& visit) {
  for (const DType dtype : dtypes) {
    if (!holds_exactly(DType::float32, dtype)) return visit(double{});
  }
  visit(float{});
}

/// About as many elements as make a task worth a thread's while.
constexpr Index task_length = 64 * run_length;

/// Calls `task` on all threads with the consecutive pieces of [0, count), each `step` long but the last.
void for_each_piece(Index count, Index step, const Context& context, const std::function<void(Span)>& task);

/// The same with runs, which are handed out a task at a time.
void for_each_run(Index count, const Context& context, const std::function<void(Span)>& task);

}  // namespace voxscope::cpu

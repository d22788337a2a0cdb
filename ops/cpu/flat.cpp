#include "ops/cpu/flat.h"

#include <algorithm>
#include <cstring>

#include "ops/cpu/rows.h"

namespace voxscope::cpu {
namespace {

// With the size a constant, copying an element is one move.
template <class Visit>
void visit_size(Index size, const Visit& visit) {
  // clang-format off
  switch (size) {
    case 1: return visit(std::integral_constant<Index, 1>{});
    case 2: return visit(std::integral_constant<Index, 2>{});
    case 4: return visit(std::integral_constant<Index, 4>{});
    case 8: return visit(std::integral_constant<Index, 8>{});
    default: return visit(std::integral_constant<Index, 16>{});
  }
  // clang-format on
}

void copy_strided(const std::byte* from, Index from_stride, std::byte* to, Index to_stride, Index count,
                  Index element_size) {
  if (from_stride == 1 && to_stride == 1) {
    std::memcpy(to, from, count * element_size);
    return;
  }
  visit_size(element_size, [=](auto size) {
    for (Index i = 0; i < count; ++i)
      std::memcpy(to + i * to_stride * size, from + i * from_stride * size, size);
  });
}

}  // namespace

Flat::Flat(const Tensor& tensor, Span axes) : tensor_(tensor), element_size_(size_of(tensor.dtype())) {
  for (auto axis = static_cast<int>(axes.end - 1); axis >= axes.begin; --axis) {
    const Axis next{tensor.extent(axis), tensor.stride(axis)};
    count_ *= next.extent;
    if (next.extent <= 1) continue;
    if (!axes_.empty() && axes_.back().extent * axes_.back().stride == next.stride) {
      axes_.back().extent *= next.extent;
    } else {
      axes_.push_back(next);
    }
  }
  if (axes_.empty()) axes_.push_back({1, 1});
}

Index Flat::offset(Index element) const {
  Index sum = 0;
  for (const Axis& axis : std::span(axes_).first(axes_.size() - 1)) {
    sum += element % axis.extent * axis.stride;
    element /= axis.extent;
  }
  return sum + element * axes_.back().stride;
}

// A stretch is a part of the run along the fastest axis. `visit` takes its offset and its place in the run.
template <class Visit>
void Flat::for_each_stretch(Span run, const Visit& visit) const {
  const Index extent = axes_.front().extent;
  Index left_in_axis = extent - run.begin % extent;
  for (Index done = 0; done < run.size(); left_in_axis = extent) {
    const Span stretch{done, std::min(done + left_in_axis, run.size())};
    visit(offset(run.begin + done), stretch);
    done = stretch.end;
  }
}

void Flat::offsets(Span run, Index* each) const {
  for_each_stretch(run, [each, stride = axes_.front().stride](Index first, Span stretch) {
    for (Index i = stretch.begin; i < stretch.end; ++i, first += stride) each[i] = first;
  });
}

const std::byte* Flat::read(Span run, RawRun& room, Index base) const {
  const Index stride = axes_.front().stride;
  const std::byte* elements = room.data();
  for_each_stretch(run, [&](Index first, Span stretch) {
    const std::byte* from = tensor_.address(base + first);
    if (stride == 1 && stretch.size() == run.size()) {
      elements = from;
    } else {
      copy_strided(from, stride, room.data() + stretch.begin * element_size_, 1, stretch.size(),
                   element_size_);
    }
  });
  return elements;
}

template <class Wide>
const Wide* Flat::read_wide(Span run, Run<Wide>& room, Index base) const {
  RawRun raw;
  const std::byte* elements = read(run, raw, base);
  if (elements != raw.data() && dtype() == dtype_of<Wide>) return reinterpret_cast<const Wide*>(elements);
  widen_row(dtype(), elements, run.size(), room.data());
  return room.data();
}

void Flat::write(Span run, const void* elements) const {
  for_each_stretch(run, [&](Index first, Span stretch) {
    copy_strided(static_cast<const std::byte*>(elements) + stretch.begin * element_size_, 1,
                 tensor_.address(first), axes_.front().stride, stretch.size(), element_size_);
  });
}

template <class Wide>
void Flat::write_wide(Span run, const Wide* values) const {
  if (dtype() == dtype_of<Wide>) return write(run, values);
  RawRun raw;
  narrow_row(values, run.size(), dtype(), false, raw.data());
  write(run, raw.data());
}

void Flat::write_picked(Span run, const Tensor& source, const Index* offsets) const {
  RawRun raw;
  visit_size(element_size_, [&, from = source.address()](auto size) {
    for (Index i = 0; i < run.size(); ++i) std::memcpy(raw.data() + i * size, from + offsets[i] * size, size);
  });
  write(run, raw.data());
}

void Flat::write_indices(Span run, const Index* indices) const {
  if (dtype() == DType::int64) return write(run, indices);
  Run<std::int32_t> narrow;
  std::copy_n(indices, run.size(), narrow.begin());
  write(run, narrow.data());
}

template const float* Flat::read_wide(Span, Run<float>&, Index) const;
template const double* Flat::read_wide(Span, Run<double>&, Index) const;
template void Flat::write_wide(Span, const float*) const;
template void Flat::write_wide(Span, const double*) const;

void for_each_piece(Index count, Index step, const Context& context, const std::function<void(Span)>& task) {
  parallel_for(divide_up(count, step), context,
               [&](Index i) { task({i * step, std::min(count, (i + 1) * step)}); });
}

void for_each_run(Index count, const Context& context, const std::function<void(Span)>& task) {
  for_each_piece(count, task_length, context, [&](Span piece) {
    for (const Span& run : pieces(piece, run_length)) task(run);
  });
}

}  // namespace voxscope::cpu

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

#include "core/data/context.h"
#include "core/data/tensor.h"

namespace voxscope {
namespace {

struct CopyAxis {
  Index extent;
  Index from_step;  // In bytes.
  Index to_step;
};

// In the order in which `to` is stored. Axes that follow each other in both tensors are merged, so that the
// innermost run is as long as it can be.
std::vector<CopyAxis> copy_axes(const Tensor& from, const Tensor& to, const std::vector<int>& mirrored) {
  const Index size = size_of(from.dtype());
  std::vector<CopyAxis> axes;
  axes.reserve(from.rank() + 1);
  for (int axis = 0; axis < from.rank(); ++axis) {
    const Index direction = std::ranges::contains(mirrored, axis) ? -1 : 1;
    if (from.extent(axis) > 1)
      axes.push_back({from.extent(axis), direction * from.stride(axis) * size, to.stride(axis) * size});
  }
  if (axes.empty()) axes.push_back({1, size, size});
  std::ranges::sort(axes, std::greater{}, &CopyAxis::to_step);
  for (Index i = std::ssize(axes) - 1; i > 0; --i) {
    const auto [extent, from_step, to_step] = axes[i];
    if (axes[i - 1].from_step != from_step * extent || axes[i - 1].to_step != to_step * extent) continue;
    axes[i].extent *= axes[i - 1].extent;
    axes.erase(axes.begin() + i - 1);
  }
  return axes;
}

// If `from` runs fastest along another axis than `to`, puts that axis next to last and returns true.
bool pair_fastest_axes(std::vector<CopyAxis>& axes) {
  const auto fastest =
      std::ranges::min_element(axes, {}, [](const CopyAxis& axis) { return std::abs(axis.from_step); });
  if (fastest->from_step == 0 || fastest + 1 == axes.end()) return false;
  std::rotate(fastest, fastest + 1, axes.end() - 1);
  return true;
}

template <class Element>
void copy_row(CopyAxis axis, const std::byte* from, std::byte* to) {
  constexpr Index size = sizeof(Element);
  if (axis.from_step == size && axis.to_step == size) {
    std::memcpy(to, from, axis.extent * size);
    return;
  }
  Index i = 0;
  // A vector at a time, for a mirror or a fill.
  constexpr Index lanes = 16 / size;
  std::array<Element, lanes> run;
  if (axis.from_step == -size && axis.to_step == size) {
    for (; i + lanes <= axis.extent; i += lanes) {
      std::array<Element, lanes> stored;
      std::memcpy(&stored, from - (i + lanes - 1) * size, sizeof stored);
      for (Index lane = 0; lane < lanes; ++lane) run[lane] = stored[lanes - 1 - lane];
      std::memcpy(to + i * size, &run, sizeof run);
    }
  } else if (axis.from_step == 0 && axis.to_step == size) {
    for (Element& element : run) std::memcpy(&element, from, size);
    for (; i + lanes <= axis.extent; i += lanes) std::memcpy(to + i * size, &run, sizeof run);
  }
#pragma GCC unroll 4
  for (; i < axis.extent; ++i) std::memcpy(to + i * axis.to_step, from + i * axis.from_step, size);
}

// `from` runs along `across`, and `to` runs along `along`.
template <class Element>
void transpose(CopyAxis across, CopyAxis along, const std::byte* from, std::byte* to) {
  constexpr Index size = sizeof(Element);
  constexpr Index side = size > 4 ? 16 : 64;
  if (std::min(across.extent, along.extent) < 8) {
    // Colours are parted or interleaved.
    if (along.extent < across.extent) std::swap(across, along);
    for (Index first = 0; first < along.extent; first += side * side) {
      for (Index i = 0; i < across.extent; ++i) {
        copy_row<Element>({std::min(side * side, along.extent - first), along.from_step, along.to_step},
                          from + first * along.from_step + i * across.from_step,
                          to + first * along.to_step + i * across.to_step);
      }
    }
    return;
  }
  // Rows that are a power of two apart evict each other from the cache, so a tile is staged.
  std::array<std::byte, side * side * size> tile;
  for (Index i = 0; i < across.extent; i += side) {
    for (Index j = 0; j < along.extent; j += side) {
      const Index rows = std::min(side, across.extent - i);
      const Index columns = std::min(side, along.extent - j);
      for (Index column = 0; column < columns; ++column) {
        copy_row<Element>({rows, across.from_step, size},
                          from + i * across.from_step + (j + column) * along.from_step,
                          &tile[column * side * size]);
      }
      for (Index row = 0; row < rows; ++row) {
        copy_row<Element>({columns, side * size, along.to_step}, &tile[row * size],
                          to + (i + row) * across.to_step + j * along.to_step);
      }
    }
  }
}

template <class Element>
void copy_elements(std::span<const CopyAxis> axes, bool transposes, const std::byte* from, std::byte* to) {
  if (axes.size() == 1) return copy_row<Element>(axes[0], from, to);
  if (axes.size() == 2 && transposes) return transpose<Element>(axes[0], axes[1], from, to);
  const auto [extent, from_step, to_step] = axes.front();
  for (Index i = 0; i < extent; ++i)
    copy_elements<Element>(axes.subspan(1), transposes, from + i * from_step, to + i * to_step);
}

}  // namespace

void copy(const Tensor& from, const Tensor& to, const std::vector<int>& mirrored) {
  if (from.dtype() != to.dtype() || from.shape() != to.shape()) {
    throw std::logic_error("a copy must keep the dtype and the shape");
  }
  if (from.count() == 0) return;
  std::vector<CopyAxis> axes = copy_axes(from, to, mirrored);
  const bool transposes = pair_fastest_axes(axes);
  Index first = 0;
  for (const int axis : mirrored) first += (from.extent(axis) - 1) * from.stride(axis);
  const auto copy_as = [&]<class Element>(Element) {
    copy_elements<Element>(axes, transposes, from.address(first), to.address());
  };
  // clang-format off
  switch (size_of(from.dtype())) {
    case 1: return copy_as(std::uint8_t{});
    case 2: return copy_as(std::uint16_t{});
    case 4: return copy_as(std::uint32_t{});
    case 8: return copy_as(std::uint64_t{});
    default: return copy_as(std::array<std::uint64_t, 2>{});
  }
  // clang-format on
}

void copy(const Tensor& from, const Tensor& to, const std::vector<int>& mirrored, const Context& context) {
  constexpr Index task_bytes = Index{1} << 20;
  if (to.byte_size() < 2 * task_bytes || from.shape() != to.shape()) return copy(from, to, mirrored);
  // The cut must leave long rows on both sides.
  int axis = 0;
  const auto row_length = [&](int along) {
    return to.extent(along) == 1 ? -1 : std::min(to.stride(along), from.stride(along));
  };
  for (int other = 1; other < to.rank(); ++other) axis = row_length(other) > row_length(axis) ? other : axis;
  const Index extent = to.extent(axis);
  const std::vector<Span> parts = pieces({0, extent}, divide_up(extent, to.byte_size() / task_bytes));
  parallel_for(std::ssize(parts), context, [&](Index i) {
    const Span turned{extent - parts[i].end, extent - parts[i].begin};
    copy(from.slice(axis, std::ranges::contains(mirrored, axis) ? turned : parts[i]),
         to.slice(axis, parts[i]), mirrored);
  });
}

}  // namespace voxscope

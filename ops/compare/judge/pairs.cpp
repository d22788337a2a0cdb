#include "ops/compare/judge/pairs.h"

#include <algorithm>
#include <atomic>
#include <random>

#include "ops/cpu/flat.h"
#include "ops/cpu/rows.h"

namespace voxscope {
namespace {

constexpr Index block_voxels = 1 << 18;

Tensor with_adjacent_x(const Tensor& voxels) {
  return voxels.stride(x_axis) == 1 ? voxels : voxels.contiguous();
}

template <class Wide>
const Wide* widened(const Tensor& voxels, const Position& first, Index count, cpu::Run<Wide>& room) {
  const std::byte* elements = voxels.address(offset_of(voxels, first));
  if (voxels.dtype() == (sizeof(Wide) == 4 ? DType::float32 : DType::float64))
    return reinterpret_cast<const Wide*>(elements);
  cpu::widen_row(voxels.dtype(), elements, count, room.data());
  return room.data();
}

}  // namespace

bool next_row(const Region& region, Position& position) {
  for (int axis = y_axis; axis >= 0; --axis) {
    if (++position[axis] < region[axis].end) return true;
    position[axis] = region[axis].begin;
  }
  return false;
}

void PairBlock::for_each_run(const std::function<void(const PairRun&)>& visit,
                             const std::function<bool(const FloatRun&)>& shortcut) const {
  const Tensor ours = with_adjacent_x(result);
  const Tensor theirs = with_adjacent_x(reference);
  const bool rounded =
      !holds_exactly(DType::float64, result.dtype()) || !holds_exactly(DType::float64, reference.dtype());
  const bool in_float = shortcut && holds_exactly(DType::float32, result.dtype()) &&
                        holds_exactly(DType::float32, reference.dtype());
  alignas(64) cpu::Run<float> float_results;
  alignas(64) cpu::Run<float> float_references;
  alignas(64) cpu::Run<double> results;
  alignas(64) cpu::Run<double> references;
  alignas(64) cpu::Run<double> gaps;
  std::vector<ExactNumber> exact_results(rounded ? cpu::run_length : 0);
  std::vector<ExactNumber> exact_references(exact_results);
  const std::vector<Span> runs = pieces(region[x_axis], cpu::run_length);
  Position first;
  std::ranges::transform(region, first.begin(), &Span::begin);
  do {
    for (const Span& run : runs) {
      first[x_axis] = run.begin;
      const Position local = inside(region, first);
      const Index volume = first[frame_axis] * channels + first[channel_axis];
      if (in_float && shortcut({first, volume, run.size(), widened(ours, local, run.size(), float_results),
                                widened(theirs, local, run.size(), float_references)}))
        continue;
      if (rounded) {
        exact_values(ours, local, std::span(exact_results).first(run.size()));
        exact_values(theirs, local, std::span(exact_references).first(run.size()));
        for (Index i = 0; i < run.size(); ++i) gaps[i] = exact_results[i].minus(exact_references[i]);
      }
      visit({first, volume, run.size(), widened(ours, local, run.size(), results),
             widened(theirs, local, run.size(), references), rounded ? gaps.data() : nullptr});
    }
  } while (next_row(region, first));
}

void for_each_pair_slab(const Source& result, const Source& reference, const Region& region,
                        const Context& context,
                        const std::function<bool(const std::vector<PairBlock>&)>& visit) {
  const std::vector<Region> boxes = slabs(region, slab_voxels(DType::float32));
  for (double done = 0; const Region& slab : boxes) {
    context.check_stop();
    const Tensor results = result.read(slab, context.silent());
    const Tensor references = reference.read(slab, context.silent());
    std::vector<PairBlock> blocks;
    for (const Region& block : slabs(slab, block_voxels)) {
      const Region local = relative_to(slab, block);
      blocks.push_back({block, results.crop(local), references.crop(local), result.info().channels});
    }
    if (!visit(blocks)) return;
    context.report(++done / static_cast<double>(boxes.size()));
  }
}

bool all_runs(const Source& result, const Source& reference, const Context& context,
              const std::function<bool(const PairRun&)>& holds) {
  std::atomic<bool> all = true;
  for_each_pair_slab(result, reference, result.info().region(), context.silent(), [&](const auto& blocks) {
    parallel_for(std::ssize(blocks), context.silent(), [&](Index i) {
      if (!all) return;
      blocks[i].for_each_run([&](const PairRun& run) {
        if (all && !holds(run)) all = false;
      });
    });
    return all.load();
  });
  return all;
}

std::vector<Region> sample_runs(const Region& region, Index budget) {
  if (voxel_count(region) <= budget) return {region};
  const Index length = std::min<Index>(region[x_axis].size(), 128);
  std::vector<Region> runs(std::clamp<Index>(budget / length, 1, 1024));
  std::mt19937_64 random(1);
  for (Region& run : runs) {
    for (int axis = 0; axis < image_rank; ++axis) {
      const Index extent = axis == x_axis ? length : 1;
      const auto first =
          region[axis].begin + static_cast<Index>(random() % (region[axis].size() - extent + 1));
      run[axis] = {first, first + extent};
    }
  }
  return runs;
}

Region region_at(const Position& position) {
  Region region;
  for (int axis = 0; axis < image_rank; ++axis) region[axis] = {position[axis], position[axis] + 1};
  return region;
}

ExactNumber exact_value(const Source& source, const Position& position, const Context& context) {
  ExactNumber value = 0;
  exact_values(source.read(region_at(position), context.silent()), {}, {&value, 1});
  return value;
}

void exact_values(const Tensor& voxels, const Position& first, std::span<ExactNumber> values) {
  visit_real(voxels.dtype(), [&]<class T>(T) {
    using Wide = std::conditional_t<std::is_integral_v<T>, T, double>;
    const T* elements = voxels.data<T>() + offset_of(voxels, first);
    const Index stride = voxels.stride(x_axis);
    for (Index i = 0; i < std::ssize(values); ++i) values[i] = static_cast<Wide>(elements[i * stride]);
  });
}

Index offset_of(const Tensor& voxels, const Position& position) {
  Index offset = 0;
  for (int axis = 0; axis < image_rank; ++axis) offset += position[axis] * voxels.stride(axis);
  return offset;
}

Position inside(const Region& region, Position position) {
  for (int axis = 0; axis < image_rank; ++axis) position[axis] -= region[axis].begin;
  return position;
}

std::string axis_name(int image_axis) {
  return std::array{"frame", "channel", "z", "y", "x"}.at(image_axis);
}

}  // namespace voxscope

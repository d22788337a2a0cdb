#include <mutex>
#include <numeric>

#include "ops/cpu/ballot.h"
#include "ops/sources/piecewise.h"
#include "ops/sources/sources.h"

namespace voxscope {
namespace {

void apply_to(const ValueFunction& change, const Tensor& block, Index channel, const Tensor& voxels,
              const Context& context) {
  const Tensor values(DType::float64, block.shape());
  dispatch(Cast{block, values}, context);
  change({values.data<double>(), static_cast<std::size_t>(values.count())}, channel);
  dispatch(Cast{values, voxels}, context);
}

template <class Code, class Bits>
void look_up(const Code* __restrict codes, Index count, const Bits* __restrict table,
             Bits* __restrict results) {
#pragma GCC unroll 8
  for (Index i = 0; i < count; ++i) results[i] = table[codes[i]];
}

// A table of bytes that is one value on a stretch of codes, which may wrap around, and another elsewhere. A
// threshold's is, and comparing is quicker than looking up.
struct Band {
  std::uint16_t first;
  std::uint16_t count;
  std::uint8_t inside;
  std::uint8_t outside;

  static std::optional<Band> of(std::span<const std::uint8_t> table) {
    std::vector<std::size_t> changes;
    for (std::size_t i = 0; i < table.size() && changes.size() < 3; ++i) {
      if (table[i] != table[i == 0 ? table.size() - 1 : i - 1]) changes.push_back(i);
    }
    if (changes.size() != 2) return std::nullopt;
    return Band(changes[0], changes[1] - changes[0], table[changes[0]], table[changes[1]]);
  }
};

template <class Code>
void compare_with(const Band band, const Code* __restrict codes, Index count,
                  std::uint8_t* __restrict results) {
  for (Index i = 0; i < count; ++i)
    results[i] =
        static_cast<Code>(codes[i] - band.first) < static_cast<Code>(band.count) ? band.inside : band.outside;
}

// A large image of 8 or 16 bits has far more voxels than values, so each value is changed only once.
class ValueTables {
 public:
  ValueTables(const ImageInfo& input, DType output, ValueFunction change)
      : input_(input.dtype), output_(output), change_(std::move(change)) {
    const bool is_narrow = is_integer(input_) && size_of(input_) <= 2 && !is_complex(output);
    if (is_narrow && voxel_count(input.region()) / input.channels >= Index{16} << 8 * size_of(input_))
      tables_ = std::vector<Table>(std::min<Index>(input.channels, 8));
  }

  bool looks_up() const { return !tables_.empty(); }

  void apply(const Tensor& block, Index channel, const Tensor& voxels, const Context& context) {
    const Tensor table =
        channel < std::ssize(tables_) && context.backend == nullptr ? table_of(channel) : Tensor();
    if (!table) return apply_to(change_, block, channel, voxels, context);
    const Tensor codes = block.contiguous();
    const Tensor results = voxels.is_contiguous() ? voxels : Tensor(output_, voxels.shape());
    cpu::visit_bits(output_, [&]<class Bits>(Bits) {
      const auto change = [&](const auto* from) {
        const std::optional<Band>& band = tables_[channel].band;
        band ? compare_with(*band, from, codes.count(), results.data<std::uint8_t>())
             : look_up(from, codes.count(), table.data<Bits>(), results.data<Bits>());
      };
      size_of(input_) == 1 ? change(codes.data<std::uint8_t>()) : change(codes.data<std::uint16_t>());
    });
    if (!voxels.is_contiguous()) copy(results, voxels);
  }

 private:
  struct Table {
    std::once_flag made;
    Tensor results;
    std::optional<Band> band;
  };

  // Null if a result would be clipped, since each voxel that is must be counted.
  Tensor table_of(Index channel) {
    Table& table = tables_[channel];
    std::call_once(table.made, [&] {
      const Tensor codes(input_, {Index{1} << 8 * size_of(input_)});
      cpu::visit_bits(input_, [&]<class Code>(Code) {
        std::iota(codes.data<Code>(), codes.data<Code>() + codes.count(), Code{0});
      });
      const Tensor results(output_, codes.shape());
      Counters counters;
      apply_to(change_, codes, channel, results, {.counters = &counters});
      if (counters.clipped == 0) table.results = results;
      if (size_of(output_) == 1)
        table.band = Band::of(std::span(results.data<std::uint8_t>(), results.count()));
    });
    return table.results;
  }

  DType input_;
  DType output_;
  ValueFunction change_;
  std::vector<Table> tables_;
};

}  // namespace

SourcePtr pointwise_source(SourcePtr input, const ImageInfo& output, ValueFunction change) {
  auto compute = [tables = std::make_shared<ValueTables>(input->info(), output.dtype, std::move(change))](
                     const Region& region, const Tensor& block, const Tensor& voxels,
                     const Context& context) {
    const Region all = relative_to(region, region);
    const Index volume = voxel_count(all) / (all[frame_axis].size() * all[channel_axis].size());
    // No piece is larger than a volume, so none spans two channels.
    const std::vector<Region> parts =
        slabs(all, std::min<Index>(volume, tables->looks_up() ? 1 << 17 : 1 << 15));
    parallel_for(std::ssize(parts), context, [&](Index i) {
      tables->apply(block.crop(parts[i]), region[channel_axis].begin + parts[i][channel_axis].begin,
                    voxels.crop(parts[i]), context);
    });
  };
  return piecewise_source(std::move(input), output, {}, std::move(compute));
}

SourcePtr pointwise_source(const SourcePtr& input, DType dtype, ValueFunction change) {
  ImageInfo output = input->info();
  output.dtype = dtype;
  return pointwise_source(input, output, std::move(change));
}

}  // namespace voxscope

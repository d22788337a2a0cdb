#include "ops/recognise/patches.h"

#include <algorithm>
#include <numbers>
#include <numeric>

namespace voxscope {
namespace {

constexpr Index sampled_cells = Index{1} << 18;
constexpr Index patch_cells = Index{1} << 12;
constexpr Index glanced_patches = 24;
constexpr Index glanced_patch_cells = 64;

// An image's cells, cut into tiles that are about as long as they are wide.
class Tiles {
 public:
  /// Without a scan of the values, each voxel is a cell.
  Tiles(const Source& image, const ValueScan* found, Index tile_cells)
      : image_(image), found_(found), colours_(image.info().colour ? image.info().channels : 1) {
    for (int axis = 0; axis < 3; ++axis)
      cells_[axis] = found != nullptr ? std::ssize(found->copies[axis]) : image.info().size[axis];
    for (Index side = 2; side_ != cells_ && side_[0] * side_[1] * side_[2] < tile_cells; side *= 2)
      side_ = {std::min(side, cells_[0]), std::min(side, cells_[1]), std::min(side, cells_[2])};
    count_ = image.info().frames * image.info().channels / colours_;
    for (int axis = 0; axis < 3; ++axis) count_ *= divide_up(cells_[axis], side_[axis]);
    stride_ = static_cast<Index>(static_cast<double>(count_) / std::numbers::phi);
    while (std::gcd(stride_, count_) != 1) ++stride_;
  }

  Index count() const { return count_; }

  /// Steps of the golden ratio visit every tile, and fall in with no row or slice.
  Index after(Index tile) const { return (tile + stride_) % count_; }

  /// The patch of a tile, still without values.
  Patch place(Index tile) const {
    Patch patch;
    for (int axis = 0; axis < 3; ++axis) {
      const Index tiles = divide_up(cells_[axis], side_[axis]);
      const Index begin = tile % tiles * side_[axis];
      const Index end = std::min(begin + side_[axis], cells_[axis]);
      const Index first = patch.corner[axis] = std::max<Index>(0, begin - 1);
      patch.core[axis] = {begin - first, end - first};
      for (Index cell = first; cell < std::min(end + 1, cells_[axis]); ++cell)
        patch.planes[axis].push_back(found_ != nullptr ? found_->copies[axis][cell] : Span{cell, cell + 1});
      tile /= tiles;
    }
    patch.volume = tile;
    return patch;
  }

  bool has_busy_row(const Patch& patch) const {
    const Index3& size = image_.info().size;
    for (Index channel = patch.volume * colours_; channel < (patch.volume + 1) * colours_; ++channel) {
      for (const Span& z : patch.planes[2]) {
        const auto is_busy = [&](const Span& y) {
          return found_->busy_rows[(channel * size[2] + z.begin) * size[1] + y.begin];
        };
        if (std::ranges::any_of(patch.planes[1], is_busy)) return true;
      }
    }
    return false;
  }

  void read(Patch& patch, const Context& context) const {
    context.check_stop();
    Region box = box_of(patch);
    // Cells can be large, and then only the rows that stand for them are read from a disk.
    const bool at_once = image_.is_in_memory() || voxel_count(box) <= 64 * patch_cells;
    const Region all = box;
    Tensor voxels = at_once ? image_.read(all, context.silent()) : Tensor();
    for (const Span& z : patch.planes[2]) {
      for (const Span& y : patch.planes[1]) {
        if (!at_once) {
          box[z_axis] = {z.begin, z.begin + 1};
          box[y_axis] = {y.begin, y.begin + 1};
          voxels = image_.read(box, context.silent());
        }
        add_row(voxels,
                (z.begin - box[z_axis].begin) * voxels.stride(z_axis) +
                    (y.begin - box[y_axis].begin) * voxels.stride(y_axis),
                patch);
      }
    }
  }

 private:
  Region box_of(const Patch& patch) const {
    const Index frame = patch.volume * colours_ / image_.info().channels;
    const Index channel = patch.volume * colours_ % image_.info().channels;
    Region box{{{frame, frame + 1}, {channel, channel + colours_}}};
    for (int axis = 0; axis < 3; ++axis)
      box[tensor_axis(axis)] = {patch.planes[axis].front().begin, patch.planes[axis].back().begin + 1};
    return box;
  }

  void add_row(const Tensor& voxels, Index offset, Patch& patch) const {
    constexpr double colour_base = 4099;
    visit_real(voxels.dtype(), [&]<class T>(T) {
      const T* row = voxels.data<T>() + offset;
      for (const Span& x : patch.planes[0]) {
        const T* voxel = row + (x.begin - patch.planes[0].front().begin) * voxels.stride(x_axis);
        auto value = static_cast<double>(*voxel);
        for (Index channel = 1; channel < colours_; ++channel)
          value = value * colour_base + static_cast<double>(voxel[channel * voxels.stride(channel_axis)]);
        patch.values.push_back(std::isnan(value) ? -INFINITY : value);
      }
    });
  }

  const Source& image_;
  const ValueScan* found_;
  Index colours_;
  Index3 cells_{};
  Index3 side_{1, 1, 1};
  Index count_ = 0;
  Index stride_ = 0;
};

bool is_flat(const Patch& patch) {
  return std::ranges::adjacent_find(patch.values, std::not_equal_to{}) == patch.values.end();
}

}  // namespace

std::vector<Patch> glance_at(const Source& image, const Context& context) {
  const Tiles tiles(image, nullptr, glanced_patch_cells);
  std::vector<Patch> patches;
  for (Index tile = 0; std::ssize(patches) < std::min(tiles.count(), glanced_patches);) {
    tile = tiles.after(tile);
    tiles.read(patches.emplace_back(tiles.place(tile)), context);
  }
  return patches;
}

std::vector<Patch> sample_patches(const Source& image, const ValueScan& found, const Context& context) {
  Index cells = image.info().frames * (image.info().colour ? 1 : image.info().channels);
  for (const std::vector<Span>& runs : found.copies) cells *= std::ssize(runs);
  const bool all = cells <= sampled_cells;
  const bool flat_volumes = !std::ranges::contains(found.busy_rows, true);
  const Tiles tiles(image, &found, all ? sampled_cells : patch_cells);
  std::vector<Patch> patches;
  for (Index tile = 0, tried = 0, taken = 0; tried < tiles.count() && taken < sampled_cells; ++tried) {
    tile = tiles.after(tile);
    Patch patch = tiles.place(tile);
    if (!flat_volumes && !tiles.has_busy_row(patch)) continue;
    tiles.read(patch, context);
    if (!flat_volumes && is_flat(patch)) continue;
    taken += patch.core[0].size() * patch.core[1].size() * patch.core[2].size();
    patches.push_back(std::move(patch));
  }
  return patches;
}

}  // namespace voxscope

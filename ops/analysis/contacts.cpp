#include "ops/analysis/contacts.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace voxscope {
namespace {

constexpr Index sampled_voxels = Index{1} << 17;
constexpr double not_a_number = -0.5;

// The rows of an image, along the first of x, y and z that has more than one voxel, in storage order.
class Rows {
 public:
  explicit Rows(const Source& image) : image_(image), all_(image.info().region()) {
    const auto spatial = std::span(order_).subspan(z_axis);
    std::ranges::stable_partition(spatial, [&](int axis) { return all_[axis].size() == 1; });
    width_ = std::min(std::exchange(all_[along()], {0, 1}).size(), sampled_voxels);
  }

  Index width() const { return width_; }

  /// For each row, whether it is anything but one value, the same as the rows after it.
  std::vector<bool> busy(const Context& context) const {
    std::vector<bool> flags;
    for (const Region& starts : slabs(all_, divide_up(slab_voxels(image_.info().dtype), width_))) {
      const Tensor block = with_neighbours(starts, context).contiguous();
      const Index size = size_of(block.dtype());
      const Index depth = starts[order_[z_axis]].size();
      const Index height = starts[order_[y_axis]].size();
      // Not the channels' stride, which can be anything if there is one channel.
      const Index volume = block.extent(z_axis) * block.extent(y_axis) * width_;
      for (Index row = 0; row < voxel_count(starts); ++row) {
        const Index y = row % height;
        const Index z = row / height % depth;
        const std::byte* first =
            block.address(row / height / depth * volume + z * block.stride(z_axis) + y * width_);
        const auto differs = [&](int axis, Index at) {
          return at + 1 < block.extent(axis) &&
                 std::memcmp(first, first + block.stride(axis) * size, size) != 0;
        };
        flags.push_back(std::memcmp(first, first + size, (width_ - 1) * size) != 0 || differs(y_axis, y) ||
                        differs(z_axis, z));
      }
    }
    return flags;
  }

  void add_contacts(Index row, ContactsByDirection& contacts, const Context& context) const {
    Region start;
    for (int axis = x_axis; axis >= 0; row /= all_[axis--].size())
      start[axis] = {row % all_[axis].size(), row % all_[axis].size() + 1};
    const Tensor block = with_neighbours(start, context);
    std::vector<double> values = block.values();
    std::ranges::replace_if(values, [](double value) { return std::isnan(value); }, not_a_number);
    const Index height = block.extent(y_axis);
    for (Index x = 0; x < width_; ++x) {
      if (x + 1 < width_) contacts[0].emplace_back(values[x], values[x + 1]);
      if (height > 1) contacts[1].emplace_back(values[x], values[x + width_]);
      if (block.extent(z_axis) > 1) contacts[2].emplace_back(values[x], values[x + height * width_]);
    }
  }

 private:
  int along() const { return order_[x_axis]; }

  // The rows that begin at `starts` and those after them in the two other directions, as the last axis.
  Tensor with_neighbours(Region starts, const Context& context) const {
    context.check_stop();
    for (const int axis : {z_axis, y_axis, x_axis})
      starts[axis].end = std::min(starts[axis].end + 1, all_[axis].end);
    starts[along()] = {0, width_};
    return image_.read(starts, context.silent()).permute(order_);
  }

  const Source& image_;
  std::vector<int> order_{frame_axis, channel_axis, z_axis, y_axis, x_axis};
  /// The first voxel of every row.
  Region all_;
  Index width_ = 0;
};

}  // namespace

bool holds_only_whole_numbers(const Source& image, const Context& context) {
  std::atomic<bool> whole = true;
  for (const Region& slab : slabs(image.info().region(), slab_voxels(image.info().dtype))) {
    const Tensor voxels = image.read(slab, context.silent());
    const std::vector<Region> parts = slabs(relative_to(slab, slab), Index{1} << 14);
    parallel_for(std::ssize(parts), context, [&](Index i) {
      if (whole && std::ranges::any_of(voxels.crop(parts[i]).values(),
                                       [](double v) { return std::isinf(v) || std::floor(v) < v; })) {
        whole = false;
      }
    });
    if (!whole) break;
  }
  return whole;
}

ContactsByDirection sample_contacts(const Source& image, const Context& context) {
  const Rows rows(image);
  const std::vector<bool> busy = rows.busy(context);
  const Index count = std::ranges::count(busy, true);
  const Index wanted = std::min(count, divide_up(sampled_voxels, rows.width()));
  ContactsByDirection contacts;
  for (Index row = 0, seen = 0, taken = 0; taken < wanted; ++row) {
    if (!busy[row] || seen++ != taken * count / wanted) continue;
    rows.add_contacts(row, contacts, context);
    ++taken;
  }
  return contacts;
}

}  // namespace voxscope

#include "ops/recognise/value_scan.h"

#include <algorithm>
#include <cstring>

namespace voxscope {
namespace {

// Sets the bits of `marks` in which `a` and `b` differ.
void mark_differences(const std::byte* a, const std::byte* b, std::span<std::byte> marks) {
  using Block [[gnu::vector_size(16), gnu::aligned(1), gnu::may_alias]] = std::uint64_t;
  std::size_t i = 0;
  for (; i + sizeof(Block) <= marks.size(); i += sizeof(Block)) {
    *reinterpret_cast<Block*>(&marks[i]) |=
        *reinterpret_cast<const Block*>(a + i) ^ *reinterpret_cast<const Block*>(b + i);
  }
  for (; i < marks.size(); ++i) marks[i] |= a[i] ^ b[i];
}

void note(double value, Fractions& fractions) {
  if (std::isnan(value)) return;
  fractions.low = std::min(fractions.low, value);
  fractions.high = std::max(fractions.high, value);
  const double error = std::isinf(value) ? 0.5 : std::abs(value - std::rint(value));
  fractions.furthest = std::max(fractions.furthest, error);
  if (error > 0 && fractions.values.size() < Fractions::many) fractions.values.insert(value);
}

std::vector<Span> runs_between(const std::vector<bool>& changes) {
  std::vector<Span> runs;
  for (Index plane = 0; plane < std::ssize(changes); ++plane) {
    if (plane == 0 || changes[plane]) runs.push_back({plane, plane});
    ++runs.back().end;
  }
  return runs;
}

class Scanner {
 public:
  explicit Scanner(const ImageInfo& info)
      : info_(info), element_(size_of(info.dtype)), marks_((info.size[0] - 1) * element_) {
    for (int axis = 0; axis < 3; ++axis) changes_[axis].resize(info.size[axis]);
  }

  bool is_done() const { return found_.continuous; }

  /// `voxels` is contiguous and holds `read`, which is `slab` and the row and slice before it.
  void add(const Region& slab, const Region& read, const Tensor& voxels) {
    const Index row = info_.size[0];
    const Index slice = read[y_axis].size() * row;
    const Index volumes = slab[frame_axis].size() * slab[channel_axis].size();
    for (Index volume = 0; volume < volumes; ++volume) {
      for (Index z = slab[z_axis].begin; z < slab[z_axis].end && !is_done(); ++z) {
        const Index start = (volume * read[z_axis].size() + z - read[z_axis].begin) * slice;
        for (Index y = slab[y_axis].begin; y < slab[y_axis].end; ++y)
          add_row(voxels.address(start + (y - read[y_axis].begin) * row), y, z, slice * element_);
      }
    }
  }

  ValueScan finish() {
    for (Index byte = 0; byte < std::ssize(marks_); ++byte) {
      if (marks_[byte] != std::byte{0}) changes_[0][byte / element_ + 1] = true;
    }
    for (int axis = 0; axis < 3; ++axis) found_.copies[axis] = runs_between(changes_[axis]);
    return std::move(found_);
  }

 private:
  void add_row(const std::byte* row, Index y, Index z, Index slice_bytes) {
    const Index bytes = info_.size[0] * element_;
    const bool varies = std::memcmp(row, row + element_, bytes - element_) != 0;
    const bool new_in_y = y > 0 && std::memcmp(row, row - bytes, bytes) != 0;
    const bool new_in_z = z > 0 && std::memcmp(row, row - slice_bytes, bytes) != 0;
    if (new_in_y) changes_[1][y] = true;
    if (new_in_z) changes_[2][z] = true;
    found_.busy_rows.push_back(varies || new_in_y || new_in_z);
    if ((y > 0 && !new_in_y) || (z > 0 && !new_in_z)) return;
    if (varies) mark_differences(row, row + element_, marks_);
    if (is_floating(info_.dtype)) add_values(row, varies ? info_.size[0] : 1);
  }

  void add_values(const std::byte* row, Index count) {
    Fractions& fractions = found_.fractions;
    visit_real(info_.dtype, [&]<class T>(T) {
      const T* values = reinterpret_cast<const T*>(row);
      for (Index x = 0; x < count; ++x) {
        if (x == 0 || std::memcmp(row + x * sizeof(T), row + (x - 1) * sizeof(T), sizeof(T)) != 0)
          note(static_cast<double>(values[x]), fractions);
      }
    });
    found_.continuous = fractions.values.size() == Fractions::many &&
                        fractions.furthest > std::max(0.25, 0.51 * info_.meaning.value_step);
  }

  const ImageInfo& info_;
  Index element_;
  /// Not zero in the bytes of each voxel that differs from the next along x, in any row.
  std::vector<std::byte> marks_;
  /// Whether each plane differs from the one before.
  std::array<std::vector<bool>, 3> changes_;
  ValueScan found_;
};

}  // namespace

ValueScan scan_values(const Source& image, const Context& context) {
  const ImageInfo& info = image.info();
  Scanner scanner(info);
  for (const Region& slab : slabs(info.region(), std::max(info.size[0], slab_voxels(info.dtype)))) {
    context.check_stop();
    Region read = slab;
    for (const int axis : {z_axis, y_axis}) read[axis].begin = std::max<Index>(0, read[axis].begin - 1);
    scanner.add(slab, read, image.read(read, context.silent()).contiguous());
    if (scanner.is_done()) break;
  }
  return scanner.finish();
}

}  // namespace voxscope

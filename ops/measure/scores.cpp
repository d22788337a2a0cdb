#include "ops/measure/scores.h"

#include <algorithm>
#include <numeric>

#include "ops/sources/distances.h"

namespace voxscope {
namespace {

struct Surface {
  Marks marks;
  std::vector<Index3> voxels;
};

void mark_faces(const std::array<const std::uint8_t*, 5>& rows, Index count, std::uint8_t* __restrict faces) {
  const auto [row, a, b, c, d] = rows;
  for (Index x = 1; x < count - 1; ++x)
    faces[x] = row[x] & ~(row[x - 1] & row[x + 1] & a[x] & b[x] & c[x] & d[x]);
  faces[0] = row[0];
  faces[count - 1] = row[count - 1];
}

Surface surface_of(const Marks& mask, const Index3& size) {
  Surface surface{Marks(mask.box)};
  const auto [xs, ys, zs] = mask.box;
  const std::vector<std::uint8_t> outside(xs.size());
  for (Index z = zs.begin; z < zs.end; ++z) {
    for (Index y = ys.begin; y < ys.end; ++y) {
      const auto row_at = [&](Index j, Index k) {
        // A picture has no faces towards the viewer.
        if (size[2] == 1) k = z;
        if (size[1] == 1) j = y;
        return j >= ys.begin && j < ys.end && k >= zs.begin && k < zs.end ? mask.row(j, k) : outside.data();
      };
      std::uint8_t* faces = surface.marks.row(y, z);
      mark_faces({row_at(y, z), row_at(y - 1, z), row_at(y + 1, z), row_at(y, z - 1), row_at(y, z + 1)},
                 xs.size(), faces);
      if (size[0] == 1 && size[1] * size[2] > 1)
        *faces &= ~(*row_at(y - 1, z) & *row_at(y + 1, z) & *row_at(y, z - 1) & *row_at(y, z + 1));
      for (std::uint8_t* at = faces; (at = std::find(at, faces + xs.size(), 1)) != faces + xs.size(); ++at)
        surface.voxels.push_back({xs.begin + (at - faces), y, z});
    }
  }
  return surface;
}

// Most are near, so the transform reaches further only for those that are left, and only in their box.
std::vector<double> distances_to(const Surface& target, const std::vector<Index3>& voxels,
                                 const Vec3& spacing, const Context& context) {
  std::vector<double> found(voxels.size());
  std::vector<std::size_t> left(std::from_range, std::views::iota(std::size_t{0}, voxels.size()));
  double limit = std::ranges::min(spacing);
  while (!left.empty()) {
    context.check_stop();
    limit *= 4;
    Index3 low = voxels[left[0]];
    Index3 high = low;
    for (const std::size_t i : left) {
      for (int axis = 0; axis < 3; ++axis) {
        low[axis] = std::min(low[axis], voxels[i][axis]);
        high[axis] = std::max(high[axis], voxels[i][axis]);
      }
    }
    const Distances distances(target.marks, spacing,
                              {{{low[0], high[0] + 1}, {low[1], high[1] + 1}, {low[2], high[2] + 1}}}, limit);
    std::erase_if(left, [&](std::size_t i) {
      const float square = distances.square_at(voxels[i]);
      found[i] = std::sqrt(double{square});
      return square < distances.ceiling();
    });
  }
  return found;
}

double percentile_95(std::span<double> values) {
  const double rank = 0.95 * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<Index>(rank);
  std::ranges::nth_element(values, below);
  return std::lerp(*below, below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end()),
                   rank - std::floor(rank));
}

double count_of(const Marks& mask) {
  return static_cast<double>(std::reduce(mask.flags.begin(), mask.flags.end(), Index{0}));
}

double count_shared(const Marks& a, const Marks& b) {
  const auto [xs, ys, zs] = overlap_of(a.box, b.box);
  Index count = 0;
  for (Index z = zs.begin; z < zs.end && xs.size() > 0; ++z) {
    for (Index y = ys.begin; y < ys.end; ++y) {
      const std::uint8_t* row = a.row(y, z) + xs.begin - a.box[0].begin;
      count += std::inner_product(row, row + xs.size(), b.row(y, z) + xs.begin - b.box[0].begin, 0,
                                  std::plus{}, std::bit_and{});
    }
  }
  return static_cast<double>(count);
}

}  // namespace

Score score_masks(const Marks& predicted, const Marks& truth, const ImageInfo& grid, double tolerance_mm,
                  const Context& context) {
  const std::array counts{count_of(predicted), count_of(truth)};
  Score score{2 * count_shared(predicted, truth) / (counts[0] + counts[1]),
              counts[0] * grid.geometry.voxel_volume(), counts[1] * grid.geometry.voxel_volume()};
  const Surface ours = surface_of(predicted, grid.size);
  const Surface theirs = surface_of(truth, grid.size);
  if (ours.voxels.empty() || theirs.voxels.empty()) {
    const std::vector<Index3>& only = ours.voxels.empty() ? theirs.voxels : ours.voxels;
    score.farthest = only.at(only.size() / 2);
    return score;
  }
  std::vector<double> all = distances_to(theirs, ours.voxels, grid.geometry.spacing(), context);
  all.append_range(distances_to(ours, theirs.voxels, grid.geometry.spacing(), context));
  const std::size_t half = ours.voxels.size();
  const std::size_t worst = std::ranges::max_element(all) - all.begin();
  score.farthest = worst < half ? ours.voxels[worst] : theirs.voxels[worst - half];
  score.hausdorff_mm = all[worst];
  const auto count = static_cast<double>(all.size());
  score.assd_mm = std::ranges::fold_left(all, 0.0, std::plus{}) / count;
  // A header's spacing has only the digits of a float.
  score.surface_dice = static_cast<double>(std::ranges::count_if(
                           all, [&](double mm) { return mm <= tolerance_mm * (1 + 1e-6); })) /
                       count;
  score.hd95_mm =
      std::max(percentile_95(std::span(all).first(half)), percentile_95(std::span(all).subspan(half)));
  score.hd95_pooled_mm = percentile_95(all);
  return score;
}

}  // namespace voxscope

#include "core/io/dicom/rasterise.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/data/field_of_view.h"
#include "core/io/files/volume_store.h"

namespace voxscope::dicom {
namespace {

// A centre that lies on an edge but for the last bits of a double counts as on it.
constexpr double nudge = 1e-7;
constexpr std::size_t max_crossings = 1 << 22;

// The first index at or after `place`.
Index first_from(double place, Span within) {
  return static_cast<Index>(std::clamp(std::ceil(place - nudge), static_cast<double>(within.begin),
                                       static_cast<double>(within.end)));
}

// The part of a row that is inside a structure.
struct Stretch {
  Index row = 0;
  double from = 0;
  double to = 0;
};

// Cuts a grid into the sheets that lie most nearly as the contours do. A plane's contours are projected along
// their normal onto each sheet that its slab meets, so the grid may lie in any way.
class Sheets {
 public:
  Sheets(const Grid& grid, const Vec3& normal) : grid_(grid), normal_(normal) {
    const auto& steps = grid.geometry.axes;
    const int through = axis_across(grid.geometry, normal);
    axes = {through == 0 ? 1 : 0, through == 2 ? 1 : 2, through};
    const double volume = dot(cross(steps[axes[0]], steps[axes[1]]), normal);
    to_column_ = (1 / volume) * cross(steps[axes[1]], normal);
    to_row_ = (1 / volume) * cross(normal, steps[axes[0]]);
    for (int i = 0; i < 3; ++i) rises_[i] = dot(steps[axes[i]], normal);
  }

  /// Which of x, y and z counts the columns, the rows and the sheets.
  std::array<int, 3> axes{};

  std::vector<Stretch> stretches(const std::vector<Plane>& planes, Index sheet, Span rows) const {
    const Vec3 corner = grid_.geometry.origin + static_cast<double>(sheet) * grid_.geometry.axes[axes[2]];
    const double base = dot(corner, normal_) + nudge;
    const double across = rises_[0] * static_cast<double>(grid_.size[axes[0]] - 1);
    const double down = rises_[1] * static_cast<double>(grid_.size[axes[1]] - 1);
    std::vector<Stretch> found;
    for (const Plane& plane : planes) {
      const double half_sheet = plane.below == 0 ? std::abs(rises_[2]) / 2 : 0;
      const double low = plane.height - plane.below - half_sheet - base;
      const double high = plane.height + plane.above + half_sheet - base;
      if (low > std::max(across, 0.0) + std::max(down, 0.0) ||
          high <= std::min(across, 0.0) + std::min(down, 0.0))
        continue;
      const std::vector<std::pair<Index, double>> edges = crossings(plane, corner, rows);
      for (std::size_t i = 0; i + 1 < edges.size(); i += 2) {
        const double rise = rises_[1] * static_cast<double>(edges[i].first);
        const Stretch stretch =
            clipped({edges[i].first, edges[i].second, edges[i + 1].second}, low - rise, high - rise);
        if (stretch.from < stretch.to) found.push_back(stretch);
      }
      check_count(found.size());
    }
    return found;
  }

 private:
  static void check_count(std::size_t crossings) {
    if (crossings <= max_crossings) return;
    fail(ErrorCode::too_large, "a structure crosses the rows of one slice over {} times; use a coarser grid",
         max_crossings);
  }

  // Sorted by row and column. Each row has an even number.
  std::vector<std::pair<Index, double>> crossings(const Plane& plane, const Vec3& corner, Span rows) const {
    const auto place = [&](const Vec3& point) {
      const Vec3 offset = point - corner;
      return std::pair(dot(offset, to_row_), dot(offset, to_column_));
    };
    std::vector<std::pair<Index, double>> found;
    for (const Contour& contour : plane.contours) {
      auto last = place(contour.back());
      for (const Vec3& point : contour) {
        // From its top, so that both sides of a keyhole give the same bits.
        const auto next = place(point);
        const auto [top, bottom] = std::minmax(last, next);
        for (Index row = first_from(top.first, rows), end = first_from(bottom.first, rows); row < end;
             ++row) {
          const double share =
              std::max(0.0, static_cast<double>(row) - top.first) / (bottom.first - top.first);
          found.emplace_back(row, top.second + share * (bottom.second - top.second));
        }
        check_count(found.size());
        last = next;
      }
    }
    std::ranges::sort(found);
    return found;
  }

  // To where its height above the row's first voxel is from `low` up to `high`.
  Stretch clipped(Stretch stretch, double low, double high) const {
    if (std::abs(rises_[0]) < 1e-12) return low <= 0 && high > 0 ? stretch : Stretch{};
    const auto [from, to] = std::minmax({low / rises_[0], high / rises_[0]});
    return {stretch.row, std::max(stretch.from, from), std::min(stretch.to, to)};
  }

  Grid grid_;
  Vec3 normal_;
  Vec3 to_column_{};
  Vec3 to_row_{};
  /// Along the normal, for a step along each of `axes`.
  Vec3 rises_{};
};

template <class Label>
void paint(const std::vector<Stretch>& stretches, Label label, const Tensor& sheet, Span rows, Span columns) {
  const Index step = sheet.stride(1);
  for (const auto& [row, from, to] : stretches) {
    Label* line = sheet.data<Label>() + (row - rows.begin) * sheet.stride(0);
    const Index begin = first_from(from, columns) - columns.begin;
    const Index end = first_from(to, columns) - columns.begin;
    if (step == 1) {
      std::fill(line + begin, line + end, label);
    } else {
      for (Index column = begin; column < end; ++column) line[column * step] = label;
    }
  }
}

void draw(const Solids& solids, const ImageInfo& info, const Region& region, const Tensor& voxels,
          const Context& context) {
  const Sheets sheets(info.grid(), solids.normal);
  const int across = tensor_axis(sheets.axes[0]);
  const int down = tensor_axis(sheets.axes[1]);
  const int through = tensor_axis(sheets.axes[2]);
  parallel_for(region[through].size() * region[channel_axis].size(), context, [&](Index task) {
    const Index i = task % region[through].size();
    const Index channel = task / region[through].size();
    const Tensor sheet = voxels.view({voxels.extent(down), voxels.extent(across)},
                                     {voxels.stride(down), voxels.stride(across)},
                                     channel * voxels.stride(channel_axis) + i * voxels.stride(through));
    fill_with(sheet, 0);
    for (const auto& [segment, planes] : std::views::zip(info.meaning.segments, solids.planes)) {
      if (segment.layer != region[channel_axis].begin + channel) continue;
      const std::vector<Stretch> inside = sheets.stretches(planes, region[through].begin + i, region[down]);
      if (info.dtype == DType::uint8) {
        paint(inside, static_cast<std::uint8_t>(segment.label), sheet, region[down], region[across]);
      } else {
        paint(inside, static_cast<std::uint16_t>(segment.label), sheet, region[down], region[across]);
      }
    }
  });
}

class DrawnSource : public Source {
 public:
  DrawnSource(std::shared_ptr<const Solids> solids, ImageInfo info)
      : Source(std::move(info)), solids_(std::move(solids)) {}

  void fill(const Region& region, const Tensor& voxels, const Context& context) const override {
    draw(*solids_, info(), region, voxels, context);
  }

  // The result is voxels, so that a later step sees what this one made.
  SourcePtr drawn_on(const Grid& grid) const override {
    ImageInfo moved = info();
    moved.size = grid.size;
    moved.geometry = grid.geometry;
    return computed_source(
        moved, [solids = solids_, moved](const Region& region, const Tensor& voxels, const Context& context) {
          draw(*solids, moved, region, voxels, context);
        });
  }

 private:
  std::shared_ptr<const Solids> solids_;
};

}  // namespace

bool overlap_on(const Solids& solids, const Grid& grid, const Context& context) {
  // Less than this share of a voxel is a common edge that was rounded. More may hold a centre of another
  // grid.
  constexpr double sliver = 0.05;
  const Sheets sheets(grid, solids.normal);
  const Span columns{0, grid.size[sheets.axes[0]]};
  return solids.planes.size() > 1 && !run_all(grid.size[sheets.axes[2]], context.silent(), [&](Index sheet) {
           std::vector<Stretch> all;
           for (const std::vector<Plane>& planes : solids.planes) {
             all.append_range(sheets.stretches(planes, sheet, {0, grid.size[sheets.axes[1]]}));
             // Layers are right for any set.
             if (all.size() > max_crossings) return false;
           }
           std::ranges::sort(all, {}, [](const Stretch& one) { return std::pair(one.row, one.from); });
           Stretch covered{-1};
           for (const Stretch& next : all) {
             const double end = next.row == covered.row ? std::min(covered.to, next.to) : next.from;
             if (end - next.from > sliver || first_from(next.from, columns) < first_from(end, columns))
               return false;
             if (next.row != covered.row || next.to > covered.to) covered = next;
           }
           return true;
         });
}

SourcePtr drawn_source(std::shared_ptr<const Solids> solids, ImageInfo info) {
  return std::make_shared<DrawnSource>(std::move(solids), std::move(info));
}

}  // namespace voxscope::dicom

#pragma once

#include <algorithm>
#include <cmath>

#include "ops/lessons/figure_state.h"
#include "ops/lessons/figures/marks.h"

// A board as marks to paint, and as places that take the pointer.
namespace voxscope::ink {

struct Interval {
  double low = 0;
  double high = 1;

  void include(double value) {
    if (std::isfinite(value)) *this = {std::min(low, value), std::max(high, value)};
  }
};

/// How the cell is looked at: x runs right, y down and z away, as in a stack of pictures.
struct CellCamera {
  double turn_degrees = 24;
  double tilt_degrees = 17;
  /// The cell's middle and the length of its edges, in the figure's pixels.
  Point centre;
  double edge = 1;

  Vec3 right() const;
  Vec3 down() const;
  Point project(const Vec3& point) const;
};

/// Where a figure drew a cell.
struct CellArea {
  CellAddress place;
  std::size_t method = 0;
  Rect area;
};

/// A part of a figure that takes the pointer.
struct Handle {
  enum class Kind { method, point, frequency, magnifier };

  Kind kind = Kind::method;
  Rect area;
  /// What its left and right edges stand for.
  Interval range;
  std::size_t method = 0;
};

/// Where a figure drew what can be clicked or dragged.
struct Targets {
  std::vector<CellArea> cells;
  std::vector<Handle> handles;
  CellCamera camera;
};

struct FigureLook {
  Toolkit toolkit;
  bool dark = false;
  bool large_type = false;
  /// The screen's pixels to one of the figure's.
  double density = 1;
  /// Hints on what to click are left out.
  bool exporting = false;
  CellCamera camera;
};

struct Figure {
  Drawing drawing;
  Targets targets;
};

/// The height of the type in a figure of this size.
double type_size(const Rect& area, bool large_type);
Figure draw_figure(const Rect& area, const FigureState& board, const FigureLook& look);

}  // namespace voxscope::ink

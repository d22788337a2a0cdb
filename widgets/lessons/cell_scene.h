#pragma once

#include <QWidget>
#include <memory>

#include "widgets/lessons/ink.h"

namespace voxscope {

/// How the cell is looked at: x runs right, y down and z away, as in a stack of pictures.
struct CellCamera {
  double turn_degrees = 24;
  double tilt_degrees = 17;
  /// The cell's middle and the length of its edges, in the widget's pixels.
  QPointF centre;
  double edge = 1;

  Vec3 right() const;
  Vec3 down() const;
  QPointF project(const Vec3& point) const;
};

/// The point that is explained in a cell, if any.
std::optional<Vec3> cell_point(const Board& board);

/// Eight corners, the outputs' samples and the point, drawn by VTK.
class CellScene {
 public:
  explicit CellScene(QWidget* parent);
  ~CellScene();

  QWidget* widget() const;
  void show(const Board& board, const CellCamera& camera, const Inks& inks);
  QImage picture() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// Fits `camera` to the part of `area` that the words leave free.
void frame_cell(CellCamera& camera, const QRectF& area, double em);
/// The values, weights and sums that lie over the scene.
void draw_cell_labels(Sheet& sheet, QRectF area, const Board& board, const CellCamera& camera);

}  // namespace voxscope

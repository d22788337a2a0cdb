#pragma once

#include "widgets/lessons/ink.h"

// A board, drawn on any painter: the window's, a picture's or a page's.
namespace voxscope {

struct FigureLook {
  QPalette palette;
  bool large_type = false;
  CellCamera camera;
  /// Hints on what to click are left out.
  bool exporting = false;
};

/// The height of the type in a figure of this size.
double type_size(QSizeF figure, bool large_type);
Targets draw_figure(QPainter& painter, const QRectF& area, const FigureState& board, const FigureLook& look);

/// The point that is explained in a cell, if any.
std::optional<Vec3> cell_point(const FigureState& board);
/// The weights and the sum at the kernel view's point.
QString kernel_sum(const FigureState& board, std::size_t method);

void draw_rows(Sheet& sheet, QRectF area, const FigureState& board);
void draw_grids(Sheet& sheet, QRectF area, const FigureState& board);
void draw_cell(Sheet& sheet, QRectF area, const FigureState& board);
void draw_statistics(Sheet& sheet, QRectF area, const FigureState& board);
void draw_kernels(Sheet& sheet, QRectF area, const FigureState& board);
void draw_frequencies(Sheet& sheet, QRectF area, const FigureState& board);
void draw_pictures(Sheet& sheet, QRectF area, const FigureState& board);

}  // namespace voxscope

#include "widgets/lessons/figure.h"

namespace voxscope {

double type_size(QSizeF figure, bool large_type) {
  const double fitted = std::min(figure.height() / 36, figure.width() / 58);
  return std::max(12.0, large_type ? 1.45 * fitted : fitted);
}

Targets draw_figure(QPainter& painter, const QRectF& area, const FigureState& board, const FigureLook& look) {
  // In the order of Stage.
  constexpr std::array figures{draw_rows,       draw_grids,   draw_cell,
                               draw_statistics, draw_kernels, draw_pictures};
  Sheet sheet(painter, look.palette, type_size(area.size(), look.large_type));
  sheet.exporting = look.exporting;
  sheet.targets.camera = look.camera;
  painter.fillRect(area, sheet.inks.paper);
  painter.setRenderHint(QPainter::Antialiasing);
  figures.at(std::to_underlying(board.exercise.stage))(sheet, area.adjusted(14, 10, -22, -6), board);
  return std::move(sheet.targets);
}

}  // namespace voxscope

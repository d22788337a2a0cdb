#include "ops/lessons/figures/figure.h"

#include "ops/lessons/figures/sheet.h"

namespace voxscope::ink {

double type_size(const Rect& area, bool large_type) {
  const double fitted = std::min(area.height / 34, area.width / 54);
  return std::max(12.0, large_type ? 1.36 * fitted : fitted);
}

Figure draw_figure(const Rect& area, const FigureState& board, const FigureLook& look) {
  // In the order of Stage.
  constexpr std::array figures{draw_rows,       draw_grids,   draw_cell,
                               draw_statistics, draw_kernels, draw_pictures};
  Sheet sheet(look, type_size(area, look.large_type));
  figures.at(std::to_underlying(stage_of(board.exercise)))(sheet, area.adjusted(14, 10, -22, -6), board);
  return {std::move(sheet.drawing), std::move(sheet.targets)};
}

}  // namespace voxscope::ink

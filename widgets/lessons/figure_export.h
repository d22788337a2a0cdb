#pragma once

#include "app/library/lessons.h"
#include "widgets/lessons/figure.h"

// Figures and whole lessons for other programs. They are drawn afresh, so their size is not the screen's.
namespace voxscope {

constexpr int smallest_export = 64;
constexpr int largest_export = 8000;

/// Dark ink on white.
QPalette paper_palette();

QImage figure_picture(const FigureState& board, const FigureLook& look, QSize size);
/// Lines and text stay as they are.
QByteArray figure_svg(const FigureState& board, const FigureLook& look, QSize size, const QString& title);

/// Slides of 16 by 9: the title, and then each step. An answer has its own page, after its question.
QByteArray slides_pdf(const Lesson& lesson);

}  // namespace voxscope

#pragma once

#include "widgets/lessons/painter.h"

// Figures and whole lessons for other programs. They are drawn afresh, so their size is not the screen's.
namespace voxscope {

constexpr int smallest_export = 64;
constexpr int largest_export = 8000;

QImage figure_picture(const FigureState& board, const ink::FigureLook& look, QSize size);
/// Lines and text stay as they are.
QByteArray figure_svg(const FigureState& board, const ink::FigureLook& look, QSize size,
                      const QString& title);

/// Slides of 16 by 9: each lesson's title, and then its steps. An answer has its own page, after its
/// question.
QByteArray slides_pdf(const std::vector<Lesson>& lessons, bool with_answers);

}  // namespace voxscope

// A row, the same row sorted, its values on a number line, and what the kernels make of them.

#include "core/base/text.h"
#include "widgets/lessons/ink.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

QString shown(const Board& board, double number) {
  return board.hidden ? "?" : qt(plain_number(number));
}

QString rank_title(const Exercise& exercise) {
  return exercise.k == (exercise.from[0] + 1) / 2 ? "Median" : qt(text("Value of rank {}", exercise.k));
}

void draw_cells(Sheet& sheet, QRectF band, const QString& caption, const std::vector<double>& values,
                bool given, Index lit) {
  const QColor& colour = given ? sheet.inks.input : sheet.inks.output;
  sheet.write({band.topLeft(), QSizeF(4.4 * sheet.em, band.height())}, caption, colour, 0.9,
              Sheet::Weight::plain, Qt::AlignRight | Qt::AlignVCenter);
  band.setLeft(band.left() + 5 * sheet.em);
  for (Index i = 0; const QRectF& box : columns_of(band, values.size(), 3)) {
    sheet.painter.fillRect(box, sheet.inks.wash(colour, i == lit ? 0.38 : 0.1));
    sheet.outline(box, sheet.inks.wash(colour, i == lit ? 1 : 0.5), i == lit ? 0.18 * sheet.em : 1);
    sheet.write(box.adjusted(3, 0, -3, 0), qt(plain_number(values[i])), sheet.inks.text, 1.25);
    if (given) sheet.cells.push_back({{true, {i, 0, 0}}, 0, box});
    ++i;
  }
}

void draw_number_line(const Sheet& sheet, const QRectF& band, const Board& board,
                      const RowStatistics& found) {
  const double low = found.sorted.front();
  const double span = found.sorted.back() - low;
  const double y = band.center().y();
  const auto x_of = [&](double value) {
    return band.left() + band.width() * (span > 0 ? (value - low) / span : 0.5);
  };
  sheet.line({band.left(), y}, {band.right(), y}, sheet.inks.quiet, 1.5);
  for (const double value : found.values) sheet.dot({x_of(value), y}, 0.45 * sheet.em, sheet.inks.input);
  if (board.hidden) return;
  for (const auto& [title, value, side] :
       {std::tuple{QString("Mean"), found.mean, -1.0}, {rank_title(board.exercise), found.kth, 1.0}}) {
    const QPointF label(x_of(value), y + side * 2.1 * sheet.em);
    sheet.line({label.x(), y + side * 0.6 * sheet.em}, label, sheet.inks.output, 2);
    sheet.tag(label, title, sheet.inks.output);
  }
}

}  // namespace

void draw_statistics(Sheet& sheet, QRectF area, const Board& board) {
  const Exercise& exercise = board.exercise;
  const RowStatistics found = statistics_of(exercise);
  const double gap = std::max(0.5, (area.height() / sheet.em - 19) / 5);
  sheet.cut_top(area, gap);
  draw_cells(sheet, sheet.cut_top(area, 2.8), "Values", found.values, true,
             exercise.chosen ? exercise.chosen->index[0] : -1);
  sheet.cut_top(area, 0.8);
  draw_cells(sheet, sheet.cut_top(area, 2.8), "Sorted", found.sorted, false,
             board.hidden ? -1 : exercise.k - 1);
  sheet.cut_top(area, gap);
  draw_number_line(sheet, sheet.cut_top(area, 6).adjusted(6 * sheet.em, 0, -4 * sheet.em, 0), board, found);
  sheet.cut_top(area, gap);

  const std::array<std::pair<QString, double>, 4> figures{
      {{"Mean", found.mean},
       {rank_title(exercise), found.kth},
       {"Variance", found.variance},
       {"(Σx² − (Σx)² / n) / (n − 1)", found.textbook_variance}}};
  for (std::size_t i = 0; QRectF card : columns_of(sheet.cut_top(area, 5), figures.size(), sheet.em)) {
    sheet.outline(card, sheet.inks.line, 1);
    card.adjust(6, 0.3 * sheet.em, -6, -0.3 * sheet.em);
    sheet.write(sheet.cut_top(card, 1.7), figures[i].first, sheet.inks.quiet);
    sheet.write(card, shown(board, figures[i++].second), sheet.inks.text, 1.8);
  }
}

}  // namespace voxscope

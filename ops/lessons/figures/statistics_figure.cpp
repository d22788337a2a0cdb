// A row, the same row sorted, its values on a number line, and what the kernels make of them.

#include <cmath>

#include "ops/lessons/figures/sheet.h"

namespace voxscope::ink {
namespace {

std::string shown(const FigureState& board, double number) {
  return board.hidden ? "?" : plain_number(number);
}

std::string rank_title(const StatisticsExercise& exercise) {
  return exercise.k == exercise.median_rank() ? "Median" : text("Value of rank {}", exercise.k);
}

void draw_cells(Sheet& sheet, Rect band, const std::string& caption, const std::vector<double>& values,
                bool given, Index lit, bool hidden) {
  const Colour& colour = given ? sheet.inks.input : sheet.inks.output;
  sheet.write({band.left, band.top, 4.4 * sheet.em, band.height}, caption, colour, 0.9, Sheet::Weight::plain,
              Align::right);
  band = band.adjusted(5 * sheet.em, 0, 0, 0);
  for (Index i = 0; const Rect& box : columns_of(band, values.size(), 3)) {
    sheet.tile(box, colour, i == lit);
    if (hidden) sheet.write(box, "?", sheet.inks.text, 1.25);
    if (!hidden) sheet.write_number(box.adjusted(3, 0, -3, 0), values[i], sheet.inks.text, 1.25);
    if (given) sheet.targets.cells.push_back({{true, {i, 0, 0}}, 0, box});
    ++i;
  }
}

void draw_number_line(Sheet& sheet, const Rect& band, const FigureState& board, const RowStatistics& found) {
  const double span =
      std::max<double>(found.sorted.back() - found.sorted.front(), 1e-6 * std::abs(found.mean));
  // Ticks lie 1, 2 or 5 times a power of ten apart.
  const double power = span > 0 ? std::pow(10, std::floor(std::log10(span / 10))) : 1;
  const double step = power * (span <= 20 * power ? 2 : (span <= 50 * power ? 5 : 10));
  const double low = std::floor(found.sorted.front() / step) * step;
  const Plot plot{band, {low, std::max(low + step, std::ceil(found.sorted.back() / step) * step)}, {}};
  const double y = band.centre().y;
  sheet.ruler(plot, y, step);
  for (const double value : found.values) sheet.dot({plot.x(value), y}, 0.4 * sheet.em, sheet.inks.input);
  if (board.hidden) return;
  for (const auto& [title, value, side] : {std::tuple{std::string("Mean"), found.mean, -1.0},
                                           {rank_title(*board.as<StatisticsExercise>()), found.kth, 1.0}}) {
    const Point label(plot.x(value), y + (side < 0 ? -2.1 : 3.2) * sheet.em);
    sheet.line({label.x, y + (side < 0 ? -0.6 : 1.8) * sheet.em}, label, sheet.inks.output, 2);
    sheet.tag(label, title, sheet.inks.output);
  }
}

}  // namespace

void draw_statistics(Sheet& sheet, Rect area, const FigureState& board) {
  const StatisticsExercise& exercise = *board.as<StatisticsExercise>();
  const RowStatistics found = statistics_of(exercise);
  const double gap = std::max(0.5, (area.height / sheet.em - 20) / 5);
  sheet.cut_top(area, gap);
  draw_cells(sheet, sheet.cut_top(area, 2.8), "Values", found.values, true, exercise.chosen.value_or(-1),
             false);
  sheet.cut_top(area, 0.8);
  draw_cells(sheet, sheet.cut_top(area, 2.8), "Sorted", found.sorted, false,
             board.hidden ? -1 : exercise.k - 1, board.hidden);
  sheet.cut_top(area, gap);
  draw_number_line(sheet, sheet.cut_top(area, 7.4).adjusted(6 * sheet.em, 0, -4 * sheet.em, 0), board, found);
  sheet.cut_top(area, gap);

  const std::array<std::pair<std::string, double>, 4> figures{
      {{"Mean", found.mean},
       {rank_title(exercise), found.kth},
       {"Variance", found.variance},
       {"(Σx² − (Σx)² / n) / (n − 1)", found.textbook_variance}}};
  for (std::size_t i = 0; Rect card : columns_of(sheet.cut_top(area, 5), figures.size(), sheet.em)) {
    sheet.tile(card, sheet.inks.quiet, false);
    card = card.adjusted(6, 0.3 * sheet.em, -6, -0.3 * sheet.em);
    sheet.write(sheet.cut_top(card, 1.7), figures[i].first, sheet.inks.quiet);
    sheet.write(card, shown(board, figures[i++].second), sheet.inks.text, 1.8);
  }
}

}  // namespace voxscope::ink

// Each kernel's frequency response, and for a wave, where its frequency folds to.

#include "ops/lessons/figures/sheet.h"

namespace voxscope::ink {
namespace {

constexpr double nyquist = 0.5;

// Draws the title, the ruler and Nyquist's limit, and returns the room between them.
Plot framed(Sheet& sheet, Rect area, const std::string& title, Interval range) {
  sheet.write(sheet.cut_top(area, 1.8), title, sheet.inks.text, 1, Sheet::Weight::bold);
  const Rect label = sheet.cut_top(area, 1.3);
  const Rect ruler = sheet.cut_bottom(area, 1.8);
  const Plot plot{area, {0, highest_frequency}, range};
  sheet.fill(Rect::between(area.at(0, 0), Point(plot.x(nyquist), area.bottom())),
             sheet.inks.wash(sheet.inks.input, 0.1));
  sheet.line({plot.x(nyquist), area.top}, {plot.x(nyquist), area.bottom()}, sheet.inks.input, 1.5,
             Stroke::dashed);
  sheet.write({area.left, label.top, 2 * (plot.x(nyquist) - area.left), label.height}, "Nyquist limit",
              sheet.inks.input, 0.85);
  sheet.ruler(plot, ruler.top, nyquist);
  return plot;
}

void draw_legend(Sheet& sheet, Rect area, const FigureState& board) {
  for (std::size_t method = 0; method < board.methods().size(); ++method) {
    const Rect entry = sheet.cut_top(area, 1.35);
    sheet.line(entry.at(0, 0.5), entry.at(0, 0.5) + Point{2.4 * sheet.em, 0}, sheet.pen_of(method));
    sheet.write(entry.adjusted(3 * sheet.em, 0, 0, 0), board.title(method), sheet.inks.of_method(method), 0.9,
                Sheet::Weight::plain, Align::left);
  }
}

void draw_response(Sheet& sheet, const Rect& area, const FigureState& board) {
  const Plot plot = framed(sheet, area, "Frequency response", {-0.28, 1.08});
  for (const double level : {0.0, 0.5, 1.0}) sheet.level(plot, level);
  if (board.hidden) return sheet.write(plot.area, "?", sheet.inks.quiet, 2.5);
  constexpr int points = 151;
  std::vector<double> frequencies;
  for (int i = 0; i < points; ++i) frequencies.push_back(highest_frequency * i / (points - 1));
  for (std::size_t method = 0; method < board.methods().size(); ++method) {
    const Method& how = board.methods()[method];
    Curve curve;
    for (const double gain : frequency_response(how, frequencies))
      curve.push_back({frequencies[curve.size()], gain});
    sheet.curve(plot, curve, sheet.pen_of(method));
    if (!board.as<KernelExercise>()->frequency) continue;
    // Samples hold the wave at every frequency that folds to the same place.
    const double alias = alias_of(*board.as<KernelExercise>()->frequency);
    for (const double copy : {alias, 1 - alias, 1 + alias})
      sheet.dot(plot.at(copy, frequency_response(how, {copy})[0]), 0.3 * sheet.em,
                sheet.inks.of_method(method));
  }
}

void draw_folding(Sheet& sheet, const Rect& area, const FigureState& board) {
  const double frequency = board.as<KernelExercise>()->frequency.value();
  const double alias = alias_of(frequency);
  const Plot plot =
      framed(sheet, area, "The samples look like " + (board.hidden ? "?" : plain_number(alias)), {0, 0.55});
  for (const double level : {0.0, nyquist}) sheet.level(plot, level);
  sheet.diamond(plot.at(frequency, 0), 0.5 * sheet.em, sheet.inks.text);
  if (board.hidden) return;
  sheet.curve(plot, traced(0, highest_frequency, 4, alias_of), plain_pen(sheet.inks.quiet, 0.12 * sheet.em));
  sheet.curve(plot, Curve{{frequency, 0}, {frequency, alias}, {alias, alias}, {alias, 0}},
              plain_pen(sheet.inks.output, 0.12 * sheet.em, Stroke::dotted));
  sheet.dot(plot.at(frequency, alias), 0.35 * sheet.em, sheet.inks.input);
  sheet.diamond(plot.at(alias, 0), 0.42 * sheet.em, sheet.inks.output);
}

}  // namespace

void draw_frequencies(Sheet& sheet, Rect area, const FigureState& board) {
  const std::size_t methods = board.methods().size();
  if (methods > 1) draw_legend(sheet, sheet.cut_bottom(area, 1.35 * static_cast<double>(methods)), board);
  sheet.write(sheet.cut_bottom(area, 1.4), "cycles per sample", sheet.inks.quiet, 0.85);
  if (board.as<KernelExercise>()->frequency) {
    sheet.targets.handles.push_back({Handle::Kind::frequency, area, {0, highest_frequency}, board.focus});
    draw_folding(sheet, sheet.cut_bottom(area, 0.42 * area.height / sheet.em), board);
  }
  draw_response(sheet, area, board);
}

}  // namespace voxscope::ink

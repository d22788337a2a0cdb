// A row of inputs over a row of outputs, under a plot that shares their ruler.

#include <cmath>

#include "ops/lessons/figures/sheet.h"

namespace voxscope::ink {
namespace {

// From top to bottom.
struct Bands {
  Rect title, plot, ruler, inputs, links, outputs, sum;
};

Bands bands_of(Sheet& sheet, Rect area) {
  const double spare = std::clamp(area.height / sheet.em - 24, 0.0, 4.0);
  Bands bands{.title = sheet.cut_top(area, 2), .sum = sheet.cut_bottom(area, 4.6)};
  sheet.cut_bottom(area, 0.8);
  bands.outputs = sheet.cut_bottom(area, 2.4 + spare / 8);
  bands.links = sheet.cut_bottom(area, 3.2 + spare / 2);
  bands.inputs = sheet.cut_bottom(area, 2.4 + spare / 8);
  bands.ruler = sheet.cut_bottom(area, 2);
  bands.plot = area.adjusted(0, sheet.em, 0, -sheet.em);
  return bands;
}

// More than two methods share one plot and one given row, and each has a row for its result.
Bands stacked_bands(Sheet& sheet, Rect area, const FigureState& board, std::size_t method) {
  const auto rows = static_cast<double>(board.solutions.size() + 1);
  const double ems = std::min(2.3, 0.42 * area.height / sheet.em / rows);
  const auto cut_rows = [&](bool results) {
    const Rect all = sheet.cut_bottom(area, results ? (rows - 1) * ems : ems);
    return Rect(all.left, all.top + (results ? ems * sheet.em * static_cast<double>(method) : 0), all.width,
                ems * sheet.em - 3);
  };
  Bands bands{.sum = sheet.cut_bottom(area, 4)};
  bands.outputs = cut_rows(!board.array().backward);
  bands.links = sheet.cut_bottom(area, 1.8);
  bands.inputs = cut_rows(board.array().backward);
  bands.ruler = sheet.cut_bottom(area, 2);
  bands.plot = area.adjusted(0, 0.6 * sheet.em, 0, -0.8 * sheet.em);
  return bands;
}

Curve curve_points(const FigureState& board, std::size_t method) {
  if (board.hidden || board.array().backward) return {};
  const Index cells = board.array().from[0];
  // An odd number to each cell would miss its centre, where the curve has its corners.
  const Index count = cells * 2 * std::max<Index>(8, 200 / cells) + 1;
  Curve points;
  for (const double value : curve_of(board.solutions[method], count))
    points.push_back(
        {static_cast<double>(cells * std::ssize(points)) / static_cast<double>(count - 1) - 0.5, value});
  return points;
}

// One scale for all methods, so that they can be compared by eye.
Interval range_of(const FigureState& board) {
  Interval range{INFINITY, -INFINITY};
  for (std::size_t method = 0; method < board.solutions.size(); ++method) {
    for (const bool in_input : {true, false}) {
      if (board.array().is_result({in_input}) && (board.hidden || !board.array().backward)) continue;
      for (Index i = 0; i < board.array().size_of(in_input)[0]; ++i)
        range.include(board.value_of(method, {in_input, {i, 0, 0}}));
    }
  }
  if (range.low > range.high) return {};
  if (board.array().backward || range.low >= range.high) range.low = std::min(0.0, range.low);
  if (range.low >= range.high) range.high = range.low + std::max(1.0, std::abs(range.low));
  return range;
}

class RowFigure {
 public:
  RowFigure(Sheet& sheet, const Bands& bands, const FigureState& board, std::size_t method, Interval range)
      : sheet_(sheet),
        board_(board),
        exercise_(board.array()),
        method_(method),
        solution_(board.solutions[method]),
        bands_(bands),
        plot_{bands.plot, {-0.5, static_cast<double>(exercise_.from[0]) - 0.5}, range} {}

  void draw_alone(const Curve& curve) {
    sheet_.write(bands_.title, board_.title(method_), sheet_.inks.text, 1.1, Sheet::Weight::bold);
    sheet_.ruler(plot_, bands_.ruler.top, 1);
    sheet_.curve(plot_, curve, plain_pen(sheet_.inks.wash(sheet_.inks.input, 0.75), 0.14 * sheet_.em));
    draw_inputs();
    if (!board_.hidden) draw_samples(sheet_.inks.output);
    if (!board_.hidden) draw_links();
    draw_cells(true);
    draw_cells(false);
    sheet_.write_sum(bands_.sum, board_, method_);
  }

  void draw_stacked(const Curve& curve, double caption_width) {
    const Colour colour = sheet_.inks.of_method(method_);
    sheet_.curve(plot_, curve, sheet_.pen_of(method_));
    if (!board_.hidden && (method_ == board_.focus || curve.empty())) draw_samples(colour);
    draw_cells(exercise_.backward);
    const Rect& results = exercise_.backward ? bands_.inputs : bands_.outputs;
    const Rect name(results.left - caption_width, results.top, caption_width - 0.5 * sheet_.em,
                    results.height);
    sheet_.write(name.adjusted(0, 0, 0, -0.4 * sheet_.em), board_.title(method_), colour, 0.9,
                 method_ == board_.focus ? Sheet::Weight::bold : Sheet::Weight::plain, Align::right);
    const Point end = name.at(1, 1) - Point{0, 0.25 * sheet_.em};
    sheet_.line(end - Point{3 * sheet_.em, 0}, end, sheet_.pen_of(method_));
  }

  /// What stacked methods share, as this one sees it.
  void draw_shared() {
    sheet_.ruler(plot_, bands_.ruler.top, 1);
    draw_inputs();
    draw_cells(!exercise_.backward);
    sheet_.write_sum(bands_.sum, board_, method_);
    if (board_.hidden || solution_.method.convention == Convention::max_pool) return;
    for (const Link& link : solution_.links) {
      const CellAddress place =
          exercise_.chosen->in_input ? CellAddress{false, link.output} : CellAddress{true, link.input};
      const Rect cell = area_of(place);
      sheet_.write_number({cell.left, bands_.links.top, cell.width, bands_.links.height - 3},
                          shown_weight(link.weight), sheet_.inks.of_method(method_), 0.9);
    }
  }

  void draw_levels(Interval marked, bool with_values) const {
    for (const double value : {marked.low, marked.high}) {
      sheet_.line(plot_.at(plot_.across.low, value), plot_.at(plot_.across.high, value), sheet_.inks.line, 1);
      if (with_values) write_caption(y_of(value), plain_number(value), sheet_.inks.quiet);
    }
  }

  void draw_captions(bool stacked) const {
    write_caption(bands_.ruler.top + sheet_.em, "Position", sheet_.inks.quiet);
    if (!stacked || !exercise_.backward) write_caption(bands_.inputs.centre().y, "Input", sheet_.inks.input);
    if (!stacked || exercise_.backward)
      write_caption(bands_.outputs.centre().y, "Output", sheet_.inks.output);
    if (exercise_.backward || (stacked && exercise_.chosen && !board_.hidden))
      write_caption(bands_.links.centre().y, exercise_.backward ? "Gradient ↑" : "Weights",
                    sheet_.inks.quiet);
  }

 private:
  double x_of(double position) const { return plot_.x(position); }
  double y_of(double value) const { return plot_.y(value); }

  void write_caption(double y, const std::string& words, const Colour& colour) const {
    sheet_.write({bands_.plot.left - 5 * sheet_.em, y - sheet_.em, 4.4 * sheet_.em, 2 * sheet_.em}, words,
                 colour, 0.9, Sheet::Weight::plain, Align::right);
  }

  Rect area_of(const CellAddress& place) const {
    const Rect& band = place.in_input ? bands_.inputs : bands_.outputs;
    const double width =
        band.width / static_cast<double>((place.in_input ? exercise_.from : exercise_.to)[0]);
    return {band.left + width * static_cast<double>(place.index[0]), band.top, width, band.height};
  }

  bool shows(const CellAddress& place) const {
    return !board_.hides(place) && std::isfinite(board_.value_of(method_, place));
  }

  void draw_inputs() const {
    for (Index i = 0; i < exercise_.from[0]; ++i) {
      if (!shows({true, {i, 0, 0}})) continue;
      const Point point(x_of(i), y_of(board_.value_of(method_, {true, {i, 0, 0}})));
      if (exercise_.backward) sheet_.line(point, {point.x, y_of(0)}, sheet_.inks.input, 0.14 * sheet_.em);
      sheet_.dot(point, 0.45 * sheet_.em, sheet_.inks.input);
    }
  }

  void draw_samples(const Colour& colour) const {
    const AxisMap map = maps_of(solution_.method, solution_.resizing)[0];
    for (Index i = 0; i < exercise_.to[0]; ++i) {
      const CellAddress place{false, {i, 0, 0}};
      const bool chosen = exercise_.chosen == place;
      const Point foot(x_of(solution_.sample_at(0, i)), bands_.ruler.top);
      if (shows(place)) {
        const Point point(foot.x, y_of(board_.value_of(method_, place)));
        sheet_.line(foot, point, sheet_.inks.wash(colour, chosen ? 1 : 0.45), chosen ? 2 : 1,
                    chosen ? Stroke::solid : Stroke::dashed);
        if (pools(solution_.resizing.convention)) {
          sheet_.line({x_of(map.taps(i).begin - 0.42), point.y}, {x_of(map.taps(i).end - 0.58), point.y},
                      colour, 0.14 * sheet_.em);
        }
        sheet_.diamond(point, (chosen ? 0.55 : 0.4) * sheet_.em, colour);
      }
      sheet_.diamond(foot, 0.3 * sheet_.em, colour);
    }
  }

  std::pair<Point, Point> line_of(Index input, Index output) const {
    return {{area_of({true, {input, 0, 0}}).centre().x, bands_.links.top},
            {area_of({false, {output, 0, 0}}).centre().x, bands_.links.bottom()}};
  }

  void draw_links() const {
    const AxisMap map = maps_of(solution_.method, solution_.resizing)[0];
    for (Index output = 0; output < exercise_.to[0]; ++output) {
      for (Index input = map.taps(output).begin; const double weight : map.weights(output)) {
        const auto [top, bottom] = line_of(input++, output);
        if (std::abs(weight) >= 0.01) sheet_.line(top, bottom, sheet_.inks.wash(sheet_.inks.quiet, 0.5), 1);
      }
    }
    const bool from_input = exercise_.chosen && exercise_.chosen->in_input;
    const Colour& colour = from_input ? sheet_.inks.output : sheet_.inks.input;
    for (const Link& link : solution_.links) {
      const auto [top, bottom] = line_of(link.input[0], link.output[0]);
      sheet_.line(top, bottom, colour, 1.5 + 0.25 * sheet_.em * std::abs(link.weight),
                  link.weight < 0 ? Stroke::dashed : Stroke::solid);
    }
    if (solution_.resizing.convention == Convention::max_pool) return;
    // Where cells are narrow, neighbouring weights take turns at two heights.
    const double pitch = area_of({!from_input}).width;
    for (int turn = 0; const Link& link : solution_.links) {
      const double along = pitch < 5.5 * sheet_.em && turn++ % 2 == 1 ? 0.55 : 0.25;
      if (pitch < 2.2 * sheet_.em && solution_.links.size() > 2) break;
      if (std::abs(link.weight) < 0.01) continue;
      const auto [top, bottom] = line_of(link.input[0], link.output[0]);
      sheet_.tag(top + (from_input ? 1 - along : along) * (bottom - top), plain_number(link.weight), colour);
    }
  }

  void draw_cells(bool in_input) {
    for (Index i = 0; i < (in_input ? exercise_.from : exercise_.to)[0]; ++i)
      draw_cell({in_input, {i, 0, 0}});
  }

  void draw_cell(const CellAddress& place) {
    const Rect area = area_of(place);
    const Colour& colour = sheet_.inks.of(place);
    const bool lit = exercise_.chosen == place || board_.weight_to_chosen(method_, place);
    const bool is_label = exercise_.labels && shows(place);
    const auto fill = is_label ? std::optional(label_fill(board_, method_, place)) : std::nullopt;
    const Rect box = area.adjusted(1.5, 0, -1.5, 0);
    sheet_.tile(box, colour, lit, fill);
    sheet_.write_cell(box.adjusted(0.07 * box.width, 0, -0.07 * box.width, 0), board_, method_, place,
                      fill ? text_over(*fill) : sheet_.inks.text, 1.25);
    sheet_.targets.cells.push_back({place, method_, area});
  }

  Sheet& sheet_;
  const FigureState& board_;
  const ArrayExercise& exercise_;
  std::size_t method_;
  const Solution& solution_;
  Bands bands_;
  Plot plot_;
};

}  // namespace

void draw_rows(Sheet& sheet, Rect area, const FigureState& board) {
  const std::size_t methods = board.solutions.size();
  std::vector<Curve> curves;
  for (std::size_t method = 0; method < methods; ++method) curves.push_back(curve_points(board, method));
  const Interval marked = range_of(board);
  // A kernel with lobes leaves the range of its input.
  Interval range = marked;
  for (const Point& point : curves | std::views::join) range.include(point.y);
  const double captions = (methods > 2 ? 10 : 5) * sheet.em;
  area = area.adjusted(captions, 0, 0, 0);
  if (methods > 2) {
    const auto figure = [&](std::size_t method) {
      return RowFigure(sheet, stacked_bands(sheet, area, board, method), board, method, range);
    };
    figure(board.focus).draw_levels(marked, true);
    for (std::size_t method = 0; method < methods; ++method)
      figure(method).draw_stacked(curves[method], captions);
    figure(board.focus).draw_shared();
    return figure(board.focus).draw_captions(true);
  }
  for (std::size_t method = 0; const Rect& column : columns_of(area, methods, 2 * sheet.em)) {
    RowFigure figure(sheet, bands_of(sheet, column), board, method, range);
    figure.draw_levels(marked, method == 0);
    figure.draw_alone(curves[method]);
    if (method++ == 0) figure.draw_captions(false);
  }
}

}  // namespace voxscope::ink

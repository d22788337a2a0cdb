// A row of samples with each method's curve, over a lane for each kernel as it lies on the point.

#include <cmath>

#include "app/library/lessons.h"
#include "core/base/text.h"
#include "widgets/lessons/figure.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

constexpr int curve_points = 360;

// Arithmetic in double leaves dust where the answer is 0.
QString tidy_number(double number) {
  return qt(plain_number(std::abs(number) < 1e-9 ? 0 : number));
}

class KernelFigure {
 public:
  KernelFigure(Sheet& sheet, const FigureState& board)
      : sheet_(sheet),
        board_(board),
        exercise_(board.exercise),
        point_(exercise_.point.value()[0]),
        margin_(exercise_.frequency ? 0 : kernel_margin),
        left_(-0.5 - static_cast<double>(margin_)),
        right_(static_cast<double>(exercise_.from[0] + margin_) - 0.5) {}

  void draw(QRectF area) {
    const auto methods = static_cast<double>(exercise_.methods.size());
    const double lane_ems = std::min(12.0, area.height() / sheet_.em * (methods > 3 ? 0.68 : 0.56) / methods);
    const QRectF whole = area;
    QRectF lanes = sheet_.cut_bottom(area, methods * lane_ems);
    const QRectF ruler = sheet_.cut_bottom(area, 1.8);
    const QRectF heading = sheet_.cut_top(area, 1.8);
    const Plot plot = plot_in(area.adjusted(0, 0.6 * sheet_.em, 0, -0.7 * sheet_.em));
    for (const auto& [from, to] : {std::pair{left_, -0.5}, {right_ - static_cast<double>(margin_), right_}}) {
      sheet_.painter.fillRect(QRectF(QPointF(plot.x(from), area.top()), QPointF(plot.x(to), whole.bottom())),
                              sheet_.inks.wash(sheet_.inks.quiet, 0.08));
    }
    sheet_.write(heading, exercise_.frequency ? wave_heading() : "Samples, and the curve through them",
                 sheet_.inks.text, 1, Sheet::Weight::bold);
    sheet_.ruler(plot, ruler.top(), 1);
    sheet_.line({plot.x(point_), area.top()}, {plot.x(point_), whole.bottom()},
                sheet_.inks.wash(sheet_.inks.text, 0.45), 1, Qt::DashLine);
    draw_samples(plot);
    for (std::size_t method = 0; method < exercise_.methods.size(); ++method)
      draw_lane(sheet_.cut_top(lanes, lane_ems), method);
    sheet_.diamond({plot.x(point_), ruler.top()}, 0.5 * sheet_.em, sheet_.inks.text);
    sheet_.targets.handles.push_back(
        {Handle::Kind::point, QRectF(whole.topLeft(), ruler.bottomRight()), {left_, right_}, board_.focus});
  }

 private:
  QString wave_heading() const {
    return qt(text("A wave of {} cycles per sample", plain_number(*exercise_.frequency)));
  }

  // Within the row, as far as a filter's samples reach.
  QPolygonF curve_of(const Method& method) const {
    return traced(-0.5, static_cast<double>(exercise_.from[0]) - 0.5, curve_points,
                  [&](double position) { return value_at(exercise_, method, position); });
  }

  Plot plot_in(const QRectF& area) {
    ValueRange range{INFINITY, -INFINITY};
    const auto include = [&](double value) {
      range = {std::min(range.low, value), std::max(range.high, value)};
    };
    for (const double value : exercise_.frequency ? std::vector{-1.0, 1.0} : exercise_.values) include(value);
    given_ = range;
    for (const Method& method : exercise_.methods) {
      if (board_.hidden) break;
      if (method.edge == Edge::zero) include(0);
      for (const QPointF& point : curves_.emplace_back(curve_of(method))) include(point.y());
    }
    if (range.high - range.low < 1e-6 * std::max(1.0, std::abs(range.high)))
      range = {range.low - std::max(1.0, std::abs(range.low)),
               range.high + std::max(1.0, std::abs(range.high))};
    return {area, {left_, right_}, range};
  }

  void draw_samples(const Plot& plot) const {
    for (const double value : {given_.low, given_.high}) sheet_.level(plot, value);
    if (exercise_.frequency) {
      const auto wave = [&](double position) { return wave_at(*exercise_.frequency, position); };
      sheet_.curve(plot, traced(left_, right_, 2 * curve_points, wave),
                   QPen(sheet_.inks.wash(sheet_.inks.input, 0.6), 0.09 * sheet_.em));
      // The samples would show the alias.
      if (board_.hidden) return;
    }
    for (std::size_t method = 0; method < curves_.size(); ++method) {
      sheet_.curve(plot, curves_[method], sheet_.pen_of(method));
      draw_invented_samples(plot, method);
    }
    const double radius = std::min(0.4 * sheet_.em, 0.3 * (plot.x(1) - plot.x(0)));
    for (Index i = 0; i < exercise_.from[0]; ++i)
      sheet_.dot(plot.at(i, sample_value(exercise_, {}, i)), radius, sheet_.inks.input);
    for (std::size_t method = 0; method < curves_.size(); ++method) {
      sheet_.diamond(plot.at(point_, value_at(exercise_, exercise_.methods[method], point_)),
                     0.42 * sheet_.em, sheet_.inks.of_method(method));
    }
  }

  // Rings, each a little larger than the last, since two rules may agree.
  void draw_invented_samples(const Plot& plot, std::size_t method) const {
    const Method& how = exercise_.methods[method];
    const bool alike =
        std::ranges::all_of(exercise_.methods, [&](const Method& any) { return any.edge == how.edge; });
    const double radius = (0.28 + (alike ? 0 : 0.09 * static_cast<double>(method))) * sheet_.em;
    sheet_.painter.setPen(QPen(alike ? sheet_.inks.input : sheet_.inks.of_method(method), 0.1 * sheet_.em));
    sheet_.painter.setBrush(Qt::NoBrush);
    for (Index beyond = 1; beyond <= margin_; ++beyond) {
      for (const Index i : {-beyond, exercise_.from[0] - 1 + beyond})
        sheet_.painter.drawEllipse(plot.at(i, sample_value(exercise_, how, i)), radius, radius);
    }
  }

  void draw_lane(QRectF area, std::size_t method) const {
    const Method& how = exercise_.methods[method];
    const QColor colour = sheet_.inks.of_method(method);
    sheet_.targets.handles.push_back({Handle::Kind::point, area, {left_, right_}, method});
    const QRectF numbers = sheet_.cut_bottom(area, std::min(1.3, 0.3 * area.height() / sheet_.em));
    const Plot plot{area.adjusted(0, 0.3 * sheet_.em, 0, 0), {left_, right_}, {-0.17, 1.03}};
    sheet_.line(plot.at(left_, 0), plot.at(right_, 0), sheet_.inks.line, 1);
    if (!board_.hidden) {
      const auto shape = [&](double position) { return weight_of(weights_at(how, point_ - position), 0); };
      const double reach = kernel_of(how).radius * how.width + 0.1;
      sheet_.curve(
          plot,
          traced(std::max(left_, point_ - reach), std::min(right_, point_ + reach), curve_points, shape),
          sheet_.pen_of(method));
      draw_weights(plot, numbers, weights_at(how, point_), colour);
    }
    // The name keeps to the side that the kernel is not on.
    const bool on_left = plot.x(point_) > area.center().x() - sheet_.em;
    const QRectF words(on_left ? area.left() + 4 : area.right() - 0.4 * area.width() - 4, area.top(),
                       0.4 * area.width(), 1.4 * sheet_.em);
    const QString result = board_.hidden ? "?" : tidy_number(value_at(exercise_, how, point_));
    sheet_.write(words, board_.title(method) + ": " + result, colour, 1, Sheet::Weight::bold,
                 (on_left ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
  }

  void draw_weights(const Plot& plot, const QRectF& numbers, const AxisRun& run, const QColor& colour) const {
    const double pitch = plot.x(1) - plot.x(0);
    for (Index i = -margin_; i < exercise_.from[0] + margin_; ++i) {
      const double weight = weight_of(run, i);
      if (std::abs(weight) < 5e-4) continue;
      sheet_.line(plot.at(i, 0), plot.at(i, weight), sheet_.inks.input, 0.16 * sheet_.em);
      sheet_.dot(plot.at(i, weight), 0.25 * sheet_.em, colour);
      sheet_.write_number({plot.x(i) - 0.4 * pitch, numbers.top(), 0.8 * pitch, numbers.height()},
                          std::round(weight * 1e4) / 1e4, sheet_.inks.text, 0.85);
    }
  }

  Sheet& sheet_;
  const FigureState& board_;
  const Exercise& exercise_;
  double point_;
  Index margin_;
  double left_;
  double right_;
  ValueRange given_;
  std::vector<QPolygonF> curves_;
};

}  // namespace

QString kernel_sum(const FigureState& board, std::size_t method) {
  constexpr std::size_t most_terms = 6;
  const Exercise& exercise = board.exercise;
  const Method& how = exercise.methods[method];
  const double point = exercise.point.value()[0];
  const AxisRun run = weights_at(how, point);
  Explanation explanation{.value = std::round(value_at(exercise, how, point) * 1e9) / 1e9};
  for (Index i = run.first; i < run.span().end; ++i) {
    const double value = std::round(sample_value(exercise, how, i) * 1e9) / 1e9;
    if (weight_of(run, i) != 0) explanation.taps.push_back({{i, 0, 0}, weight_of(run, i), value});
  }
  return qt(written_by_weight(explanation, 1, most_terms));
}

void draw_kernels(Sheet& sheet, QRectF area, const FigureState& board) {
  QRectF sum = sheet.cut_bottom(area, 3.6);
  sheet.write(sheet.cut_top(sum, 1.6),
              board.title(board.focus) + " at position " + qt(plain_number(board.exercise.point.value()[0])),
              sheet.inks.quiet, 0.9);
  if (!board.hidden) sheet.write_wrapped(sum, kernel_sum(board, board.focus), sheet.inks.text, 1.1);

  const double split = area.left() + 0.66 * area.width();
  KernelFigure(sheet, board)
      .draw({QPointF(area.left() + 2.4 * sheet.em, area.top()), QPointF(split, area.bottom())});
  area.setLeft(split + 3.2 * sheet.em);
  draw_frequencies(sheet, area, board);
}

}  // namespace voxscope

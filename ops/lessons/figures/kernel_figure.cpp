// A row of samples with each method's curve, over a lane for each kernel as it lies on the point.

#include <cmath>
#include <numbers>

#include "ops/lessons/figures/sheet.h"

namespace voxscope::ink {
namespace {

constexpr int curve_points = 360;

double sinc(double x) {
  return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
}

class KernelFigure {
 public:
  KernelFigure(Sheet& sheet, const FigureState& board)
      : sheet_(sheet),
        board_(board),
        exercise_(*board.as<KernelExercise>()),
        point_(exercise_.point),
        margin_(exercise_.frequency ? 0 : kernel_margin),
        left_(-0.5 - static_cast<double>(margin_)),
        right_(exercise_.end() + static_cast<double>(margin_)) {}

  void draw(Rect area) {
    const auto methods = static_cast<double>(exercise_.methods.size());
    const double lane_ems = std::min(12.0, area.height / sheet_.em * (methods > 3 ? 0.68 : 0.56) / methods);
    const Rect whole = area;
    Rect lanes = sheet_.cut_bottom(area, methods * lane_ems);
    const Rect ruler = sheet_.cut_bottom(area, 1.8);
    const Rect heading = sheet_.cut_top(area, 1.8);
    const Plot plot = plot_in(area.adjusted(0, 0.6 * sheet_.em, 0, -0.7 * sheet_.em));
    for (const auto& [from, to] : {std::pair{left_, -0.5}, {right_ - static_cast<double>(margin_), right_}}) {
      sheet_.fill(Rect::between(Point(plot.x(from), area.top), Point(plot.x(to), whole.bottom())),
                  sheet_.inks.wash(sheet_.inks.quiet, 0.08));
    }
    sheet_.write(heading, exercise_.frequency ? wave_heading() : "Samples, and the curve that they give",
                 sheet_.inks.text, 1, Sheet::Weight::bold);
    sheet_.ruler(plot, ruler.top, 1);
    mark_point(Plot{area, plot.across});
    draw_samples(plot);
    for (std::size_t method = 0; method < exercise_.methods.size(); ++method)
      draw_lane(sheet_.cut_top(lanes, lane_ems), method);
    sheet_.diamond({plot.x(point_), ruler.top}, 0.5 * sheet_.em, sheet_.inks.text);
    sheet_.targets.handles.push_back(
        {Handle::Kind::point, Rect::between(whole.at(0, 0), ruler.at(1, 1)), {left_, right_}, board_.focus});
  }

 private:
  void mark_point(const Plot& plot) const {
    sheet_.line({plot.x(point_), plot.area.top}, {plot.x(point_), plot.area.bottom()},
                sheet_.inks.wash(sheet_.inks.text, 0.45), 1, Stroke::dashed);
  }

  std::string wave_heading() const {
    return text("A wave of {} cycles per sample", plain_number(*exercise_.frequency));
  }

  // Within the row, as far as a filter's samples reach.
  Curve curve_of(const Method& method) const {
    return traced(-0.5, exercise_.end(), curve_points,
                  [&](double position) { return value_at(exercise_, method, position); });
  }

  Plot plot_in(const Rect& area) {
    Interval range{INFINITY, -INFINITY};
    for (const double value : exercise_.frequency ? std::vector{-1.0, 1.0} : exercise_.values)
      range.include(value);
    given_ = range;
    for (const Method& method : exercise_.methods) {
      if (board_.hidden) break;
      if (method.edge == Edge::zero) range.include(0);
      for (const Point& point : curves_.emplace_back(curve_of(method))) range.include(point.y);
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
                   plain_pen(sheet_.inks.wash(sheet_.inks.input, 0.6), 0.09 * sheet_.em));
      // The samples would show the alias.
      if (board_.hidden) return;
    }
    for (std::size_t method = 0; method < curves_.size(); ++method) {
      sheet_.curve(plot, curves_[method], sheet_.pen_of(method));
      draw_invented_samples(plot, method);
    }
    const double radius = std::min(0.4 * sheet_.em, 0.3 * (plot.x(1) - plot.x(0)));
    for (Index i = 0; i < exercise_.length(); ++i)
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
    const Colour colour = alike ? sheet_.inks.input : sheet_.inks.of_method(method);
    for (Index beyond = 1; beyond <= margin_; ++beyond) {
      for (const Index i : {-beyond, exercise_.length() - 1 + beyond})
        sheet_.ring(plot.at(i, sample_value(exercise_, how, i)), radius, colour, 0.1 * sheet_.em);
    }
  }

  void draw_lane(Rect area, std::size_t method) const {
    const Method& how = exercise_.methods[method];
    const Colour colour = sheet_.inks.of_method(method);
    sheet_.targets.handles.push_back({Handle::Kind::point, area, {left_, right_}, method});
    const Rect numbers = sheet_.cut_bottom(area, std::min(1.3, 0.3 * area.height / sheet_.em));
    const Plot plot{area.adjusted(0, 0.3 * sheet_.em, 0, 0), {left_, right_}, {-0.22, 1.03}};
    sheet_.line(plot.at(left_, 0), plot.at(right_, 0), sheet_.inks.line, 1);
    mark_point(plot);
    if (!board_.hidden) {
      if (how.kernel == &lanczos_kernel) draw_sinc(plot, how.width);
      const auto shape = [&](double position) { return weight_of(weights_at(how, point_ - position), 0); };
      const double reach = kernel_of(how).radius * how.width + 0.1;
      sheet_.curve(
          plot,
          traced(std::max(left_, point_ - reach), std::min(right_, point_ + reach), curve_points, shape),
          sheet_.pen_of(method));
      draw_weights(plot, numbers, weights_at(how, point_), colour);
    }
    const bool on_left = is_named_on_left(plot);
    const Rect words(on_left ? area.left + 4 : area.right() - 0.4 * area.width - 4, area.top,
                     0.4 * area.width, 1.4 * sheet_.em);
    const std::string result =
        board_.hidden ? "?" : plain_number(without_dust(value_at(exercise_, how, point_)));
    sheet_.write(words, board_.title(method) + ": " + result, colour, 1, Sheet::Weight::bold,
                 on_left ? Align::left : Align::right);
  }

  // What Lanczos fades out, named on the side that has no other name.
  void draw_sinc(const Plot& plot, double width) const {
    const auto ideal = [&](double position) { return sinc((position - point_) / width) / width; };
    sheet_.curve(plot, traced(left_, right_, curve_points, ideal), plain_pen(sheet_.inks.quiet, 1));
    const bool on_left = !is_named_on_left(plot);
    const Rect end{on_left ? plot.area.left + 4 : plot.area.right() - 4 - 4 * sheet_.em,
                   plot.y(0.1) - 1.2 * sheet_.em, 4 * sheet_.em, 1.2 * sheet_.em};
    sheet_.write(end, "sinc", sheet_.inks.quiet, 0.85, Sheet::Weight::plain,
                 on_left ? Align::left : Align::right);
  }

  // A lane's name keeps to the side that the kernel is not on.
  bool is_named_on_left(const Plot& plot) const { return plot.x(point_) > plot.area.centre().x - sheet_.em; }

  void draw_weights(const Plot& plot, const Rect& numbers, const AxisRun& run, const Colour& colour) const {
    const double pitch = plot.x(1) - plot.x(0);
    for (Index i = -margin_; i < exercise_.length() + margin_; ++i) {
      const double weight = weight_of(run, i);
      if (std::abs(weight) < faintest_weight) continue;
      sheet_.line(plot.at(i, 0), plot.at(i, weight), sheet_.inks.input, 0.16 * sheet_.em);
      sheet_.dot(plot.at(i, weight), 0.25 * sheet_.em, colour);
      sheet_.write_number({plot.x(i) - 0.43 * pitch, numbers.top, 0.86 * pitch, numbers.height},
                          shown_weight(weight), sheet_.inks.text,
                          std::clamp(pitch / (4.2 * sheet_.em), 0.7, 0.85));
    }
  }

  Sheet& sheet_;
  const FigureState& board_;
  const KernelExercise& exercise_;
  double point_;
  Index margin_;
  double left_;
  double right_;
  Interval given_;
  std::vector<Curve> curves_;
};

}  // namespace

void draw_kernels(Sheet& sheet, Rect area, const FigureState& board) {
  const KernelExercise& exercise = *board.as<KernelExercise>();
  Rect sum = sheet.cut_bottom(area, 3.6);
  sheet.cut_bottom(area, 0.4);
  sheet.write(sheet.cut_top(sum, 1.6),
              board.title(board.focus) + " at position " + plain_number(exercise.point), sheet.inks.quiet,
              0.9);
  if (!board.hidden)
    sheet.write_wrapped(sum, kernel_sum(exercise, exercise.methods[board.focus]), sheet.inks.text, 1.1);

  const double split = area.left + 0.69 * area.width;
  KernelFigure(sheet, board)
      .draw(Rect::between({area.left + 2.4 * sheet.em, area.top}, {split, area.bottom()}));
  draw_frequencies(sheet, Rect::between({split + 3.2 * sheet.em, area.top}, area.at(1, 1)), board);
}

}  // namespace voxscope::ink

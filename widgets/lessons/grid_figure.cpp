// An input picture beside the output of each method.

#include <cmath>

#include "core/base/text.h"
#include "widgets/lessons/figure.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

// The greys follow what is given, so that a result cannot change the look of its input.
ValueRange greys_of(const FigureState& board) {
  if (board.exercise.pattern != TestPattern::none) return {0, 1};
  auto [low, high] = std::ranges::minmax(board.exercise.values);
  if (board.exercise.backward && !board.hidden) {
    for (const Solution& solution : board.solutions) high = std::max(high, std::ranges::max(solution.inputs));
  }
  low = std::min(low, 0.0);
  return {low, high > low ? high : low + 1};
}

class GridFigure {
 public:
  /// A given grid is drawn for the method in focus.
  GridFigure(Sheet& sheet, const QRectF& area, const FigureState& board, std::size_t method, bool in_input)
      : sheet_(sheet),
        board_(board),
        method_(method),
        solution_(board.solutions[method]),
        in_input_(in_input),
        size_(in_input ? board.exercise.from : board.exercise.to),
        greys_(greys_of(board)) {
    // Both grids cover the same extent, whatever their cells.
    const QSizeF extent(board.exercise.from[0], board.exercise.from[1]);
    frame_.setSize(extent.scaled(area.size() - QSizeF(0, 4.4 * sheet.em), Qt::KeepAspectRatio));
    frame_.moveCenter(area.center() + QPointF(0, 0.6 * sheet.em));
    title_ = {area.left(), frame_.top() - 2.9 * sheet.em, area.width(), 2.6 * sheet.em};
  }

  void draw() {
    const Exercise& exercise = board_.exercise;
    const QString side = QString(in_input_ ? "Input" : "Output") + (exercise.backward ? " gradient" : "");
    const bool computed = board_.is_result({in_input_});
    sheet_.write_wrapped(title_, computed ? board_.title(method_) : side, sheet_.inks.of({in_input_}), 1.1,
                         Sheet::Weight::bold, Qt::AlignBottom);
    sheet_.write({title_.left(), frame_.bottom(), title_.width(), 1.6 * sheet_.em}, caption(),
                 sheet_.inks.quiet, 0.9);

    sheet_.painter.setRenderHint(QPainter::Antialiasing, false);
    for (Index i = 0; i < count_of(size_); ++i) fill_cell({in_input_, index_at(i, size_)});
    sheet_.painter.setRenderHint(QPainter::Antialiasing);
    draw_lines();
    if (shows_samples() && !board_.hidden) draw_samples();
    for (Index i = 0; i < count_of(size_); ++i) mark_cell({in_input_, index_at(i, size_)});
    if (in_input_ && !board_.hidden && exercise.chosen && !exercise.chosen->in_input &&
        !pools(solution_.resizing.convention))
      sheet_.diamond(sample_of(exercise.chosen->index), std::min(0.5 * sheet_.em, 0.2 * cell_side() + 2));
  }

  /// Under its caption.
  double bottom() const { return frame_.bottom() + 2.2 * sheet_.em; }

 private:
  QString caption() const {
    QString size = with_times(text("{} x {}", size_[0], size_[1]));
    if (board_.hidden) return size;
    if (!board_.is_result({in_input_}) && board_.solutions.size() > 1 &&
        (board_.exercise.chosen || shows_samples()))
      return size + ", as " + board_.title(method_) + " reads it";
    if (!board_.exercise.labels || in_input_) return size;
    const auto wrong = std::ranges::count_if(solution_.outputs,
                                             [&](double label) { return solution_.is_false_label(label); });
    return size + (wrong == 0 ? ", no false label" : QString(", %1 with a false label").arg(wrong));
  }

  bool is_picture() const { return in_input_ && board_.exercise.pattern != TestPattern::none; }

  QPointF point_at(double x, double y) const {
    return frame_.topLeft() + QPointF(frame_.width() * x / size_[0], frame_.height() * y / size_[1]);
  }
  QRectF area_of(const Index3& index) const {
    return {point_at(index[0], index[1]), point_at(index[0] + 1, index[1] + 1)};
  }
  double cell_side() const { return std::min(frame_.width() / size_[0], frame_.height() / size_[1]); }
  QPointF sample_of(const Index3& output) const {
    return point_at(solution_.sample_at(0, output[0]) + 0.5, solution_.sample_at(1, output[1]) + 0.5);
  }

  QColor fill_of(const CellAddress& place) const {
    if (board_.hidden && board_.is_result(place)) return sheet_.inks.wash(sheet_.inks.of(place), 0.12);
    if (board_.exercise.labels) return label_fill(board_, method_, place);
    const double level = (cell_value(board_, method_, place) - greys_.low) / (greys_.high - greys_.low);
    const int grey = level > 0 ? qRound(255 * std::min(level, 1.0)) : 0;
    return {grey, grey, grey};
  }

  void fill_cell(const CellAddress& place) {
    sheet_.painter.fillRect(area_of(place.index), fill_of(place));
    sheet_.targets.cells.push_back({place, method_, area_of(place.index)});
  }

  void draw_lines() const {
    sheet_.outline(frame_.adjusted(-1, -1, 1, 1), sheet_.inks.quiet, 1);
    if (cell_side() < 14) return;
    const QColor colour(128, 128, 128, 130);
    for (Index x = 1; x < size_[0]; ++x) sheet_.line(point_at(x, 0), point_at(x, size_[1]), colour, 1);
    for (Index y = 1; y < size_[1]; ++y) sheet_.line(point_at(0, y), point_at(size_[0], y), colour, 1);
  }

  bool shows_samples() const {
    const Index3& outputs = board_.exercise.to;
    const double pitch = std::min(frame_.width() / outputs[0], frame_.height() / outputs[1]);
    // Fewer samples than cells would land on the numbers.
    const bool clear = is_picture() || (pitch < 0.6 * cell_side() && !board_.exercise.labels);
    return in_input_ && pitch >= 2.5 * sheet_.em && clear && !pools(solution_.resizing.convention);
  }

  void draw_samples() const {
    for (Index i = 0; i < count_of(board_.exercise.to); ++i)
      sheet_.diamond(sample_of(index_at(i, board_.exercise.to)), 0.25 * sheet_.em);
  }

  void mark_cell(const CellAddress& place) const {
    const QRectF area = area_of(place.index);
    const std::optional<double> weight = weight_to_chosen(board_, method_, place);
    if ((weight && std::abs(*weight) >= 5e-4) || board_.exercise.chosen == place) {
      const double width = std::clamp(0.08 * cell_side(), 1.5, 0.25 * sheet_.em);
      sheet_.outline(area, sheet_.inks.paper, width + 1);
      sheet_.outline(area, sheet_.inks.of(place), width);
    }
    if (cell_side() < 14 || is_picture()) return;
    const bool weighs =
        weight && cell_side() > 3.6 * sheet_.em && solution_.resizing.convention != Convention::max_pool;
    // The weight keeps away from the sample's mark.
    const bool marked_below =
        weighs && in_input_ && sample_of(board_.exercise.chosen->index).y() > area.center().y();
    const QPointF apart(0, weighs ? (marked_below ? -0.75 : 0.75) * sheet_.em : 0);
    const QRectF words =
        area.adjusted(0.08 * area.width(), 0, -0.08 * area.width(), 0).translated(-0.6 * apart);
    write_cell(sheet_, words, board_, method_, place, text_over(fill_of(place)),
               std::clamp(cell_side() / 3.2 / sheet_.em, 0.8, 1.4));
    if (weighs)
      sheet_.tag(area.center() + 1.4 * apart,
                 (cell_side() > 5.5 * sheet_.em ? "× " : "") + qt(plain_number(*weight)),
                 sheet_.inks.of(place));
  }

  Sheet& sheet_;
  const FigureState& board_;
  std::size_t method_;
  const Solution& solution_;
  bool in_input_;
  Index3 size_;
  ValueRange greys_;
  QRectF frame_;
  QRectF title_;
};

}  // namespace

void draw_grids(Sheet& sheet, QRectF area, const FigureState& board) {
  const std::size_t methods = board.solutions.size();
  const QRectF sums = sheet.cut_bottom(area, 5);
  // More than three grids lie in two tiers, and share the room for one sum.
  const bool tiered = methods > 2;
  const std::size_t across = tiered ? (methods + 2) / 2 : 1 + methods;
  std::vector<QRectF> columns;
  if (tiered) columns = columns_of(sheet.cut_top(area, area.height() / sheet.em / 2), across, 1.5 * sheet.em);
  columns.append_range(columns_of(area, across, 1.5 * sheet.em));
  GridFigure(sheet, columns[0], board, board.focus, !board.exercise.backward).draw();
  for (std::size_t method = 0; method < methods; ++method) {
    GridFigure result(sheet, columns[1 + method], board, method, board.exercise.backward);
    result.draw();
    if (tiered) continue;
    // Each sum lies under its own result.
    const QRectF& above = methods == 1 ? sums : columns[1 + method];
    sheet.write_sum(
        {QPointF(above.left(), std::min(sums.top(), result.bottom())), QPointF(above.right(), sums.bottom())},
        board, method);
  }
  if (tiered) sheet.write_sum(sums, board, board.focus);
}

}  // namespace voxscope

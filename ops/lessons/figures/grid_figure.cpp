// An input picture beside the output of each method.

#include <cmath>

#include "ops/lessons/figures/raster.h"
#include "ops/lessons/figures/sheet.h"

namespace voxscope::ink {
namespace {

// The greys follow what is given, so that a result cannot change the look of its input.
Interval greys_of(const FigureState& board) {
  if (board.array().pattern != TestPattern::none) return {0, 1};
  auto [low, high] = std::ranges::minmax(board.array().values);
  if (board.array().backward && !board.hidden) {
    for (const Solution& solution : board.solutions) high = std::max(high, std::ranges::max(solution.inputs));
  }
  low = std::min(low, 0.0);
  return {low, high > low ? high : low + 1};
}

class GridFigure {
 public:
  /// A given grid is drawn for the method in focus.
  GridFigure(Sheet& sheet, const Rect& area, const FigureState& board, std::size_t method, bool in_input)
      : sheet_(sheet),
        board_(board),
        method_(method),
        solution_(board.solutions[method]),
        in_input_(in_input),
        size_(in_input ? board.array().from : board.array().to),
        greys_(greys_of(board)) {
    // Both grids cover the same extent, whatever their cells.
    const Vec3 extent = to_vec3(board.array().from);
    const double zoom =
        std::max(0.1, std::min(area.width / extent[0], (area.height - 4.4 * sheet.em) / extent[1]));
    frame_ = Rect::around(area.centre() + Point{0, 0.6 * sheet.em}, zoom * extent[0], zoom * extent[1]);
    title_ = {area.left, frame_.top - 2.9 * sheet.em, area.width, 2.6 * sheet.em};
  }

  void draw() {
    const ArrayExercise& exercise = board_.array();
    const std::string side =
        std::string(in_input_ ? "Input" : "Output") + (exercise.backward ? " gradient" : "");
    const bool computed = board_.array().is_result({in_input_});
    sheet_.write_wrapped(title_, computed ? board_.title(method_) : side, sheet_.inks.of({in_input_}), 1.1,
                         Sheet::Weight::bold, Sheet::Anchor::bottom);
    sheet_.write({title_.left, frame_.bottom(), title_.width, 1.6 * sheet_.em}, caption(), sheet_.inks.quiet,
                 0.9);

    fill_cells();
    draw_lines();
    if (shows_samples() && !board_.hidden) draw_samples();
    for (Index i = 0; i < count_of(size_); ++i) mark_cell({in_input_, index_at(i, size_)});
    if (in_input_ && !board_.hidden && exercise.chosen && !exercise.chosen->in_input &&
        !pools(solution_.resizing.convention))
      sheet_.diamond(sample_of(exercise.chosen->index), std::min(0.5 * sheet_.em, 0.2 * cell_side() + 2),
                     sheet_.inks.output);
  }

  /// Under its caption.
  double bottom() const { return frame_.bottom() + 2.2 * sheet_.em; }

 private:
  std::string caption() const {
    std::string size = text("{} × {}", size_[0], size_[1]);
    if (board_.hidden) return size;
    if (!board_.array().is_result({in_input_}) && board_.solutions.size() > 1 &&
        (board_.array().chosen || shows_samples()))
      return size + ", as " + board_.title(method_) + " reads it";
    if (!board_.array().labels || in_input_) return size;
    const auto wrong = std::ranges::count_if(solution_.outputs,
                                             [&](double label) { return solution_.is_false_label(label); });
    return size + (wrong == 0 ? ", no false label" : text(", {} with a false label", wrong));
  }

  bool is_picture() const { return in_input_ && board_.array().pattern != TestPattern::none; }

  Point point_at(double x, double y) const { return frame_.at(x / size_[0], y / size_[1]); }
  Rect area_of(const Index3& index) const {
    return Rect::between(point_at(index[0], index[1]), point_at(index[0] + 1, index[1] + 1));
  }
  double cell_side() const { return std::min(frame_.width / size_[0], frame_.height / size_[1]); }
  /// For lines and numbers.
  bool has_room() const { return cell_side() >= 14; }
  Point sample_of(const Index3& output) const {
    return point_at(solution_.sample_at(0, output[0]) + 0.5, solution_.sample_at(1, output[1]) + 0.5);
  }

  Colour fill_of(const CellAddress& place) const {
    if (board_.hides(place)) return sheet_.inks.wash(sheet_.inks.of(place), 0.12);
    if (board_.array().labels) return label_fill(board_, method_, place);
    const double level = (board_.value_of(method_, place) - greys_.low) / (greys_.high - greys_.low);
    return {0x010101 * static_cast<std::uint32_t>(level > 0 ? std::lround(255 * std::min(level, 1.0)) : 0)};
  }

  // Thousands of small cells are quicker to paint as one picture.
  void fill_cells() {
    const Index count = count_of(size_);
    const Tensor levels(DType::float32, {1, 3, 1, size_[1], size_[0]});
    for (Index i = 0; i < count; ++i) {
      const CellAddress place{in_input_, index_at(i, size_)};
      const Colour colour = fill_of(place);
      if (has_room()) sheet_.fill(area_of(place.index), colour);
      for (int channel = 0; channel < 3; ++channel)
        floats_of(levels)[channel * count + i] = colour.rgb >> (16 - 8 * channel) & 0xff;
      sheet_.targets.cells.push_back({place, method_, area_of(place.index)});
    }
    if (!has_room()) sheet_.drawing.rasters.push_back(raster_of(levels, frame_, sheet_.look.density));
  }

  void draw_lines() const {
    sheet_.outline(frame_.grown(1), sheet_.inks.quiet, 1);
    if (!has_room()) return;
    const Colour colour{0x808080, 0.5};
    for (Index x = 1; x < size_[0]; ++x) sheet_.line(point_at(x, 0), point_at(x, size_[1]), colour, 1);
    for (Index y = 1; y < size_[1]; ++y) sheet_.line(point_at(0, y), point_at(size_[0], y), colour, 1);
  }

  bool shows_samples() const {
    const Index3& outputs = board_.array().to;
    const double pitch = std::min(frame_.width / outputs[0], frame_.height / outputs[1]);
    // Fewer samples than cells would land on the numbers.
    const bool clear = is_picture() || (pitch < 0.6 * cell_side() && !board_.array().labels);
    return in_input_ && pitch >= 2.5 * sheet_.em && clear && !pools(solution_.resizing.convention);
  }

  void draw_samples() const {
    for (Index i = 0; i < count_of(board_.array().to); ++i)
      sheet_.diamond(sample_of(index_at(i, board_.array().to)), 0.25 * sheet_.em, sheet_.inks.output);
  }

  void mark_cell(const CellAddress& place) const {
    const Rect area = area_of(place.index);
    const std::optional<double> weight = board_.weight_to_chosen(method_, place);
    if ((weight && std::abs(*weight) >= faintest_weight) || board_.array().chosen == place) {
      const double width = std::clamp(0.08 * cell_side(), 1.5, 0.25 * sheet_.em);
      sheet_.outline(area, sheet_.inks.paper, width + 1);
      sheet_.outline(area, sheet_.inks.of(place), width);
    }
    if (!has_room() || is_picture()) return;
    const bool weighs =
        weight && cell_side() > 3.6 * sheet_.em && solution_.resizing.convention != Convention::max_pool;
    // The weight keeps away from the sample's mark.
    const bool marked_below =
        weighs && in_input_ && sample_of(board_.array().chosen->index).y > area.centre().y;
    const Point apart(0, weighs ? (marked_below ? -0.75 : 0.75) * sheet_.em : 0);
    const Rect words = Rect::around(area.centre() - 0.6 * apart, 0.84 * area.width, area.height);
    sheet_.write_cell(words, board_, method_, place, text_over(fill_of(place)),
                      std::clamp(cell_side() / 3.2 / sheet_.em, 0.8, 1.4));
    if (weighs)
      sheet_.tag(area.centre() + 1.4 * apart,
                 (cell_side() > 5.5 * sheet_.em ? "× " : "") + plain_number(*weight), sheet_.inks.of(place));
  }

  Sheet& sheet_;
  const FigureState& board_;
  std::size_t method_;
  const Solution& solution_;
  bool in_input_;
  Index3 size_;
  Interval greys_;
  Rect frame_;
  Rect title_;
};

}  // namespace

void draw_grids(Sheet& sheet, Rect area, const FigureState& board) {
  const std::size_t methods = board.solutions.size();
  const Rect sums = sheet.cut_bottom(area, 5);
  // More than three grids lie in two tiers, and share the room for one sum.
  const bool tiered = methods > 2;
  const std::size_t across = tiered ? (methods + 2) / 2 : 1 + methods;
  std::vector<Rect> columns;
  if (tiered) columns = columns_of(sheet.cut_top(area, area.height / sheet.em / 2), across, 1.5 * sheet.em);
  columns.append_range(columns_of(area, across, 1.5 * sheet.em));
  GridFigure(sheet, columns[0], board, board.focus, !board.array().backward).draw();
  for (std::size_t method = 0; method < methods; ++method) {
    GridFigure result(sheet, columns[1 + method], board, method, board.array().backward);
    result.draw();
    if (tiered) continue;
    // Each sum lies under its own result.
    const Rect& above = methods == 1 ? sums : columns[1 + method];
    sheet.write_sum(
        Rect::between({above.left, std::min(sums.top, result.bottom())}, {above.right(), sums.bottom()}),
        board, method);
  }
  if (tiered) sheet.write_sum(sums, board, board.focus);
}

}  // namespace voxscope::ink

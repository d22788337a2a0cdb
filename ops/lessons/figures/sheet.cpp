#include "ops/lessons/figures/sheet.h"

#include <cmath>
#include <set>

#include "ops/lessons/words/step_words.h"

namespace voxscope::ink {
namespace {

constexpr double smallest_type = 8;
// As shares of the type's size.
constexpr double line_height = 1.3;
constexpr double middle_to_baseline = 0.35;

double channel(const Colour& colour, int shift) {
  return colour.rgb >> shift & 0xff;
}

}  // namespace

FigureColours::FigureColours(bool is_dark)
    : dark(is_dark),
      paper{dark ? 0x171a1fU : 0xffffffU},
      text{dark ? 0xe3e6ebU : 0x1d232bU},
      quiet{dark ? 0x9aa3b0U : 0x5b6573U},
      line{dark ? 0x3a414cU : 0xd0d5dcU},
      input{dark ? 0x56b4e9U : 0x0072b2U},
      output{dark ? 0xe69f00U : 0xc85500U} {}

Colour FigureColours::of_method(std::size_t method) const {
  constexpr std::array<std::uint32_t, most_methods - 1> on_dark{0x2fc79a, 0xe08fc0, 0xf0e442, 0xe3e6eb};
  constexpr std::array<std::uint32_t, most_methods - 1> on_light{0x008560, 0xa8477f, 0x857700, 0x1d232b};
  return method == 0 ? output : Colour{(dark ? on_dark : on_light).at(method - 1)};
}

Colour FigureColours::wash(const Colour& colour, double share) const {
  Colour mixed;
  for (const int shift : {0, 8, 16})
    mixed.rgb |= std::lround(std::lerp(channel(paper, shift), channel(colour, shift), share)) << shift;
  return mixed;
}

Pen plain_pen(const Colour& colour, double width, Stroke stroke) {
  if (stroke == Stroke::solid) return {colour, width};
  return {colour, width, {stroke == Stroke::dashed ? 4.0 : 1.5, 2}};
}

double Sheet::width_of(const std::string& words, Weight weight) const {
  return look.toolkit.text_width(words, weight == Weight::bold);
}

void Sheet::write(const Rect& area, const std::string& words, const Colour& colour, double size,
                  Weight weight, Align align) {
  double pixels = std::min(size * em, 0.8 * area.height);
  if (words.empty() || !(pixels >= smallest_type)) return;
  pixels = std::floor(std::min(pixels, area.width / width_of(words, weight)));
  if (pixels < smallest_type) return;
  const Point at = area.at(std::to_underlying(align) / 2.0, 0.5) + Point{0, middle_to_baseline * pixels};
  drawing.marks.emplace_back(
      Label{at, words, colour, static_cast<int>(pixels), weight == Weight::bold, align});
}

void Sheet::write_number(const Rect& area, double number, const Colour& colour, double size) {
  std::string words = plain_number(number);
  const double readable = std::min(size, 0.75) * em;
  for (int digits = 3; digits >= 2 && readable * width_of(words) > area.width; --digits) {
    const std::string shorter = text("{:.{}g}", number, digits);
    // A fraction that looked whole would mislead.
    if (shorter.size() < words.size() && shorter.contains('.')) words = shorter;
  }
  write(area, replaced_in(words, "inf", "∞"), colour, size);
}

void Sheet::write_wrapped(const Rect& area, const std::string& words, const Colour& colour, double size,
                          Weight weight, Anchor anchor) {
  // A term is never broken across lines.
  const std::string kept = replaced_in(
      replaced_in(replaced_in(words, " × ", "\u00a0×\u00a0"), "= ", "=\u00a0"), " to ", "\u00a0to\u00a0");
  const auto lines_at = [&](double pixels) {
    std::vector<std::string> lines;
    for (const std::string_view word : split(kept, ' ')) {
      const std::string longer = lines.empty() ? "" : text("{} {}", lines.back(), word);
      if (!longer.empty() && pixels * width_of(longer, weight) <= area.width) {
        lines.back() = longer;
      } else {
        lines.emplace_back(word);
      }
    }
    return lines;
  };
  // One line of slightly smaller type reads better than two.
  double pixels = std::floor(std::clamp(area.width / (width_of(kept, weight) + 1), 0.9 * em, size * em));
  std::vector<std::string> lines = lines_at(pixels);
  const auto height = [&] { return line_height * pixels * static_cast<double>(lines.size()); };
  while (pixels > smallest_type && height() > area.height) lines = lines_at(--pixels);
  Rect rest = area;
  if (anchor == Anchor::bottom) rest.top = area.bottom() - height();
  for (const std::string& part : lines)
    write(cut_top(rest, line_height * pixels / em), part, colour, (pixels + 0.01) / em, weight);
}

Rect Sheet::tag(Point centre, const std::string& words, const Colour& colour) {
  const Rect area = Rect::around(centre, (0.9 * width_of(words, Weight::bold) + 0.7) * em, 1.35 * em);
  drawing.marks.emplace_back(Box{area, inks.paper, Pen{colour}, 0.35 * em});
  write(area, words, colour, 0.9, Weight::bold);
  return area;
}

void Sheet::line(Point from, Point to, const Pen& pen) {
  drawing.marks.emplace_back(Path{{from, to}, pen});
}

void Sheet::line(Point from, Point to, const Colour& colour, double width, Stroke stroke) {
  line(from, to, plain_pen(colour, width, stroke));
}

void Sheet::dot(Point centre, double radius, const Colour& colour) {
  drawing.marks.emplace_back(
      Box{Rect::around(centre, 2 * radius, 2 * radius), colour, Pen{inks.paper}, radius});
}

void Sheet::ring(Point centre, double radius, const Colour& colour, double width) {
  drawing.marks.emplace_back(
      Box{Rect::around(centre, 2 * radius, 2 * radius), {}, Pen{colour, width}, radius});
}

void Sheet::diamond(Point centre, double radius, const Colour& colour) {
  const auto [x, y] = centre;
  drawing.marks.emplace_back(
      Path{{{x, y - radius}, {x + radius, y}, {x, y + radius}, {x - radius, y}}, {inks.paper}, colour});
}

void Sheet::fill(const Rect& area, const Colour& colour) {
  if (area.width > 0 && area.height > 0) drawing.marks.emplace_back(Box{area, colour});
}

void Sheet::outline(const Rect& area, const Colour& colour, double width) {
  if (area.width > width && area.height > width)
    drawing.marks.emplace_back(Box{area.grown(-width / 2), {}, Pen{colour, width}});
}

void Sheet::tile(const Rect& area, const Colour& colour, bool lit, std::optional<Colour> inside) {
  const Pen pen{inks.wash(colour, lit ? 1 : 0.45), lit ? 0.15 * em : 1};
  if (area.width <= pen.width || area.height <= pen.width) return;
  drawing.marks.emplace_back(Box{area.grown(-pen.width / 2),
                                 inside.value_or(inks.wash(colour, lit ? 0.3 : 0.09)), pen,
                                 std::min(0.3 * em, area.width / 6)});
}

Pen Sheet::pen_of(std::size_t method) const {
  static const std::array<std::vector<double>, most_methods> dashes{
      {{}, {5, 2}, {1.5, 1.5}, {6, 1.5, 1.5, 1.5}, {3, 3}}};
  return {inks.of_method(method), 0.14 * em, dashes.at(method)};
}

void Sheet::curve(const Plot& plot, const Curve& points, const Pen& pen) {
  bool joined = false;
  for (const Point& point : points) {
    const bool finite = std::isfinite(point.y);
    if (finite && !joined) drawing.marks.emplace_back(Path{{}, pen});
    if (finite) std::get<Path>(drawing.marks.back()).points.push_back(plot.at(point.x, point.y));
    joined = finite;
  }
}

void Sheet::level(const Plot& plot, double value) {
  const double y = plot.y(value);
  line({plot.area.left, y}, {plot.area.right(), y}, inks.line, 1);
  write({plot.area.left - 3.5 * em, y - em, 3 * em, 2 * em}, plain_number(value), inks.quiet, 0.9,
        Weight::plain, Align::right);
}

void Sheet::ruler(const Plot& plot, double y, double step) {
  const double pitch = plot.area.width * step / (plot.across.high - plot.across.low);
  line({plot.area.left, y}, {plot.area.right(), y}, inks.quiet, 1.2);
  const double first = std::ceil(plot.across.low / step);
  const auto ticks = static_cast<int>(std::floor(plot.across.high / step) - first) + 1;
  for (int tick = 0; tick < ticks; ++tick) {
    const double number = (first + tick) * step;
    line({plot.x(number), y}, {plot.x(number), y + 0.35 * em}, inks.quiet, 1.2);
    write({plot.x(number) - 0.46 * pitch, y + 0.5 * em, 0.92 * pitch, 1.3 * em}, plain_number(number),
          inks.quiet, 0.9);
  }
}

void Sheet::write_sum(const Rect& area, const FigureState& board, std::size_t method) {
  const Solution& solution = board.solutions[method];
  Rect rest = area;
  if (board.hidden) return;
  if (solution.heading.empty()) {
    if (method == board.focus && !look.exporting)
      write(cut_top(rest, 3), "Choose a cell to see its weights.", inks.quiet, 0.9);
    return;
  }
  const bool shared = board.solutions.size() > 2 && !board.array().is_cell();
  write(cut_top(rest, 1.7), solution.heading + (shared ? ", by " + board.title(method) : ""), inks.quiet);
  write_wrapped(rest, solution.sum, inks.text, 1.3);
}

void Sheet::write_cell(const Rect& area, const FigureState& board, std::size_t method,
                       const CellAddress& place, const Colour& colour, double size) {
  // Room for six signs, so that short and long numbers in a row have one size.
  size = std::min(size, std::max(0.75, area.width / (3.5 * em)));
  if (board.hides(place)) return write(area, "?", colour, size);
  write_number(area, board.value_of(method, place), colour, size);
}

Rect Sheet::cut_top(Rect& area, double ems) const {
  area = area.adjusted(0, ems * em, 0, 0);
  return {area.left, area.top - ems * em, area.width, ems * em};
}

Rect Sheet::cut_bottom(Rect& area, double ems) const {
  area.height -= ems * em;
  return {area.left, area.bottom(), area.width, ems * em};
}

Curve traced(double from, double to, int count, const std::function<double(double)>& function) {
  Curve points;
  for (int i = 0; i < count; ++i) {
    const double along = std::lerp(from, to, i / (count - 1.0));
    points.push_back({along, function(along)});
  }
  return points;
}

Colour label_fill(const FigureState& board, std::size_t method, const CellAddress& place) {
  // Blue and orange are left to the outlines of inputs and outputs.
  constexpr std::array<std::uint32_t, 4> fills{0x00694d, 0xcc79a7, 0xc4c4c4, 0x54402c};
  constexpr std::uint32_t alarm = 0xf0e442;
  const std::set<double> known(std::from_range, board.solutions[method].inputs);
  const auto found = known.find(board.value_of(method, place));
  return {found == known.end() ? alarm : fills[std::distance(known.begin(), found) % fills.size()]};
}

Colour text_over(const Colour& fill) {
  return 0.34 * channel(fill, 16) + 0.5 * channel(fill, 8) + 0.16 * channel(fill, 0) > 125 ? black : white;
}

std::vector<Rect> columns_of(const Rect& area, std::size_t count, double gap) {
  const double pitch = (area.width + gap) / static_cast<double>(count);
  std::vector<Rect> columns;
  for (std::size_t i = 0; i < count; ++i)
    columns.push_back({area.left + pitch * static_cast<double>(i), area.top, pitch - gap, area.height});
  return columns;
}

}  // namespace voxscope::ink

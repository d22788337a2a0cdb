#pragma once

#include "ops/lessons/figures/figure.h"

namespace voxscope::ink {

/// Inputs are blue and outputs orange, from Okabe and Ito's palette for colour-blind viewers. Nothing is told
/// by colour alone.
struct FigureColours {
  explicit FigureColours(bool is_dark);

  bool dark;
  Colour paper;
  Colour text;
  Colour quiet;
  Colour line;
  Colour input;
  Colour output;

  const Colour& of(const CellAddress& place) const { return place.in_input ? input : output; }
  /// Where several methods share a plot. The first has the outputs' colour.
  Colour of_method(std::size_t method) const;
  /// `colour`, thinned with the paper.
  Colour wash(const Colour& colour, double share) const;
};

/// An area with a range of numbers along each side.
struct Plot {
  Rect area;
  Interval across;
  Interval up;

  double x(double number) const {
    return area.left + area.width * (number - across.low) / (across.high - across.low);
  }
  double y(double number) const {
    return area.bottom() - area.height * (number - up.low) / (up.high - up.low);
  }
  Point at(double along, double value) const { return {x(along), y(value)}; }
};

using Curve = std::vector<Point>;

enum class Stroke { solid, dashed, dotted };
Pen plain_pen(const Colour& colour, double width, Stroke stroke = Stroke::solid);

/// Collects the marks that the figures share. Lengths are multiples of `em`, so that all grows with the type.
class Sheet {
 public:
  Sheet(const FigureLook& how, double type_size)
      : look(how), inks(how.dark), em(type_size), drawing{inks.paper}, targets{.camera = how.camera} {}

  enum class Weight { plain, bold };
  enum class Anchor { top, bottom };

  /// On one line, shrunk to fit. Left out if it would be too small to read.
  void write(const Rect& area, const std::string& words, const Colour& colour, double size = 1,
             Weight weight = Weight::plain, Align align = Align::centre);
  /// With fewer digits where that keeps it readable, but never so few that it would be false.
  void write_number(const Rect& area, double number, const Colour& colour, double size);
  /// On as many lines as it takes, centred, and in smaller type if those do not fit.
  void write_wrapped(const Rect& area, const std::string& words, const Colour& colour, double size,
                     Weight weight = Weight::plain, Anchor anchor = Anchor::top);
  /// On a patch of paper, over whatever is there. Returns the patch.
  Rect tag(Point centre, const std::string& words, const Colour& colour);
  void line(Point from, Point to, const Pen& pen);
  void line(Point from, Point to, const Colour& colour, double width, Stroke stroke = Stroke::solid);
  void dot(Point centre, double radius, const Colour& colour);
  void ring(Point centre, double radius, const Colour& colour, double width);
  /// The mark of an output's sample.
  void diamond(Point centre, double radius, const Colour& colour);
  void fill(const Rect& area, const Colour& colour);
  void outline(const Rect& area, const Colour& colour, double width);
  /// A cell of a row, in a side's colour.
  void tile(const Rect& area, const Colour& colour, bool lit, std::optional<Colour> inside = {});
  /// A method's colour and dashes.
  Pen pen_of(std::size_t method) const;
  /// Through points that are in the plot's numbers. It breaks where they are not finite.
  void curve(const Plot& plot, const Curve& points, const Pen& pen);
  /// A faint line across the plot, with its value on the left.
  void level(const Plot& plot, double value);
  /// Under a plot, with a tick at every multiple of `step`.
  void ruler(const Plot& plot, double y, double step);
  /// The chosen cell's heading and sum, or a hint if none is chosen.
  void write_sum(const Rect& area, const FigureState& board, std::size_t method);
  /// A cell's value, or a question mark while it is hidden.
  void write_cell(const Rect& area, const FigureState& board, std::size_t method, const CellAddress& place,
                  const Colour& colour, double size);

  /// Takes a band of `ems` off one end of `area`.
  Rect cut_top(Rect& area, double ems) const;
  Rect cut_bottom(Rect& area, double ems) const;

  const FigureLook& look;
  const FigureColours inks;
  const double em;
  Drawing drawing;
  Targets targets;

 private:
  double width_of(const std::string& words, Weight weight = Weight::plain) const;
};

/// `count` points of a function, from one end to the other.
Curve traced(double from, double to, int count, const std::function<double(double)>& function);

/// A fill for a label, which also shows its number.
Colour label_fill(const FigureState& board, std::size_t method, const CellAddress& place);
/// Black or white, whichever reads better.
Colour text_over(const Colour& fill);

/// Equal columns with gaps between them.
std::vector<Rect> columns_of(const Rect& area, std::size_t count, double gap);

void draw_rows(Sheet& sheet, Rect area, const FigureState& board);
void draw_grids(Sheet& sheet, Rect area, const FigureState& board);
void draw_cell(Sheet& sheet, Rect area, const FigureState& board);
void draw_statistics(Sheet& sheet, Rect area, const FigureState& board);
void draw_kernels(Sheet& sheet, Rect area, const FigureState& board);
void draw_frequencies(Sheet& sheet, Rect area, const FigureState& board);
void draw_pictures(Sheet& sheet, Rect area, const FigureState& board);

}  // namespace voxscope::ink

// A picture beside each method's result, over what the magnifier sees of each and over their spectra.

#include <cmath>

#include "ops/lessons/figures/raster.h"
#include "ops/lessons/figures/sheet.h"
#include "ops/lessons/figures/spectrum.h"

namespace voxscope::ink {
namespace {

constexpr double magnification = 6;
constexpr double title_ems = 2.6;
constexpr double caption_ems = 1.6;

// `shares` are of the frame's width and height.
Rect part_of(const Rect& frame, const Rect& shares) {
  return {frame.left + shares.left * frame.width, frame.top + shares.top * frame.height,
          shares.width * frame.width, shares.height * frame.height};
}

Rect centred_share(double across, double down) {
  return {(1 - across) / 2, (1 - down) / 2, across, down};
}

class PictureColumn {
 public:
  /// Column 0 is the input's.
  PictureColumn(Sheet& sheet, const FigureState& board, std::size_t column)
      : sheet_(sheet),
        board_(board),
        exercise_(*board.as<PictureExercise>()),
        column_(column),
        print_(board.prints[column]) {}

  void draw(Rect area, Point size) {
    const Rect title = sheet_.cut_top(area, title_ems);
    sheet_.write_wrapped(title.adjusted(0, 0, 0, -0.2 * sheet_.em),
                         column_ == 0 ? "Input" : board_.title(column_ - 1), sheet_.inks.of({column_ == 0}),
                         1.05, Sheet::Weight::bold, Sheet::Anchor::bottom);
    const auto add = [&](void (PictureColumn::*paint)(const Rect&) const, const std::string& caption) {
      const Rect band = sheet_.cut_top(area, size.y / sheet_.em);
      const Rect frame{std::round(band.centre().x - size.x / 2), std::round(band.top), size.x, size.y};
      if (is_hidden()) {
        sheet_.fill(frame, sheet_.inks.wash(sheet_.inks.output, 0.12));
        sheet_.write(frame, "?", sheet_.inks.text, 2.5);
      } else {
        (this->*paint)(frame);
      }
      sheet_.outline(frame.grown(1), sheet_.inks.line, 1);
      sheet_.write(sheet_.cut_top(area, caption_ems), is_hidden() ? "" : caption, sheet_.inks.quiet, 0.85);
      return frame;
    };
    sheet_.targets.handles.push_back({Handle::Kind::magnifier,
                                      add(&PictureColumn::draw_whole, caption()),
                                      {},
                                      column_ == 0 ? board_.focus : column_ - 1});
    if (exercise_.magnifier) add(&PictureColumn::draw_magnified, reading());
    if (exercise_.spectrum) add(&PictureColumn::draw_spectrum, spectrum_caption());
  }

 private:
  bool is_hidden() const { return board_.hidden && column_ > 0; }

  std::string caption() const {
    if (column_ == 0 || exercise_.turns == 1) {
      return text("{} × {}, {} to {}", print_.size()[0], print_.size()[1], std::lround(print_.lowest),
                  std::lround(print_.highest));
    }
    const double degrees = exercise_.degrees * static_cast<double>(board_.turns_made);
    if (board_.is_turning() || std::abs(std::remainder(degrees, 360)) > 1e-6)
      return text("{} × {}°", board_.turns_made, plain_number(exercise_.degrees));
    return text("RMS error {:.1f}", error_after_turns(board_.prints[0].levels, print_.levels));
  }

  std::string reading() const { return "circled: " + join(print_.levels_at(*exercise_.magnifier), ", "); }

  std::string spectrum_caption() const {
    if (exercise_.from == exercise_.to || !is_finer()) return "spectrum";
    return column_ == 0 ? "spectrum; the output's limit" : "spectrum; the input's limit";
  }

  bool is_finer() const {
    const Index3& other = column_ == 0 ? exercise_.to : exercise_.from;
    return print_.size()[0] > other[0] || print_.size()[1] > other[1];
  }

  Rect lens() const {
    constexpr double side = 1 / magnification;
    const auto start = [&](int axis) {
      return std::clamp(exercise_.magnifier.value()[axis] - side / 2, 0.0, 1 - side);
    };
    return {start(0), start(1), side, side};
  }

  void draw_whole(const Rect& frame) const {
    sheet_.drawing.rasters.push_back(kept_raster(cache().whole, print_.levels, frame, sheet_.look.density));
    if (!exercise_.magnifier) return;
    sheet_.outline(part_of(frame, lens()).grown(3), black, 3.5);
    sheet_.outline(part_of(frame, lens()).grown(2), white, 1.5);
  }

  void draw_magnified(const Rect& frame) const {
    sheet_.drawing.rasters.push_back(raster_of(print_.levels, frame, sheet_.look.density, lens()));
    const Vec3& middle = *exercise_.magnifier;
    const Point share = magnification * (Point{middle[0], middle[1]} - lens().at(0, 0));
    sheet_.ring(frame.at(share.x, share.y), 0.3 * sheet_.em, black, 3);
    sheet_.ring(frame.at(share.x, share.y), 0.3 * sheet_.em, white, 1.2);
  }

  // All spectra share their axes, so a frequency lies at the same place before and after.
  void draw_spectrum(const Rect& frame) const {
    const auto reach = [&](const Index3& size) {
      const auto share = [&](int axis) {
        return static_cast<double>(size[axis]) /
               static_cast<double>(std::max(exercise_.from[axis], exercise_.to[axis]));
      };
      return part_of(frame, centred_share(share(0), share(1)));
    };
    std::optional<Tensor>& spectrum = cache().spectrum;
    if (!spectrum) spectrum = spectrum_of(print_.levels, sheet_.look.toolkit);
    sheet_.drawing.rasters.push_back(kept_raster(cache().shown_spectrum, *spectrum,
                                                 reach(column_ == 0 ? exercise_.from : exercise_.to),
                                                 sheet_.look.density));
    if (!is_finer()) return;
    sheet_.drawing.marks.emplace_back(Box{
        reach(column_ == 0 ? exercise_.to : exercise_.from), {}, plain_pen({0xe69f00}, 1.5, Stroke::dashed)});
  }

  PrintCache& cache() const {
    if (!print_.cache) print_.cache = std::make_shared<PrintCache>();
    return *print_.cache;
  }

  Sheet& sheet_;
  const FigureState& board_;
  const PictureExercise& exercise_;
  std::size_t column_;
  const Print& print_;
};

int rows_of(const FigureState& board) {
  const PictureExercise& exercise = *board.as<PictureExercise>();
  return 1 + int{exercise.magnifier.has_value()} + int{exercise.spectrum};
}

// The width and height of each picture, when the columns are dealt into so many tiers.
Point picture_size(const Sheet& sheet, const Rect& area, const FigureState& board, std::size_t tiers) {
  const auto across = static_cast<double>(divide_up(std::ssize(board.prints), static_cast<Index>(tiers)));
  const Point room{(area.width + 0.6 * sheet.em) / across - 0.6 * sheet.em,
                   (area.height / static_cast<double>(tiers) - title_ems * sheet.em) / rows_of(board) -
                       caption_ems * sheet.em};
  const Vec3 pixels = to_vec3(board.prints[0].size());
  const double density = sheet.look.density;
  const double most = std::max(0.01, std::min(room.x / pixels[0], room.y / pixels[1])) * density;
  // A whole zoom shows the pixels as they are, which is worth a little room.
  const double zoom = std::floor(most) > 0.8 * most ? std::floor(most) : most;
  return (1 / density) * Point{std::ceil(zoom * pixels[0]), std::ceil(zoom * pixels[1])};
}

}  // namespace

void draw_pictures(Sheet& sheet, Rect area, const FigureState& board) {
  const std::size_t count = board.prints.size();
  const std::size_t tiers =
      picture_size(sheet, area, board, 2).x > picture_size(sheet, area, board, 1).x ? 2 : 1;
  const Point size = picture_size(sheet, area, board, tiers);
  const std::size_t across = (count + tiers - 1) / tiers;
  const double tier_ems = title_ems + rows_of(board) * (size.y / sheet.em + caption_ems);
  sheet.cut_top(area, (area.height / sheet.em - static_cast<double>(tiers) * tier_ems) / 2);
  // Pictures that are to be compared stay close together.
  const double spare =
      area.width - static_cast<double>(across) * std::max(size.x + 2 * sheet.em, 15 * sheet.em);
  if (spare > 0) area = area.adjusted(spare / 2, 0, -spare / 2, 0);
  for (std::size_t column = 0; column < count;) {
    for (const Rect& place : columns_of(sheet.cut_top(area, tier_ems), across, 0.6 * sheet.em)) {
      if (column < count) PictureColumn(sheet, board, column++).draw(place, size);
    }
  }
}

}  // namespace voxscope::ink

// A picture beside each method's result, over what the magnifier sees of each and over their spectra.

#include <cmath>

#include "app/library/lessons.h"
#include "core/base/text.h"
#include "widgets/lessons/figure.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

constexpr double magnification = 6;
constexpr double title_ems = 2.6;
constexpr double caption_ems = 1.6;

// Pixels stay squares. Where they do not fit a whole number of times, they are enlarged by more and then
// averaged down, so that the screen adds no aliasing of its own.
void put_pixels(const Sheet& sheet, const QRectF& frame, const QImage& image, const QRectF& part) {
  const double density = sheet.painter.transform().m11() * sheet.painter.device()->devicePixelRatio();
  const double sharpness = sheet.exporting ? std::max(2.0, density) : density;
  const QSize target = (frame.size() * sharpness).toSize().expandedTo({1, 1});
  const auto enlarged = [](double pixels, int wanted) {
    return qRound(pixels * std::ceil(wanted / pixels - 1e-9));
  };
  QImage large(enlarged(part.width(), target.width()), enlarged(part.height(), target.height()),
               QImage::Format_RGB32);
  large.fill(Qt::black);
  QPainter(&large).drawImage(QRectF(large.rect()), image, part);
  sheet.painter.drawImage(frame, large.scaled(target, Qt::IgnoreAspectRatio, Qt::SmoothTransformation));
}

// `shares` are of the frame's width and height.
QRectF part_of(const QRectF& frame, const QRectF& shares) {
  return {frame.left() + shares.left() * frame.width(), frame.top() + shares.top() * frame.height(),
          shares.width() * frame.width(), shares.height() * frame.height()};
}

QRectF centred_share(double across, double down) {
  return {(1 - across) / 2, (1 - down) / 2, across, down};
}

class PictureColumn {
 public:
  /// Column 0 is the input's.
  PictureColumn(Sheet& sheet, const FigureState& board, std::size_t column)
      : sheet_(sheet),
        board_(board),
        exercise_(board.exercise),
        column_(column),
        print_(board.prints[column]) {}

  void draw(QRectF area, QSizeF size) {
    const QRectF title = sheet_.cut_top(area, title_ems);
    sheet_.write_wrapped(title, column_ == 0 ? "Input" : board_.title(column_ - 1),
                         sheet_.inks.of({column_ == 0}), 1.05, Sheet::Weight::bold, Qt::AlignBottom);
    const auto add = [&](void (PictureColumn::*paint)(const QRectF&) const, const QString& caption) {
      const QRectF band = sheet_.cut_top(area, size.height() / sheet_.em);
      const QRectF frame(QPointF(band.center().x() - size.width() / 2, band.top()).toPoint(), size);
      if (is_hidden()) {
        sheet_.painter.fillRect(frame, sheet_.inks.wash(sheet_.inks.output, 0.12));
        sheet_.write(frame, "?", sheet_.inks.text, 2.5);
      } else {
        (this->*paint)(frame);
      }
      sheet_.outline(frame.adjusted(-1, -1, 1, 1), sheet_.inks.line, 1);
      sheet_.write(sheet_.cut_top(area, caption_ems), is_hidden() ? "" : caption, sheet_.inks.quiet, 0.85);
      return frame;
    };
    sheet_.targets.handles.push_back({Handle::Kind::magnifier,
                                      add(&PictureColumn::draw_whole, caption()),
                                      {},
                                      column_ == 0 ? board_.focus : column_ - 1});
    if (exercise_.point) add(&PictureColumn::draw_magnified, reading());
    if (exercise_.spectrum) add(&PictureColumn::draw_spectrum, spectrum_caption());
  }

 private:
  bool is_hidden() const { return board_.hidden && column_ > 0; }

  QString caption() const {
    const auto [low, high] = std::ranges::minmax(floats_of(print_.levels));
    if (column_ == 0 || exercise_.turns == 1) {
      return qt(text("{} × {}, {} to {}", print_.image.width(), print_.image.height(), std::lround(low),
                     std::lround(high)));
    }
    const double degrees = exercise_.degrees * static_cast<double>(board_.turns_made);
    if (board_.is_turning() || std::abs(std::remainder(degrees, 360)) > 1e-6)
      return qt(text("{} × {}°", board_.turns_made, plain_number(exercise_.degrees)));
    return qt(text("RMS error {:.1f}", error_after_turns(board_.prints[0].levels, print_.levels)));
  }

  // Of the pixel under the magnifier's point.
  QString reading() const {
    const auto pixel = [](double share, int size) {
      return std::min<Index>(size - 1, static_cast<Index>(share * size));
    };
    const Index3 size{print_.image.width(), print_.image.height(), 1};
    const Vec3& point = exercise_.point.value();
    std::vector<long> levels;
    for (Index at = flat_index(
             {pixel(point[0], print_.image.width()), pixel(point[1], print_.image.height()), 0}, size);
         at < print_.levels.count(); at += count_of(size))
      levels.push_back(std::lround(floats_of(print_.levels)[at]));
    return qt("circled: " + join(levels, ", "));
  }

  QString spectrum_caption() const {
    if (exercise_.from == exercise_.to || !is_finer()) return "spectrum";
    return column_ == 0 ? "spectrum; the output's limit" : "spectrum; the input's limit";
  }

  bool is_finer() const {
    const Index3& other = column_ == 0 ? exercise_.to : exercise_.from;
    return print_.image.width() > other[0] || print_.image.height() > other[1];
  }

  QRectF lens() const {
    constexpr double side = 1 / magnification;
    const auto start = [&](int axis) {
      return std::clamp(exercise_.point.value()[axis] - side / 2, 0.0, 1 - side);
    };
    return {start(0), start(1), side, side};
  }

  void draw_whole(const QRectF& frame) const {
    put_pixels(sheet_, frame, print_.image, print_.image.rect());
    if (!exercise_.point) return;
    sheet_.outline(part_of(frame, lens()).adjusted(-3, -3, 3, 3), Qt::black, 3.5);
    sheet_.outline(part_of(frame, lens()).adjusted(-2, -2, 2, 2), Qt::white, 1.5);
  }

  void draw_magnified(const QRectF& frame) const {
    put_pixels(sheet_, frame, print_.image, part_of(print_.image.rect(), lens()));
    const QPointF share =
        (QPointF(exercise_.point.value()[0], exercise_.point.value()[1]) - lens().topLeft()) * magnification;
    sheet_.painter.setBrush(Qt::NoBrush);
    for (const auto& [colour, width] : {std::pair{Qt::black, 3.0}, {Qt::white, 1.2}}) {
      sheet_.painter.setPen(QPen(QColor(colour), width));
      sheet_.painter.drawEllipse(part_of(frame, {share, share}).topLeft(), 0.3 * sheet_.em, 0.3 * sheet_.em);
    }
  }

  // All spectra share their axes, so a frequency lies at the same place before and after.
  void draw_spectrum(const QRectF& frame) const {
    const auto reach = [&](const Index3& size) {
      const auto share = [&](int axis) {
        return static_cast<double>(size[axis]) /
               static_cast<double>(std::max(exercise_.from[axis], exercise_.to[axis]));
      };
      return part_of(frame, centred_share(share(0), share(1)));
    };
    const QImage& spectrum = print_.spectrum();
    put_pixels(sheet_, reach(column_ == 0 ? exercise_.from : exercise_.to), spectrum, spectrum.rect());
    if (!is_finer()) return;
    sheet_.painter.setPen(QPen(QColor(0xe69f00), 1.5, Qt::DashLine));
    sheet_.painter.setBrush(Qt::NoBrush);
    sheet_.painter.drawRect(reach(column_ == 0 ? exercise_.to : exercise_.from));
  }

  Sheet& sheet_;
  const FigureState& board_;
  const Exercise& exercise_;
  std::size_t column_;
  const Print& print_;
};

// The size of each picture, when the columns are dealt into so many tiers.
QSizeF picture_size(const Sheet& sheet, const QRectF& area, const FigureState& board, std::size_t tiers) {
  const Exercise& exercise = board.exercise;
  const int rows = 1 + int{exercise.point.has_value()} + int{exercise.spectrum};
  const auto across = static_cast<double>(divide_up(std::ssize(board.prints), static_cast<Index>(tiers)));
  const QSizeF room(
      (area.width() + 0.6 * sheet.em) / across - 0.6 * sheet.em,
      (area.height() / static_cast<double>(tiers) - title_ems * sheet.em) / rows - caption_ems * sheet.em);
  const QSizeF pixels(exercise.from[0], exercise.from[1]);
  const double zoom =
      std::max(0.01, std::min(room.width() / pixels.width(), room.height() / pixels.height()));
  // A whole zoom shows the pixels as they are, which is worth a little room.
  return (pixels * (std::floor(zoom) > 0.8 * zoom ? std::floor(zoom) : zoom)).toSize().expandedTo({1, 1});
}

}  // namespace

void draw_pictures(Sheet& sheet, QRectF area, const FigureState& board) {
  const std::size_t count = board.prints.size();
  const std::size_t tiers =
      picture_size(sheet, area, board, 2).width() > picture_size(sheet, area, board, 1).width() ? 2 : 1;
  const QSizeF size = picture_size(sheet, area, board, tiers);
  const std::size_t across = (count + tiers - 1) / tiers;
  const int rows = 1 + int{board.exercise.point.has_value()} + int{board.exercise.spectrum};
  const double tier_ems = title_ems + rows * (size.height() / sheet.em + caption_ems);
  sheet.cut_top(area, (area.height() / sheet.em - static_cast<double>(tiers) * tier_ems) / 2);
  // Pictures that are to be compared stay close together.
  const double spare =
      area.width() - static_cast<double>(across) * std::max(size.width() + 2 * sheet.em, 15 * sheet.em);
  if (spare > 0) area.adjust(spare / 2, 0, -spare / 2, 0);
  for (std::size_t column = 0; column < count;) {
    for (const QRectF& place : columns_of(sheet.cut_top(area, tier_ems), across, 0.6 * sheet.em)) {
      if (column < count) PictureColumn(sheet, board, column++).draw(place, size);
    }
  }
}

}  // namespace voxscope

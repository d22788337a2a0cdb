#include "widgets/lessons/figure_export.h"

#include <QAbstractTextDocumentLayout>
#include <QBuffer>
#include <QPdfWriter>
#include <QSvgGenerator>
#include <QTextDocument>

#include "core/data/error.h"
#include "widgets/lessons/markup.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

// In pixels at 96 to the inch, which makes the usual slide.
constexpr QSize slide(1280, 720);
constexpr int slide_dpi = 96;

// Hinted letters are spaced for one size only.
QFont scalable_font() {
  QFont font;
  font.setHintingPreference(QFont::PreferNoHinting);
  return font;
}

// It is laid out as on a screen, and then scaled, so that lines and type keep their proportions.
void draw_scaled(QPainter& painter, const FigureState& board, FigureLook look, QSize size) {
  const double scale = std::min(size.width() / 1000.0, size.height() / 580.0);
  look.exporting = true;
  painter.setFont(scalable_font());
  painter.fillRect(QRect({}, size), look.palette.base());
  painter.scale(scale, scale);
  draw_figure(painter, QRectF({}, QSizeF(size) / scale), finished(board), look);
}

// In the largest type up to `pixels` that fits.
void write_html(QPainter& painter, const QRectF& area, const QString& html, int pixels) {
  QTextDocument document;
  document.setDocumentMargin(0);
  QTextOption wrapping;
  wrapping.setWrapMode(QTextOption::WordWrap);
  wrapping.setUseDesignMetrics(true);
  document.setHtml(html);
  document.setTextWidth(area.width());
  QFont font = scalable_font();
  do {
    // Only a word that is too long for small type is broken.
    if (pixels <= 14) wrapping.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    document.setDefaultTextOption(wrapping);
    font.setPixelSize(pixels--);
    document.setDefaultFont(font);
  } while (pixels > 3 && (document.size().height() > area.height() || document.idealWidth() > area.width()));
  QAbstractTextDocumentLayout::PaintContext context;
  context.palette = paper_palette();
  painter.save();
  painter.translate(area.topLeft());
  document.documentLayout()->draw(&painter, context);
  painter.restore();
}

QString quiet(const QString& html) {
  return R"(<span style="color: #5b6573">)" + html + "</span>";
}

QString heading(const std::string& title) {
  return "<b>" + qt(title).toHtmlEscaped() + "</b>";
}

void draw_title_page(QPainter& painter, const Lesson& lesson) {
  write_html(painter, {110, 130, 1060, 130}, heading(lesson.title), 48);
  painter.fillRect(QRectF(110, 110, 90, 6), FigureColours(paper_palette()).input);
  QString contents;
  for (int number = 0; const LessonStep& step : lesson.steps)
    contents +=
        "<p>" + quiet(QString::number(++number) + "&nbsp;&nbsp; ") + qt(step.title).toHtmlEscaped() + "</p>";
  write_html(painter, {110, 280, 1060, 390}, contents, 24);
}

void draw_step_page(QPainter& painter, const Lesson& lesson, std::size_t index, bool asks) {
  const LessonStep& step = lesson.steps[index];
  const bool answers = !asks && !step.answer.empty();
  write_html(painter, {40, 28, 1200, 46},
             heading(step.title) + quiet(asks ? " – question" : (answers ? " – answer" : "")), 30);
  QString words = "<p>" + (answers ? quiet(html_of(step.text)) : html_of(step.text)) + "</p>";
  if (answers) words += "<p>" + html_of(step.answer) + "</p>";
  if (!asks && !step.task.empty()) words += "<p>" + quiet("<b>Try it.</b> " + html_of(step.task)) + "</p>";
  write_html(painter, {40, 100, 300, 570}, words, 19);
  write_html(
      painter, {40, 686, 1200, 20},
      quiet(qt(lesson.title).toHtmlEscaped() + qt(text(" · step {} of {}", index + 1, lesson.steps.size()))),
      13);
  painter.setFont(scalable_font());
  draw_figure(painter, {350, 90, 915, 585}, finished(board_for(step.exercise, asks)),
              {.palette = paper_palette(), .exporting = true});
}

}  // namespace

QPalette paper_palette() {
  QPalette palette;
  palette.setColor(QPalette::Base, Qt::white);
  palette.setColor(QPalette::Text, QColor(0x1d232b));
  palette.setColor(QPalette::PlaceholderText, QColor(0x5b6573));
  palette.setColor(QPalette::Mid, QColor(0xd0d5dc));
  return palette;
}

QImage figure_picture(const FigureState& board, const FigureLook& look, QSize size) {
  QImage image(size, QImage::Format_RGB32);
  if (image.isNull())
    fail(ErrorCode::too_large, "there is no memory for {} x {} pixels; use fewer", size.width(),
         size.height());
  QPainter painter(&image);
  draw_scaled(painter, board, look, size);
  return image;
}

QByteArray figure_svg(const FigureState& board, const FigureLook& look, QSize size, const QString& title) {
  QBuffer bytes;
  QSvgGenerator generator;
  generator.setOutputDevice(&bytes);
  generator.setResolution(slide_dpi);
  generator.setSize(size);
  generator.setViewBox(QRect({}, size));
  generator.setTitle(title);
  generator.setDescription("Drawn by Voxscope");
  QPainter painter(&generator);
  draw_scaled(painter, board, look, size);
  painter.end();
  return bytes.data();
}

QByteArray slides_pdf(const Lesson& lesson) {
  QBuffer bytes;
  bytes.open(QIODevice::WriteOnly);
  QPdfWriter writer(&bytes);
  writer.setTitle(qt(lesson.title));
  writer.setCreator("Voxscope");
  writer.setResolution(slide_dpi);
  writer.setPageSize(QPageSize(QSizeF(slide) / slide_dpi, QPageSize::Inch, {}, QPageSize::ExactMatch));
  writer.setPageMargins({});
  QPainter painter(&writer);
  // JPEG's ringing has no place in a lesson on ringing.
  painter.setRenderHint(QPainter::LosslessImageRendering);
  draw_title_page(painter, lesson);
  for (std::size_t index = 0; index < lesson.steps.size(); ++index) {
    for (const bool asks : {true, false}) {
      if (asks && lesson.steps[index].answer.empty()) continue;
      writer.newPage();
      draw_step_page(painter, lesson, index, asks);
    }
  }
  painter.end();
  return bytes.data();
}

}  // namespace voxscope

#include "widgets/lessons/figure_export.h"

#include <QAbstractTextDocumentLayout>
#include <QBuffer>
#include <QPdfWriter>
#include <QSvgGenerator>
#include <QTextDocument>

#include "widgets/lessons/markup.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

// In pixels at 96 to the inch, which makes the usual slide.
constexpr QSize slide(1280, 720);
constexpr int slide_dpi = 96;
const ink::FigureColours on_paper(false);

// It is laid out as on a screen, and then scaled, so that lines and type keep their proportions.
void draw_scaled(QPainter& painter, const FigureState& board, ink::FigureLook look, QSize size) {
  const double scale = std::min(size.width() / 1000.0, size.height() / 580.0);
  look.exporting = true;
  look.density = scale;
  painter.scale(scale, scale);
  const QRectF area({}, QSizeF(size) / scale);
  paint(painter, area, ink::draw_figure(in_ink(area), finished(board), look).drawing);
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
  context.palette.setColor(QPalette::Text, qt(on_paper.text));
  painter.save();
  painter.translate(area.topLeft());
  document.documentLayout()->draw(&painter, context);
  painter.restore();
}

QString quiet(const QString& html) {
  return R"(<span style="color: )" + qt(on_paper.quiet).name() + R"(">)" + html + "</span>";
}

QString heading(const std::string& title) {
  return "<b>" + qt(title).toHtmlEscaped() + "</b>";
}

void draw_title_page(QPainter& painter, const Lesson& lesson) {
  write_html(painter, {110, 130, 1060, 130}, heading(lesson.title), 48);
  painter.fillRect(QRectF(110, 110, 90, 6), qt(on_paper.input));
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
  const FigureState board = finished(board_for(step.exercise, asks));
  const StepWords texts = words_of(step, board);
  QString words = "<p>" + (answers ? quiet(html_of(texts.text)) : html_of(texts.text)) + "</p>";
  if (answers) words += "<p>" + html_of(texts.answer) + "</p>";
  if (!asks && !step.task.empty()) words += "<p>" + quiet("<b>Try it.</b> " + html_of(texts.task)) + "</p>";
  write_html(painter, {40, 100, 300, 570}, words, 19);
  write_html(
      painter, {40, 686, 1200, 20},
      quiet(qt(lesson.title).toHtmlEscaped() + qt(text(" · step {} of {}", index + 1, lesson.steps.size()))),
      13);
  constexpr ink::Rect area{350, 90, 915, 585};
  paint(
      painter, qt(area),
      ink::draw_figure(area, board, {.toolkit = window_toolkit(), .density = 2, .exporting = true}).drawing);
}

}  // namespace

QImage figure_picture(const FigureState& board, const ink::FigureLook& look, QSize size) {
  QImage image(size, QImage::Format_RGB32);
  if (image.isNull())
    fail(ErrorCode::too_large, "there is no memory for {} x {} pixels; use fewer", size.width(),
         size.height());
  QPainter painter(&image);
  draw_scaled(painter, board, look, size);
  return image;
}

QByteArray figure_svg(const FigureState& board, const ink::FigureLook& look, QSize size,
                      const QString& title) {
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

QByteArray slides_pdf(const std::vector<Lesson>& lessons, bool with_answers) {
  QBuffer bytes;
  bytes.open(QIODevice::WriteOnly);
  QPdfWriter writer(&bytes);
  writer.setTitle(lessons.size() == 1 ? qt(lessons[0].title) : "Lessons");
  writer.setCreator("Voxscope");
  writer.setResolution(slide_dpi);
  writer.setPageSize(QPageSize(QSizeF(slide) / slide_dpi, QPageSize::Inch, {}, QPageSize::ExactMatch));
  writer.setPageMargins({});
  QPainter painter(&writer);
  // JPEG's ringing has no place in a lesson on ringing.
  painter.setRenderHint(QPainter::LosslessImageRendering);
  for (const Lesson& lesson : lessons) {
    if (&lesson != lessons.data()) writer.newPage();
    draw_title_page(painter, lesson);
    for (std::size_t index = 0; index < lesson.steps.size(); ++index) {
      const bool is_question = !lesson.steps[index].answer.empty();
      for (const bool asks : {true, false}) {
        if (asks ? !is_question : is_question && !with_answers) continue;
        writer.newPage();
        draw_step_page(painter, lesson, index, asks);
      }
    }
  }
  painter.end();
  return bytes.data();
}

}  // namespace voxscope

#include "widgets/panels/plan_page.h"

#include <QEvent>
#include <algorithm>
#include <ranges>

#include "app/library/comparing/comparing.h"
#include "core/base/text.h"
#include "widgets/charts/bar_chart.h"
#include "widgets/session/edits.h"
#include "widgets/units.h"
#include "widgets/words.h"

namespace voxscope {
namespace {

QString line(const QString& html) {
  return "<p style='margin:0 0 4px 0'>" + html + "</p>";
}

QString coloured(const QString& html, const QColor& colour) {
  return "<span style='color:" + colour.name() + "'>" + html + "</span>";
}

QString escaped(const std::string& words) {
  return qt(words).toHtmlEscaped();
}

// A row that means nothing for the image is left out.
QString table_of(const ImageInfo& before, const ImageInfo& after, const QColor& quiet) {
  QString html = "<table width='100%' cellspacing='0' cellpadding='1'><tr><td></td><td>" +
                 coloured("Before", quiet) + "</td><td>" + coloured("After", quiet) + "</td></tr>";
  const auto row = [&](const QString& title, bool wanted,
                       const std::function<QString(const ImageInfo&)>& cell) {
    if (!wanted) return;
    html += "<tr><td>" + coloured(title, quiet) + "&nbsp;</td><td>" + cell(before) + "&nbsp;</td><td>" +
            (cell(after) == cell(before) ? coloured("same", quiet) : cell(after)) + "</td></tr>";
  };
  const bool tensor = is_network_tensor(before);
  row("Size", true, [](const ImageInfo& info) { return with_times(describe_size(info.size)); });
  row("Spacing", has_grid(before) || has_grid(after),
      [](const ImageInfo& info) { return length_unit(info).spacing(info); });
  row("Axes", before.oriented && after.oriented,
      [](const ImageInfo& info) { return qt(info.geometry.orientation_code()); });
  row(tensor ? "N" : "Frames", before.frames * after.frames > 1,
      [](const ImageInfo& info) { return QString::number(info.frames); });
  row(tensor ? "C" : "Channels", before.channels * after.channels > 1,
      [](const ImageInfo& info) { return QString::number(info.channels); });
  row("Data", true,
      [](const ImageInfo& info) { return qt(name(info.dtype) + ", " + byte_count(info.byte_size())); });
  return html + "</table>";
}

QString labels_headline(const Layer& layer, const Report& report, const QColor& alarm) {
  constexpr Index most_named = 6;
  const Index lost = std::ranges::count_if(report.labels, &LabelChange::lost);
  if (lost == 0)
    return report.labels.size() <= 2 ? "No label is lost."
                                     : QString("All %1 labels are kept.").arg(report.labels.size());
  QStringList links;
  for (const LabelChange& change : std::views::take(report.labels, std::min(lost, most_named))) {
    const std::string id = describe(change.label);
    const std::string name =
        change.name.empty() ? layer.label_name(parse_number(id).value_or(NAN)) : change.name;
    links << qt(text("<a href='{} {}'>", layer.id, id)) + escaped(name.empty() ? id : name) + "</a>";
  }
  if (lost > most_named) links << QString("and %1 more under Labels").arg(lost - most_named);
  return coloured(QString("<b>%1 of %2 labels %3 lost:</b> ")
                      .arg(lost)
                      .arg(report.labels.size())
                      .arg(lost == 1 ? "is" : "are"),
                  alarm) +
         links.join(", ");
}

QString details_of(const ShownLayer& shown, const Report* report) {
  QString html = "<b>" + escaped(shown.layer().name()) + "</b>";
  for (const Outcome& outcome : shown.result.outcomes) {
    if (!outcome.method.empty())
      html += "<br>" + (sentence(outcome.method) +
                        (outcome.device == "cpu" ? "" : " [" + device_title(outcome.device) + ']'))
                           .toHtmlEscaped();
  }
  for (const Notice& notice : shown.result.notices) html += "<br>" + sentence(notice.text).toHtmlEscaped();
  if (report == nullptr) return line(html);
  Report rest = *report;
  const std::optional<double> shift = std::exchange(rest.centroid_shift_mm, std::nullopt);
  if (shift && has_grid(rest.before)) {
    const LengthUnit unit = length_unit(rest.before);
    html += QString("<br>Centroid moved %1 %2%3")
                .arg(*shift * unit.per_mm, 0, 'f', 3)
                .arg(unit.name, rest.motion ? " beyond the transform" : "");
  }
  for (const std::string& part : summary_parts(rest)) html += "<br>" + sentence(part).toHtmlEscaped();
  return line(html);
}

}  // namespace

PlanPage::PlanPage(Session& session, Measurer& measurer) : session_(session), measurer_(measurer) {
  setObjectName("plan");
  setAccessibleName("Plan");
  setTextFormat(Qt::RichText);
  setAlignment(Qt::AlignTop);
  setWordWrap(true);
  setMinimumWidth(1);
  setTextInteractionFlags(Qt::TextBrowserInteraction);
  connect(
      this, &QLabel::linkActivated, this, [this](const QString& link) { follow_link(link); },
      Qt::QueuedConnection);
  measurer.on_change([this] { refresh(); });
  connect(&session, &Session::scene_changed, this, [this] { refresh(); });
}

void PlanPage::changeEvent(QEvent* event) {
  QLabel::changeEvent(event);
  if (event->type() == QEvent::PaletteChange) refresh();
}

void PlanPage::follow_link(const QString& link) {
  if (link == "details") {
    detailed_ = !detailed_;
    return refresh();
  }
  const LabelIndex labels = measurer_.labels_of(link.section(' ', 0, 0).toLongLong());
  if (!labels) return;
  const auto place = std::ranges::find(*labels, link.section(' ', 1).toDouble(), &LabelPlace::label);
  if (place != labels->end()) go_to_label(session_, *place);
}

void PlanPage::refresh() {
  const ShownLayer* selected = session_.shown_selection();
  if (selected == nullptr) return clear();
  const QColor alarm = alarm_colour(palette());
  QString headlines;
  QString details;
  for (const ShownLayer& shown : session_.scene().layers) {
    if (&shown != selected && shown.layer().follows != selected->layer().id) continue;
    const QString owner = &shown == selected ? "" : escaped(shown.layer().name()) + ": ";
    const auto measured = measurer_.reports().find(shown.layer().id);
    const Report* report = measured == measurer_.reports().end() ? nullptr : &measured->second;
    if (!shown.result.error.empty() && (&shown == selected || selected->result.error.empty()))
      headlines +=
          line(coloured(owner + "No result: " + message_text(shown.result.error).toHtmlEscaped(), alarm));
    if (report != nullptr && !report->labels.empty())
      headlines += line(labels_headline(shown.layer(), *report, alarm));
    for (const Outcome& outcome : shown.result.outcomes) {
      for (const std::string& warning : warnings_in(outcome.notices))
        headlines += line(coloured(owner + sentence(warning).toHtmlEscaped() + '.', alarm));
    }
    details += details_of(shown, report);
  }
  if (!selected->result.error.empty()) return setText(headlines);
  setText(headlines +
          table_of(selected->sides[before_side].info(), selected->sides[after_side].info(),
                   palette().placeholderText().color()) +
          line(detailed_ ? "<a href='details'>Hide the details</a>" : "<a href='details'>Details</a>") +
          (detailed_ ? details : ""));
}

}  // namespace voxscope

#include "widgets/panels/score_page.h"

#include <QBoxLayout>

namespace voxscope {

ScorePage::ScorePage(Session& session)
    : session_(session),
      key_(make_label("score key", "quiet")),
      summary_(make_label("score summary", "heading")),
      table_(new TableView("Scores")),
      worker_(session.error_handler(), session.resources(), Worker::Priority::background) {
  key_->setTextFormat(Qt::RichText);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->addWidget(page_of({summary_, key_, table_}));
  for (const auto signal : {&TableView::clicked, &TableView::activated}) {
    connect(table_, signal, [this](const QModelIndex& row) {
      session_.hover(std::nullopt);
      session_.move_cursor(scores_.at(table_->given_row(row)).farthest);
    });
  }
  connect(&session, &Session::scene_changed, this, [this] { follow_session(); });
}

void ScorePage::follow_session() {
  const Scene& scene = session_.scene();
  std::array<SourcePtr, 2> sides;
  QStringList keys;
  for (int side = 0; side < 2 && scene.scored; ++side) {
    const ShownLayer* shown = scene.find((*scene.scored)[side]);
    if (shown == nullptr) return;
    sides[side] = shown->sides[after_side].source;
    const Rgba& colour = scored_colours[side];
    keys << QString("<font color=%1>■</font> %2: %3")
                .arg(QColor(colour[0], colour[1], colour[2]).name(), side == 0 ? "Predicted" : "True",
                     qt(shown->layer().name()).toHtmlEscaped());
  }
  key_->setText(keys.join("<br>"));
  if (std::exchange(scored_, sides) == sides) return;
  worker_.cancel();
  table_->show_table({});
  summary_->setText("Scoring…");
  if (!sides[0]) return;
  worker_.enqueue("Scoring", [this, sides](const Context& context) -> Worker::Finish {
    try {
      return [this, scores = score_labels(sides[0], sides[1], {}, context)] { show_scores(scores); };
    } catch (const Error& error) {
      context.check_stop();
      return [this, problem = std::string(error.what())] {
        summary_->setText("No scores: " + message_text(problem));
      };
    }
  });
}

void ScorePage::show_scores(std::vector<LabelScore> scores) {
  std::ranges::stable_sort(scores, {}, [](const LabelScore& one) { return one.score.dice; });
  scores_ = std::move(scores);
  const Table means = means_of(scores_);
  const auto mean = [&](const char* column) {
    return means.rows.back()[std::ranges::find(means.columns, column) - means.columns.begin()];
  };
  QString words = scores_.empty() ? "Both are empty"
                                  : QString("Mean Dice %1").arg(std::get<double>(mean("dice")), 0, 'f', 3);
  for (const char* fate : {"missed", "spurious"}) {
    if (mean(fate) != Cell{Index{0}}) words += qt(text(", {} {}", describe(mean(fate)), fate));
  }
  summary_->setText(words);
  table_->show_table(to_table(scores_));
  const bool has_names =
      std::ranges::any_of(scores_, [](const LabelScore& one) { return !one.name.empty(); });
  table_->lead_with(
      {has_names ? "name" : "label", "dice", "hd95_mm", "hausdorff_mm", "surface_dice", "assd_mm"});
}

}  // namespace voxscope

#include "widgets/panels/explain_panel.h"

#include "core/base/text.h"

namespace voxscope {

ExplainPanel::ExplainPanel(Session& session)
    : session_(session),
      step_(make_choice("Explained step", {},
                        [this](int choice) {
                          if (const auto& question = session_.question())
                            session_.set_question(
                                VoxelQuestion{question->backward, step_->itemData(choice).toULongLong()});
                        })),
      heading_(make_label("explained voxel", "heading")),
      sum_(make_label("explained sum")),
      hint_(make_label("explain hint", "quiet")),
      taps_(new TableView("Taps")) {
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(10, 4, 10, 8);
  for (QWidget* part : std::initializer_list<QWidget*>{step_, heading_, sum_, taps_, hint_})
    layout->addWidget(part, part == taps_ ? 1 : 0);
  connect(&session, &Session::scene_changed, this, [this] { refresh(); });
}

void ExplainPanel::refresh() {
  const std::optional<ExplainedVoxel>& explained = session_.scene().explained;
  const ShownLayer* shown = session_.shown_selection();
  if (!explained || shown == nullptr) return;
  step_->clear();
  for (const std::size_t step : explained->steps) {
    if (step >= shown->result.steps.size()) continue;
    step_->addItem(qt(text("Step {}: {}", step + 1, shown->result.steps[step].filter->title)),
                   qulonglong{step});
  }
  step_->setCurrentIndex(step_->findData(qulonglong{explained->step}));
  step_->setVisible(step_->count() > 1);

  const std::optional<Explanation>& explanation = explained->explanation;
  taps_->show_table(explanation ? tap_table(*explanation) : Table{});
  say(hint_,
      explanation
          ? "Click a voxel under After to see what it is made of, or under Before to see where it goes."
          : "");
  if (!explanation) {
    say(heading_, "");
    return say(sum_, sentence(explained->note) + '.');
  }
  const int axes = std::max(2, axes_in_use(explained->input.size, explained->output.size));
  say(heading_,
      qt(heading_of(*explanation, axes)) +
          (explained->input.colour ? QString(", channel %1").arg(shown->layer().display.channel) : ""));
  say(sum_, sentence(written_out(*explanation, axes, explanation->backward ? 3 : 8))
                .replace(" × ", "\u00a0×\u00a0")
                .replace("Max(", "max("));
}

}  // namespace voxscope

#include "widgets/panels/methods_panel.h"

#include <cmath>

#include "app/library/scene.h"
#include "core/data/error.h"
#include "ops/filters/filters.h"
#include "widgets/controls/controls.h"
#include "widgets/controls/number_editor.h"
#include "widgets/session/edits.h"

namespace voxscope {

MethodsPanel::MethodsPanel(Session& session)
    : session_(session),
      view_(make_choice("Plane", {"Axial", "Coronal", "Sagittal"},
                        [this](int i) {
                          session_.change_view(
                              [&](ViewSettings& view) { view.methods_view = static_cast<ViewIndex>(i); });
                        })),
      headline_(make_label("methods headline", "heading")),
      scores_(new TableView("Method scores")),
      note_(make_label("methods note", "quiet")),
      worker_(session.error_handler(), session.resources(), Worker::Priority::background) {
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(10, 2, 10, 8);
  for (QWidget* part : std::initializer_list<QWidget*>{make_row({headline_, view_}), scores_, note_})
    layout->addWidget(part, part == scores_ ? 1 : 0);
  view_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  for (const auto signal : {&TableView::clicked, &TableView::activated}) {
    connect(scores_, signal, [this](const QModelIndex& row) {
      pick_method(session_, describe(table().rows.at(row.row()).front()));
    });
  }
  connect(&session, &Session::scene_changed, this, [this] { follow_session(); });
}

void MethodsPanel::follow_session() {
  const Scene& scene = session_.scene();
  SourcePtr input;
  Settings grid;
  if (!scene.methods.empty()) {
    const LayerResult& result = scene.compared()->result;
    const std::size_t step = *resampling_step(result.steps);
    input = result.input_of(step);
    step_ = result.steps[step];
    grid = round_trip_grid(input->info(), result.outcomes[step].image->info(), result.steps[step].settings);
  }
  view_->setVisible(input && !scene.only_view);
  view_->setCurrentIndex(session_.view().methods_view);
  if (!input) say(headline_, "This layer has no resampled result to show.");
  if (std::tie(input, grid) == std::tie(input_, grid_)) return;
  input_ = input;
  grid_ = grid;
  worker_.cancel();
  scores_->show_table({});
  session_.set_method_scores({});
  if (!input) return say(note_, "");
  worker_.restart_after(300, [this] { score(); });
  say(headline_, "Scoring…");
  for (const std::string name : {"scale", "spacing", "size"}) {
    if (!grid.has(name)) continue;
    say(note_, QString("Scores are for a round trip at %1 %2. Click a method to use it.")
                   .arg(qt(name), value_with_unit(*filter_named("resample").parameter(name), grid.value(name),
                                                  input->info())));
  }
}

void MethodsPanel::score() {
  worker_.enqueue(
      "Scoring the methods",
      [this, input = input_, grid = grid_, step = step_](const Context& context) -> Worker::Finish {
        try {
          return [this, ranking = rank_methods(input, grid, step, context)] { show_ranking(ranking); };
        } catch (const Error& error) {
          context.check_stop();
          return [this, problem = std::string(error.what())] {
            say(headline_, "No scores: " + message_text(problem));
          };
        }
      });
}

void MethodsPanel::show_ranking(const MethodRanking& ranking) {
  std::map<std::string, MethodScore> scores;
  for (const MethodLoss& loss : ranking.losses) {
    const QString decibels =
        std::isinf(loss.psnr_db) ? "exact" : QString("%1 dB").arg(loss.psnr_db, 0, 'f', 1);
    scores[loss.method] = {
        ranking.kind == Kind::labels ? QString("Dice %1").arg(loss.mean_dice, 0, 'f', 3) : decibels,
        scores.empty()};
  }
  say(headline_, qt(method_title(ranking.losses.front().method)) + " loses least");
  scores_->show_table(to_table(ranking));
  scores_->lead_with({"method", "psnr_db", "ssim", "overshoot"});
  session_.set_method_scores(std::move(scores));
}

}  // namespace voxscope

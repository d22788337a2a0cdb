#include "widgets/panels/filter_panel.h"

#include <QMenu>
#include <QTimer>

#include "ops/filters/filters.h"
#include "widgets/session/edits.h"
#include "widgets/theme.h"

namespace voxscope {

FilterPanel::FilterPanel(Session& session, Measurer& measurer, QAction* save, QAction* copy_command)
    : session_(session),
      measurer_(measurer),
      title_(make_label("filtered layer", "heading")),
      scroller_(new QScrollArea),
      stack_(new QVBoxLayout),
      add_(new QPushButton(icon("add"), "Add filter")),
      follow_row_(make_follow_row()),
      follow_error_(make_label("follow error", "error")) {
  add_->setAccessibleName("Add filter");
  add_->setMenu(new QMenu(add_));
  add_->menu()->setToolTipsVisible(true);
  for (const FilterSpec& filter : all_filters()) {
    add_->menu()
        ->addAction(qt(filter.title), this,
                    [this, &filter] {
                      add_step(session_, filter);
                      QTimer::singleShot(50, this, [this] {
                        if (!cards_.empty()) scroller_->ensureWidgetVisible(cards_.back());
                      });
                    })
        ->setToolTip(qt(filter.summary));
  }
  title_->setWordWrap(false);

  auto* content = new QWidget;
  auto* scrolled = new QVBoxLayout(content);
  scrolled->setContentsMargins(10, 0, 10, 0);
  scrolled->addLayout(stack_);
  scrolled->addWidget(follow_row_);
  scrolled->addWidget(follow_error_);
  scrolled->addStretch();
  scroller_->setWidget(content);
  scroller_->setWidgetResizable(true);
  scroller_->setFocusPolicy(Qt::NoFocus);
  scroller_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

  QPushButton* save_button = make_push_button(save, "Save result…");
  save_button->setProperty("role", "primary");
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 2, 0, 8);
  for (QWidget* part : {make_row({title_, add_}), static_cast<QWidget*>(scroller_),
                        make_row({save_button, make_push_button(copy_command, "Copy as command")})}) {
    if (part != scroller_) part->setContentsMargins(10, 0, 10, 0);
    layout->addWidget(part);
  }
  setMinimumWidth(300);

  for (const auto signal : {&Session::layers_changed, &Session::results_changed})
    connect(&session, signal, this, [this] { refresh(); });
  measurer.on_change([this] { refresh(); });
  refresh();
}

QWidget* FilterPanel::make_follow_row() {
  follow_ = make_choice("Follow", {}, [this](int i) {
    session_.edit_layer(session_.selected()->id, "Match grid", [&](Layer& layer) {
      layer.follows = leaders_[i];
      // Left in, it would turn the copied command into a whole pipeline.
      if (layer.follows != no_layer && layer.steps == starting_steps(layer.source->info()))
        layer.steps.clear();
    });
  });
  set_plain_tooltip(
      follow_,
      "After its own filters, put this layer on the grid of another layer's result, and keep it there.");
  auto* row = new QWidget;
  make_form(row)->addRow("Grid", follow_);
  return row;
}

void FilterPanel::resizeEvent(QResizeEvent* /*event*/) {
  refresh();
}

void FilterPanel::refresh() {
  const Layer* layer = session_.selected();
  const auto stale = std::ranges::find_if_not(cards_, &StepCard::is_current);
  // A card may be in the middle of handling the click that made it stale.
  for (StepCard* card : std::exchange(cards_, {cards_.begin(), stale})) {
    if (std::ranges::contains(cards_, card)) continue;
    card->setAccessibleName({});
    card->hide();
    card->deleteLater();
  }
  while (layer != nullptr && cards_.size() < layer->steps.size()) {
    cards_.push_back(new StepCard(session_, measurer_, cards_.size()));
    stack_->addWidget(cards_.back());
  }
  for (StepCard* card : cards_) card->refresh();
  title_->setText(title_->fontMetrics().elidedText(layer != nullptr ? qt(layer->name()) : "No layer",
                                                   Qt::ElideMiddle, title_->width()));
  add_->setEnabled(layer != nullptr);
  refresh_following();
}

void FilterPanel::refresh_following() {
  const Layer* layer = session_.selected();
  const Layers& layers = session_.layers();
  std::vector<LayerId> leaders{no_layer};
  const bool leads = layer != nullptr && std::ranges::contains(layers, layer->id, &Layer::follows);
  for (const Layer& other : layers) {
    if (!leads && other.id != layer->id && other.follows == no_layer) leaders.push_back(other.id);
  }
  if (std::exchange(leaders_, leaders) != leaders) {
    follow_->clear();
    for (const LayerId id : leaders)
      follow_->addItem(id == no_layer ? "Its own" : "Match " + qt(find_layer(layers, id)->name()));
  }
  follow_row_->setVisible(leaders.size() > 1);
  if (layer != nullptr)
    follow_->setCurrentIndex(std::ranges::find(leaders, layer->follows) - leaders.begin());
  const ShownLayer* shown = session_.shown_selection();
  say(follow_error_, shown != nullptr && shown->result.outcomes.size() >= shown->layer().steps.size()
                         ? sentence(shown->result.error)
                         : "");
}

}  // namespace voxscope

#include "widgets/panels/filter_panel.h"

#include <QTimer>
#include <ranges>

#include "app/library/scene.h"
#include "widgets/session/edits.h"
#include "widgets/theme.h"

namespace voxscope {

FilterPanel::FilterPanel(Session& session, Measurer& measurer, QAction* save, QAction* run_cases,
                         QAction* copy_command)
    : session_(session),
      measurer_(measurer),
      title_(make_label("filtered layer", "heading")),
      scroller_(new QScrollArea),
      stack_(new QVBoxLayout),
      add_(new QPushButton(icon("add"), "Add filter")),
      search_(new FilterSearch(this,
                               [this](const FilterMatch& match) {
                                 add_step(session_, *match.filter, match.use);
                                 QTimer::singleShot(0, this, [this] { focus_values(); });
                               })),
      follow_row_(make_follow_row()),
      follow_error_(make_label("follow error", "error")) {
  add_->setAccessibleName("Add filter");
  connect(add_, &QPushButton::clicked, [this] { find_filter(); });
  stack_->setSpacing(4);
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
  for (QWidget* part :
       {make_row({title_, add_}), static_cast<QWidget*>(scroller_),
        make_row({save_button, make_push_button(run_cases, "Run on cases…"),
                  make_button("command", "Copy as command", [=] { copy_command->trigger(); })})}) {
    if (part != scroller_) part->setContentsMargins(10, 0, 10, 0);
    layout->addWidget(part);
  }
  setMinimumWidth(300);

  for (const auto signal : {&Session::layers_changed, &Session::results_changed, &Session::view_changed})
    connect(&session, signal, this, [this] { refresh(); });
  measurer.on_change([this] { refresh(); });
  refresh();
}

void FilterPanel::find_filter() {
  if (const ShownLayer* shown = session_.shown_selection())
    search_->pop_up(*add_, shown->sides[after_side].info());
}

void FilterPanel::focus_values() {
  for (StepCard* card : std::views::reverse(cards_)) {
    if (card->focus_value()) return scroller_->ensureWidgetVisible(card);
  }
}

int FilterPanel::full_height() const {
  const QWidget& content = *scroller_->widget();
  const int needed = content.hasHeightForWidth() ? std::max(content.heightForWidth(content.width()),
                                                            content.minimumSizeHint().height())
                                                 : content.sizeHint().height();
  return height() - scroller_->height() + needed + 2;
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
  set_plain_tooltip(follow_,
                    "Make this layer part of another layer's case: it takes that layer's filters too, and "
                    "ends on its grid.");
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
  if (layer != nullptr) leaders.append_range(possible_leaders(layers, *layer));
  leaders_ = leaders;
  while (follow_->count() > std::ssize(leaders)) follow_->removeItem(follow_->count() - 1);
  while (follow_->count() < std::ssize(leaders)) follow_->addItem("Its own");
  for (int i = 1; i < follow_->count(); ++i)
    follow_->setItemText(i, "Match " + qt(find_layer(layers, leaders[i])->name()));
  follow_row_->setVisible(leaders.size() > 1);
  if (layer != nullptr)
    follow_->setCurrentIndex(std::ranges::find(leaders, layer->follows) - leaders.begin());
  const ShownLayer* shown = session_.shown_selection();
  // A card shows the error of its own step.
  const bool is_unshown =
      shown != nullptr && !std::ranges::contains(shown->result.places, shown->result.outcomes.size());
  say(follow_error_, is_unshown ? sentence(shown->result.error) : "");
}

}  // namespace voxscope

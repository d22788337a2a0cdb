#include "widgets/panels/step_card.h"

#include <QBoxLayout>
#include <algorithm>

#include "core/base/text.h"

namespace voxscope {
namespace {

std::string duration_text(double seconds) {
  return seconds < 0.001
             ? "Under 1 ms"
             : (seconds < 1 ? text("About {:.0f} ms", 1000 * seconds) : text("About {:.1f} s", seconds));
}

// The member that is given, or else the one that is waiting for its value.
int chosen_member(const std::vector<const Parameter*>& members, const Settings& settings, int shown) {
  const auto given =
      std::ranges::find_if(members, [&](const Parameter* member) { return settings.has(member->name); });
  return given == members.end() ? shown : static_cast<int>(given - members.begin());
}

}  // namespace

StepCard::StepCard(Session& session, const Measurer& measurer, std::size_t position)
    : session_(session),
      measurer_(measurer),
      layer_(session.selected()->id),
      position_(position),
      filter_(*step().filter),
      form_(new QWidget),
      error_(make_label("step error", "error")),
      outcome_(make_label("step outcome", "quiet")),
      badge_(make_label("step device", "badge")) {
  badge_->setWordWrap(false);
  badge_->setMinimumWidth(0);
  badge_->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
  setProperty("role", "card");
  setAccessibleName(qt(text("Step {}", position + 1)));
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(10, 5, 8, 8);
  layout->setSpacing(5);
  for (QWidget* part :
       std::initializer_list<QWidget*>{make_header(), form_, error_, make_row({outcome_, badge_})})
    layout->addWidget(part);
  QFormLayout& form = *make_form(form_);
  for (const Parameter& parameter : filter_.parameters) {
    const auto holds_it = [&](const Row& row) { return std::ranges::contains(row.members, &parameter); };
    if (std::ranges::none_of(rows_, holds_it)) add_row(parameter, form);
  }
  if (!filter_.extra_outputs.empty()) add_output_row(form);
}

QWidget* StepCard::make_header() {
  enabled_ = new QCheckBox(qt(filter_.title));
  enabled_->setProperty("role", "heading");
  enabled_->setAccessibleName("Use step");
  set_plain_tooltip(enabled_, qt(filter_.summary + ". " + filter_.description));
  connect(enabled_, &QCheckBox::clicked, [this](bool on) {
    edit_steps("Switch step", [&](Pipeline& steps) { steps[position_].enabled = on; });
  });
  const auto swap_with = [this](std::size_t other) {
    edit_steps("Move step", [&](Pipeline& steps) { std::swap(steps[position_], steps.at(other)); });
  };
  QToolButton* earlier = make_button("up", "Move earlier", [=, this] { swap_with(position_ - 1); });
  earlier->setEnabled(position_ > 0);
  later_ = make_button("down", "Move later", [=, this] { swap_with(position_ + 1); });
  return make_row({enabled_, earlier, later_, make_button("close", "Remove step", [this] {
                     edit_steps("Remove " + filter_.title,
                                [&](Pipeline& steps) { steps.erase(steps.begin() + position_); });
                   })});
}

void StepCard::add_row(const Parameter& first, QFormLayout& form) {
  Row row;
  auto* editors = new QWidget;
  auto* stack = new QVBoxLayout(editors);
  stack->setContentsMargins({});
  QStringList labels;
  for (const Parameter& member : filter_.parameters) {
    if (&member != &first && (first.group.empty() || member.group != first.group)) continue;
    const auto change = [this, &member](const Value& value, Document::Edit kind) {
      refusal_.clear();
      edit_steps(
          text("Change {} of step {}", member.name, position_ + 1),
          [&](Pipeline& steps) { steps[position_].settings.values[member.name] = value; }, kind);
      if (is_current()) refresh();
    };
    const auto refuse = [this](const std::string& why) {
      if (!is_current()) return;
      refusal_ = why;
      refused_for_ = step().settings;
      refresh();
    };
    row.members.push_back(&member);
    row.editors.push_back(
        make_editor(member, {change, [this] { session_.end_gesture(); }, refuse,
                             [this] { Q_EMIT session_.transform_files_wanted({layer_, position_}); },
                             [this](const Transforms& chain) {
                               Q_EMIT session_.transforms_wanted({layer_, position_}, chain);
                             }}));
    stack->addWidget(row.editors.back());
    labels << qt(member.label);
  }
  if (labels.size() > 1) {
    row.chooser = make_choice(sentence(first.group), labels,
                              [this, index = rows_.size()](int member) { choose_member(index, member); });
    row.chooser->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    set_plain_tooltip(row.chooser, "Give one of these.");
    form.addRow(row.chooser, editors);
    setTabOrder(row.chooser, row.editors.front());
  } else {
    form.addRow(first.type == ParameterType::flag ? " " : labels.front(), editors);
  }
  rows_.push_back(row);
}

void StepCard::add_output_row(QFormLayout& form) {
  QStringList names{"values"};
  for (const ExtraOutput& extra : filter_.extra_outputs) names << qt(extra.name);
  output_ = make_choice("Output", names, [this](int i) {
    edit_steps("Change output", [&](Pipeline& steps) {
      steps[position_].output = i == 0 ? "" : filter_.extra_outputs[i - 1].name;
    });
  });
  set_plain_tooltip(output_, "Which of the step's images is shown and passed on.");
  form.addRow("Output", output_);
}

void StepCard::choose_member(std::size_t row, int member) {
  if (!is_current()) return;
  const Parameter& chosen = *rows_[row].members[member];
  if (step().settings.has(chosen.name)) return;
  const Value start = chosen.suggestion ? chosen.suggestion(input_info()) : Value{};
  edit_steps("Change " + chosen.group, [&](Pipeline& steps) {
    for (const Parameter* other : rows_[row].members)
      steps[position_].settings.values[other->name] = other == &chosen ? start : Value{};
  });
  refresh();
}

void StepCard::edit_steps(const std::string& title, const std::function<void(Pipeline&)>& change,
                          Document::Edit kind) {
  // A field of a card that is on its way out still reports that it lost the focus.
  if (is_current()) session_.edit_layer(layer_, title, [&](Layer& layer) { change(layer.steps); }, kind);
}

bool StepCard::is_current() const {
  const Layer* layer = session_.selected();
  return layer != nullptr && layer->id == layer_ && position_ < layer->steps.size() &&
         step().filter == &filter_;
}

const Step& StepCard::step() const {
  return session_.selected()->steps[position_];
}

const LayerResult* StepCard::result() const {
  const ShownLayer* shown = session_.shown_selection();
  const bool reached = shown != nullptr && position_ < shown->layer().steps.size() &&
                       position_ <= shown->result.outcomes.size();
  return reached && shown->result.steps[position_].filter == &filter_ ? &shown->result : nullptr;
}

const ImageInfo& StepCard::input_info() const {
  return (result() != nullptr ? result()->input_of(position_) : session_.selected()->source)->info();
}

void StepCard::refresh() {
  const Step& current = step();
  enabled_->setChecked(current.enabled);
  later_->setEnabled(position_ + 1 < session_.selected()->steps.size());
  form_->setVisible(current.enabled);
  for (const Row& row : rows_) {
    const int chosen = row.chooser == nullptr
                           ? 0
                           : chosen_member(row.members, current.settings, row.chooser->currentIndex());
    if (row.chooser != nullptr) row.chooser->setCurrentIndex(chosen);
    for (ParameterEditor* editor : row.editors) editor->setVisible(editor == row.editors[chosen]);
    const Parameter& parameter = *row.members[chosen];
    if (parameter.applies)
      static_cast<QFormLayout*>(form_->layout())
          ->setRowVisible(row.editors[chosen]->parentWidget(), parameter.applies(current.settings));
    row.editors[chosen]->show_state({current.settings, input_info(), session_.layers()});
  }
  if (output_ != nullptr) output_->setCurrentIndex(std::max(0, output_->findText(qt(current.output))));
  show_outcome();
}

void StepCard::show_outcome() {
  if (refused_for_ != step().settings) refusal_.clear();
  const LayerResult* reached = result();
  const bool failed = reached != nullptr && reached->outcomes.size() == position_;
  say(error_, sentence(!refusal_.empty() ? refusal_ : (failed ? reached->error : "")));
  const bool ran = reached != nullptr && !failed && step().enabled;
  if (!ran || filter_.role == FilterRole::measure) {
    say(badge_, "");
    return say(outcome_, ran ? "Its table is under Statistics." : "");
  }

  const Outcome& outcome = reached->outcomes[position_];
  const ImageInfo& info = outcome.image->info();
  const std::vector<double>& costs = measurer_.costs();
  std::string words = text("{}, {}\n{}", describe_size(info.size), name(info.dtype),
                           position_ < costs.size() ? duration_text(costs[position_]) : "Timing…");
  if (!outcome.device_reason.empty()) words += " on the CPU, because " + outcome.device_reason;
  say(outcome_, with_times(words));
  say(badge_, device_title(outcome.device));
}

}  // namespace voxscope

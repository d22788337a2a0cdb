#include "widgets/panels/step_card.h"

#include <QBoxLayout>
#include <QListView>
#include <QStandardItemModel>
#include <algorithm>

#include "core/base/text.h"
#include "widgets/session/edited_box.h"
#include "widgets/session/edited_turn.h"
#include "widgets/units.h"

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

// A box that is found from an image takes the place of one that was drawn.
void set_value(Step& step, const Parameter& parameter, const Value& value) {
  const bool finds_box =
      step.filter->keeps_box && (parameter.name == "mask" || parameter.name == "foreground");
  if (finds_box && value != parameter.default_value) {
    for (const char* name : {"start", "size", "center", "mask", "foreground"})
      step.settings.values[name] = step.filter->parameter(name)->default_value;
  }
  step.settings.values[parameter.name] = value;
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
  outcome_->setContentsMargins(0, 0, 0, 4);
  badge_->setWordWrap(false);
  badge_->setMinimumWidth(0);
  badge_->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
  setProperty("role", "card");
  setAccessibleName(qt(text("Step {}", position + 1)));
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(10, 3, 6, 3);
  layout->setSpacing(5);
  for (QWidget* part :
       std::initializer_list<QWidget*>{make_header(), form_, error_, make_row({outcome_, badge_})})
    layout->addWidget(part);
  QFormLayout& form = *make_form(form_);
  form.setContentsMargins(0, 0, 2, 0);
  if (filter_.keeps_box) {
    draw_box_ = new QPushButton("Drag a box in a view");
    draw_box_->setAccessibleName("Draw a box");
    draw_box_->setCheckable(true);
    set_plain_tooltip(
        draw_box_,
        "The next drag in a slice draws a new box. Its edges and corners can be dragged at any time.");
    connect(draw_box_, &QPushButton::clicked,
            [this](bool on) { session_.change_view([&](ViewSettings& view) { view.drawing_box = on; }); });
    form.addRow(draw_box_);
  }
  if (filter_.motion) add_picking_row(form);
  for (const Parameter& parameter : filter_.parameters) {
    const auto holds_it = [&](const Row& row) { return std::ranges::contains(row.members, &parameter); };
    if (std::ranges::none_of(rows_, holds_it)) add_row(parameter, form);
  }
  if (!filter_.extra_outputs.empty()) add_output_row(form);
  add_roles_row(form);
}

void StepCard::add_picking_row(QFormLayout& form) {
  QLabel* hint = make_label("turn hint", "quiet");
  hint->setText("Drag the ring to turn, inside it to shift.");
  form.addRow(hint);
  for (const auto& [picking, title, help] :
       {std::tuple{Picking::midline, "AC, PC, midline", "Click those three points in any slices. Esc stops."},
        {Picking::line, "A line", "Click its two ends. It becomes upright, or level if it nearly is."}}) {
    auto* button = pickers_[picking] = new QPushButton(title);
    button->setAccessibleName(title);
    button->setCheckable(true);
    set_plain_tooltip(button, help);
    connect(button, &QPushButton::clicked,
            [this, picking](bool on) { start_picking(session_, on ? picking : Picking::nothing); });
  }
  QWidget* row = make_row({pickers_[Picking::midline], pickers_[Picking::line]});
  static_cast<QBoxLayout*>(row->layout())->setStretch(1, 1);
  form.addRow(row);
}

QWidget* StepCard::make_header() {
  enabled_ = new QCheckBox;
  enabled_->setAccessibleName("Use step");
  set_plain_tooltip(enabled_, "Use this step");
  connect(enabled_, &QCheckBox::clicked, [this](bool on) {
    edit_steps("Switch step", [&](Pipeline& steps) { steps[position_].enabled = on; });
  });
  header_ = new StepHeader;
  connect(header_, &StepHeader::clicked, [this](bool open) {
    session_.change_view([&](ViewSettings& view) {
      view.collapsed.erase({layer_, position_});
      if (!open) view.collapsed.insert({layer_, position_});
    });
  });
  earlier_ = make_button("up", "Move earlier", [this] { swap_with(position_ - 1); });
  earlier_->setEnabled(position_ > 0);
  later_ = make_button("down", "Move later", [this] { swap_with(position_ + 1); });
  QWidget* row =
      make_row({header_, earlier_, later_, make_button("close", "Remove step", [this] { remove(); })});
  static_cast<QBoxLayout*>(row->layout())->insertWidget(0, enabled_);
  static_cast<QBoxLayout*>(row->layout())->setSpacing(0);
  return row;
}

// A card stays open or collapsed as its step moves.
void StepCard::swap_with(std::size_t other) {
  if (!is_current()) return;
  edit_steps("Move step", [&](Pipeline& steps) { std::swap(steps[position_], steps.at(other)); });
  session_.change_view([&](ViewSettings& view) {
    if (view.collapsed.erase({layer_, other}) > 0) view.collapsed.insert({layer_, position_});
  });
}

void StepCard::remove() {
  if (!is_current()) return;
  edit_steps("Remove " + filter_.title, [&](Pipeline& steps) { steps.erase(steps.begin() + position_); });
  session_.change_view([&](ViewSettings& view) {
    view.collapsed.erase({layer_, position_});
    for (StepPlace place : std::exchange(view.collapsed, {})) {
      if (place.layer == layer_ && place.position > position_) --place.position;
      view.collapsed.insert(place);
    }
  });
}

// A value that the card is named after comes first.
bool StepCard::focus_value() {
  ParameterEditor* first = nullptr;
  for (const Row& row : rows_) {
    for (std::size_t i = 0; i < row.editors.size(); ++i) {
      const bool named = header_->title() == qt(row.members[i]->label);
      if (row.editors[i]->isVisibleTo(this) && (first == nullptr || named)) first = row.editors[i];
    }
  }
  if (first != nullptr) first->setFocus(Qt::TabFocusReason);
  return first != nullptr;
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
          [&](Pipeline& steps) { set_value(steps[position_], member, value); }, kind);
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
  }
  row.holder = editors;
  if (std::ranges::contains(row.members, ParameterType::per_axis, &Parameter::type)) {
    // Three fields need the card's whole width.
    stack->setSpacing(3);
    stack->insertWidget(
        0, row.chooser != nullptr ? static_cast<QWidget*>(row.chooser) : new QLabel(labels.front()), 0,
        Qt::AlignLeft);
    form.addRow(editors);
  } else if (row.chooser != nullptr) {
    form.addRow(row.chooser, editors);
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

void StepCard::add_roles_row(QFormLayout& form) {
  roles_ = make_choice("Applies to", {}, [this](int i) {
    Words roles;
    for (const QString& role : roles_->itemData(i).toStringList()) roles.push_back(role.toStdString());
    edit_steps("Change layers of step", [&](Pipeline& steps) { steps[position_].roles = roles; });
  });
  set_plain_tooltip(roles_, "Which layers of the case take this step.");
  form.addRow("Applies to", roles_);
}

void StepCard::refresh_roles_row() {
  QStringList titles{"Every layer of the case"};
  QList<QStringList> choices{{}};
  bool has_second_scan = false;
  for (const Layer& layer : session_.layers()) {
    if (layer.id != layer_ && layer.follows != layer_) continue;
    has_second_scan |= layer.id != layer_ && layer.source->info().kind == Kind::image;
    titles << "Only " + qt(layer.name());
    choices << QStringList{qt(layer.role())};
  }
  QStringList chosen;
  for (const std::string& role : step().roles) chosen << qt(role);
  if (!choices.contains(chosen)) {
    titles << (chosen.size() > 1 ? "Some layers of the case" : "A layer that left the case");
    choices << chosen;
  }
  while (roles_->count() > titles.size()) roles_->removeItem(roles_->count() - 1);
  while (roles_->count() < titles.size()) roles_->addItem("");
  for (int i = 0; i < titles.size(); ++i) {
    roles_->setItemText(i, titles[i]);
    roles_->setItemData(i, choices[i]);
  }
  roles_->setCurrentIndex(choices.indexOf(chosen));
  const bool is_choice = has_second_scan && effect_of(filter_, step().settings) == Effect::values;
  static_cast<QFormLayout*>(form_->layout())->setRowVisible(roles_, is_choice || !chosen.empty());
}

// One that is set stays in sight, whatever the image.
bool StepCard::offers(const Parameter& parameter, const EditorState& state) const {
  const Value& value = state.settings.value(parameter.name);
  if (value != Value{} && value != parameter.default_value) return true;
  // Points are clicked.
  if (parameter.is_point) return false;
  // The panel's Grid does that.
  if (filter_.resamples && parameter.grid_only)
    return possible_leaders(state.layers, *session_.selected()).empty();
  return !parameter.suits || parameter.suits(state.input) ||
         std::ranges::any_of(state.layers, [&](const Layer& other) {
           return other.follows == layer_ && parameter.suits(other.source->info());
         });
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
  const bool reached = shown != nullptr && position_ < shown->result.places.size();
  return reached && shown->layer().steps[position_].filter == &filter_ ? &shown->result : nullptr;
}

const ImageInfo& StepCard::input_info() const {
  return (result() != nullptr ? result()->input_of(place()) : session_.selected()->source)->info();
}

void StepCard::refresh() {
  const Step& current = step();
  const LayerResult* reached = result();
  const Outcome* outcome =
      reached != nullptr && place() < reached->outcomes.size() ? &reached->outcomes[place()] : nullptr;
  const bool open = !session_.view().collapsed.contains({layer_, position_});
  enabled_->setChecked(current.enabled);
  header_->setChecked(open);
  header_->show_step(current, input_info(), outcome);
  for (QToolButton* move : {earlier_, later_}) move->setVisible(open);
  later_->setEnabled(position_ + 1 < session_.selected()->steps.size());
  form_->setVisible(current.enabled && open);
  const EditorState state{current.settings, input_info(),
                          outcome != nullptr ? outcome->image->info() : input_info(), session_.layers(),
                          filter_.keeps_box};
  for (const Row& row : rows_) refresh_row(row, state);
  refresh_roles_row();
  if (output_ != nullptr) output_->setCurrentIndex(std::max(0, output_->findText(qt(current.output))));
  if (draw_box_ != nullptr) {
    draw_box_->setChecked(session_.view().drawing_box);
    static_cast<QFormLayout*>(form_->layout())->setRowVisible(draw_box_, has_typed_box(current));
  }
  for (const auto& [picking, button] : pickers_) {
    button->setChecked(session_.view().picking == picking);
    button->setVisible(picking == Picking::line || state.input.size[2] > 1);
  }
  show_outcome(open);
}

void StepCard::refresh_row(const Row& row, const EditorState& state) const {
  const int chosen =
      row.chooser == nullptr ? 0 : chosen_member(row.members, state.settings, row.chooser->currentIndex());
  if (row.chooser != nullptr) row.chooser->setCurrentIndex(chosen);
  for (int i = 0; row.chooser != nullptr && i < row.chooser->count(); ++i) {
    const bool offered = offers(*row.members[i], state);
    static_cast<QListView*>(row.chooser->view())->setRowHidden(i, !offered);
    static_cast<QStandardItemModel*>(row.chooser->model())->item(i)->setEnabled(offered);
  }
  for (ParameterEditor* editor : row.editors) editor->setVisible(editor == row.editors[chosen]);
  const Parameter& parameter = *row.members[chosen];
  // A follower gets its grid from its leader.
  const bool is_given = row.chooser != nullptr && filter_.resamples && !parameter.grid_only &&
                        session_.selected()->follows != no_layer;
  static_cast<QFormLayout*>(form_->layout())
      ->setRowVisible(row.holder, !is_given && (row.chooser != nullptr || offers(parameter, state)) &&
                                      (!parameter.applies || parameter.applies(state.settings)));
  row.editors[chosen]->show_state(state);
}

void StepCard::show_outcome(bool open) {
  if (refused_for_ != step().settings) refusal_.clear();
  const LayerResult* reached = result();
  const bool failed = reached != nullptr && reached->outcomes.size() == place();
  say(error_, sentence(!refusal_.empty() ? refusal_ : (failed ? reached->error : "")));
  const bool ran = reached != nullptr && !failed && step().enabled && open;
  outcome_->parentWidget()->setVisible(ran);
  if (ran && !reached->steps[place()].enabled && step().roles.empty() && input_info().kind == Kind::labels) {
    say(badge_, "");
    return say(outcome_, "Labels pass this step unchanged. If these are intensities, set Kind to Image.");
  }
  if (!ran || filter_.role == FilterRole::measure) {
    say(badge_, "");
    return say(outcome_, ran ? "Its table is under Statistics." : "");
  }

  const Outcome& outcome = reached->outcomes[place()];
  const ImageInfo& info = outcome.image->info();
  const std::vector<double>& costs = measurer_.costs();
  std::string words = text("{}, {}\n{}", describe_size(info.size), name(info.dtype),
                           place() < costs.size() ? duration_text(costs[place()]) : "Timing…");
  if (filter_.keeps_box && info.has_spacing) {
    const Vec3 extent = length_unit(info).per_mm * extent_of(info);
    words.insert(
        0, text("{:.4g} x {:.4g}{} {}\n", extent[0], extent[1],
                info.size[2] > 1 ? text(" x {:.4g}", extent[2]) : "", length_unit(info).name.toStdString()));
  }
  if (!outcome.device_reason.empty()) words += " on the CPU, because " + outcome.device_reason;
  if (outcome.traffic)
    words += text("\n{} up, {} down", byte_count(outcome.traffic->uploaded_bytes),
                  byte_count(outcome.traffic->downloaded_bytes));
  say(outcome_, with_times(words));
  say(badge_, device_title(outcome.device));
}

}  // namespace voxscope

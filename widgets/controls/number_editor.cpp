#include "widgets/controls/number_editor.h"

#include <QBoxLayout>
#include <algorithm>
#include <cmath>

#include "core/data/error.h"
#include "widgets/controls/controls.h"
#include "widgets/units.h"

namespace voxscope {
namespace {

Numbers numbers_in(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) return {*number};
  const auto* numbers = std::get_if<Numbers>(&value);
  return numbers != nullptr ? *numbers : Numbers{};
}

// The round numbers that a slider stops at: all over a bounded range, or else eightfold each way from
// `typical`.
Numbers slider_stops(const Range& range, double typical) {
  Numbers stops;
  if (range.max - range.min <= 1e6) {
    const double step =
        range.whole ? std::ceil((range.max - range.min) / 1000) : (range.max - range.min) / 200;
    for (int i = 0; step > 0 && range.min + i * step < range.max; ++i) stops.push_back(range.min + i * step);
    stops.push_back(range.max);
  } else if (typical > 0) {
    for (int i = -120; i <= 120; ++i) stops.push_back(typical * std::exp2(i / 40.0));
  }
  for (double& stop : stops) {
    stop = range.whole ? std::round(stop)
                       : QString::number(stop, 'g', range.max - range.min <= 1e6 ? 4 : 2).toDouble();
  }
  stops.erase(std::ranges::unique(stops).begin(), stops.end());
  std::erase_if(stops, [&](double stop) { return !range.contains(stop); });
  return stops;
}

LengthUnit unit_of(const Parameter& parameter, const ImageInfo& input) {
  return parameter.unit == "mm" ? length_unit(input) : LengthUnit{qt(parameter.unit).replace("degrees", "°")};
}

// Twelve digits drop what the product's rounding adds.
Numbers scaled(Numbers numbers, double factor) {
  for (double& number : numbers) {
    if (number != keep_axis && factor != 1) number = QString::number(number * factor, 'g', 12).toDouble();
  }
  return numbers;
}

bool is_uniform(const Numbers& numbers) {
  return std::ranges::adjacent_find(numbers, std::not_equal_to()) == numbers.end();
}

// What both editors share: a slider, a unit, and taking what is typed.
class SlidingEditor : public StackedEditor {
 protected:
  SlidingEditor(const Parameter& number, const EditorActions& to)
      : StackedEditor(number, to),
        unit_(make_label("unit", "quiet")),
        slider_(make_slider(
            qt(number.label) + " slider", [this](int i) { slide_to(stops_.at(i)); }, to.end_gesture)) {
    unit_->setWordWrap(false);
    unit_->setMinimumWidth(0);
  }

  virtual void slide_to(double stop) = 0;

  void show_slider(const EditorState& state, bool wanted) {
    const Parameter& number = parameter();
    const LengthUnit unit = unit_of(number, state.input);
    per_mm_ = unit.per_mm;
    say(unit_, unit.name);
    proportions_ = number.suggestion ? numbers_in(number.suggestion(state.input)) : Numbers{};
    if (!slider_->isSliderDown()) {
      stops_ = slider_stops(number.range_for ? number.range_for(state.input, state.settings) : number.range,
                            proportions_.empty() ? 0 : proportions_[0]);
    }
    Numbers now = numbers_in(value_in(state));
    // A value that may stay empty has no place on a slider until it is typed.
    slider_->setVisible(stops_.size() > 1 && wanted &&
                        (!now.empty() || number.required || !number.group.empty()));
    std::erase(now, keep_axis);
    const auto nearest = std::ranges::min_element(
        stops_, {}, [&](double stop) { return now.empty() ? 0 : std::abs(stop - now[0]); });
    show_in(slider_, nearest - stops_.begin(), std::max<int>(0, stops_.size() - 1));
  }

  /// `complete` makes the whole value from the one that was typed.
  void take(const QString& typed, const std::function<Value(const Value&)>& complete) {
    if (typed.trimmed().isEmpty() && parameter().group.empty())
      return respond().change(parameter().default_value, Document::Edit::single);
    try {
      const Value value = complete(parse_value(parameter(), typed.toStdString()));
      check_value(parameter(), parameter().range, value);
      respond().change(value, Document::Edit::single);
    } catch (const Error& error) {
      respond().refuse(error.what());
    }
  }

  QLabel* unit() const { return unit_; }
  QSlider* slider() const { return slider_; }
  double per_mm() const { return per_mm_; }
  /// The parameter's suggestion.
  const Numbers& proportions() const { return proportions_; }

 private:
  QLabel* unit_;
  QSlider* slider_;
  double per_mm_ = 1;
  Numbers stops_;
  Numbers proportions_;
};

class NumberEditor : public SlidingEditor {
 public:
  NumberEditor(const Parameter& number, const EditorActions& to)
      : SlidingEditor(number, to),
        field_(make_field(qt(number.label), [this](const QString& typed) { take(typed, std::identity()); })) {
    add(make_row({field_, unit()}));
    add(slider());
  }

  void show_state(const EditorState& state) override {
    show_in(field_, qt(describe(value_in(state))).replace(",", ", "));
    show_slider(state, parameter().type != ParameterType::list);
  }

 private:
  void slide_to(double stop) override { respond().change(stop, Document::Edit::gesture); }

  QLineEdit* field_;
};

class AxesEditor : public SlidingEditor {
 public:
  AxesEditor(const Parameter& numbers, const EditorActions& to)
      : SlidingEditor(numbers, to),
        link_(make_button("link", "Link the axes of " + qt(numbers.label).toLower(), [] {})) {
    auto* row = new QWidget;
    auto* line = new QHBoxLayout(row);
    line->setContentsMargins({});
    line->setSpacing(4);
    for (int axis = 0; axis < 3; ++axis) {
      const QString letter(QChar("xyz"[axis]));
      fields_[axis] = make_field(qt(numbers.label) + ' ' + letter, [this, axis](const QString& typed) {
        take(in_voxels(typed, axis),
             [&](const Value& value) { return with_typed(axis, scaled(numbers_in(value), 1 / per_mm())); });
      });
      letters_[axis] = new QLabel(letter);
      letters_[axis]->setProperty("role", "quiet");
      line->addWidget(letters_[axis]);
      line->addWidget(fields_[axis], 1);
    }
    fields_[0]->setObjectName(qt(numbers.label));
    link_->setCheckable(true);
    line->addWidget(unit());
    line->addWidget(link_);
    row->setFocusProxy(fields_[0]);
    add(row);
    add(slider());
  }

  void show_state(const EditorState& state) override {
    // A box, a place or a turn has numbers that neither move together nor slide.
    const bool is_free = state.is_box || parameter().range.min < 0;
    is_one_angle_ = parameter().unit == "degrees" && std::ranges::contains(state.input.size, 1);
    box_spacing_ = state.is_box ? std::optional(state.input.geometry.spacing()) : std::nullopt;
    show_slider(state, !is_free);
    const Numbers given = numbers_in(value_in(state));
    // A count that is left out is whatever the result has.
    shown_ =
        given.empty() && parameter().suggestion ? numbers_in(parameter().suggestion(state.output)) : given;
    if (!std::exchange(started_, true))
      link_->setChecked(!is_free && (is_uniform(given) || given == proportions() || keeps_proportions()));
    link_->setVisible(!is_free);
    if (!shown_.empty()) shown_.resize(3, shown_.back());
    const Numbers in_unit = scaled(shown_, per_mm());
    for (int axis = 0; axis < 3; ++axis) {
      const bool flat = (state.input.size[axis] == 1 || is_one_angle_) && axis > 0;
      for (QWidget* part : std::initializer_list<QWidget*>{letters_[axis], fields_[axis]})
        part->setHidden(flat);
      if (is_one_angle_) letters_[axis]->hide();
      const QString words =
          shown_.empty() ? "" : (shown_[axis] == keep_axis ? "keep" : short_number(in_unit[axis]));
      fields_[axis]->setPlaceholderText(words);
      show_in(fields_[axis], given.empty() ? "" : words);
    }
  }

 private:
  // A box counts voxels, and also takes "30 mm".
  QString in_voxels(const QString& typed, int axis) const {
    const std::optional<double> millimetres =
        typed.endsWith("mm") ? parse_number(typed.chopped(2).trimmed().toStdString()) : std::nullopt;
    return box_spacing_ && millimetres
               ? QString::number(std::round(*millimetres / (*box_spacing_)[axis]), 'f', 0)
               : typed;
  }

  bool keeps_proportions() const { return parameter().range.whole && proportions().size() > 1; }

  // A count for each axis keeps its proportions; any other number becomes the same on all axes.
  Numbers all_following(int axis, double number) const {
    if (!keeps_proportions() || !parameter().range.contains(number)) return {number};
    Numbers counts = proportions();
    for (double& count : counts) count = std::max(1.0, std::round(count * number / proportions()[axis]));
    return counts;
  }

  // All three may be typed or pasted into any field.
  Numbers with_typed(int axis, const Numbers& typed) {
    if (!is_uniform(typed) || typed.front() == keep_axis) link_->setChecked(false);
    if (typed.size() > 1 || shown_.empty() || is_one_angle_) return typed;
    if (link_->isChecked()) return all_following(axis, typed.front());
    Numbers numbers = shown_;
    numbers[axis] = typed.front();
    return numbers;
  }

  // An axis that is kept stays so.
  void slide_to(double stop) override {
    Numbers numbers = all_following(0, stop);
    if (std::ranges::contains(shown_, keep_axis)) {
      numbers.resize(3, stop);
      for (int axis = 0; axis < 3; ++axis) {
        if (shown_[axis] == keep_axis) numbers[axis] = keep_axis;
      }
    }
    respond().change(numbers, Document::Edit::gesture);
  }

  QToolButton* link_;
  std::array<QLabel*, 3> letters_{};
  std::array<QLineEdit*, 3> fields_{};
  /// Three, or none.
  Numbers shown_;
  bool started_ = false;
  bool is_one_angle_ = false;
  std::optional<Vec3> box_spacing_;
};

}  // namespace

ParameterEditor* make_number_editor(const Parameter& parameter, const EditorActions& actions) {
  if (parameter.type == ParameterType::per_axis) return new AxesEditor(parameter, actions);
  return new NumberEditor(parameter, actions);
}

QString value_with_unit(const Parameter& parameter, const Value& value, const ImageInfo& input) {
  const LengthUnit unit = unit_of(parameter, input);
  const bool per_axis = parameter.type == ParameterType::per_axis;
  Numbers numbers = scaled(numbers_in(value), unit.per_mm);
  if (numbers.empty()) return qt(describe(value));
  if (per_axis && numbers.size() == 3 && input.size[2] == 1) numbers.pop_back();
  if (per_axis && is_uniform(numbers)) numbers.resize(1);
  QStringList parts;
  for (const double number : numbers) parts << (number == keep_axis ? "keep" : short_number(number));
  return (parts.join(per_axis ? " × " : ", ") + ' ' + unit.name).trimmed();
}

}  // namespace voxscope

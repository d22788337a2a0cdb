#include "widgets/panels/parameter_editor.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <algorithm>
#include <cmath>

#include "core/data/error.h"
#include "widgets/panels/controls.h"
#include "widgets/panels/transform_editor.h"

namespace voxscope {
namespace {

constexpr Document::Edit single = Document::Edit::single;

class Editor : public ParameterEditor {
 public:
  Editor(const Parameter& parameter, EditorActions actions)
      : parameter_(parameter), actions_(std::move(actions)) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(3);
    set_plain_tooltip(this, qt(parameter.help));
  }

  void add(QWidget* control) {
    if (layout()->count() == 0) setFocusProxy(control);
    layout()->addWidget(control);
  }
  const Parameter& parameter() const { return parameter_; }
  const EditorActions& respond() const { return actions_; }
  const Value& value_in(const EditorState& state) const {
    return state.settings.has(parameter_.name) ? state.settings.value(parameter_.name)
                                               : parameter_.default_value;
  }

 private:
  const Parameter& parameter_;
  EditorActions actions_;
};

class FlagEditor : public Editor {
 public:
  FlagEditor(const Parameter& flag, const EditorActions& to)
      : Editor(flag, to), box_(new QCheckBox(qt(flag.label))) {
    box_->setAccessibleName(qt(flag.label));
    connect(box_, &QCheckBox::clicked, [this](bool on) { respond().change(on, single); });
    add(box_);
  }
  void show_state(const EditorState& state) override { box_->setChecked(value_in(state) == Value{true}); }

 private:
  QCheckBox* box_;
};

class ChoiceEditor : public Editor {
 public:
  ChoiceEditor(const Parameter& choice, const EditorActions& to)
      : Editor(choice, to), box_(make_choice(qt(choice.label), {}, [this](int i) {
          respond().change(parameter().choices[i], single);
        })) {
    for (const std::string& name : choice.choices) box_->addItem(qt(name));
    add(box_);
  }
  void show_state(const EditorState& state) override {
    box_->setCurrentIndex(box_->findText(qt(describe(value_in(state)))));
  }

 private:
  QComboBox* box_;
};

// Offers the files that are open, as they are on disk, which is what the same command would read.
class ImageEditor : public Editor {
 public:
  ImageEditor(const Parameter& image, const EditorActions& to)
      : Editor(image, to), box_(make_choice(qt(image.label), {}, [this](int i) {
          respond().change(Value(offered_[i]), single);
        })) {
    add(box_);
  }

  void show_state(const EditorState& state) override {
    std::vector<Value> offered{Value{}};
    for (const Layer& layer : state.layers) {
      if (!layer.origin.path.empty())
        offered.emplace_back(ImageArgument{layer.origin.path, layer.source, layer.origin.read});
    }
    if (!std::ranges::contains(offered, value_in(state))) offered.push_back(value_in(state));
    if (offered != offered_) {
      offered_ = offered;
      box_->clear();
      for (const Value& value : offered_)
        box_->addItem(value == Value{} ? "Choose a layer"
                                       : qt(std::filesystem::path(describe(value)).filename()));
    }
    box_->setCurrentIndex(std::ranges::find(offered_, value_in(state)) - offered_.begin());
  }

 private:
  QComboBox* box_;
  std::vector<Value> offered_;
};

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

class NumberEditor : public Editor {
 public:
  NumberEditor(const Parameter& number, const EditorActions& to)
      : Editor(number, to),
        field_(make_field(qt(number.label), [this](const QString& typed) { take(typed.toStdString()); })),
        slider_(make_slider(
            qt(number.label) + " slider", [this](int i) { slide_to(stops_.at(i)); }, to.end_gesture)) {
    QLabel* unit = make_label("unit", "quiet");
    unit->setWordWrap(false);
    unit->setMinimumWidth(0);
    add(make_row({field_, unit}));
    say(unit, qt(number.unit));
    add(slider_);
    if (number.type == ParameterType::per_axis) field_->setPlaceholderText("all, or x, y, z");
  }

  void show_state(const EditorState& state) override {
    const Parameter& number = parameter();
    show_in(field_, qt(describe(value_in(state))).replace(",", ", "));
    proportions_ = number.suggestion ? numbers_in(number.suggestion(state.input)) : Numbers{};
    if (!slider_->isSliderDown()) {
      stops_ = slider_stops(number.range_for ? number.range_for(state.input, state.settings) : number.range,
                            proportions_.empty() ? 0 : proportions_[0]);
    }
    slider_->setVisible(stops_.size() > 1 && number.type != ParameterType::list);
    Numbers now = shown_ = numbers_in(value_in(state));
    std::erase(now, keep_axis);
    const auto nearest = std::ranges::min_element(
        stops_, {}, [&](double stop) { return now.empty() ? 0 : std::abs(stop - now[0]); });
    show_in(slider_, nearest - stops_.begin(), std::max<int>(0, stops_.size() - 1));
  }

 private:
  void take(const std::string& typed) {
    if (trim(typed).empty() && parameter().group.empty())
      return respond().change(parameter().default_value, single);
    try {
      const Value value = parse_value(parameter(), typed);
      check_value(parameter(), parameter().range, value);
      respond().change(value, single);
    } catch (const Error& error) {
      respond().refuse(error.what());
    }
  }

  // A count for each axis keeps its proportions; any other number becomes the same on all axes. An axis
  // that is kept stays so.
  void slide_to(double stop) {
    if (parameter().type == ParameterType::number) return respond().change(stop, Document::Edit::gesture);
    Numbers numbers = parameter().range.whole && proportions_.size() > 1 ? proportions_ : Numbers{stop};
    if (numbers.size() > 1) {
      for (double& count : numbers) count = std::max(1.0, std::round(count * stop / proportions_[0]));
    }
    if (shown_.size() > 1 && std::ranges::contains(shown_, keep_axis)) {
      numbers.resize(shown_.size(), stop);
      for (std::size_t axis = 0; axis < shown_.size(); ++axis) {
        if (shown_[axis] == keep_axis) numbers[axis] = keep_axis;
      }
    }
    respond().change(numbers, Document::Edit::gesture);
  }

  QLineEdit* field_;
  QSlider* slider_;
  Numbers stops_;
  Numbers proportions_;
  Numbers shown_;
};

class TextEditor : public Editor {
 public:
  TextEditor(const Parameter& words, const EditorActions& to)
      : Editor(words, to), field_(make_field(qt(words.label), [this](const QString& typed) {
          respond().change(typed.isEmpty() ? parameter().default_value : typed.toStdString(), single);
        })) {
    add(field_);
  }
  void show_state(const EditorState& state) override { show_in(field_, qt(describe(value_in(state)))); }

 private:
  QLineEdit* field_;
};

}  // namespace

ParameterEditor* make_editor(const Parameter& parameter, const EditorActions& actions) {
  switch (parameter.type) {
    case ParameterType::flag:
      return new FlagEditor(parameter, actions);
    case ParameterType::choice:
      return new ChoiceEditor(parameter, actions);
    case ParameterType::transforms:
      return make_transform_editor(parameter, actions);
    case ParameterType::image:
      return new ImageEditor(parameter, actions);
    case ParameterType::text:
      return new TextEditor(parameter, actions);
    default:
      return new NumberEditor(parameter, actions);
  }
}

}  // namespace voxscope

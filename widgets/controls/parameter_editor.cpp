#include "widgets/controls/parameter_editor.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <algorithm>

#include "widgets/controls/controls.h"
#include "widgets/controls/number_editor.h"
#include "widgets/controls/transform_editor.h"

namespace voxscope {
namespace {

constexpr Document::Edit single = Document::Edit::single;

class FlagEditor : public StackedEditor {
 public:
  FlagEditor(const Parameter& flag, const EditorActions& to)
      : StackedEditor(flag, to), box_(new QCheckBox(qt(flag.label))) {
    box_->setAccessibleName(qt(flag.label));
    connect(box_, &QCheckBox::clicked, [this](bool on) { respond().change(on, single); });
    add(box_);
  }
  void show_state(const EditorState& state) override { box_->setChecked(value_in(state) == Value{true}); }

 private:
  QCheckBox* box_;
};

class ChoiceEditor : public StackedEditor {
 public:
  ChoiceEditor(const Parameter& choice, const EditorActions& to)
      : StackedEditor(choice, to), box_(make_choice(qt(choice.label), {}, [this](int i) {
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
class ImageEditor : public StackedEditor {
 public:
  ImageEditor(const Parameter& image, const EditorActions& to)
      : StackedEditor(image, to), box_(make_choice(qt(image.label), {}, [this](int i) {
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

class TextEditor : public StackedEditor {
 public:
  TextEditor(const Parameter& words, const EditorActions& to)
      : StackedEditor(words, to), field_(make_field(qt(words.label), [this](const QString& typed) {
          respond().change(typed.isEmpty() ? parameter().default_value : typed.toStdString(), single);
        })) {
    add(field_);
  }
  void show_state(const EditorState& state) override { show_in(field_, qt(describe(value_in(state)))); }

 private:
  QLineEdit* field_;
};

}  // namespace

StackedEditor::StackedEditor(const Parameter& parameter, EditorActions actions)
    : parameter_(parameter), actions_(std::move(actions)) {
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(3);
  set_plain_tooltip(this, qt(parameter.help));
}

void StackedEditor::add(QWidget* control) {
  if (layout()->count() == 0) setFocusProxy(control);
  layout()->addWidget(control);
}

const Value& StackedEditor::value_in(const EditorState& state) const {
  return state.settings.has(parameter_.name) ? state.settings.value(parameter_.name)
                                             : parameter_.default_value;
}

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
      return make_number_editor(parameter, actions);
  }
}

}  // namespace voxscope

#include "widgets/controls/transform_editor.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <algorithm>
#include <filesystem>

#include "widgets/controls/controls.h"

namespace voxscope {
namespace {

// Shortens a long name in its middle, since registrations differ at their ends.
class NameLabel : public QLabel {
 public:
  explicit NameLabel(const TransformArgument& transform)
      : name_(qt(std::filesystem::path(transform.path).filename())) {
    setAccessibleName("transform name");
    setTextFormat(Qt::PlainText);
    setText(name_);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    set_plain_tooltip(this, qt(describe(transform)));
  }

 protected:
  void resizeEvent(QResizeEvent* /*event*/) override {
    setText(fontMetrics().elidedText(name_, Qt::ElideMiddle, width()));
  }

 private:
  QString name_;
};

class TransformEditor : public ParameterEditor {
 public:
  TransformEditor(const Parameter& parameter, EditorActions actions)
      : name_(parameter.name), actions_(std::move(actions)), column_(new QVBoxLayout(this)) {
    column_->setContentsMargins({});
    column_->setSpacing(2);
    auto* add = new QPushButton("Add a file…");
    add->setAccessibleName("Add transform");
    set_plain_tooltip(add, "Move the image through a registration. You can also drop its file on the layer.");
    connect(add, &QPushButton::clicked, [this] { actions_.add_transform(); });
    column_->addWidget(add);
    setFocusProxy(add);
  }

  void show_state(const EditorState& state) override {
    if (const Transforms now = state.settings.transforms(name_); std::exchange(shown_, now) == now) return;
    // The click that asked for this may still be on its way out of one of them.
    for (QWidget* row : std::exchange(rows_, {})) {
      row->hide();
      row->deleteLater();
    }
    for (int i = 0; i < std::ssize(shown_); ++i) column_->insertWidget(i, rows_.emplace_back(make_rows(i)));
  }

 private:
  QWidget* make_rows(int i) {
    auto* invert = new QCheckBox("Invert");
    invert->setAccessibleName("Invert transform");
    invert->setChecked(shown_[i].inverse);
    invert->setEnabled(sources_in(Transforms{shown_[i]}).empty());
    if (!invert->isEnabled()) set_plain_tooltip(invert, "A displacement field cannot be inverted.");
    connect(invert, &QCheckBox::clicked, [=, this](bool on) {
      // It shows the document, which changes only once the file is read again.
      invert->setChecked(!on);
      change([&](Transforms& chain) { chain[i] = {chain[i].path, chain[i].convention, on}; });
    });
    QToolButton* earlier = make_button("up", "Move transform up", [=, this] {
      change([&](Transforms& chain) { std::swap(chain[i - 1], chain[i]); });
    });
    earlier->setEnabled(i > 0);
    QToolButton* remove = make_button("close", "Remove transform", [=, this] {
      change([&](Transforms& chain) { chain.erase(chain.begin() + i); });
    });
    auto* both = new QWidget;
    auto* lines = new QVBoxLayout(both);
    lines->setContentsMargins({});
    lines->setSpacing(0);
    lines->addWidget(new NameLabel(shown_[i]));
    lines->addWidget(make_row({invert, earlier, remove}));
    return both;
  }

  void change(const std::function<void(Transforms&)>& edit) const {
    Transforms chain = shown_;
    edit(chain);
    if (!std::ranges::all_of(chain, [](const TransformArgument& one) { return one.registration != nullptr; }))
      return actions_.open_transforms(chain);
    actions_.change(chain.empty() ? Value{} : chain, Document::Edit::single);
  }

  std::string name_;
  EditorActions actions_;
  QVBoxLayout* column_;
  Transforms shown_;
  std::vector<QWidget*> rows_;
};

}  // namespace

ParameterEditor* make_transform_editor(const Parameter& parameter, const EditorActions& actions) {
  return new TransformEditor(parameter, actions);
}

}  // namespace voxscope

#pragma once

#include <QCheckBox>
#include <QFrame>

#include "widgets/controls/controls.h"
#include "widgets/controls/parameter_editor.h"
#include "widgets/panels/step_header.h"
#include "widgets/session/measurer.h"

namespace voxscope {

/// One step of the selected layer: a form generated from its FilterSpec, and what the step gives. It
/// collapses to one line.
class StepCard : public QFrame {
 public:
  StepCard(Session& session, const Measurer& measurer, std::size_t position);

  /// Whether this is still the card for the step at its position.
  bool is_current() const;
  void refresh();
  /// Gives the keyboard to its first value. Returns whether it is open and has one.
  bool focus_value();

 private:
  /// Parameters of which one is chosen, or a single one.
  struct Row {
    std::vector<const Parameter*> members;
    std::vector<ParameterEditor*> editors;
    QComboBox* chooser = nullptr;
    /// What the form holds for it.
    QWidget* holder = nullptr;
  };

  QWidget* make_header();
  void add_row(const Parameter& first, QFormLayout& form);
  void add_picking_row(QFormLayout& form);
  void add_output_row(QFormLayout& form);
  void add_roles_row(QFormLayout& form);
  void refresh_roles_row();
  void choose_member(std::size_t row, int member);
  void edit_steps(const std::string& title, const std::function<void(Pipeline&)>& change,
                  Document::Edit kind = Document::Edit::single);
  const Step& step() const;
  /// Null until the frame has caught up with the steps before this one.
  const LayerResult* result() const;
  /// Of the step among those of `result`, which must not be null.
  std::size_t place() const { return result()->places[position_]; }
  const ImageInfo& input_info() const;
  bool offers(const Parameter& parameter, const EditorState& state) const;
  void refresh_row(const Row& row, const EditorState& state) const;
  void show_outcome(bool open);
  void swap_with(std::size_t other);
  void remove();

  Session& session_;
  const Measurer& measurer_;
  LayerId layer_;
  std::size_t position_;
  const FilterSpec& filter_;
  std::vector<Row> rows_;
  QCheckBox* enabled_ = nullptr;
  StepHeader* header_ = nullptr;
  QPushButton* draw_box_ = nullptr;
  std::map<Picking, QPushButton*> pickers_;
  QToolButton* earlier_ = nullptr;
  QToolButton* later_ = nullptr;
  QComboBox* output_ = nullptr;
  QComboBox* roles_ = nullptr;
  QWidget* form_;
  QLabel* error_;
  QLabel* outcome_;
  QLabel* badge_;
  /// Why the last entry was not taken, and the settings that it would have changed.
  std::string refusal_;
  Settings refused_for_;
};

}  // namespace voxscope

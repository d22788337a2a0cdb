#pragma once

#include <QWidget>

#include "widgets/session/session.h"

namespace voxscope {

/// What an editor needs to know beside its own value.
struct EditorState {
  const Settings& settings;
  /// Of the step's input.
  const ImageInfo& input;
  /// The same if there is none yet.
  const ImageInfo& output;
  const Layers& layers;
  /// The numbers for each axis are a box, so they neither move together nor slide.
  bool is_box = false;
};

struct EditorActions {
  std::function<void(const Value&, Document::Edit)> change;
  std::function<void()> end_gesture;
  /// Explains why what was typed is not taken.
  std::function<void(const std::string&)> refuse;
  /// Asks for a file and adds it to the step's transforms.
  std::function<void()> add_transform;
  /// Replaces them with a chain of which some are not open yet.
  std::function<void(const Transforms&)> open_transforms;
};

/// The control for one Parameter.
class ParameterEditor : public QWidget {
 public:
  virtual void show_state(const EditorState& state) = 0;
};

/// One whose controls lie one above another.
class StackedEditor : public ParameterEditor {
 protected:
  StackedEditor(const Parameter& parameter, EditorActions actions);

  void add(QWidget* control);
  const Parameter& parameter() const { return parameter_; }
  const EditorActions& respond() const { return actions_; }
  const Value& value_in(const EditorState& state) const;

 private:
  const Parameter& parameter_;
  EditorActions actions_;
};

ParameterEditor* make_editor(const Parameter& parameter, const EditorActions& actions);

}  // namespace voxscope

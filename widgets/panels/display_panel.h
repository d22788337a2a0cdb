#pragma once

#include <QCheckBox>

#include "widgets/panels/controls.h"
#include "widgets/session/session.h"

namespace voxscope {

/// How the selected layer is drawn. Only the controls that apply to it are shown.
class DisplayPanel : public QWidget {
 public:
  explicit DisplayPanel(Session& session);

 private:
  /// A slider with its value beside it.
  struct Scale {
    QSlider* slider;
    QLabel* value;
    QWidget* row;
  };

  Scale add_scale(const QString& name, const std::function<void(Display&, int)>& apply);
  void show_scale(const Scale& scale, Index position, Index count, const QString& words, bool always = false);
  void add_contrast_rows();
  void change_display(const std::string& title, const std::function<void(Display&)>& change,
                      Document::Edit kind = Document::Edit::single);
  void take_limit(double Window::* limit, const QString& typed);
  void refresh();

  Session& session_;
  QFormLayout* form_;
  QComboBox* kind_;
  Scale opacity_{};
  Scale frame_{};
  Scale channel_{};
  QCheckBox* outline_;
  QComboBox* colour_map_ = nullptr;
  QWidget* histogram_ = nullptr;
  QLineEdit* low_ = nullptr;
  QLineEdit* high_ = nullptr;
  QWidget* limits_ = nullptr;
  QLabel* limit_error_;
};

/// The automatic window and those for CT.
QMenu* make_contrast_menu(Session& session, QWidget* parent);

}  // namespace voxscope

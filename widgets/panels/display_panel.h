#pragma once

#include <QCheckBox>
#include <QTimer>

#include "widgets/controls/controls.h"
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
  void show_scale(const Scale& scale, Index position, Index count, const QString& words,
                  const QString& title = {});
  void add_player();
  void add_contrast_rows();
  void change_display(const std::string& title, const std::function<void(Display&)>& change,
                      Document::Edit kind = Document::Edit::single);
  void take_limit(double ValueRange::* limit, const QString& typed);
  void add_overlay_rows();
  void take_threshold(double ValueRange::* side, const QString& typed);
  void refresh();
  void refresh_overlay(const ShownLayer& shown);

  Session& session_;
  QFormLayout* form_;
  QComboBox* kind_;
  QComboBox* axes_ = nullptr;
  Scale opacity_{};
  Scale frame_{};
  Scale channel_{};
  QToolButton* play_ = nullptr;
  QTimer player_;
  QCheckBox* outline_;
  QCheckBox* suv_;
  QComboBox* colour_map_ = nullptr;
  QWidget* histogram_ = nullptr;
  QLineEdit* low_ = nullptr;
  QLineEdit* high_ = nullptr;
  QWidget* limits_ = nullptr;
  QCheckBox* checkerboard_ = nullptr;
  QLineEdit* below_ = nullptr;
  QLineEdit* above_ = nullptr;
  QWidget* thresholds_ = nullptr;
  QSlider* threshold_slider_ = nullptr;
  QLabel* limit_error_;
};

/// The automatic window, and for a CT its presets.
QMenu* make_contrast_menu(Session& session, QWidget* parent);

}  // namespace voxscope

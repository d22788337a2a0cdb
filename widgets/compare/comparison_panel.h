#pragma once

#include <QAction>
#include <QTabWidget>

#include "widgets/controls/controls.h"
#include "widgets/controls/table_view.h"
#include "widgets/session/inspector.h"

namespace voxscope {

/// What is compared, the verdict with its rule, the causes and the metrics.
class ComparisonPanel : public QWidget {
 public:
  ComparisonPanel(Session& session, Inspector& inspector, QAction* worst, QAction* next_worst);

  /// The metrics, or each label's Dice if that page is showing.
  Table table() const;
  /// The verdict and its causes.
  QString summary() const;

 private:
  QWidget* make_settings_page();
  void add_number(QFormLayout& form, const QString& name, std::optional<double> Pairing::* setting,
                  bool takes_zero);
  void show_pairing();
  void offer_axes(const ImageInfo& reference);
  void show_findings();

  Session& session_;
  Inspector& inspector_;
  QTabWidget* pages_;
  QLabel* names_;
  QLabel* verdict_;
  QLabel* causes_;
  QLabel* advice_;
  QLabel* convention_;
  QLabel* adjoint_;
  QLabel* worst_;
  QLabel* rule_;
  QLabel* refusal_;
  QComboBox* input_;
  QComboBox* error_kind_;
  QComboBox* precision_;
  QComboBox* axes_;
  QToolButton* show_rule_;
  TableView* metrics_;
  TableView* dice_;
};

}  // namespace voxscope

#pragma once

#include <QFrame>
#include <QLineEdit>
#include <QListWidget>
#include <functional>

#include "core/pipeline/filter_spec.h"

namespace voxscope {

/// A filter, or one of its uses.
struct FilterMatch {
  const FilterSpec* filter = nullptr;
  const Use* use = nullptr;
};

/// A pop-up that finds filters by what people call them.
class FilterSearch : public QFrame {
 public:
  FilterSearch(QWidget* parent, std::function<void(const FilterMatch&)> on_pick);

  /// Beneath `anchor`, with the filters that suit `input`.
  void pop_up(const QWidget& anchor, const ImageInfo& input);

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void search();
  void pick(int row);

  std::function<void(const FilterMatch&)> on_pick_;
  QLineEdit* field_;
  QListWidget* list_;
  std::vector<FilterMatch> offered_;
  std::vector<FilterMatch> found_;
};

}  // namespace voxscope

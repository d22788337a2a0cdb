#pragma once

#include <QTimer>
#include <map>

#include "widgets/scene/measurements.h"
#include "widgets/session/session.h"

namespace voxscope {

/// Measures the results once they have stopped changing. What it holds is always of the current results.
class Measurer {
 public:
  explicit Measurer(Session& session);

  /// In seconds, of the selected layer's steps. Empty until they are measured.
  const std::vector<double>& costs() const { return costs_; }
  const std::map<LayerId, Report>& reports() const { return reports_; }
  const std::optional<Table>& statistics() const { return statistics_; }
  const std::string& statistics_note() const { return statistics_note_; }
  /// Statistics take longest, so they are measured only while they are looked at.
  void want_statistics(bool wanted);

  bool busy() const { return delay_.isActive() || worker_.busy(); }
  Worker& worker() { return worker_; }
  void on_change(std::function<void()> listener) { listeners_.push_back(std::move(listener)); }

 private:
  void restart();
  void measure();
  void measure_statistics(const LayerResult& selected);
  void notify() const;

  Session& session_;
  /// The selected layer and then the visible ones, which decide what is measured.
  std::vector<LayerId> subjects_;
  bool statistics_wanted_ = false;
  std::vector<double> costs_;
  std::map<LayerId, Report> reports_;
  std::optional<Table> statistics_;
  std::string statistics_note_;
  std::vector<std::function<void()>> listeners_;
  QTimer delay_;
  Worker worker_;
};

}  // namespace voxscope

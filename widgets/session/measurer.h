#pragma once

#include <map>

#include "app/library/scene.h"
#include "widgets/session/session.h"

namespace voxscope {

struct ShownStatistics {
  /// What was measured, or why it could not be. Empty until it is known.
  std::string note;
  std::string unit;
  bool has_structures = false;
  Table table;
  Notices notices;
  /// If they are wanted, with a colour for each curve.
  Table histograms;
  std::vector<Rgba> colours;
};

/// Measures the results once they have stopped changing. What it holds is always of the current results.
class Measurer {
 public:
  explicit Measurer(Session& session);

  /// In seconds, of the selected layer's steps. Empty until they are measured.
  const std::vector<double>& costs() const { return costs_; }
  const std::map<LayerId, Report>& reports() const { return reports_; }
  /// Of a layer that holds labels. Null until they are listed.
  LabelIndex labels_of(LayerId layer) const;
  const ShownStatistics& statistics() const { return statistics_; }
  /// Statistics take longest, so they are measured only while they are looked at.
  void want_statistics(bool wanted);
  void want_histograms(bool wanted);

  bool busy() const { return worker_.has_work(); }
  Worker& worker() { return worker_; }
  void on_change(std::function<void()> listener) { listeners_.push_back(std::move(listener)); }

 private:
  void restart();
  void measure();
  void list_labels(const LayerResult& result);
  void measure_statistics(LayerId chosen);
  void notify() const;

  Session& session_;
  /// The selected layer and then the visible ones, and the volume of each label map, which decide what is
  /// measured.
  std::vector<LayerId> subjects_;
  bool statistics_wanted_ = false;
  std::vector<double> costs_;
  std::map<LayerId, Report> reports_;
  std::map<LayerId, LabelIndex> labels_;
  std::shared_ptr<LruCache<LabelIndex>> label_cache_ = std::make_shared<LruCache<LabelIndex>>(4 * max_layers);
  bool histograms_wanted_ = false;
  ShownStatistics statistics_;
  std::vector<std::function<void()>> listeners_;
  /// Its connections end with it.
  QObject receiver_;
  Worker worker_;
};

}  // namespace voxscope

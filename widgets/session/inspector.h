#pragma once

#include "app/library/comparing/comparing.h"
#include "widgets/session/session.h"

namespace voxscope {

/// Each part arrives when it is ready, in this order.
struct Findings {
  std::optional<Comparison> comparison;
  /// If it has a sheet of channels.
  std::optional<Tensor> channel_errors;
  std::optional<std::vector<Cause>> causes;
  std::optional<BothIdentified> computed;
  std::optional<AdjointCheck> adjoint;
  /// Why a part is missing for good.
  std::vector<std::string> problems;
};

/// Judges the pair that the views show. What it holds is always of that pair.
class Inspector {
 public:
  explicit Inspector(Session& session);

  const Findings& findings() const { return findings_; }
  /// Of a tensor of a network, the verdict that it got among the rest.
  std::string verdict() const {
    return in_network_ ? in_network_->verdict : verdict_of(*findings_.comparison);
  }
  bool matches() const { return in_network_ ? in_network_->match : findings_.comparison->match(); }
  /// Whether its error is its own.
  bool is_at_fault() const { return in_network_ ? in_network_->at_fault : !matches(); }
  /// What `compare --json` prints, with what else was found. Null until the causes are known.
  Json report() const;

  /// Puts the crosshair on a voxel of the result.
  void show_voxel(const Index3& voxel, Index frame, Index channel);
  /// Shows the voxel so many places after the last one shown, in the list of the worst; with 0, the worst.
  void show_worst(int places);
  void show_channel(Index channel);
  /// The crosshair in the result's array, as PyTorch indexes it. Empty outside a comparison.
  std::string index_at_crosshair() const;
  /// In that list, of the last one shown.
  std::optional<std::size_t> rank() const { return rank_; }

  bool busy() const { return worker_.has_work(); }
  Worker& worker() { return worker_; }
  void on_change(std::function<void()> listener) { listeners_.push_back(std::move(listener)); }

 private:
  void follow_session();
  void inspect();
  void open_on_worst_channel();
  /// `work` runs in the background, and its result becomes a part of the findings.
  template <class Part>
  void find(const std::string& title, std::optional<Part> Findings::* part,
            std::function<Part(const Context&)> work, const std::function<void()>& then = {});
  void notify() const;

  Session& session_;
  std::shared_ptr<const ImagePair> pair_;
  CompareOptions options_;
  std::shared_ptr<const TensorComparison> in_network_;
  Findings findings_;
  std::optional<std::size_t> rank_;
  /// The result and the axes that the views were last moved for, so that a reloaded file leaves them alone.
  std::pair<LayerId, Shape> opened_{no_layer, {}};
  std::vector<std::function<void()>> listeners_;
  /// Its connections end with it.
  QObject receiver_;
  Worker worker_;
};

}  // namespace voxscope

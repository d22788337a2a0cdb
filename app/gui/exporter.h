#pragma once

#include "app/gui/stored_view.h"
#include "core/pipeline/json.h"
#include "core/pipeline/pipeline_json.h"
#include "widgets/panels/banner.h"
#include "widgets/session/session.h"

namespace voxscope::gui {

struct SeriesOutput;

/// Takes work out of the session. Results are written in the background, by the code that the commands use.
class Exporter {
 public:
  Exporter(QWidget* window, Session& session, Worker& worker, Banner& banner);

  // These are of the selected layer.
  void save_result();
  void save_dicom();
  void copy_command();
  void save_pipeline();

  /// Returns whether it was saved.
  bool save_workspace(const StoredView& view);
  void save_picture(const QPixmap& picture);
  void save_table(const Table& table);
  void save_comparison(const Json& report);

 private:
  struct Output {
    std::string path;
    /// What it was made from.
    Index source = 0;
    Pipeline steps;
  };

  void save_to(const Layer& layer, const std::string& path, const std::optional<SeriesOutput>& series);
  /// The layer that `layer` follows, unless a file holds that one's result as it is now.
  const Layer* unsaved_leader_of(const Layer& layer) const;
  /// Where the layer was last saved, or else a name beside its input.
  std::string output_for(const Layer& layer) const;
  /// The steps that make a layer's result outside the window, where a leader's grid is that of its output.
  Pipeline standalone_steps(const Layer& layer) const;
  /// Empty if it was cancelled or names an open input.
  std::string ask_path(const QString& title, const std::string& suggestion, const QStringList& filters);
  /// Shows what `work` says, if anything, or why it failed.
  bool attempt(const std::function<QString()>& work);

  QWidget* window_;
  Session& session_;
  Worker& worker_;
  Banner& banner_;
  std::map<LayerId, Output> outputs_;
};

/// The steps of a layer that follows no other, with those of its followers.
Recipe recipe_of(const Layer& layer, const Layers& layers);

/// Whole or not at all.
void save_png(const QImage& picture, const std::string& path, Overwrite overwrite);

}  // namespace voxscope::gui

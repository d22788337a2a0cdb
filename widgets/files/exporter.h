#pragma once

#include "app/library/text_files.h"
#include "core/base/table.h"
#include "widgets/controls/banner.h"
#include "widgets/files/stored_view.h"
#include "widgets/session/session.h"

namespace voxscope {

struct SeriesOutput;

/// Takes work out of the session. Results are written in the background, by the code that the commands use.
class Exporter {
 public:
  Exporter(QWidget* window, Session& session, Worker& worker, Banner& banner);

  // These are of the selected layer.
  void save_result();
  void save_dicom();
  void save_transform();
  void copy_command();
  void save_pipeline();

  /// Every layer's result, into one folder.
  void save_all();
  /// Returns whether it was saved.
  bool save_workspace(const StoredView& view);
  void save_picture(const QPixmap& picture);
  void save_table(const Table& table);
  void save_comparison(const Json& report);

 private:
  void save_to(const Layer& layer, const std::string& path, const std::optional<SeriesOutput>& series);
  /// Empty if it was cancelled or names an open input.
  std::string ask_path(const QString& title, const std::string& suggestion, const QStringList& filters);
  /// Shows what `work` says, if anything, or why it failed.
  bool attempt(const std::function<QString()>& work);

  QWidget* window_;
  Session& session_;
  Worker& worker_;
  Banner& banner_;
  /// Where each layer was last saved.
  std::map<LayerId, std::string> outputs_;
};

/// Whole or not at all.
void save_png(const QImage& picture, const std::string& path, Overwrite overwrite);

}  // namespace voxscope

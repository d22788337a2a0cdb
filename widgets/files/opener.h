#pragma once

#include "app/library/scene.h"
#include "widgets/controls/banner.h"
#include "widgets/files/stored_view.h"
#include "widgets/files/transform_opener.h"
#include "widgets/session/session.h"

namespace voxscope {

struct MemberChoice;

/// Brings images, pipelines and workspaces into the session, in the background.
class Opener {
 public:
  /// `may_discard` settles unsaved work before a workspace replaces it.
  Opener(QWidget* window, Session& session, Worker& worker, Banner& banner,
         std::function<bool()> may_discard);

  /// Images and DICOM folders become layers, a pipeline or a transform goes to the selected layer, and a
  /// workspace replaces all.
  void open(const QStringList& paths, const ReadOptions& reading = {});
  /// Two dump folders or archives that are opened together go to `handler`: the result, and then the
  /// reference.
  void on_dumps(std::function<void(const Origin&, const Origin&)> handler) { on_dumps_ = std::move(handler); }
  /// `handler` is told how to look at a workspace once its layers are in the session.
  void on_workspace(std::function<void(const StoredView&)> handler) { on_workspace_ = std::move(handler); }
  /// Reads the images, and leaves it to `then` to add them.
  void load_layers(const std::vector<Origin>& origins, const std::function<void(Layers)>& then);
  void open_phantom(const std::function<void()>& then = [] {});
  void open_pipeline(const QString& path);
  /// Reads a layer's file again. If that fails, the layer stays as it is.
  void reload(const Layer& layer, const std::function<void()>& then);

 private:
  void open_images(const std::vector<Origin>& origins);
  void finish_images(Layers layers, const QStringList& problems, const std::vector<MemberChoice>& choices);
  void take_fields(Layers& opened);
  void open_workspace(const QString& path, const std::function<void()>& then);
  void locate_and_load(Workspace workspace, const StoredView& view, const QString& path,
                       const std::function<void()>& then);
  void ask_axes(const Layer& layer);
  void change_axes(LayerId id, const QString& letters);
  void read_again(LayerId id, const std::string& title, const std::function<void(ReadOptions&)>& change);

  QWidget* window_;
  Session& session_;
  Worker& worker_;
  Banner& banner_;
  std::function<bool()> may_discard_;
  std::function<void(const Origin&, const Origin&)> on_dumps_;
  std::function<void(const StoredView&)> on_workspace_;
  TransformOpener transforms_;
  /// What the banner said when a reload last failed.
  QString reload_problem_;
};

/// What a workspace's name ends in.
constexpr auto workspace_extension = ".voxscope";

/// Most recent first.
QStringList recent_files();
void remember_file(const QString& path);

}  // namespace voxscope

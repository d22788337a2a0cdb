#pragma once

#include <QFileSystemWatcher>
#include <QStatusBar>
#include <QTimer>

#include "widgets/files/opener.h"

namespace voxscope {

/// Opens a layer's file again when another program has rewritten it.
class Reloader {
 public:
  /// It tells of a reload in the status bar, since a banner would move the views.
  Reloader(Session& session, Opener& opener, QStatusBar& status);

  bool busy() const { return settling_.isActive(); }

 private:
  /// A file's size and the time of its last change.
  using Stamp = std::pair<qint64, qint64>;

  void watch();
  void reload_changed();

  Session& session_;
  Opener& opener_;
  QStatusBar& status_;
  std::map<LayerId, Stamp> stamps_;
  QFileSystemWatcher watcher_;
  QTimer settling_;
};

}  // namespace voxscope

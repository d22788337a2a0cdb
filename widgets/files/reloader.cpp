#include "widgets/files/reloader.h"

#include <QDateTime>
#include <QFileInfo>

#include "widgets/words.h"

namespace voxscope {
namespace {

std::pair<qint64, qint64> stamp_of(const QFileInfo& file) {
  return {file.size(), file.metadataChangeTime().toMSecsSinceEpoch()};
}

}  // namespace

Reloader::Reloader(Session& session, Opener& opener, QStatusBar& status)
    : session_(session), opener_(opener), status_(status) {
  // A file is read once its writer has been quiet for a while.
  settling_.setSingleShot(true);
  settling_.setInterval(300);
  settling_.callOnTimeout([this] { reload_changed(); });
  QObject::connect(&watcher_, &QFileSystemWatcher::fileChanged, &settling_, qOverload<>(&QTimer::start));
  // A folder tells of a file that was removed and is back. It may be a busy one, so it cannot put off the
  // look.
  QObject::connect(&watcher_, &QFileSystemWatcher::directoryChanged, &settling_, [this] {
    const QStringList watched = watcher_.files();
    const auto is_back = [&](const Layer& layer) {
      return QFileInfo(qt(layer.origin.path)).isFile() && !watched.contains(qt(layer.origin.path));
    };
    if (!settling_.isActive() && std::ranges::any_of(session_.layers(), is_back)) settling_.start();
  });
  QObject::connect(&session, &Session::layers_changed, &watcher_, [this] { watch(); });
}

void Reloader::watch() {
  QSet<QString> wanted;
  for (const Layer& layer : session_.layers()) {
    const QFileInfo file(qt(layer.origin.path));
    if (layer.origin.path.empty() || file.isDir()) continue;
    wanted << file.path();
    if (file.exists()) wanted << file.filePath();
    stamps_.try_emplace(layer.id, stamp_of(file));
  }
  for (const QString& path : watcher_.files() + watcher_.directories()) {
    if (!wanted.remove(path)) watcher_.removePath(path);
  }
  if (!wanted.empty()) watcher_.addPaths(wanted.values());
}

void Reloader::reload_changed() {
  watch();
  for (const Layer& layer : session_.layers()) {
    const QFileInfo file(qt(layer.origin.path));
    if (!file.isFile() || std::exchange(stamps_[layer.id], stamp_of(file)) == stamp_of(file)) continue;
    opener_.reload(layer, [this, name = file.fileName()] {
      status_.showMessage(name + " changed, and was reloaded.", 5000);
    });
  }
}

}  // namespace voxscope

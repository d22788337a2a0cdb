#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/document/layer.h"

namespace voxscope {

/// The layers and their past. Undo keeps whole copies, which share their voxels.
class Document {
 public:
  const Layers& layers() const { return history_[position_].layers; }

  enum class Edit {
    single,
    /// One of a run, such as a drag, that is undone at once. The run lasts until `end_gesture` or another
    /// title.
    gesture,
  };

  /// Returns whether anything changed.
  bool edit(const std::string& title, const std::function<void(Layers&)>& change, Edit kind = Edit::single);
  void end_gesture() { in_gesture_ = false; }
  /// Starts afresh, with nothing to undo and nothing unsaved.
  void reset(Layers layers);

  /// Puts `fresh`'s voxels and notices into every state of that layer, so that undo brings no old
  /// ones back.
  void reload(const Layer& fresh);

  /// Empty if there is nothing to undo, or to redo.
  std::string undo_title() const;
  std::string redo_title() const;
  void undo();
  void redo();

  /// Records that these filters are safe: in a file, or no work of the user's yet.
  void mark_saved(const Layer& layer);
  bool has_unsaved_work() const;

 private:
  struct State {
    std::string title;
    Layers layers;
  };

  std::vector<State> history_{1};
  std::size_t position_ = 0;
  bool in_gesture_ = false;
  std::map<LayerId, std::tuple<Pipeline, LayerId>> saved_;
};

/// Never returned twice. Safe on any thread.
LayerId new_layer_id();

}  // namespace voxscope

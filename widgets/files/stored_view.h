#pragma once

#include "app/library/text_files.h"
#include "widgets/session/session.h"

namespace voxscope {

/// Two dumps that are being compared, and the row of their list that is on show.
struct StoredDumps {
  Origin result;
  Origin reference;
  std::size_t row = 0;
};

/// How the window looks at a workspace's layers.
struct StoredView {
  ViewSettings view;
  LayerId selected = no_layer;
  std::optional<Pairing> pairing;
  std::optional<VoxelQuestion> question;
  std::optional<StoredDumps> dumps;
};

/// Layers are stored by their place in `layers`, and paths relative to `folder`.
Json to_json(const StoredView& stored, const Layers& layers, const std::filesystem::path& folder);
StoredView view_from(const JsonPlace& place, const Layers& layers, const std::filesystem::path& folder);

}  // namespace voxscope

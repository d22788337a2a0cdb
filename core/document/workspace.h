#pragma once

#include "core/document/layer.h"
#include "core/pipeline/json_place.h"

namespace voxscope {

/// A window's work. The file holds paths, relative to its folder, and no voxels.
struct Workspace {
  Layers layers;
  Vec3 cursor{};
};

/// The window adds how it looks at the layers, under "view".
Json to_json(const Workspace& workspace, const std::filesystem::path& folder);

Json to_json(const Origin& origin, const std::filesystem::path& folder);
Origin origin_from(const JsonPlace& place, const std::filesystem::path& folder);

/// The layers get new ids, and are not opened yet.
Workspace workspace_from(const JsonPlace& document, const std::vector<FilterSpec>& filters,
                         const std::filesystem::path& folder);

}  // namespace voxscope

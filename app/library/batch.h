#pragma once

#include "app/library/batch_plan.h"
#include "core/io/files/output_file.h"
#include "core/pipeline/pipeline_json.h"

namespace voxscope {

struct ItemResult {
  /// "done", "skipped" or "failed".
  std::string status;
  Cell kind;
  Cell grid;
  Cell centroid_shift_mm;
  std::vector<std::string> messages;
};

/// Only a stop request is thrown: any other error is the item's result.
ItemResult run_item(const Recipe& recipe, const ReadOptions& reading, const BatchItem& item,
                    Overwrite overwrite, const Context& context);

}  // namespace voxscope

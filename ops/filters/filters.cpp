#include "ops/filters/filters.h"

#include "core/data/error.h"

namespace voxscope {

// Each is defined in the file of its name.
FilterSpec resample_filter();
FilterSpec crop_filter();
FilterSpec convert_filter();

const std::vector<FilterSpec>& all_filters() {
  static const std::vector<FilterSpec> filters{
      resample_filter(),
      crop_filter(),
      convert_filter(),
  };
  return filters;
}

const FilterSpec& filter_named(const std::string& id) {
  std::vector<std::string> ids;
  for (const FilterSpec& filter : all_filters()) {
    if (filter.id == id) return filter;
    ids.push_back(filter.id);
  }
  fail(ErrorCode::bad_argument, "there is no filter {:?}; the nearest is {:?}", id, nearest_name(id, ids));
}

}  // namespace voxscope

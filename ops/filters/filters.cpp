#include "ops/filters/filters.h"

#include "core/data/error.h"

namespace voxscope {

// NAME stands for the function NAME_filter, in the file of that name.
// clang-format off
#define FOR_EACH_FILTER(DO) \
  DO(resample) \
  DO(align) \
  DO(reorient) \
  DO(crop) \
  DO(pad) \
  DO(normalize) \
  DO(rescale) \
  DO(threshold) \
  DO(mask) \
  DO(smooth) \
  DO(combine) \
  DO(pick) \
  DO(stack) \
  DO(convert) \
  DO(argmax) \
  DO(relabel) \
  DO(fill_slices) \
  DO(upsample) \
  DO(upsample_backward) \
  DO(pool) \
  DO(mean) \
  DO(variance) \
  DO(kth) \
  DO(select) \
  DO(divergence) \
  DO(pattern) \
  DO(stats)
// clang-format on

#define DECLARE(name) FilterSpec name##_filter();
#define CALL(name) name##_filter(),
FOR_EACH_FILTER(DECLARE)

const std::vector<FilterSpec>& all_filters() {
  static const std::vector<FilterSpec> filters{FOR_EACH_FILTER(CALL)};
  return filters;
}

const FilterSpec& filter_named(std::string_view id) {
  std::vector<std::string> ids;
  for (const FilterSpec& filter : all_filters()) {
    if (filter.id == id) return filter;
    ids.push_back(filter.id);
  }
  fail(ErrorCode::bad_argument, "there is no filter {:?}; the nearest is {:?}", id, nearest_name(id, ids));
}

}  // namespace voxscope

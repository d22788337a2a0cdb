#include "ops/filters/filters.h"

#include "core/data/error.h"
#include "ops/filters/devices.h"

namespace voxscope {

// Each is defined in the file of its name.
FilterSpec resample_filter();
FilterSpec crop_filter();
FilterSpec normalize_filter();
FilterSpec convert_filter();
FilterSpec upsample_filter();
FilterSpec upsample_backward_filter();
FilterSpec pool_filter();
FilterSpec variance_filter();
FilterSpec kth_filter();
FilterSpec select_filter();
FilterSpec divergence_filter();
FilterSpec pattern_filter();
FilterSpec stats_filter();

namespace {

std::vector<FilterSpec> on_any_device(std::vector<FilterSpec> filters) {
  for (FilterSpec& filter : filters) {
    filter.place = [](const Outcome& on_cpu, Device device, const Context& context) {
      return placed(on_cpu, placement_for(device), context);
    };
  }
  return filters;
}

}  // namespace

const std::vector<FilterSpec>& all_filters() {
  // clang-format off
  static const std::vector<FilterSpec> filters = on_any_device({
      resample_filter(),
      crop_filter(),
      normalize_filter(),
      convert_filter(),
      upsample_filter(),
      upsample_backward_filter(),
      pool_filter(),
      variance_filter(),
      kth_filter(),
      select_filter(),
      divergence_filter(),
      pattern_filter(),
      stats_filter(),
  });
  // clang-format on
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

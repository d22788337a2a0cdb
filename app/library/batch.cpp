#include "app/library/batch.h"

#include <sys/xattr.h>

#include <nlohmann/json.hpp>

#include "app/library/open.h"
#include "app/library/run.h"
#include "core/data/error.h"
#include "ops/analysis/report_meter.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

// An output exists only once it is whole. This attribute of the file says what it was made from, so that a
// rerun with another pipeline or input does not take it as finished.
constexpr auto stamp_attribute = "user.voxscope.made_from";

std::string stamp_for(const Recipe& recipe, const ReadOptions& reading, const fs::path& input) {
  Recipe applied{recipe.steps, reading.kind, reading.axes};
  const auto state_of = [](const fs::path& file) {
    std::error_code unreadable;
    return text(" {} {}", fs::file_size(file, unreadable),
                fs::last_write_time(file, unreadable).time_since_epoch().count());
  };
  std::string facts =
      to_text(to_json(applied, {})) + state_of(input) + reading.member + join(reading.raw_shape, ",");
  if (reading.raw_dtype) facts += name(*reading.raw_dtype);
  for (const std::string* path : paths_in(applied.steps)) facts += state_of(*path);
  return text("{:016x}", std::hash<std::string>{}(facts));
}

bool made_from_something_else(const fs::path& output, const std::string& stamp) {
  std::string stored(stamp.size(), '\0');
  return getxattr(output.c_str(), stamp_attribute, stored.data(), stored.size()) > 0 && stored != stamp;
}

}  // namespace

ItemResult run_item(const Recipe& recipe, const ReadOptions& reading, const BatchItem& item,
                    Overwrite overwrite, const Context& context) try {
  const std::string stamp = stamp_for(recipe, reading, item.input);
  if (overwrite == Overwrite::refuse && fs::is_regular_file(item.output)) {
    if (!made_from_something_else(item.output, stamp)) return {.status = "skipped"};
    fail(ErrorCode::bad_argument, "{} was made from another pipeline or input; use {} to replace it",
         item.output.string(), option("force"));
  }
  const OpenedImage input = open_image(item.input, reading, context);
  fs::create_directories(fs::absolute(item.output).parent_path());
  const JobResult done =
      run({recipe.steps, input.source, item.output, overwrite, resamples(recipe.steps)}, context);
  setxattr(item.output.c_str(), stamp_attribute, stamp.data(), stamp.size(), 0);

  ItemResult result{
      "done", name(input.source->info().kind), describe_grid(done.image->info()), {}, input.warnings};
  result.messages.append_range(done.warnings);
  for (const StepResult& step : done.steps) {
    if (!step.device_reason.empty())
      result.messages.push_back(text("{} ran {}", step.filter, describe_device(step)));
  }
  if (done.report && done.report->centroid_shift_mm)
    result.centroid_shift_mm = *done.report->centroid_shift_mm;
  return result;
} catch (const std::exception& error) {
  context.check_stop();
  return {.status = "failed", .messages = {error.what()}};
}

}  // namespace voxscope

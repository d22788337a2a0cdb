#include <sys/xattr.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "app/cli/batch_plan.h"
#include "app/cli/options.h"
#include "app/cli/outputs.h"
#include "app/common/text_files.h"
#include "core/data/error.h"
#include "core/io/input_file.h"
#include "ops/analysis/report_meter.h"

namespace voxscope::cli {
namespace {

namespace fs = std::filesystem;

// An output exists only once it is whole. This attribute of the file says what it was made from, so that a
// rerun with another pipeline or input does not take it as finished.
constexpr auto stamp_attribute = "user.voxscope.made_from";

std::string stamp_for(const Recipe& recipe, const OpenOptions& reading, const fs::path& input) {
  const Recipe applied{recipe.steps, reading.kind, reading.read.axes};
  const auto state_of = [](const fs::path& file) {
    std::error_code unreadable;
    return text(" {} {}", fs::file_size(file, unreadable),
                fs::last_write_time(file, unreadable).time_since_epoch().count());
  };
  std::string facts = to_text(to_json(applied, {})) + state_of(input) + reading.read.series +
                      join(reading.read.raw_shape, ",");
  if (reading.read.raw_dtype) facts += name(*reading.read.raw_dtype);
  for (const std::string& file : files_named_in(recipe.steps)) facts += state_of(file);
  return text("{:016x}", std::hash<std::string>{}(facts));
}

bool made_from_something_else(const fs::path& output, const std::string& stamp) {
  std::string stored(stamp.size(), '\0');
  return getxattr(output.c_str(), stamp_attribute, stored.data(), stored.size()) > 0 && stored != stamp;
}

struct ItemResult {
  std::string status;
  Cell kind;
  Cell grid;
  Cell centroid_shift_mm;
  std::vector<std::string> messages;
};

class Batch {
 public:
  Batch(const Arguments& arguments, Recipe recipe, Console& console)
      : arguments_(arguments),
        console_(console),
        recipe_(std::move(recipe)),
        reading_(chosen_reading(arguments, recipe_)) {}

  /// Only a stop request ends the batch: any other error is the item's result.
  ItemResult attempt(const BatchItem& item, const std::string& counter) {
    try {
      return run(item, counter);
    } catch (const std::exception& error) {
      console_.task(counter).check_stop();
      return {.status = "failed", .messages = {error.what()}};
    }
  }

 private:
  ItemResult run(const BatchItem& item, const std::string& counter) {
    const std::string stamp = stamp_for(recipe_, reading_, item.input);
    if (arguments_.overwrite() == Overwrite::refuse && fs::is_regular_file(item.output)) {
      if (!made_from_something_else(item.output, stamp)) return {.status = "skipped"};
      fail(ErrorCode::bad_argument, "{} was made from another pipeline or input; use --force to replace it",
           item.output.string());
    }
    const OpenedImage input = open_image(item.input, reading_, console_.task(counter + " Reading"));
    fs::create_directories(fs::absolute(item.output).parent_path());
    const Processed processed =
        process({recipe_.steps, input.source, item.output, arguments_.overwrite(), resamples(recipe_.steps)},
                console_.task(counter + " Writing"));
    setxattr(item.output.c_str(), stamp_attribute, stamp.data(), stamp.size(), 0);

    ItemResult result{
        "done", name(input.source->info().kind), describe_grid(processed.result->info()), {}, input.warnings};
    result.messages.append_range(processed.warnings);
    for (auto step = recipe_.steps.begin(); const Outcome& outcome : processed.outcomes) {
      if (!outcome.device_reason.empty())
        result.messages.push_back(text("{} ran {}", step->filter->id, describe_device(outcome)));
      ++step;
    }
    if (processed.report && processed.report->centroid_shift_mm)
      result.centroid_shift_mm = *processed.report->centroid_shift_mm;
    return result;
  }

  const Arguments& arguments_;
  Console& console_;
  Recipe recipe_;
  OpenOptions reading_;
};

std::vector<BatchItem> chosen_items(const Arguments& arguments, const Pipeline& steps) {
  if (!arguments.has("--out-dir"))
    fail(ErrorCode::missing_argument, "--out-dir is needed: the folder for the outputs");
  BatchLayout layout{arguments.one("--out-dir"), arguments.has("--keep-folders")};
  if (arguments.has("--extension")) {
    const std::string& typed = arguments.one("--extension");
    layout.extension = typed.starts_with('.') ? typed : '.' + typed;
    can_store("output" + layout.extension, DType::uint8);  // Refuses an unknown one.
  }
  const std::vector<BatchItem> items = plan_batch(arguments.all("IN"), files_named_in(steps), layout);
  return arguments.has("--shard") ? shard_of(items, arguments.one("--shard")) : items;
}

// The same command must work twice, so it may replace its own earlier summary, and no other file.
Overwrite summary_overwrite(const Arguments& arguments) {
  const std::string& path = arguments.one("--summary");
  if (!fs::is_regular_file(path) || fs::is_empty(path)) return arguments.overwrite();
  const InputFile old(path);
  const bool ours = old.head().starts_with("input,output,status,kind,") ||
                    old.head().starts_with("[\n  {\n    \"input\": ");
  return ours ? Overwrite::allow : arguments.overwrite();
}

void prepare_outputs(const Arguments& arguments, const Pipeline& steps) {
  const bool summarised = arguments.has("--summary");
  const std::string extension =
      summarised ? lowercase(fs::path(arguments.one("--summary")).extension().string()) : "";
  if (summarised && extension != ".csv" && extension != ".json") {
    fail(ErrorCode::bad_argument, "summary is {}; use a name that ends in .csv or .json",
         arguments.one("--summary"));
  }
  std::error_code error;
  fs::create_directories(arguments.one("--out-dir"), error);
  if (error)
    fail(ErrorCode::system, "the folder {} cannot be made: {}", arguments.one("--out-dir"), error.message());
  if (summarised && summary_overwrite(arguments) == arguments.overwrite())
    check_outputs(arguments, steps, {}, {"--summary"});
}

ExitCode batch(const Arguments& arguments, Console& console) {
  const Recipe recipe = open_recipe(arguments, console);
  const std::vector<BatchItem> items = chosen_items(arguments, recipe.steps);
  prepare_outputs(arguments, recipe.steps);
  Batch runner(arguments, recipe, console);

  Table summary{
      .columns = {"input", "output", "status", "kind", "grid", "centroid_shift_mm", "seconds", "message"}};
  std::map<std::string, Index> counts;
  for (const BatchItem& item : items) {
    const std::string counter = text("[{}/{}]", summary.rows.size() + 1, items.size());
    const auto start = std::chrono::steady_clock::now();
    const ItemResult result = runner.attempt(item, counter);
    const auto took = std::chrono::round<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
    ++counts[result.status];
    summary.rows.push_back({item.input.string(), item.output.string(), result.status, result.kind,
                            result.grid, result.centroid_shift_mm, took.count() / 1000.0,
                            join(result.messages, "; ")});
    console.progress_line(text("{} {}: {}{}", counter, item.input.string(), result.status,
                               result.status == "done" ? " as " + describe(result.kind) : ""));
    if (result.status == "failed") {
      console.error(result.messages.front());
    } else {
      console.warn(item.input.string(), result.messages);
    }
  }

  if (arguments.has("--summary")) {
    const std::string& path = arguments.one("--summary");
    save_text(lowercase(path).ends_with(".csv") ? to_csv(summary) : to_text(to_json(summary)), path,
              summary_overwrite(arguments));
  }
  if (arguments.has("--json")) {
    console.result(to_text(to_json(summary)));
  } else {
    console.note(text("{} done, {} skipped, {} failed", counts["done"], counts["skipped"], counts["failed"]));
  }
  return counts["failed"] > 0 ? found_failure : done;
}

}  // namespace

Command batch_command() {
  Command command{
      .name = "batch",
      .summary = "Run a saved pipeline on many files or DICOM folders",
      .description =
          "Each output keeps its input's name. A rerun skips finished outputs. A bad input does not stop the "
          "rest, and makes the exit code 1.",
      .options = {{"PIPELINE", "FILE", "The pipeline."},
                  {"IN", "FILE", "The images to read.", true},
                  {"--out-dir", "DIR", "The folder for the outputs, which is made if need be."},
                  {"--keep-folders", "", "Repeat the inputs' folders there, for inputs with the same name."},
                  {"--extension", "EXT",
                   "The outputs' format. Without it, each input's, or .nii.gz if that cannot be written."},
                  {"--shard", "I/N", "Do only the Ith of N equal shares. 0/N is N/N."},
                  {"--summary", "FILE", "Save a row for each input, as .csv or .json."},
                  json_option(),
                  {"--force", "", "Compute outputs that exist again."}},
      .examples = {{"prepare.json scans/*.nii.gz --out-dir ready --summary ready.csv", "a cohort"},
                   {"prepare.json */t1.nii.gz --out-dir ready --keep-folders --shard $SLURM_ARRAY_TASK_ID/8",
                    "one of eight cluster jobs"}},
      .run = batch};
  command.options.append_range(reading_options());
  return command;
}

}  // namespace voxscope::cli

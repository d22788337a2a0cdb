#include <chrono>
#include <nlohmann/json.hpp>

#include "app/cli/options.h"
#include "app/cli/outputs.h"
#include "app/library/batch.h"
#include "app/library/text_files.h"
#include "core/data/error.h"
#include "core/io/files/input_file.h"

namespace voxscope::cli {
namespace {

namespace fs = std::filesystem;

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
  const ReadOptions reading = chosen_reading(arguments, recipe.reading());

  Table summary{
      .columns = {"input", "output", "status", "kind", "grid", "centroid_shift_mm", "seconds", "message"}};
  std::map<std::string, Index> counts;
  for (const BatchItem& item : items) {
    const std::string counter = text("[{}/{}]", summary.rows.size() + 1, items.size());
    const auto start = std::chrono::steady_clock::now();
    const ItemResult result = run_item(recipe, reading, item, arguments.overwrite(), console.task(counter));
    const auto took = std::chrono::round<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
    ++counts[result.status];
    summary.rows.push_back({item.input.string(), item.output.string(), result.status, result.kind,
                            result.grid, result.centroid_shift_mm, took.count() / 1000.0,
                            with_options_spelt(join(result.messages, "; "), as_flag)});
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

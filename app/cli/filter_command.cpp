#include <nlohmann/json.hpp>
#include <set>

#include "app/cli/options.h"
#include "app/common/save_image.h"
#include "core/data/error.h"
#include "core/pipeline/evaluator.h"
#include "core/pipeline/json.h"

namespace voxscope::cli {
namespace {

Step step_from(const FilterSpec& filter, const Arguments& arguments) {
  Settings settings;
  for (const Parameter& parameter : filter.parameters) {
    if (arguments.has(option_for(parameter).name))
      settings.values[parameter.name] = arguments.parsed(parameter);
  }
  return {&filter, complete(filter, settings)};
}

// Everything that can be refused is refused before any work is done.
void check_outputs(const FilterSpec& filter, const Arguments& arguments) {
  std::vector<std::string> images{"OUT"};
  for (const ExtraOutput& extra : filter.extra_outputs) images.push_back("--" + extra.name);
  std::vector<std::string> all = images;
  all.emplace_back("--csv");
  std::set<std::filesystem::path> seen;
  for (const std::string& option : all) {
    if (!arguments.has(option)) continue;
    const std::string& path = arguments.one(option);
    if (std::ranges::contains(images, option)) check_image_output(path, arguments.overwrite());
    within(path, [&] { check_writable(path, arguments.overwrite()); });
    if (!seen.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(path))).second) {
      fail(ErrorCode::bad_argument, "{} is named for two outputs; give each its own file", path);
    }
  }
}

void save(const Source& image, const std::string& path, const Arguments& arguments, Console& console) {
  console.warn(path, save_image(image, path, arguments.overwrite(), console.task("Writing")));
}

void show_table(const Table& table, const Arguments& arguments, Console& console) {
  if (arguments.has("--csv")) save_text(to_csv(table), arguments.one("--csv"), arguments.overwrite());
  console.result(arguments.has("--json") ? to_text(to_json(table)) : to_text(table));
}

ExitCode run_filter(const FilterSpec& filter, const Arguments& arguments, Console& console) {
  Pipeline pipeline{step_from(filter, arguments)};
  check_outputs(filter, arguments);
  if (arguments.has("OUT")) pipeline = suited_to(arguments.one("OUT"), pipeline);

  const SourcePtr input = arguments.has("IN") ? array_source(open_input(arguments, console)) : nullptr;
  console.warn("", open_arguments(pipeline, console.task("Reading")));
  const Outcome outcome = Evaluator().run(pipeline, input, console.task("Measuring")).back();
  if (filter.role == FilterRole::measure) {
    show_table(*outcome.table, arguments, console);
    return done;
  }

  save(*outcome.image, arguments.one("OUT"), arguments, console);
  for (const auto& [name, image] : outcome.extras) {
    if (arguments.has("--" + name)) save(*image, arguments.one("--" + name), arguments, console);
  }
  if (input) {
    const ImageInfo& before = input->info();
    console.note(text("{}: {}; {}, because {}", arguments.one("IN"), describe_grid(before), name(before.kind),
                      before.kind_reason));
  }
  console.note(
      text("{}: {}; {}", arguments.one("OUT"), describe_grid(outcome.image->info()), outcome.method));
  return done;
}

}  // namespace

Command filter_command(const FilterSpec& filter) {
  std::vector<Option> options;
  if (filter.role != FilterRole::generate) options.push_back({"IN", "FILE", "The image to read."});
  for (const Parameter& parameter : filter.parameters) options.push_back(option_for(parameter));
  for (const ExtraOutput& extra : filter.extra_outputs)
    options.push_back({"--" + extra.name, "FILE", extra.help});
  if (filter.role == FilterRole::measure) {
    options.append_range(std::array{json_option(), Option{"--csv", "FILE", "Also save the table as CSV."}});
  } else {
    options.push_back({"OUT", "FILE", "The image to write. Its extension chooses the format."});
  }
  options.push_back(force_option());
  if (filter.role != FilterRole::generate) options.append_range(reading_options());
  return {filter.id,
          filter.summary,
          filter.description,
          options,
          filter.examples,
          [&filter](const Arguments& arguments, Console& console) {
            return run_filter(filter, arguments, console);
          }};
}

}  // namespace voxscope::cli

#include "app/cli/options.h"
#include "app/cli/outputs.h"
#include "app/library/snapshot.h"
#include "ops/sources/results.h"

namespace voxscope::cli {
namespace {

const Parameter window{.name = "window",
                       .help = "The values that are drawn black and white. Without it, they suit the image.",
                       .type = ParameterType::list};

ExitCode draw(const Arguments& arguments, Console& console) {
  check_outputs(arguments, {}, {"OUT"}, {});
  SnapshotOptions options;
  if (arguments.has("--window"))
    options.window =
        std::make_from_tuple<Window>(chosen_range({{{"window", arguments.parsed(window)}}}, "window"));
  const SourcePtr image = open_input(arguments.one("IN"), chosen_reading(arguments), console).source;
  if (arguments.has("--labels"))
    options.labels = open_input(arguments.one("--labels"),
                                chosen_reading(arguments, {.kind = Kind::labels}, "labels"), console)
                         .source;
  const Context context = console.task("Drawing");
  write_image(*array_source(snapshot(image, options, context)), arguments.one("OUT"), arguments.overwrite(),
              context);
  return done;
}

}  // namespace

Command snapshot_command() {
  Command command{
      .name = "snapshot",
      .summary = "Draw three upright slices as a picture, with no display",
      .description =
          "The slices are those with the most labelled voxels, or else the middle ones. The patient's left "
          "is on the right.",
      .options = {{"IN", "FILE", "The image to draw."},
                  {"OUT", "FILE", "The picture to write, as .png or .jpg."},
                  {"--labels", "FILE", "A label map to draw over it, whatever its grid."},
                  option_for(window),
                  force_option()},
      .examples = {{"ct.nii.gz ct.png --labels organs.nii.gz --window -160,240", "organs on soft tissue"}},
      .run = draw};
  command.options.append_range(reading_options());
  command.options.append_range(reading_options("labels"));
  return command;
}

}  // namespace voxscope::cli

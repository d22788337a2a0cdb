#include "app/library/snapshot/snapshot.h"
#include "app/library/commands/commands.h"
#include "app/library/commands/outputs.h"
#include "ops/sources/results.h"

namespace voxscope {
namespace {

bool draw(const Settings& given, Console& console) {
  check_outputs(given, {}, {}, {"output"});
  check_image_output(given.words("output"), chosen_overwrite(given));
  SnapshotOptions options;
  if (given.has("window")) options.window = std::make_from_tuple<ValueRange>(chosen_range(given, "window"));
  const SourcePtr image = open_input(given.value("input"), chosen_reading(given), console).source;
  if (given.has("labels"))
    options.labels =
        open_input(given.value("labels"), chosen_reading(given, {.kind = Kind::labels}, "labels"), console)
            .source;
  const Context context = console.task("Drawing");
  write_image(*array_source(snapshot(image, options, context)), given.words("output"),
              chosen_overwrite(given), context);
  return true;
}

}  // namespace

Command snapshot_command() {
  Command command{
      .name = "snapshot",
      .topic = Topic::looking,
      .summary = "Draw three upright slices as a picture, with no display",
      .description =
          "The slices are those with the most labelled voxels, or else the middle ones. The patient's left "
          "is on the right.",
      .parameters = {image_argument("input", "IN", "The image to draw."),
                     argument("output", "OUT", "The picture to write, as .png or .jpg."),
                     {.name = "labels",
                      .help = "A label map to draw over it, whatever its grid.",
                      .type = ParameterType::image},
                     {.name = "window",
                      .help = "The values that are drawn black and white. Without it, they suit the image.",
                      .type = ParameterType::list},
                     force_option()},
      .examples = {{"ct.nii.gz ct.png --labels organs.nii.gz --window -160,240", "organs on soft tissue"}},
      .run = draw};
  add_reading(command.parameters);
  add_reading(command.parameters, "labels");
  return command;
}

}  // namespace voxscope

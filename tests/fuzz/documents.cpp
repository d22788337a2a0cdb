#include <cmath>
#include <nlohmann/json.hpp>

#include "core/data/error.h"
#include "core/document/case_table.h"
#include "core/document/workspace.h"
#include "core/io/label_tables/label_names.h"
#include "core/io/transform_file.h"
#include "core/pipeline/pipeline_json.h"
#include "harness.h"
#include "ops/filters/filters.h"
#include "ops/lessons/lesson.h"
#include "ops/lessons/words/step_words.h"
#include "tests/support/files.h"

namespace voxscope::testing {
namespace {

using Seeds = std::vector<std::string>;

// What is opened can be saved, and then opens as the same thing.
template <auto parse>
void open_and_save(std::string_view bytes) {
  const auto saved = [](std::string_view file) {
    const Json document = parse_json(file);
    return to_text(to_json(parse(JsonPlace(document), all_filters(), "/study"), "/study"));
  };
  const std::string once = saved(bytes);
  try {
    require(saved(once) == once, "a saved file opens unchanged");
  } catch (const Error& error) {
    require(false, text("a saved file opens: {}", error.what()).c_str());
  }
}

std::string fixture(const std::string& name) {
  return file_bytes(project_folder() / "tests/fixtures" / name);
}

Value example_of(const Parameter& parameter) {
  if (parameter.type == ParameterType::image) return ImageArgument{"/study/other.nii"};
  if (parameter.type == ParameterType::flag) return true;
  return parse_value(parameter, parameter.choices.empty() || parameter.type == ParameterType::per_axis
                                    ? "1"
                                    : parameter.choices.front());
}

// Each filter alone, with its first required parameters.
Seeds pipeline_seeds() {
  Seeds seeds{fixture("pipeline_v1.json")};
  for (const FilterSpec& filter : all_filters()) {
    Step step{&filter};
    std::map<std::string, int> given;
    for (const Parameter& parameter : filter.parameters) {
      if (!parameter.group.empty() && given[parameter.group]++ == 0)
        step.settings.values[parameter.name] = example_of(parameter);
    }
    try {
      const std::string seed = to_text(to_json(Recipe{{step}}, "/study"));
      open_and_save<recipe_from>(seed);
      seeds.push_back(seed);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): not every filter can be a step.
    }
  }
  return seeds;
}

Seeds label_table_seeds() {
  return {"1 Precentral_L 2001\r\n2 Left cerebral cortex 205 62 78 0\r\n",
          "\xef\xbb\xbfindex\tname\tcolour\n1\tThalamus\t#ff0000\n-2\tPons\t#00ff00\n",
          "# a comment\nlabel,id\n\"Gyrus, \"\"first\"\"\",1\nInsula,2e0\n", "1;Leber\n2;Milz\n2;Milz\n"};
}

Seeds lesson_seeds() {
  Seeds seeds;
  for (const auto& file : std::filesystem::directory_iterator(project_folder() / "resources/lessons"))
    seeds.push_back(parse_json(file_bytes(file)).dump());
  return seeds;
}

void work_through_lesson(std::string_view bytes) {
  const Json document = parse_json(bytes);
  const Lesson lesson = parse_lesson(JsonPlace(document));
  for (const LessonStep& step : lesson.steps) {
    // Large pictures would take the fuzzer's time, and have no code of their own.
    const auto* picture = std::get_if<PictureExercise>(&step.exercise);
    if (picture == nullptr || count_of(picture->to) * std::max<Index>(1, picture->turn_count()) <= 128 * 128)
      words_of(step, finished(board_for(example_of(step, 1), false)));
  }
  const Json saved = to_json(lesson, {});
  try {
    require(to_json(parse_lesson(JsonPlace(saved)), {}) == saved, "a saved lesson opens unchanged");
  } catch (const Error& error) {
    require(false, text("a saved lesson opens: {}", error.what()).c_str());
  }
}

Seeds transform_seeds() {
  Seeds seeds;
  for (const auto& file :
       std::filesystem::directory_iterator(project_folder() / "tests/fixtures/transforms")) {
    if (file.path().extension() != ".h5") seeds.push_back(file_bytes(file));
  }
  return seeds;
}

// Whatever is accepted has an inverse. HDF5's own parser is not ours to fuzz.
void open_transform(std::string_view bytes) {
  static const ScratchFolder folder;
  const std::filesystem::path file = folder.write("transform", bytes);
  if (bytes.starts_with("\x89HDF") || !is_transform_file(file)) return;
  const MatrixConvention convention = bytes.size() % 2 == 0 ? MatrixConvention::fsl : MatrixConvention::ras;
  const Registration read =
      read_registration(file, is_bare_matrix_file(file) ? convention : MatrixConvention::unstated);
  for (const TransformLink& link : inverted(read).links)
    require(std::isfinite(length(link.affine.origin) + length(link.affine.spacing())),
            "an inverse is finite");
}

}  // namespace

std::map<std::string, FuzzTarget> fuzz_targets() {
  return {{"pipeline", {pipeline_seeds, open_and_save<recipe_from>}},
          {"workspace",
           {[] { return Seeds{fixture("workspace_v1.voxscope"), fixture("workspace_v2.voxscope")}; },
            open_and_save<workspace_from>}},
          {"transform", {transform_seeds, open_transform}},
          {"lesson", {lesson_seeds, work_through_lesson}},
          {"labels", {label_table_seeds, parse_label_names}},
          {"cases",
           {[] {
              return std::vector<std::string>{"id,image,labels\n007,a.nii,\"b,c.nii\"\n",
                                              "Title\r\n;ID;Image\r\n1;a;b\r\n"};
            },
            parse_case_table}}};
}

}  // namespace voxscope::testing

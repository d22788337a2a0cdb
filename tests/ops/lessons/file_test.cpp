#include <nlohmann/json.hpp>

#include "ops/lessons/files/course.h"
#include "ops/lessons/words/step_words.h"
#include "tests/support/files.h"
#include "tests/support/tensors.h"

namespace voxscope::testing {
namespace {

Lesson lesson_in(const std::string& bytes) {
  const Json document = parse_json(bytes);
  return parse_lesson(JsonPlace(document));
}

std::string with_state(int version, const std::string& state) {
  return Json{{"format", "voxscope-lesson"},
              {"version", version},
              {"title", "Mine"},
              {"steps", {{{"title", "One"}, {"text", "Words."}, {"state", parse_json('{' + state + '}')}}}}}
      .dump();
}

TEST(LessonFile, OpensAsItWasSaved) {
  std::vector files{project_folder() / "tests/fixtures/lesson_v1.json",
                    project_folder() / "tests/fixtures/lesson_v2.json",
                    project_folder() / "tests/fixtures/lesson_v3.json"};
  for (const auto& file : std::filesystem::directory_iterator(project_folder() / "resources/lessons"))
    files.push_back(file);
  for (const std::filesystem::path& file : files) {
    const Lesson lesson = lesson_in(file_bytes(file));
    EXPECT_TRUE(lesson_in(to_text(to_json(lesson, {}))) == lesson) << file;
  }
}

TEST(LessonFile, IsNotSavedIfItCouldNotBeOpened) {
  const Lesson lesson{"Mine", {{"One", std::string(8001, 'a')}}};
  EXPECT_THAT(error_of([&] { to_json(lesson, {}); }), HasSubstr("steps[0].text: has 8001 bytes"));
}

TEST(LessonFile, AMistakeIsRefusedWithItsPlace) {
  const std::string row = R"("view": "row", "values": [1, 2], "to": 4, "methods": )";
  const std::string kernel = R"("view": "kernel", "values": [1, 2], )";
  const std::string house = R"("view": "picture", "picture": "house", )";
  for (const auto& [version, state, message] : std::vector<std::tuple<int, std::string, std::string>>{
           {1, kernel + R"("point": 0)", R"(.view: "kernel" is unknown to version 1; set "version" to 2)"},
           {1, row + R"(["linear", "linear", "linear"])",
            ".methods[2]: a third method is unknown to version 1"},
           {2, row + "[1, 2, 3, 4, 5, 6]", ".methods: has 6 entries, and at most 5"},
           {2, row + R"(["vote"])", ": vote does not suit this step; use nearest,"},
           {2, row + R"([{"convention": "linear", "edge": "zero"}])",
            R"(.methods[0]: there is no key "edge")"},
           {2, row + R"([{"convention": "nearest", "antialias": true}])",
            ".methods[0].antialias: nearest cannot be widened"},
           {2, kernel + R"("point": 2)", ".point: 2 is not a number from -0.5 to 1.5"},
           {2, kernel + R"("point": 0, "methods": ["max-pool"])", ": max pooling does not suit this step"},
           {2, kernel + R"("point": 0, "methods": [{"convention": "cubic", "width": 99}])",
            ".methods[0].width: 99 is not"},
           {2, R"("view": "picture", "picture": "hose")",
            R"(.picture: "hose" is unknown; the nearest is "house")"},
           {2, house + R"("to": 513)", ".to: 513 is not a size; use a whole number from 1 to 512"},
           {2, house + R"("from": 200, "methods": ["linear"])", ": the picture has 192 x 192 pixels"},
           {2, house + R"("degrees": 1, "turns": 73)", ".turns: 73 is not a number from 1 to 72"},
           {2, house + R"("slice": 1)", ": there is no slice 1"},
           {2, house + R"("methods": [{"convention": "linear", "slices": 2}])",
            ": 2 slices cannot be averaged"},
           {2, house + R"("methods": ["push"])", ": push does not suit this step"}})
    EXPECT_THAT(error_of([&] { lesson_in(with_state(version, state)); }),
                HasSubstr("steps[0].state" + message));
}

std::string with_step(int version, const std::string& keys) {
  return text(
      R"({{"format": "voxscope-lesson", "version": {}, "title": "Mine", "steps": [{{"title": "One", {},
    "state": {{"view": "row", "values": [1, 2], "to": 4, "methods": ["linear"]}}}}]}})",
      version, keys);
}

TEST(LessonFile, BracesOfAnOlderVersionStayBraces) {
  for (const int version : {1, 2}) {
    const Lesson old = lesson_in(with_step(version, R"("text": "{{output}} and \\{{{x}}}")"));
    const LessonStep step = lesson_in(to_text(to_json(old, {}))).steps[0];
    const StepWords words = words_of(step, board_for(step.exercise, false));
    EXPECT_EQ(plain_text(words.text), R"({{output}} and \{{{x}}})");
    EXPECT_THAT(words.mistakes, IsEmpty());
  }
}

TEST(LessonFile, AMistakeInAQuestionIsRefusedWithItsPlace) {
  for (const auto& [version, keys, message] : std::vector<std::tuple<int, std::string, std::string>>{
           {2, R"("answer": "A.", "ask": "result")", R"(.ask: is unknown to version 2; set "version" to 3)"},
           {3, R"("ask": "result")", R"(.ask: needs an "answer")"},
           {3, R"("within": 1)", R"(: the key "ask" is missing)"},
           {3, R"("examples": [5, 5])", ".examples[1]: 5 is not a number from 6"},
           {3, R"("examples": [0.5, 5])", ".examples[0]: 0.5 is not a whole number"},
           {3, R"("examples": [1])", ".examples: "}})
    EXPECT_THAT(error_of([&] { lesson_in(with_step(version, R"("text": "Words.", )" + keys)); }),
                HasSubstr("steps[0]" + message));
}

TEST(LessonFile, ASeedDrawsTheSameExampleEverywhere) {
  const LessonStep step = lesson_in(with_step(3, R"("text": "Words.", "examples": [-10, 989])")).steps[0];
  // The first numbers of the Mersenne Twister from its default seed are 3499211612 and 581869302.
  EXPECT_EQ(std::get<ArrayExercise>(example_of(step, 5489)).values, (Values{612 - 10, 302 - 10}));
  EXPECT_TRUE(example_of(step, 0) == step.exercise);
}

Lesson course_of(const std::string& parts) {
  const Json document =
      parse_json(R"({"format": "voxscope-course", "version": 1, "title": "Ours", "parts": [)" + parts + "]}");
  return parse_course(JsonPlace(document), built_in_lesson);
}

TEST(CourseFile, GathersStepsInItsOwnOrder) {
  std::vector steps = built_in_lesson("pooling").steps;
  steps.insert(steps.begin(), {built_in_lesson("linear").steps[4], built_in_lesson("linear").steps[0]});
  EXPECT_TRUE(course_of(R"({"lesson": "linear", "steps": [5, 1]}, {"lesson": "pooling"})") ==
              (Lesson{"Ours", steps}));
  EXPECT_NEAR(built_in_lesson("ninety-minutes").steps.size(), 90.0 / 3, 5) << "about three minutes a step";
}

TEST(CourseFile, AMistakeIsRefusedWithItsPlace) {
  for (const auto& [parts, message] : std::map<std::string, std::string>{
           {R"({"lesson": "linear", "steps": [6]})", "parts[0].steps[0]: 6 is not a number from 1 to 5"},
           {R"({"lesson": "liner"})",
            R"(parts[0].lesson: there is no lesson or file "liner"; the nearest lesson is linear)"},
           {"", "parts: has no steps"},
           {join(std::vector(21, std::string(R"({"lesson": "linear"})")), ","),
            "parts[20]: brings the course to 105 steps"}})
    EXPECT_THAT(error_of([&] { course_of(parts); }), HasSubstr(message));
}

}  // namespace
}  // namespace voxscope::testing

#include <nlohmann/json.hpp>

#include "cli_fixture.h"
#include "core/base/text.h"

namespace voxscope::testing {
namespace {

using nlohmann::json;

class Teaching : public CommandLine {
 public:
  void write_lesson(const std::string& state) const {
    folder.write("mine.json", R"({"format": "voxscope-lesson", "version": 1, "title": "Mine", "steps": [
      {"title": "One", "text": "Words.", "state": {"view": "row", "values": [0, 10], "to": 4, "methods": ["linear"]}},
      {"title": "Two", "text": "Words.", "state": {)" +
                                  state + "}}]}");
  }
};

TEST_F(Teaching, ExplainListsTapsForwardsAndBackwards) {
  EXPECT_EQ(json::parse(output_of(
                "voxscope explain --from 2,1,1 --to 4,1,1 --convention linear --at 1,0,0 --json"))["taps"],
            json::parse(R"([{"index": [0, 0, 0], "weight": 0.75}, {"index": [1, 0, 0], "weight": 0.25}])"));
  EXPECT_EQ(json::parse(output_of("voxscope explain --from 2 --to 4 --at 1 --json"))["taps"].size(), 8U);
  EXPECT_THAT(output_of("voxscope explain --from 2,1 --to 4,1 --at 1,0"),
              HasSubstr("Output [1] lies at 0.25 in the input:\n  0.75 × in[0] + 0.25 × in[1]"));
  EXPECT_THAT(output_of("voxscope explain --from 2,1 --to 4,1 --at 0,0 --backward"),
              HasSubstr("1 to [0], 0.75 to [1], 0.25 to [2]; 2 in all"));
  EXPECT_THAT(output_of("voxscope explain --from 9 --to 3 --at 0 --backward"), HasSubstr("no gradient"));
  EXPECT_THAT(refusal_of("voxscope explain --from 9 --to 3 --at 3"), HasSubstr("outside the output"));
  EXPECT_THAT(refusal_of("voxscope explain --from 9 --to 3"), HasSubstr("--at is missing"));
  EXPECT_THAT(refusal_of("voxscope explain --from 9 --to 3 --at 0 --convention liner"),
              HasSubstr("use nearest, nearest-exact, linear"));
}

TEST_F(Teaching, ALessonOfTheFirstFormatOpensWhole) {
  folder.write("old.json", file_bytes(project_folder() / "tests/fixtures/lesson_v1.json"));
  const json lesson = json::parse(output_of("voxscope lesson old.json --json"));
  json results;
  for (const json& step : lesson["steps"]) results.push_back(step["results"]);
  EXPECT_EQ(results,
            json::parse("[[[3, 34], [2, 10]], [[1, 1]], [[1, 1, 1, 1]], [[2]], [[12], [13], [1], [1]]]"));
}

TEST_F(Teaching, ALessonOfTheSecondFormatOpensWhole) {
  folder.write("new.json", file_bytes(project_folder() / "tests/fixtures/lesson_v2.json"));
  const json steps = json::parse(output_of("voxscope lesson new.json --json"))["steps"];
  ASSERT_EQ(steps.size(), 6);
  EXPECT_EQ(steps[0]["results"], json::parse("[[8], [7], [5.5], [4]]"));
  EXPECT_EQ(steps[1]["results"], json::parse("[[-1], [-0.5]]"));
  EXPECT_EQ(steps[2]["results"], json(std::vector(5, Values{4, 4})));
  // Between black and white lines: half of the level, and the level of half of the light.
  EXPECT_EQ(steps[3]["results"][0][32], 127.5);
  EXPECT_NEAR(steps[3]["results"][1][32].get<double>(), 255 * (1.055 * std::pow(0.5, 1 / 2.4) - 0.055), 0.01);
  EXPECT_EQ(steps[4]["results"][0].size(), 3 * 48 * 48);
  EXPECT_EQ(steps[5]["results"][0].size(), 40 * 40);
}

TEST_F(Teaching, ALessonOfTheThirdFormatQuotesItsFigure) {
  folder.write("new.json", file_bytes(project_folder() / "tests/fixtures/lesson_v3.json"));
  const json step = json::parse(output_of("voxscope lesson new.json --json"))["steps"][0];
  EXPECT_EQ(step["text"], "Is 3 halfway? ⌊(i+1)/2⌋, {{braces}}");
  EXPECT_EQ(step["answer"], "Yes: 3.");
  const json other = json::parse(output_of("voxscope lesson new.json --json --seed 5489"))["steps"][0];
  EXPECT_EQ(other["results"], json::parse("[[457]]")) << "the mean of the Mersenne Twister's 612 and 302";
}

TEST_F(Teaching, AnUnknownCommandOrQuoteIsReportedAndTheLessonStillPrinted) {
  folder.write("mine.json", R"({"format": "voxscope-lesson", "version": 3, "title": "Mine", "steps": [
    {"title": "One", "text": "$\\farc{1}{2}$", "try": "{{outptu}}", "state": {"view": "row", "values": [0, 10], "to": 4, "methods": ["linear"]}}]})");
  const Finished checked = run("voxscope lesson mine.json");
  EXPECT_EQ(checked.code, 1);
  EXPECT_THAT(checked.out, HasSubstr("0 2.5 7.5 10"));
  EXPECT_THAT(
      checked.err,
      AllOf(HasSubstr(R"(mine.json: steps[0].text: a formula has no command \farc; the nearest is \frac)"),
            HasSubstr(R"(steps[0].try: {{outptu}}: this figure has no "outptu"; use )")));
}

TEST_F(Teaching, AQuoteFitsAFormulaAndGivesNoNumberThatTheFigureLacks) {
  const auto printed = [&](const std::string& words, const std::string& state) {
    folder.write(
        "mine.json",
        R"({"format": "voxscope-lesson", "version": 3, "title": "Mine", "steps": [{"title": "One", "text": ")" +
            words + R"(", "state": {)" + state + "}}]}");
    return run("voxscope lesson mine.json --json");
  };
  const std::string row = R"("view": "row", "values": [0, 10], "to": 4, "methods": ["linear"], )";
  for (const auto& [formula, read] : {std::pair{R"($\\frac{{{result}}}{2}$)", "2.5/2"},
                                      {R"($\\frac{{result}}{2}$)", "2.5/2"},
                                      {R"($\\frac{2^{3}}{{result}}$)", "/(2.5)"},
                                      {R"($\\frac{{result}}{{position}}$)", "2.5/(0.25)"},
                                      {R"($2^{3}{{result}}$)", "32.5"},
                                      {R"(For $5: $\\frac{{result}}{2}$)", "2.5/2"},
                                      {R"(For $5, a_{{result}})", "a_2.5"},
                                      {R"($x$, a_{{result}})", "a_2.5"}})
    EXPECT_THAT(printed(formula, row + R"("output": 1)").out, HasSubstr(read));
  EXPECT_THAT(printed("{{position}}", row + R"("input": 1)").err, HasSubstr("samples no position"));
}

TEST_F(Teaching, ACourseTakesFilesBesideItButNoOtherCourse) {
  write_lesson(R"("view": "statistics", "values": [1, 2])");
  const std::string start = R"({"format": "voxscope-course", "version": 1, "title": "Ours", "parts": [)";
  folder.write("course.json",
               start + R"({"lesson": "mine.json", "steps": [2]}, {"lesson": "linear", "steps": [1]}]})");
  EXPECT_THAT(output_of("voxscope lesson course.json"),
              AllOf(HasSubstr("1. Two\n   mean: 1.5"), HasSubstr("2. A line")));
  folder.write("course.json", start + R"({"lesson": "course.json"}]})");
  EXPECT_THAT(refusal_of("voxscope lesson course.json"),
              HasSubstr("parts[0].lesson: course.json is a course"));
}

TEST_F(Teaching, AnOutputIsCheckedFirstAndAMissingPartOfVoxscopeIsNamed) {
  write_lesson(R"("view": "statistics", "values": [1, 2])");
  EXPECT_THAT(refusal_of("voxscope lesson --html mine.json --force"), HasSubstr("must end in .html"));
  folder.write("old.html", "precious");
  EXPECT_THAT(refusal_of("voxscope lesson --html old.html"), HasSubstr("--force"));
  EXPECT_THAT(refusal_of("voxscope lesson linear nearest"), HasSubstr("name one lesson"));
  EXPECT_THAT(refusal_of("voxscope lesson linear --html a.html --no-answers"), HasSubstr("only slides"));
  const std::string alone =
      "mkdir -p bin && cp \"$(command -v voxscope)\" bin && bin/voxscope lesson linear ";
  EXPECT_THAT(run(alone + "--html a.html").err, HasSubstr("run ./dev web"));
  EXPECT_THAT(run(alone + "--pdf a.pdf").err, HasSubstr("voxscope-gui, which is not there"));
}

TEST_F(Teaching, ABrokenLessonIsRefusedWithThePlaceAndTheCause) {
  const std::string row = R"("view": "row", "methods": ["linear"], )";
  for (const auto& [state, message] : std::map<std::string, std::string>{
           {row + R"("values": [1, "a"], "to": 4)", R"(.values[1]: "a" is not a number)"},
           {row + R"("values": [1], "too": 4)", R"(: there is no key "too"; the nearest is "to")"},
           {row + R"("values": [1], "to": 40)", ": the output would have 40 cells along x; use 1 to 32"},
           {row + R"("values": [1], "to": 1e99)", ".to: 1e+99 is not a size"},
           {row + R"("values": [1], "scale": 0.5)", ": the output would have 0 cells"},
           {row + R"("values": [1], "to": 2, "scale": 2)", R"(: "to" and "scale" exclude each other)"},
           {row + R"("values": [1], "to": 2, "output": 2)", ": the chosen cell is outside the array"},
           {row + R"("values": [1.5], "to": 2, "labels": true)", ": 1.5 is not a label"},
           {row + R"("values": [], "to": 2)", ".values: is empty"},
           {R"("view": "grid", "values": [[1, 2], [3]])",
            ".values[1]: has 1 entries, but the first of its kind has 2"},
           {R"("view": "row", "values": [1], "to": 2, "methods": ["cubic"])",
            R"(.methods[0]: "cubic" is unknown)"},
           {R"("view": "statistics", "values": [1, 2], "k": 3)", ": k is 3, but there are 2 values"}}) {
    write_lesson(state);
    EXPECT_THAT(refusal_of("voxscope lesson mine.json"), HasSubstr("mine.json: steps[1].state" + message));
  }
}

TEST_F(Teaching, ALessonsPictureIsFoundBesideItOrRefusedWithItsPlace) {
  std::filesystem::create_directory(folder / "course");
  folder.write("course/mine.json", R"({"format": "voxscope-lesson", "version": 2, "title": "Mine", "steps": [
    {"title": "One", "text": "Words.", "state": {"view": "picture", "file": "row.nii", "to": [2, 1], "methods": ["avg-pool"]}}]})");
  EXPECT_THAT(refusal_of("voxscope lesson course/mine.json"),
              AllOf(HasSubstr("mine.json: steps[0].state.file: "), HasSubstr("course/row.nii")));
  folder.write("course/row.nii", "no picture");
  EXPECT_THAT(refusal_of("voxscope lesson course/mine.json"), HasSubstr("mine.json: steps[0].state.file: "));
  std::filesystem::remove(folder / "course/row.nii");
  Image row = row_image({10, 30, 100, 200}, DType::uint8);
  row.info.oriented = false;
  put("course/row.nii", row);
  const json step = json::parse(output_of("voxscope lesson course/mine.json --json"))["steps"][0];
  EXPECT_EQ(step["results"], json::parse("[[20, 150]]"));
  EXPECT_THAT(step["pytorch"].get<std::string>(), AllOf(HasSubstr("0a1e64c8"), Not(HasSubstr("row.nii"))));
}

// The lessons say these things of Voxscope itself.
TEST_F(Teaching, TheCommandsDoWhatTheLessonsSay) {
  const auto result_of = [&](const std::string& command, const Image& input, const std::string& flags) {
    std::filesystem::remove(folder / "in.nrrd");
    put("in.nrrd", input);
    output_of(text("voxscope {} in.nrrd out.nrrd --force --kind image {}", command, flags));
    return get("out.nrrd").voxels.values();
  };
  EXPECT_EQ(result_of("kth", row_image({1, 2, 3, 7, 8, 9}), "--axis x --percentile 50"), Values{3});
  EXPECT_THAT(output_of("voxscope stats in.nrrd --percentiles 50 --json"), HasSubstr(R"("p50": 5)"));

  EXPECT_EQ(result_of("resample", row_image({0, 0, 10, 10}), "--size 8,1"),
            (Values{0, 0, 0, 2.5, 7.5, 10, 10, 10}))
      << "linear unless told otherwise";
  EXPECT_NEAR(result_of("resample", row_image({8, 6, 5, 3, 2, 2}), "--size 12,1 --method cubic")[0], 8.140625,
              1e-5)
      << "the edge is repeated";
  for (const std::string method : {"nearest", "linear", "cubic", "bspline", "lanczos"})
    EXPECT_EQ(result_of("resample", row_image(Values(6, 10)), "--size 13,1 --method " + method),
              Values(13, 10));
  EXPECT_EQ(result_of("resample", row_image({0, 0, 8, 0, 0, 0, 0, 0}), "--size 4,1")[1], 3)
      << "a triangle twice as wide";
  Image photograph = image_of(Tensor::of(DType::uint8, {1, 3, 1, 1, 2}, {255, 0, 0, 255, 0, 0}));
  photograph.info.colour = true;
  EXPECT_EQ(result_of("resample", photograph, "--size 1,1 --dtype float32"), (Values{127.5, 127.5, 0}))
      << "no gamma";

  folder.write("there.txt", "1 0 0 0.5\n0 1 0 0\n0 0 1 0\n0 0 0 1\n");
  Image spike = row_image({0, 0, 8, 0, 0});
  spike.info.oriented = true;
  EXPECT_EQ(result_of("resample", spike, "--transform ras:there.txt --transform inverse:ras:there.txt"),
            spike.voxels.values())
      << "a chain is interpolated once";

  Image ct = image_of(Tensor(DType::int16, {1, 1, 12, 12, 12}));
  ct.info.oriented = true;
  fill_with(ct.voxels, -1000);
  fill_with(ct.voxels.crop({{{0, 1}, {0, 1}, {3, 9}, {3, 9}, {3, 9}}}), 40);
  folder.write("far.txt", "1 0 0 3\n0 1 0 0\n0 0 1 0\n0 0 0 1\n");
  EXPECT_FALSE(std::ranges::contains(result_of("resample", ct, "--transform ras:far.txt"), 0))
      << "filled with air";

  put("labels.nrrd", row_image({1, 1, 7, 3, 3, 3}, DType::uint8));
  const Finished shrunk = run("voxscope resample labels.nrrd small.nrrd --kind labels --size 2,1");
  EXPECT_THAT(shrunk.out + shrunk.err, ::testing::ContainsRegex("lost.*7|7.*lost"));
}

}  // namespace
}  // namespace voxscope::testing

#include <nlohmann/json.hpp>

#include "cli_fixture.h"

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
              HasSubstr("nearest is linear"));
}

TEST_F(Teaching, ALessonOfTheFirstFormatOpensWhole) {
  folder.write("old.json", file_bytes(project_folder() / "tests/fixtures/lesson_v1.json"));
  const json lesson = json::parse(output_of("voxscope lesson old.json --json"));
  json results;
  for (const json& step : lesson["steps"]) results.push_back(step["results"]);
  EXPECT_EQ(results,
            json::parse("[[[3, 34], [2, 10]], [[1, 1]], [[1, 1, 1, 1]], [[2]], [[12], [13], [1], [1]]]"));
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

}  // namespace
}  // namespace voxscope::testing

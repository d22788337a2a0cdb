#include "core/pipeline/evaluator.h"
#include "core/pipeline/pipeline_json.h"
#include "tests/support/files.h"
#include "tests/support/tensors.h"

namespace voxscope::testing {
namespace {

// Adds a number, and counts the voxels that it is asked for.
class Evaluation : public ::testing::Test {
 public:
  Step adding(const Value& amount) const { return {&add, {{{"amount", amount}}}}; }
  Values result_of(const Pipeline& pipeline) {
    const SourcePtr result = evaluator.run(pipeline, input).back().image;
    return evaluator.read(*result, result->info().region()).values();
  }

  Index computed = 0;
  FilterSpec add{
      .id = "add",
      .parameters = {{.name = "amount",
                      .range = {.max = 100},
                      .group = "required",
                      .range_for = [](const ImageInfo& info,
                                      const Settings&) { return Range::counting(1, info.size[0]); }}},
      .apply = [this](const SourcePtr& source, const Settings& settings, const Context&) {
        return Outcome{computed_source(source->info(),
                                       [=, this](const Region& region, const Tensor& voxels, const Context&) {
                                         Values values = source->read(region, {}).values();
                                         for (double& value : values) value += settings.number("amount");
                                         copy(Tensor::of(voxels.dtype(), voxels.shape(), values), voxels);
                                         computed += voxels.count();
                                       })};
      }};
  SourcePtr input = array_source(row_image({1, 2, 3, 4}));
  Evaluator evaluator{32};  // Room for two results.
};

TEST_F(Evaluation, StepsRunInOrderAndCanBeSwitchedOff) {
  Pipeline pipeline{adding(1.0), adding(2.0)};
  EXPECT_THAT(result_of(pipeline), ElementsAre(4, 5, 6, 7));
  pipeline[0].enabled = false;
  EXPECT_THAT(result_of(pipeline), ElementsAre(3, 4, 5, 6));
}

TEST_F(Evaluation, EarlierSettingsAreACacheHitUntilTheBudgetIsSpent) {
  for (const double amount : {1, 2, 1, 2}) result_of({adding(amount)});
  EXPECT_EQ(computed, 8);
  for (const double amount : {3, 2, 1}) result_of({adding(amount)});
  EXPECT_EQ(computed, 16);
}

TEST_F(Evaluation, AnotherInputIsNeverServedFromTheCache) {
  result_of({adding(1.0)});
  input = array_source(row_image({0, 0, 0, 0}));
  EXPECT_THAT(result_of({adding(1.0)}), ElementsAre(1, 1, 1, 1));
}

TEST_F(Evaluation, ErrorsNameTheStepTheValueAndWhatWouldWork) {
  EXPECT_EQ(error_of([&] { result_of({adding(1.0), adding(9.0)}); }),
            "step 2 (add): amount is 9; use a whole number from 1 to 4");
  EXPECT_THAT(error_of([&] { result_of({adding({})}); }), HasSubstr("amount is needed"));
  EXPECT_THAT(error_of([&] { result_of({adding("two")}); }), HasSubstr("amount is two"));
  EXPECT_THAT(error_of([&] { result_of({{&add, {{{"amuont", 1.0}}}}}); }),
              HasSubstr("the nearest is \"amount\""));
}

TEST(Parameters, TypedValuesAreReadAsPeopleWriteThem) {
  const Parameter size{.name = "size", .type = ParameterType::per_axis};
  for (const char* typed : {"64,64,32", " 64, 64, 32 ", "64x64x32", "64 x 64 x 32"}) {
    EXPECT_EQ(describe(parse_value(size, typed)), "64,64,32");
  }
  for (const char* typed : {"", "64,,32", "big"}) {
    EXPECT_THAT(error_of([&] { parse_value(size, typed); }), HasSubstr("x,y,z"));
  }
  EXPECT_THAT(error_of([] { parse_value({.name = "radius"}, "1,5"); }), HasSubstr("radius is 1,5"));
}

TEST(Parameters, SettingsWithNanEqualThemselves) {
  EXPECT_TRUE((Settings{{{"fill", NAN}}} == Settings{{{"fill", NAN}}}));
  EXPECT_FALSE((Settings{{{"fill", NAN}}} == Settings{{{"fill", 0.0}}}));
}

TEST(StoredPaths, LeadToTheSameFileThroughALink) {
  const ScratchFolder folder;
  create_directories(folder / "study/scans");
  create_directory_symlink(folder / "study/scans", folder / "link");
  folder.write("study/a.nii", "the one meant");
  for (const std::filesystem::path& base : {folder.path(), std::filesystem::path()})
    EXPECT_EQ(file_bytes(base / stored_path(folder / "link/../a.nii", base)), "the one meant");
}

TEST(Tables, TextInACsvStaysText) {
  const Table table{{"name", "mean"}, {{"=1+1", -0.1}, {"a \"b\", c", Cell{}}}};
  EXPECT_EQ(to_csv(table), "name,mean\n\"'=1+1\",-0.1\n\"a \"\"b\"\", c\",\n");
}

}  // namespace
}  // namespace voxscope::testing

// What the window decides about its layers, without the window.

#include "app/library/scene.h"
#include "tests/filter_support/random_cases.h"

namespace voxscope::testing {
namespace {

class LayerCases : public ::testing::Test {
 public:
  /// All follow the first.
  LayerCases() {
    for (const auto& [role, image] : random_subject(random)) {
      const LayerId id = std::ssize(layers);
      layers.push_back({.id = id,
                        .origin = {'/' + role},
                        .source = array_source(image),
                        .follows = id == 0 ? no_layer : 0});
    }
  }

  static Step masking_by(const Layer& mask) {
    return {&filter_named("crop"), {{{"mask", ImageArgument{mask.origin.path, mask.source}}}}};
  }
  std::vector<LayerResult> results() { return set_up_layers(layers, Device::cpu, evaluator, {}); }

  Random random{43};
  Layers layers;
  Evaluator evaluator;
};

TEST_F(LayerCases, AnOpenLayerIsNamedByRoleAndAClosedOneStaysAFile) {
  const auto saved_mask = [&] {
    return recipe_of(case_of(layers, layers[0])).steps[0].settings.words("mask");
  };
  layers[0].steps = {masking_by(layers[3])};
  EXPECT_EQ(saved_mask(), "@labels");
  layers[3].follows = no_layer;
  layers[3].title = "Organs";
  EXPECT_EQ(saved_mask(), "@organs");
  layers.pop_back();
  EXPECT_EQ(saved_mask(), "/labels");
}

TEST_F(LayerCases, APipelineGivesEachLayerItsOwnStepsBack) {
  layers[0].steps = {masking_by(layers[3]), make_step("resample", {{"spacing", "2"}})};
  layers[2].steps = {make_step("rescale"), make_step("resample", {{"scale", "1"}, {"method", "cubic"}}),
                     make_step("normalize")};
  Layers fresh = layers;
  for (Layer& layer : fresh) layer.steps.clear();
  apply_recipe(fresh, 0, recipe_of(case_of(layers, layers[2])));
  EXPECT_TRUE(fresh == layers);
}

TEST_F(LayerCases, AnErrorBelongsToTheStepThatHasIt) {
  layers[0].steps = {make_step("reorient"), {&filter_named("resample")}};
  layers[2].steps = {make_step("normalize")};
  const std::vector<LayerResult> failed = results();
  EXPECT_THAT(failed[0].error, HasSubstr("is needed"));
  EXPECT_EQ(failed[0].places.back(), failed[0].outcomes.size());
  EXPECT_EQ(failed[0].places.size(), 2);
  EXPECT_THAT(failed[2].error, HasSubstr("it follows image"));

  layers[0].steps.pop_back();
  layers[2].steps = {{&filter_named("crop"), {{{"start", Numbers{900}}}}}};
  EXPECT_EQ(results()[0].error, "");
  EXPECT_THAT(results()[2].error, HasSubstr("900"));
}

TEST_F(LayerCases, LabelsShareTheirLeadersResampleAndAnotherScanGetsItsOwn) {
  layers[0].steps = {make_step("resample", {{"spacing", "2"}})};
  set_method(layers, 3, "vote", Kind::labels);
  set_method(layers, 2, "lanczos", Kind::image);
  EXPECT_THAT(layers[3].steps, IsEmpty());
  Words methods;
  for (const LayerResult& result : results())
    methods.push_back(method_in_use(result, *resampling_step(result.steps)));
  EXPECT_THAT(methods, ElementsAre("linear", "linear", "lanczos", "vote"));
}

}  // namespace
}  // namespace voxscope::testing

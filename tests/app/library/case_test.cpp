#include <set>

#include "app/library/voxscope.h"
#include "core/data/field_of_view.h"
#include "tests/filter_support/random_cases.h"
#include "tests/support/files.h"

namespace voxscope::testing {
namespace {

class CaseLaws : public ::testing::Test {
 public:
  std::map<std::string, JobResult> run_random(bool keeps_values) {
    pipeline = random_pipeline(random, keeps_values);
    subject = {.steps = load_recipe(folder.write("p.json", pipeline)).steps};
    std::map<std::string, Destination> destinations;
    for (const auto& [role, image] : random_subject(random)) {
      subject.roles.emplace_back(role, array_source(image));
      destinations[role] = {};
    }
    subject.roles.emplace_back("same", subject.roles[0].image);
    destinations["same"] = {};
    return run(subject, destinations);
  }

  ScratchFolder folder;
  Random random{41};
  std::string pipeline;
  Case subject;
};

Index interpolations_in(const JobResult& result) {
  return std::ranges::count(result.steps, "resample", &StepResult::filter);
}

TEST_F(CaseLaws, EveryRoleEndsOnTheFirstOnesGridAndLabelsStayLabels) {
  for (int trial = 0; trial < 40; ++trial) {
    const auto results = run_random(false);
    SCOPED_TRACE(pipeline);
    const Image first = materialize(*results.at("image").image);
    for (const auto& [role, result] : results)
      EXPECT_TRUE(on_one_grid(result.image->info(), first.info)) << role;
    EXPECT_TRUE(same_bits(materialize(*results.at("same").image).voxels, first.voxels));
    EXPECT_TRUE(near(materialize(*results.at("twin").image).voxels.values(), first.voxels.values(), 1e-3));
    EXPECT_EQ(interpolations_in(results.at("other")), 1);
    const Values labels = materialize(*results.at("labels").image).voxels.values();
    EXPECT_THAT(std::set(labels.begin(), labels.end()), ElementsAre(0, 10, 20));
    EXPECT_TRUE(same_bits(materialize(*set_up(subject, "other").source).voxels,
                          materialize(*results.at("other").image).voxels));
  }
}

TEST_F(CaseLaws, AnatomyStaysWhereItIsInEveryRole) {
  for (int trial = 0; trial < 40; ++trial) {
    for (const auto& [role, result] : run_random(true)) {
      const ImageInfo& info = result.image->info();
      const Index3 voxel = nearest_voxel(info.geometry, {2.5, -1, 1});
      Region one = info.region();
      for (int axis = 0; axis < 3; ++axis) one[tensor_axis(axis)] = {voxel[axis], voxel[axis] + 1};
      const double expected = role == "labels" ? 20 : ramp_at(info.geometry.to_world(to_vec3(voxel)));
      EXPECT_NEAR(result.image->read(one, {}).values()[0], expected, 1e-3) << role << pipeline;
    }
  }
}

TEST_F(CaseLaws, ACropHoldsAllOfAFinerMask) {
  for (int trial = 0; trial < 10; ++trial) {
    const auto images = random_subject(random);
    const Image& labels = images.back().second;
    subject = {{{"coarse", array_source(images[2].second)}, {"labels", array_source(labels)}},
               {make_step("crop", {{"mask", "@labels"}})}};
    const ImageInfo cropped = set_up(subject, "coarse").source->info();
    const Index3 size = labels.info.size;
    for (Index i = 0; const double label : labels.voxels.values()) {
      const Vec3 world = labels.info.geometry.to_world(
          to_vec3({i % size[0], i / size[0] % size[1], i / (size[0] * size[1])}));
      ++i;
      ASSERT_TRUE(label == 0 || contains(cropped, nearest_voxel(cropped.geometry, world)));
    }
    EXPECT_LT(std::ranges::max(cropped.size), 10);
  }
}

TEST_F(CaseLaws, AStepThatNamesItsRolesLeavesTheOthersAlone) {
  const auto images = random_subject(random);
  Step step = make_step("normalize");
  step.roles = {"pet"};
  subject = {{{"ct", array_source(images[0].second)}, {"pet", array_source(images[0].second)}}, {step}};
  EXPECT_TRUE(same_bits(materialize(*run(subject, "ct", {}).image).voxels, images[0].second.voxels));
  EXPECT_LT(std::ranges::max(materialize(*run(subject, "pet", {}).image).voxels.values()), 5);
  subject.steps[0].roles = {"mr"};
  EXPECT_THAT(error_of([&] { run(subject, "ct", {}); }), HasSubstr("use ct or pet"));
}

}  // namespace
}  // namespace voxscope::testing

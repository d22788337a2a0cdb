#include <QClipboard>
#include <QGuiApplication>

#include "tests/filter_support/random_cases.h"
#include "tests/support/program.h"
#include "window_fixture.h"

namespace voxscope::testing {
namespace {

class CaseJob : public Workbench {
 public:
  void save(const char* action, const std::string& file) const {
    user.answer({Driver::with_file(folder / file)});
    user.action(action)->trigger();
    user.wait_until_idle();
  }
  void shell(const std::string& line) const {
    const Finished finished = run_shell(folder.path(), line);
    EXPECT_EQ(finished.code, 0) << line << '\n' << finished.err;
  }
  void follow(const std::string& layer, const std::string& leader) const {
    user.select_layer(layer.c_str());
    user.choose("Follow", ("Match " + leader).c_str());
    user.wait_until_idle();
  }
};

TEST_F(CaseJob, TheWindowItsCommandsAndTheBatchGiveTheSameBytes) {
  for (int trial = 0; trial < 4; ++trial) {
    shell("rm -rf ./* && mkdir copied");
    const std::string pipeline = random_pipeline(random);
    SCOPED_TRACE(pipeline);
    user.restart({});
    for (const auto& [role, image] : random_subject(random)) {
      user.drop({put(role + ".nii", image)});
      if (role != "image") follow(role + ".nii", "image.nii");
    }
    user.select_layer("image.nii");
    user.drop({folder.write("p.json", pipeline)});
    save("Save pipeline", "saved.json");
    folder.write("cases.csv", "id,image,twin,other,labels\na,image.nii,twin.nii,other.nii,labels.nii\n");
    shell("voxscope batch p.json --cases cases.csv --out-dir out --extension .nii");
    shell(
        "voxscope batch saved.json --cases cases.csv --out-dir again --extension .nii && diff -r out/a "
        "again/a");
    for (const std::string role : {"image", "twin", "other", "labels"}) {
      user.select_layer((role + ".nii").c_str());
      save("Save result", "saved " + role + ".nii");
      user.click("Copy as command");
      shell(text(
          "cmp 'saved {0}.nii' out/a/{0}.nii && cd copied && {1} && zcat {0}_*.gz | cmp - ../out/a/{0}.nii",
          role, QGuiApplication::clipboard()->text().toStdString()));
    }
  }
}

TEST_F(CaseJob, EachSubjectIsCroppedAroundItsOwnLabels) {
  user.drop({put("scan.nii", head()), put("atlas.nii", atlas())});
  user.select_layer("scan.nii");
  user.add_filter("crop");
  user.choose("Around", "atlas.nii");
  user.wait_until_idle();
  EXPECT_EQ(result().size, (Index3{28, 26, 24}));
  save("Save pipeline", "p.json");
  EXPECT_THAT(file_bytes(folder / "p.json"), AllOf(HasSubstr("@labels"), Not(HasSubstr("atlas.nii"))));

  const Image smaller = atlas();
  fill_with(smaller.voxels.slice(z_axis, {4, 5}), 0);
  put("smaller.nii", smaller);
  folder.write("cases.csv", "id,ct,organs\nb,scan.nii,smaller.nii\n");
  user.click("Run on cases…");
  user.type("Table of cases", (folder / "cases.csv").c_str());
  user.click("Run the cases");
  user.wait_until_idle();
  EXPECT_EQ(open_image(folder / "prepared/b/ct.nii.gz").source->info().size, (Index3{24, 12, 12}));
}

TEST_F(CaseJob, AFollowersTransformAndItsLeadersGridAreOneInterpolation) {
  user.drop({put("scan.nii", head()),
             put("ramp.nii", drawn([](const Vec3& world, Index) { return ramp_at(world); }))});
  user.select_layer("scan.nii");
  user.type("Spacing", "4");
  user.select_layer("ramp.nii");
  user.answer({Driver::with_button("greedy or c3d (RAS)")});
  user.drop({folder.write("shift.mat", "1 0 0 0\n0 1 0 0\n0 0 1 12\n0 0 0 1\n")});
  follow("ramp.nii", "scan.nii");
  EXPECT_EQ(user.all("Method").size(), 1);
  EXPECT_THAT(user.all("Spacing x"), IsEmpty()) << "its leader decides the grid";
  EXPECT_THAT(said("step outcome"), HasSubstr("50 × 60 × 50"));
  const LayerResult& ramp = user.session().shown_selection()->result;
  EXPECT_EQ(std::ranges::count_if(ramp.steps, &Step::enabled), 1);
  const Region middle{{{0, 1}, {0, 1}, {25, 26}, {30, 31}, {25, 26}}};
  EXPECT_NEAR(ramp.image()->read(middle, {}).values()[0],
              ramp_at(result().geometry.to_world({25, 30, 25}) + Vec3{0, 0, 12}), 1e-3);
}

TEST_F(CaseJob, AStepMayBeForOneLayerAndStaysSoInAWorkspace) {
  user.drop({put("ct.nii", head()), put("pet.nii", head())});
  follow("pet.nii", "ct.nii");
  user.select_layer("ct.nii");
  user.add_filter("normalize");
  const auto brightest = [&](int layer) {
    user.wait_until_idle();
    return std::ranges::max(
        materialize(*user.session().scene().layers[layer].result.image()).voxels.values());
  };
  EXPECT_LT(brightest(1), 20);
  user.choose("Applies to", "Only ct.nii");
  reopen();
  EXPECT_LT(brightest(0), 20);
  EXPECT_EQ(brightest(1), std::ranges::max(head().voxels.values()));
}

}  // namespace
}  // namespace voxscope::testing

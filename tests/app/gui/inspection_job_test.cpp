// Inspecting an operator's output, from three arrays to the exported verdict.

#include <QSlider>
#include <nlohmann/json.hpp>

#include "tests/support/program.h"
#include "widgets/charts/bar_chart.h"
#include "widgets/words.h"
#include "window_fixture.h"

namespace voxscope::testing {
namespace {

class Inspection : public Workbench {
 public:
  Image upsampled(bool align_corners) const {
    return image_of(
        filtered("upsample", input, {{"size", Numbers{25, 29, 25}}, {"align-corners", align_corners}})
            .voxels);
  }
  static void set(const Image& image, const Index3& voxel, double value) {
    fill_with(
        image.voxels.crop(
            {{{0, 1}, {0, 1}, {voxel[2], voxel[2] + 1}, {voxel[1], voxel[1] + 1}, {voxel[0], voxel[0] + 1}}}),
        value);
  }
  void rewrite(const std::string& file, const Image& image) const {
    const SourcePtr old = user.session().selected()->source;
    std::filesystem::rename(put("next.npy", image), folder / file);
    user.wait_for([&] { return user.session().selected()->source != old; });
    user.wait_until_idle();
  }
  void press(Qt::Key key) const {
    user.view(axial_view)->setFocus();
    user.press(key);
    user.wait_until_idle();
  }
  /// Panes run result, reference, error.
  QColor colour_in(int pane, const Vec3& world) const {
    return user.canvas(axial_view).pixelColor(user.pixel_of(axial_view, world, pane));
  }
  void compare_files(const Image& output) const {
    user.drop({put("input.npy", input), put("npu.npy", output), put("cpu.npy", upsampled(false))});
    user.select_layer("cpu.npy");
    press(Qt::Key_C);
  }

  Image input = image_of(random_tensor(random, DType::float32, {1, 1, 12, 14, 12}));
};

TEST_F(Inspection, AWrongConventionIsShownAndNamed) {
  user.drop({put("first.npy", input)});
  EXPECT_THAT(said("layer facts"), HasSubstr("float32, with axes z, y, x:\n12 × 14 × 12"));
  EXPECT_THAT(said("convention"), HasSubstr("no side is named"));
  EXPECT_EQ(user.all("Frame").size() + user.all("Channel").size(), 0);
  EXPECT_THAT(user.session().selected()->steps, IsEmpty());
  user.action("Close layer")->trigger();

  compare_files(upsampled(true));
  EXPECT_THAT(said("compared names"), HasSubstr("Result: npu.npy, float32\nReference: cpu.npy, float32"));
  EXPECT_THAT(said("verdict"), ::testing::StartsWith("Mismatch"));
  user.click("Show the rule");
  EXPECT_THAT(said("rule"), HasSubstr("float32"));
  EXPECT_THAT(said("identified"), AllOf(HasSubstr("linear with align_corners"), HasSubstr("PyTorch")));
  EXPECT_THAT(to_csv(user.window().table()), AllOf(HasSubstr("osine"), HasSubstr("ULP")));

  user.answer({Driver::with_file(folder / "found.json")});
  user.action("Save the comparison")->trigger();
  const auto saved = nlohmann::json::parse(file_bytes(folder / "found.json"));
  const auto printed =
      nlohmann::json::parse(run_shell(folder.path(), "voxscope compare npu.npy cpu.npy --json").out);
  for (const char* key : {"match", "mismatches", "max_abs", "worst_voxel", "causes"})
    EXPECT_EQ(saved[key], printed[key]);
  EXPECT_EQ(saved.at("computed").at("result").at("convention"), "linear-align-corners");
  user.answer({Driver::with_file(folder / "found.png")});
  user.action("Save picture")->trigger();
  user.wait_until_idle();
  EXPECT_GT(QImage(qt(folder / "found.png")).height(), user.window().views().height()) << "with the charts";
}

TEST_F(Inspection, FaultsAreFoundByEyeAndByKeyAndAFixedFileReloads) {
  const Image faulty = upsampled(false);
  fill_with(faulty.voxels.slice(z_axis, {17, 18}).slice(x_axis, {0, 8}), 200);
  set(faulty, {3, 20, 17}, 1000);
  set(faulty, {20, 5, 17}, -600);
  compare_files(faulty);
  EXPECT_THAT(said("causes"), HasSubstr("z=17"));
  auto& chart = dynamic_cast<BarChart&>(*user.find("Error per slice"));
  QTest::mouseClick(&chart, Qt::LeftButton, {}, chart.area_of(17).center().toPoint());
  user.wait_until_idle();
  EXPECT_THAT(chart.accessibleDescription().toStdString(), HasSubstr("z = 17: 233 fail"));

  EXPECT_EQ(colour_in(0, {10, 10, 17}), colour_in(1, {10, 10, 17})) << "one contrast for both";
  EXPECT_LT(colour_in(2, {10, 10, 17}).value(), 30);
  EXPECT_GT(colour_in(2, {3, 20, 17}).red(), colour_in(2, {3, 20, 17}).blue() + 80);
  EXPECT_GT(colour_in(2, {20, 5, 17}).blue(), colour_in(2, {20, 5, 17}).red() + 80);
  user.choose("Error map", "Absolute error");
  user.wait_until_idle();
  EXPECT_EQ(colour_in(2, {20, 5, 17}), colour_in(2, {3, 20, 17}));

  press(Qt::Key_W);
  EXPECT_THAT(probed(),
              AllOf(HasSubstr("[17, 20, 3]"), HasSubstr("Result 1000\n 0 10001000 11110100000000000000000")));
  press(Qt::Key_Z);
  press(Qt::Key_N);
  EXPECT_THAT(probed(), HasSubstr("[17, 5, 20]"));
  const QPoint pixel = user.pixel_of(axial_view, {20, 5, 17}, 0);
  EXPECT_TRUE(user.view(axial_view)->rect().contains(pixel)) << "a close view follows the crosshair";

  const Image spoilt = upsampled(false);
  set(spoilt, {20, 5, 17}, NAN);
  set(spoilt, {21, 5, 17}, INFINITY);
  rewrite("npu.npy", spoilt);
  EXPECT_EQ(user.pixel_of(axial_view, {20, 5, 17}, 0), pixel);
  for (const int pane : {0, 2}) {
    EXPECT_EQ(colour_in(pane, {20, 5, 17}), QColor(255, 60, 240));
    EXPECT_EQ(colour_in(pane, {21, 5, 17}), QColor(40, 255, 120));
  }
  press(Qt::Key_B);
  EXPECT_NE(colour_in(0, {20, 5, 17}), QColor(255, 60, 240));
  press(Qt::Key_B);
  EXPECT_EQ(colour_in(0, {20, 5, 17}), QColor(255, 60, 240));

  folder.write("npu.npy", "half written");
  user.wait_for([&] { return !user.window().problem().isEmpty(); });
  EXPECT_THAT(said("banner"), AllOf(HasSubstr("still show"), HasSubstr("npu.npy")));
  rewrite("npu.npy", upsampled(false));
  EXPECT_THAT(said("verdict"), ::testing::StartsWith("Match"));
}

TEST_F(Inspection, ScansAreComparedInTheirOwnTypesAndOtherShapesAreAFinding) {
  user.drop({put("a.nii", head()), put("b.nii", head()), put("c.npy", input)});
  user.select_layer("a.nii");
  press(Qt::Key_C);
  EXPECT_THAT(said("compared names"), HasSubstr("Result: b.nii, int16\nReference: a.nii, int16"));
  user.select_layer("c.npy");
  user.wait_until_idle();
  EXPECT_THAT(said("verdict"), AllOf(::testing::StartsWith("Mismatch"), HasSubstr("shape")));
  user.select_layer("a.nii (reference)");
  user.action("Close layer")->trigger();
  user.wait_until_idle();
  EXPECT_EQ(said("verdict"), "");

  EXPECT_EQ(run_shell(folder.path(), "voxscope-gui --compare a.nii b.nii --screenshot both.png").code, 0);
  EXPECT_THAT(run_shell(folder.path(), "voxscope-gui --compare a.nii --screenshot one.png").err,
              HasSubstr("two files"));
}

TEST_F(Inspection, FilesOnTheCommandLineKeepTheirRolesWhateverTheirShapes) {
  user.window().start(
      {qt(put("input.npy", input)), qt(put("npu.npy", upsampled(false))), qt(put("cpu.npy", input))});
  user.window().compare_last();
  user.wait_until_idle();
  EXPECT_THAT(said("compared names"), HasSubstr("Result: npu.npy, float32\nReference: cpu.npy, float32"));
  EXPECT_THAT(said("verdict"), AllOf(::testing::StartsWith("Mismatch"), HasSubstr("shape")));
}

TEST_F(Inspection, AFlatImageNamesNoLibrary) {
  fill_with(input.voxels, 0);
  compare_files(upsampled(true));
  EXPECT_THAT(said("identified"),
              AllOf(::testing::StartsWith("Every convention"), Not(HasSubstr("PyTorch"))));
}

TEST_F(Inspection, RelativeAndUlpMapsShowTheErrorOfASmallValue) {
  Image reference = image_of(Tensor(DType::float32, {1, 1, 5, 5, 5}));
  fill_with(reference.voxels, 1024);
  set(reference, {1, 2, 2}, 1);
  const Image output =
      image_of(Tensor::of(DType::float32, reference.info.shape(), reference.voxels.values()));
  set(output, {1, 2, 2}, 1.5);
  set(output, {3, 2, 2}, 1024.5);
  user.drop({put("npu.npy", output), put("cpu.npy", reference)});
  user.select_layer("cpu.npy");
  press(Qt::Key_C);
  EXPECT_EQ(colour_in(2, {1, 2, 2}), colour_in(2, {3, 2, 2}));
  press(Qt::Key_W);
  // Half is 2^22 steps of float32 at 1.
  for (const auto& [map, reading] : {std::pair{"Relative error", " 0.5"}, {"Error in ULP", " 4194304"}}) {
    user.choose("Error map", map);
    user.wait_until_idle();
    EXPECT_GT(colour_in(2, {1, 2, 2}).value(), colour_in(2, {3, 2, 2}).value() + 100) << map;
    EXPECT_THAT(probed(), HasSubstr(std::string(map) + reading));
  }
}

TEST_F(Inspection, ArraysOfLabelsShowEveryWrongVoxelAndDiceWithNames) {
  const Image halved = atlas();
  fill_with(halved.voxels.slice(x_axis, {8, 12}), 0);
  set(halved, {25, 20, 20}, 3);
  folder.write("truth.txt", "37 Hippocampus_L\n");
  user.drop({put("mine.npy", halved), put("truth.npy", atlas())});
  user.select_layer("truth.npy");
  press(Qt::Key_C);
  user.session().move_cursor({25, 20, 20});
  user.wait_until_idle();
  EXPECT_GT(colour_in(2, {25, 20, 20}).value(), 200) << "3 for 2 shows as well as 0 for 37";
  EXPECT_GT(colour_in(2, {9, 20, 20}).value(), 200);
  user.show_page("Dice");
  EXPECT_THAT(to_csv(user.window().table()), ::testing::ContainsRegex("\n37,.Hippocampus_L.,0.6666"));
}

TEST_F(Inspection, OneActionRunsAFilterInTwoWays) {
  user.drop({put("gradient.npy", input)});
  user.action("Upsample backward")->trigger();
  const auto verdict_of = [&](const QString& action) {
    user.action(action)->trigger();
    user.wait_until_idle();
    return said("verdict");
  };
  EXPECT_THAT(verdict_of("CANN emulator against the CPU"), ::testing::StartsWith("Match"));
  EXPECT_THAT(said("compared names"), HasSubstr("on emulator"));
  EXPECT_THAT(said("adjoint"), HasSubstr("passes on Emulator"));
  EXPECT_THAT(verdict_of("Ascend NPU against the CPU"), ::testing::StartsWith("Nothing was compared"));
  EXPECT_EQ(said("adjoint"), "");
  verdict_of("bfloat16 against float32");
  EXPECT_THAT(said("compared names"), HasSubstr("bfloat16"));
  EXPECT_GT(user.window().inspector().findings().comparison->metrics.max_abs, 0.1);
}

}  // namespace
}  // namespace voxscope::testing

// Resampling a scan and its atlas, from the drop to the copied command.

#include <QClipboard>
#include <QGuiApplication>
#include <QSlider>
#include <cstring>

#include "core/io/files/input_file.h"
#include "ops/filters/filters.h"
#include "tests/support/program.h"
#include "widgets/words.h"
#include "window_fixture.h"

namespace voxscope::testing {
namespace {

double mean_difference(const QImage& a, const QImage& b) {
  double total = 0;
  for (qsizetype i = 0; i < a.sizeInBytes(); ++i) total += std::abs(a.constBits()[i] - b.constBits()[i]);
  return total / a.sizeInBytes();
}

std::string inflated(const std::filesystem::path& file) {
  return InputFile(file).read_rest(Index{1} << 30);
}

class Job : public Workbench {
 public:
  // The same labels but for the top slice, with x stored the other way round, and a qform that is 50 mm off.
  std::filesystem::path put_mirrored_atlas() const {
    Image plain = atlas();
    plain.info.size[2] = 39;
    plain.voxels = plain.voxels.slice(z_axis, {0, 39});
    Image mirrored{plain.info, Tensor(DType::uint8, plain.info.shape())};
    copy(plain.voxels, mirrored.voxels, {x_axis});
    mirrored.info.geometry = plain.info.geometry.sampled({39, 0, 0}, {-1, 1, 1});
    std::string bytes = file_bytes(put("mirrored.nii", mirrored));
    constexpr int qoffset_y = 272;
    const float elsewhere = -167.5;
    std::memcpy(&bytes[qoffset_y], &elsewhere, sizeof elsewhere);
    return folder.write("mirrored.nii", bytes);
  }

  void slide_spacing_to(const std::string& spacing) const {
    auto& slider = dynamic_cast<QSlider&>(*user.find("Spacing slider"));
    QPoint at = Driver::handle_of(slider);
    QTest::mousePress(&slider, Qt::LeftButton, {}, at);
    while (describe(user.session().selected()->steps[0].settings.value("spacing")) != spacing && at.x() > 0) {
      Driver::move(&slider, at -= QPoint(1, 0), Qt::LeftButton);
    }
    user.wait_for_scene();
    EXPECT_NEAR(result().geometry.spacing()[0], std::stod(spacing), 1e-9)
        << "the slices follow before the release";
    QTest::mouseRelease(&slider, Qt::LeftButton, {}, at);
  }

  void save_result(const std::string& file) const {
    user.answer({Driver::with_file(folder / file)});
    user.click("Save result…");
    user.wait_until_idle();
  }

  // The copied command writes where it is run.
  std::filesystem::path run_copied_command(const ScratchFolder& elsewhere) const {
    user.click("Copy as command");
    const Finished finished = run_shell(elsewhere.path(), QGuiApplication::clipboard()->text().toStdString());
    EXPECT_EQ(finished.code, 0) << finished.err;
    return elsewhere / elsewhere.names().at(0);
  }

  void expect_command_to_repeat(const std::string& file) const {
    EXPECT_TRUE(inflated(run_copied_command(ScratchFolder{})) == inflated(folder / file)) << file;
  }
};

TEST_F(Job, AScanAndItsAtlasAreResampledTogether) {
  folder.write("atlas.nii.txt", "2 Putamen_R 7012\r\n37 Hippocampus_L 4101\r\n9 Speck 1\r\n");
  user.drop({put("atlas.nii.gz", atlas()), put("it's a $scan.nii.gz", head())});
  for (const char* view : {"Axial view", "Coronal view", "Sagittal view", "3D view"})
    EXPECT_EQ(user.all(view).size(), 1);
  EXPECT_THAT(said("convention"), HasSubstr("left is on the right"));
  EXPECT_FALSE(is_grey(colour_at(axial_view, marker)));
  EXPECT_TRUE(is_grey(colour_at(axial_view, {0, 50, 0})));

  Driver::move(user.view(axial_view), user.pixel_of(axial_view, {37.5, 2.5, 2.5}));
  const auto scanned =
      static_cast<int>(head().voxels.crop({{{0, 1}, {0, 1}, {20, 21}, {23, 24}, {12, 13}}}).values()[0]);
  EXPECT_THAT(probed(), AllOf(HasSubstr("Position L 3"), HasSubstr("37 Hippocampus_L"),
                              HasSubstr("[12, 23, 20]\n" + std::to_string(scanned))));

  user.type("Spacing", "10");
  user.wait_until_idle();
  EXPECT_THAT(plan(), AllOf(HasSubstr("Size 40 × 48 × 40 20 × 24 × 20"), HasSubstr("Spacing 5 mm 10 mm"),
                            HasSubstr("37.5 KB"), HasSubstr("1 of 3 labels is lost: Speck"),
                            Not(HasSubstr("Linear"))));
  user.follow_link("plan", 1);
  EXPECT_THAT(plan(), AllOf(HasSubstr("Linear, anti-aliased"), HasSubstr("Nearest")));
  EXPECT_THAT(said("step outcome"), AllOf(HasSubstr("20 × 24 × 20"), HasSubstr(" ms")));
  EXPECT_EQ(said("step device"), "CPU");
  user.show_page("Labels");
  const Table volumes = user.window().results().table();
  ASSERT_EQ(volumes.rows.size(), 3U);
  EXPECT_EQ(to_csv({volumes.columns, {volumes.rows[0]}}),
            "label,name,change_percent,before_mm3,after_mm3\n9,\"Speck\",-100,125,0\n");

  const Vec3 crosshair = user.session().cursor();
  const QPoint marker_pixel = user.pixel_of(axial_view, marker);
  slide_spacing_to("3.5");
  EXPECT_EQ(user.session().cursor(), crosshair);
  const QImage after = user.canvas(axial_view);
  user.type("Spacing", "0.007");
  user.wait_for_scene();
  EXPECT_THAT(said("step error"), AllOf(HasSubstr("28571 x 34286 x 28571"), HasSubstr("TB")));
  EXPECT_EQ(user.canvas(axial_view), after);
  Driver::move(user.view(axial_view), {20, 20});
  user.press(Qt::Key_Z, Qt::ControlModifier);
  user.wait_for_scene();
  EXPECT_EQ(said("step error"), "");

  user.press(Qt::Key_B);
  const QImage before = user.canvas(axial_view);
  EXPECT_EQ(user.pixel_of(axial_view, marker), marker_pixel);
  EXPECT_NE(before, after);
  for (const QPoint shift : {QPoint(3, 0), {-3, 0}, {0, 3}, {0, -3}}) {
    EXPECT_LT(mean_difference(before, after),
              mean_difference(before.copy(before.rect().translated(shift)), after));
  }
  user.press(Qt::Key_B);

  const QColor label_colour = colour_at(axial_view, marker);
  user.drop({put_mirrored_atlas()});
  EXPECT_THAT(said("layer warnings"), HasSubstr("sform and qform disagree"));
  EXPECT_GT(std::abs(colour_at(axial_view, marker).hue() - label_colour.hue()), 20)
      << "a second map has other colours";
  user.choose("Follow", "Match it's a $scan.nii.gz");
  user.wait_until_idle();
  EXPECT_EQ(result().size, (Index3{57, 69, 57}));
  user.click("Copy as command");
  EXPECT_THAT(QGuiApplication::clipboard()->text().toStdString(), HasSubstr(" --role labels2"));

  user.select_layer("it's a $scan.nii.gz");
  save_result("scan out.nii.gz");
  expect_command_to_repeat("scan out.nii.gz");
  for (const std::string labels : {"atlas.nii.gz", "mirrored.nii"}) {
    user.select_layer(labels.c_str());
    save_result("out " + labels);
    expect_command_to_repeat("out " + labels);
  }
  EXPECT_FALSE(user.window().isWindowModified());

  user.select_layer("it's a $scan.nii.gz");
  user.answer({Driver::with_file(folder / "steps.json")});
  user.action("Save pipeline")->trigger();
  folder.write("broken.nii.gz", "not a scan");
  EXPECT_EQ(run_shell(folder.path(), "voxscope batch steps.json broken.nii.gz it* --out-dir all").code, 1);
  EXPECT_TRUE(inflated(folder / "all/it's a $scan.nii.gz") == inflated(folder / "scan out.nii.gz"));
}

TEST_F(Job, AMaskOnTheScansVoxelsFollowsItHoweverItIsStored) {
  const Image plain = atlas();
  Image turned = image_of(plain.voxels.permute({frame_axis, channel_axis, z_axis, x_axis, y_axis}));
  const auto [x, y, z] = plain.info.geometry.axes;
  turned.info.geometry = Geometry{{y, x, z}, plain.info.geometry.origin}.sampled({47, 0, 0}, {-1, 1, 1});
  turned.info.oriented = true;
  const std::filesystem::path on_its_voxels = put("turned.nii", turned);
  turned.info.geometry.origin[0] += 1;
  user.drop({put("scan.nii", head()), on_its_voxels, put("beside.nii", turned)});
  user.type("Spacing", "10");
  user.wait_until_idle();
  const auto size_of_layer = [&](int layer) {
    return user.session().scene().layers.at(layer).sides[after_side].info().size;
  };
  EXPECT_EQ(size_of_layer(1), (Index3{20, 24, 20}));
  EXPECT_EQ(size_of_layer(2), (Index3{48, 40, 40}));
}

TEST_F(Job, AFollowersCommandNeverTakesTheGridOfAnOutdatedFile) {
  user.drop({put("scan.nii", head()), put("atlas.nii", atlas())});
  user.type("Spacing", "10");
  save_result("scan out.nii");
  user.type("Spacing", "20");
  user.select_layer("atlas.nii");
  user.wait_until_idle();
  EXPECT_EQ(read_image(run_copied_command(ScratchFolder{})).info.size, (Index3{10, 12, 10}));
}

TEST_F(Job, AFollowersCommandAndItsCaseRepeatTheScansTransform) {
  user.drop({put("scan.nii", head()), put("atlas.nii", atlas())});
  user.select_layer("scan.nii");
  user.answer({Driver::with_button("greedy or c3d (RAS)")});
  user.drop({folder.write("shift.mat", "1 0 0 0\n0 1 0 30\n0 0 1 0\n0 0 0 1\n")});
  user.wait_until_idle();
  save_result("scan out.nii");
  user.answer({Driver::with_file(folder / "steps.json")});
  user.action("Save pipeline")->trigger();
  user.select_layer("atlas.nii");
  save_result("atlas out.nii");
  EXPECT_NE(read_image(folder / "atlas out.nii").voxels.values(), atlas().voxels.values());
  expect_command_to_repeat("atlas out.nii");

  folder.write("cases.csv", "id,scan,atlas\none,scan.nii,atlas.nii\n");
  ASSERT_EQ(run_shell(folder.path(), "voxscope batch steps.json --cases cases.csv --out-dir all").code, 0);
  EXPECT_TRUE(inflated(folder / "all/one/scan.nii.gz") == inflated(folder / "scan out.nii"));
  EXPECT_TRUE(inflated(folder / "all/one/atlas.nii.gz") == inflated(folder / "atlas out.nii"));
}

TEST_F(Job, AFileThatFitsBothKindsIsAskedAbout) {
  // Nested bands, as in a dose map or in the layers of a cortex.
  std::vector<double> bands;
  for (int i = 0; i < 40 * 40 * 40; ++i)
    bands.push_back(std::floor(std::hypot(i % 40 - 20, i / 40 % 40 - 20, i / 1600 - 20) / 2));
  const Image either = image_of(Tensor::of(DType::uint8, {1, 1, 40, 40, 40}, bands));
  for (const auto& [answer, kind] : {std::pair{"Labels", Kind::labels}, {"Image", Kind::image}}) {
    user.restart({});
    user.answer({Driver::with_button(answer)});
    user.drop({put(std::string(answer) + ".nii", either)});
    user.wait_until_idle();
    EXPECT_EQ(result().kind, kind);
    EXPECT_EQ(is_grey(colour_at(axial_view, {10, 20, 20})), kind == Kind::image);
  }
}

TEST_F(Job, AProjectionFillsTheViewsUntilItsInputIsShown) {
  user.drop({put("scan.nii", head())});
  user.action(qt(filter_named("kth").title))->trigger();
  user.choose("Over", "Axis");
  user.wait_until_idle();
  ASSERT_EQ(result().size, (Index3{40, 48, 1}));
  EXPECT_THAT(user.all("Axial view"), Not(IsEmpty()));
  EXPECT_THAT(user.all("Coronal view"), IsEmpty());
  user.action("Before")->trigger();
  user.wait_until_idle();
  EXPECT_GT(colour_at(coronal_view, marker).red(), colour_at(coronal_view, {-38, 0, 12}).red());
}

TEST_F(Job, EachResultSaysWhichDeviceMadeIt) {
  user.drop({put("scan.nii", head())});
  user.choose("Device", "CANN emulator");
  user.type("Spacing", "3");
  user.wait_until_idle();
  EXPECT_EQ(said("step device"), "Emulator");
  save_result("out.nii");
  expect_command_to_repeat("out.nii");

  user.type("Spacing", "10");
  user.wait_until_idle();
  EXPECT_EQ(said("step device"), "CPU");
  EXPECT_THAT(said("step outcome"), HasSubstr("because"));
  user.choose("Device", "Ascend NPU");
  user.wait_until_idle();
  EXPECT_THAT(said("step error"), Not(IsEmpty())) << "the NPU never falls back";
  EXPECT_EQ(result().size[0], 20) << "and no work is lost";
}

TEST_F(Job, AScanThatStaysOnDiskIsPreviewedAndSaved) {
  user.restart({.memory_bytes = 1});
  user.drop({put("scan.nii.gz", head())});
  user.type("Spacing", "3");
  user.wait_until_idle();
  EXPECT_FALSE(user.session().selected()->source->is_in_memory());
  EXPECT_GT(colour_at(coronal_view, marker).red(), colour_at(coronal_view, {-38, 0, 12}).red());
  save_result("out.nii");
  expect_command_to_repeat("out.nii");
}

TEST_F(Job, AStackOfFiltersCopiesAsOneCommand) {
  user.drop({put("scan.nii", head())});
  user.type("Spacing", "7");
  user.action("Crop")->trigger();
  user.type("Start", "2, 3, 4");
  save_result("out.nii");
  EXPECT_EQ(read_image(folder / "out.nii").info.size, (Index3{27, 31, 25}));
  expect_command_to_repeat("out.nii");
}

}  // namespace
}  // namespace voxscope::testing

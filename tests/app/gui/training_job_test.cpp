// Preparing a training set, from one scan with its labels to a table of cases and back.

#include <QListWidget>
#include <QTableView>

#include "app/library/run.h"
#include "ops/filters/onto_grid.h"
#include "tests/support/program.h"
#include "widgets/words.h"
#include "window_fixture.h"

namespace voxscope::testing {
namespace {

class Training : public Workbench {
 public:
  /// The phantom as a CT whose x runs the other way, so that it has to be reoriented.
  static Image flipped(Image image) {
    const Tensor voxels(image.info.dtype, image.info.shape());
    copy(image.voxels, voxels, {x_axis});
    image.info.geometry = image.info.geometry.sampled({39, 0, 0}, {-1, 1, 1});
    return {image.info, voxels};
  }

  void drag_in_view(ViewIndex view, const Vec3& from, const Vec3& to) const {
    user.wait_until_idle();
    Driver::drag(user.view(view), user.pixel_of(view, from), user.pixel_of(view, to));
    user.wait_until_idle();
  }

  void prepare() const {
    folder.write("labels.nii.txt", "2 Spleen\n37 Liver\n9 Speck\n");
    run({.input = array_source(flipped(head())),
         .output = folder / "ct",
         .dicom = dicom::WriteOptions{dicom::Modality::ct}});
    user.drop({folder / "ct", put("labels.nii", flipped(atlas()))});
    user.add_filter("RAS");
    user.add_filter("box");
    drag_in_view(axial_view, {-70, -60, 0}, {70, 80, 0});
    user.add_filter("resize");
    user.type("Spacing x", "2.5");
    user.add_filter("clip");
    user.type("Clip", "-175, 250");
    user.wait_until_idle();
  }

  void vote() const {
    user.select_layer("ct");
    user.click("Expand step", user.find("Step 3"));
    user.choose("Label method", "vote");
    user.click("Expand step", user.find("Step 3"));
    user.select_layer("labels.nii");
    user.wait_until_idle();
  }

  void run_cases(const std::string& table) const {
    user.click("Run on cases…");
    user.type("Table of cases", qt(folder.write("cases.csv", table)));
    user.click("Run the cases");
  }
};

TEST_F(Training, FourStepsAreInViewAndThePlanLeadsToWhatTheBoxLost) {
  prepare();
  const std::array lines{"Reorient: to RAS", "Crop: to 28 × 28 × 40", "Resample: 2.5 mm", "Clip: -175, 250"};
  for (int step = 0; const char* line : lines) {
    QWidget* card = user.find(QString("Step %1").arg(++step));
    EXPECT_EQ(described("Expand step", card), line);
    EXPECT_EQ(card->visibleRegion().boundingRect().height(), card->height()) << line << " is whole";
  }
  EXPECT_THAT(plan(), AllOf(HasSubstr("1 of 3 labels is lost: Speck"),
                            HasSubstr("Size 40 × 48 × 40 56 × 56 × 80"), HasSubstr("RAS")));
  EXPECT_FALSE(is_grey(colour_at(axial_view, marker)));
  EXPECT_TRUE(is_grey(colour_at(axial_view, {0, 50, 0})));
  user.follow_link("plan");
  EXPECT_THAT(probed(), HasSubstr("9 Speck"));
  EXPECT_FALSE(is_grey(colour_at(axial_view, user.session().cursor())));

  user.click("After");
  user.select_layer("labels.nii");
  user.wait_until_idle();
  user.type("Find a label", "liv");
  user.click("Show only the labels found");
  vote();
  const QAbstractItemModel& rows = *dynamic_cast<QTableView&>(*user.find("Label list")).model();
  EXPECT_EQ(rows.rowCount(), 1);
  EXPECT_EQ(rows.index(0, 1).data().toString(), "144 ml") << "8 x 12 x 12 voxels of 5 mm";
  EXPECT_THAT(probed(), HasSubstr("37 Liver"));
  EXPECT_FALSE(is_grey(colour_at(axial_view, marker)));
  EXPECT_TRUE(is_grey(colour_at(axial_view, {-38, 0, 12}))) << "the spleen is hidden";
  EXPECT_THAT(user.session().shown_selection()->result.outcomes.back().method, HasSubstr("vote"));

  const QImage picture = user.canvas(axial_view);
  reopen();
  EXPECT_EQ(user.canvas(axial_view), picture);
  EXPECT_EQ(user.session().layers()[0].steps[2].settings.words("label-method"), "vote");
  user.select_layer("ct");
  EXPECT_THAT(user.all("Spacing x"), IsEmpty()) << "its card is still collapsed";
}

TEST_F(Training, ABoxIsDraggedByItsEdgesOverWhatItLeavesOut) {
  user.drop({put("scan.nii", head())});
  const int bright = colour_at(axial_view, {38, 0, 2}).red();
  user.add_filter("crop");
  drag_in_view(axial_view, {-50, -40, 0}, {20, 60, 0});
  EXPECT_EQ(result().size, (Index3{14, 20, 40}));
  EXPECT_NEAR(colour_at(axial_view, {38, 0, 2}).red(), 0.4 * bright, 2);
  drag_in_view(coronal_view, {0, 0, 100}, {0, 0, 30});
  EXPECT_EQ(result().size, (Index3{14, 20, 26}));
  user.click("Undo");
  drag_in_view(axial_view, {20, 60, 0}, {-60, 70, 0});
  EXPECT_EQ(result().size, (Index3{2, 22, 40})) << "a corner may cross the opposite edge";
  user.click("Expand step");
  EXPECT_EQ(colour_at(axial_view, {38, 0, 2}), QColor(Qt::black));
}

TEST_F(Training, TheStepsRunOverATableAndTheWorstCaseComesFirst) {
  prepare();
  vote();
  user.answer({Driver::with_file(folder / "saved.nii")});
  user.click("Save result…");
  const Image whole = flipped(atlas());
  fill_with(whole.voxels.slice(z_axis, {4, 5}), 0);
  put("whole.nii", whole);
  folder.write("broken.nii", "?");
  run_cases("id,ct,labels\nfine,ct,whole.nii\nlossy,ct,labels.nii\nbad,broken.nii,labels.nii\n");
  user.wait_until_idle();

  EXPECT_THAT(said("cases status"), HasSubstr("3 cases: 1 failed, 1 lost labels"));
  auto& list = dynamic_cast<QListWidget&>(*user.find("Cases"));
  ASSERT_EQ(list.count(), 3) << said("cases error");
  EXPECT_EQ(list.item(0)->text(), "bad: failed");
  EXPECT_THAT(said("case notes"), HasSubstr("broken.nii"));
  const QImage empty = user.find("Snapshot")->grab().toImage();
  QTest::keyClick(&list, Qt::Key_Down);
  EXPECT_EQ(list.currentItem()->text(), "lossy: lost labels");
  EXPECT_NE(user.find("Snapshot")->grab().toImage(), empty);
  EXPECT_TRUE(same_bits(read_image(folder / "prepared/lossy/labels.nii.gz").voxels,
                        read_image(folder / "saved.nii").voxels));
}

TEST_F(Training, CancelledCasesLeaveNoPartOfAnOutput) {
  user.drop({put("scan.nii", head())});
  user.type("Spacing", "0.25");
  run_cases("id,scan\na,scan.nii\nb,scan.nii\n");
  user.wait_for([&] { return said("cases status").starts_with("0 of 2"); });
  user.click("Cancel the cases");
  user.wait_for([&] { return said("cases status").starts_with("Cancelled"); });
  EXPECT_EQ(run_shell(folder.path(), "find prepared -type f").out, "");
}

TEST_F(Training, APredictionGoesBackOnTheScansGridAsDicom) {
  prepare();
  user.select_layer("labels.nii");
  user.answer({Driver::with_file(folder / "prediction.nii")});
  user.click("Save result…");
  user.wait_until_idle();
  user.drop({folder / "prediction.nii"});
  user.select_layer("prediction.nii");
  user.click("Layer actions");
  user.pick_from_menu({"Put on the file grid of", qt(user.session().layers()[0].name())});
  user.answer({[&](QWidget* dialog) {
    user.click("Keep the patient", dialog);
    EXPECT_TRUE(user.find("Keep the patient", dialog)->isEnabled()) << "the patient is the scan's";
    Driver::with_button("Save")(dialog);
  }});
  user.action("Save as DICOM")->trigger();
  user.wait_until_idle();

  const Image expected = flipped(atlas());
  fill_with(expected.voxels.slice(z_axis, {4, 5}), 0);
  const Image saved = read_image(folder / "prediction_dicom");
  EXPECT_EQ(materialize(*moved_onto(expected.info, array_source(saved), {})).voxels.values(),
            expected.voxels.values());
  EXPECT_EQ(saved.info.size, expected.info.size);
}

}  // namespace
}  // namespace voxscope::testing

// Choosing a method, and a window that fits what is open.

#include <QDialog>
#include <QLineEdit>
#include <QListWidget>

#include "app/library/methods.h"
#include "core/io/arrays/npy.h"
#include "widgets/views/annotations.h"
#include "widgets/views/slice_view.h"
#include "widgets/words.h"
#include "window_fixture.h"

namespace voxscope::testing {
namespace {

class Fitting : public Workbench {
 public:
  const Value& setting(const std::string& name) const {
    return user.session().selected()->steps.back().settings.value(name);
  }
  QString field(const QString& name) const { return dynamic_cast<QLineEdit&>(*user.find(name)).text(); }
};

TEST_F(Fitting, EveryMethodIsShownWithItsScoreAndOneIsPicked) {
  // An edge between 100 and 200, with room in the window on both sides for what rings.
  user.drop({put("edge.nii", drawn([](const Vec3& at, Index) {
                   return (at[0] > 0 ? 200.5 : 100.5) + (at[2] > 60 ? at[2] + at[1] / 7 : 0);
                 }))});
  user.type("Darkest value", "50");
  user.type("Brightest value", "250");
  user.click("Every method");
  user.wait_until_idle();
  ASSERT_THAT(user.session().scene().methods,
              ElementsAre("nearest", "linear", "cubic", "bspline", "lanczos"));
  EXPECT_THAT(user.all("Coronal view"), IsEmpty());

  const Table scores = user.window().table();
  EXPECT_EQ(
      to_text(scores),
      to_text(to_table(rank_methods(open_image(folder / "edge.nii").source, {{{"scale", Numbers{0.333}}}},
                                    {&filter_named("resample"), {{{"scale", Numbers{3}}}}}))));
  EXPECT_EQ(user.session().method_scores().size(), 5U);
  EXPECT_TRUE(user.session().method_scores().at(describe(scores.rows.at(0)[0])).best);

  auto& view = dynamic_cast<SliceView&>(*user.view(axial_view));
  Driver::move(&view, user.pixel_of(axial_view, user.session().cursor(), 3));
  for (int i = 0; i < 5; ++i) user.press(Qt::Key_Plus);
  user.wait_until_idle();
  // A third of a voxel past the first bright one, a sharp kernel is brighter than anything in the input.
  const QImage picture = user.canvas(axial_view);
  const auto grey_in = [&](int pane) {
    return picture.pixelColor(user.pixel_of(axial_view, {4.17, 0.8, 0}, pane)).red();
  };
  for (const int pane : {1, 2}) EXPECT_EQ(grey_in(pane), grey_in(0));
  for (const int pane : {3, 4, 5}) EXPECT_GT(grey_in(pane), grey_in(0) + 7) << pane;

  QTest::mouseClick(&view, Qt::LeftButton, {}, header_of(view.panes().at(4)).center().toPoint());
  EXPECT_EQ(setting("method"), Value{"bspline"});
  user.wait_until_idle();
  const QImage titles = view.grab().toImage();
  const auto title_blue = [&](int pane) {
    return titles.pixelColor(view.panes().at(pane).area.topLeft().toPoint() + QPoint(4, 4)).blue();
  };
  EXPECT_GT(title_blue(4), title_blue(2) + 60);

  reopen();
  EXPECT_EQ(to_csv(user.window().table()), to_csv(scores));
}

TEST_F(Fitting, AxesHaveFieldsOfTheirOwnThatCanBeLinked) {
  user.drop({put("scan.nii", head())});
  user.type("Spacing y", "16.8");
  EXPECT_EQ(setting("spacing"), Value{Numbers{16.8}});
  EXPECT_EQ(field("Spacing z"), "16.8");
  auto& box = dynamic_cast<QLineEdit&>(*user.find("Spacing z"));
  EXPECT_GT(box.width(), box.fontMetrics().horizontalAdvance("0.7422") + 10);
  user.click("Link the axes of spacing");
  user.type("Spacing z", "keep");
  user.type("Spacing x", "4");
  EXPECT_EQ(setting("spacing"), (Value{Numbers{4, 16.8, keep_axis}}));
  user.choose("Grid", "Size");
  user.type("Size y", "24");
  EXPECT_EQ(setting("size"), (Value{Numbers{20, 24, 20}})) << "a size keeps its proportions";
}

TEST_F(Fitting, FiltersAreFoundByWhatPeopleCallThem) {
  user.drop({put("scan.nii", head())});
  const auto gives = [&](const char* typed, const Given& settings) {
    user.add_filter(typed);
    EXPECT_TRUE(same_bits(materialize(*user.session().shown_selection()->result.image()).voxels,
                          filtered("kth", head(), settings).voxels))
        << typed;
    user.click("Undo");
  };
  gives("median", {{"radius", Numbers{1}}, {"percentile", 50.0}});
  gives("MIP", {{"axis", "z"}, {"percentile", 100.0}});
  user.add_filter("resize");
  EXPECT_EQ(user.session().selected()->steps.back().filter->id, "resample");
}

TEST_F(Fitting, APhotoHasPixelsAndIsSavedAsAPicture) {
  user.drop({put("photo.jpg", image_of(random_tensor(random, DType::uint8, {1, 3, 1, 40, 60})))});
  user.type("Size x", "30");
  user.wait_until_idle();
  user.follow_link("plan");
  EXPECT_THAT(plan(), AllOf(HasSubstr("Size 60 × 40 30 × 20"), HasSubstr("Linear"), Not(HasSubstr("mm")),
                            Not(HasSubstr("entroid"))));
  EXPECT_THAT(probed(), HasSubstr(" px"));
  for (const char* control : {"Straighten", "Size z", "Add transform", "3D", "Colours"})
    EXPECT_THAT(user.all(control), IsEmpty()) << control;
  user.add_filter("crop");
  user.answer({[](QWidget* dialog) { dynamic_cast<QDialog&>(*dialog).accept(); }});
  user.click("Save result…");
  user.wait_until_idle();
  EXPECT_EQ(QImage(qt(folder / "photo_filtered.png")).size(), QSize(30, 20));
}

TEST_F(Fitting, MicroscopyIsInMicrometres) {
  Image cells = image_of(random_tensor(random, DType::float32, {1, 1, 10, 30, 40}));
  cells.info.geometry = Geometry{}.sampled({}, {0.000325, 0.000325, 0.001});
  user.drop({put("cells.nrrd", cells)});
  EXPECT_EQ(field("Spacing x"), "0.325");
  EXPECT_THAT(probed(), HasSubstr("6.5, 4.9, 5.0 µm"));
  user.type("Spacing x", "0.65");
  user.wait_until_idle();
  EXPECT_EQ(setting("spacing"), Value{Numbers{0.00065}});
  EXPECT_THAT(plan(), HasSubstr("0.325 × 0.325 × 1 µm 0.65 µm"));
}

TEST_F(Fitting, ATensorHasNAndCAndNoFilterBlendsItsChannels) {
  const Tensor batch(DType::float32, {1, 2, 3, 4, 5});
  for (Index channel = 0; channel < 3; ++channel)
    fill_with(batch.slice(2, {channel, channel + 1}), 0.5 + channel);
  user.drop({folder.write("batch.npy", npy_header(DType::float32, {2, 3, 4, 5}) +
                                           std::string(batch.data<char>(), batch.byte_size()))});
  EXPECT_THAT(said("banner"), HasSubstr("volumes, or pictures with channels?"));
  user.click("Pictures with channels");
  user.wait_until_idle();
  EXPECT_THAT(said("layer facts"), HasSubstr("N, C, H, W:\n2 × 3 × 4 × 5"));
  EXPECT_THAT(user.all("3D view"), IsEmpty());
  user.add_filter("upsample");
  QTest::keyClick(user.find("Channel"), Qt::Key_Right);
  user.wait_for_scene();
  EXPECT_EQ(result().shape(), (Shape{2, 3, 1, 8, 10}));
  EXPECT_THAT(probed(), ::testing::ContainsRegex("\\[0, 1, ., .\\]\n1.5"));
  user.choose("Array axes", "NDHW");
  user.wait_until_idle();
  EXPECT_EQ(user.session().selected()->source->info().size, (Index3{5, 4, 3}));
}

TEST_F(Fitting, TheListOfLayersGrowsAndHasAMenu) {
  user.drop({put("scan.nii", head())});
  auto& list = dynamic_cast<QListWidget&>(*user.find("Layers"));
  for (int copies = 0; copies < 5; ++copies) {
    const QPoint row = list.visualItemRect(list.item(0)).center();
    QContextMenuEvent event(QContextMenuEvent::Mouse, row, list.viewport()->mapToGlobal(row));
    QCoreApplication::sendEvent(list.viewport(), &event);
    user.pick_from_menu({"Duplicate"});
  }
  EXPECT_GE(list.visualItemRect(list.item(0)).top(), 0);
  EXPECT_LT(list.visualItemRect(list.item(5)).bottom(), list.viewport()->height());
  user.click("Layer actions");
  user.pick_from_menu({"Rename"});
  QTest::keyClicks(list.findChild<QLineEdit*>(), "<b>mine");
  QTest::keyClick(list.findChild<QLineEdit*>(), Qt::Key_Return);
  user.wait_until_idle();
  reopen();
  EXPECT_EQ(user.session().layers().back().name(), "<b>mine");
}

TEST_F(Fitting, AnUnfinishedStepGoesIntoAWorkspaceAndIsRefusedAtOnceByAPipeline) {
  user.drop({put("scan.nii", head())});
  user.choose("Grid", "Match grid");
  user.action("Save pipeline")->trigger();
  EXPECT_THAT(said("banner"), AllOf(HasSubstr("cannot be saved yet"), HasSubstr("is needed")));
  reopen();
  EXPECT_THAT(said("step error"), HasSubstr("is needed"));
}

TEST_F(Fitting, APatternPutsTheCrosshairInItsMiddle) {
  user.drop({put("scan.nii", head())});
  user.add_filter("pattern");
  user.wait_until_idle();
  EXPECT_EQ(user.session().cursor(), middle_voxel(result()));
}

TEST_F(Fitting, AWideKernelsTapsAreAllInViewAndItsSumStartsWithTheHeaviest) {
  user.drop({put("scan.nii", head())});
  user.type("Spacing", "2.5");
  user.choose("Method", "cubic");
  user.wait_for_scene();
  user.click("Explain this voxel");
  user.wait_until_idle();
  // Keys' cubic gives 111/128 at a quarter of a voxel.
  EXPECT_THAT(said("explained sum"), ::testing::StartsWith(plain_number(std::pow(111.0 / 128, 3))));
  const ExplainedVoxel& explained = *user.session().scene().explained;
  const QRectF pane = dynamic_cast<SliceView&>(*user.view(axial_view)).panes().front().area;
  ASSERT_EQ(explained.explanation->taps.size(), 64U);
  for (const Tap& tap : explained.explanation->taps)
    EXPECT_TRUE(
        pane.contains(user.pixel_of(axial_view, explained.input.geometry.to_world(to_vec3(tap.index)), 0)));
}

}  // namespace
}  // namespace voxscope::testing

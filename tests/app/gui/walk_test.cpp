#include <QAbstractButton>
#include <QDockWidget>
#include <QSlider>
#include <QTableView>
#include <cfloat>

#include "ops/devices/devices.h"
#include "ops/filters/filters.h"
#include "widgets/controls/controls.h"
#include "window_fixture.h"

namespace voxscope::testing {
namespace {

// Does what comes to hand, mostly without waiting for the window to catch up.
class RandomWalk : public Workbench {
 public:
  void act() {
    const Index dice = pick(random, 0, 99);
    if (user.session().layers().empty() || (dice < 2 && user.session().layers().size() < 3))
      return open_something();
    if (dice < 3) return user.action("Close layer")->trigger();
    if (dice < 4 && user.session().layers().size() < 3) return user.action("Duplicate layer")->trigger();
    if (dice < 5 && user.session().selected()->steps.size() < 3)
      return user.add_filter(pick_from(random, std::vector{"box", "median", "MIP", "clip"}));
    if (dice < 8 && user.session().selected()->steps.size() < 3)
      return user.action(qt(pick_from(random, all_filters()).title))->trigger();
    if (dice < 35) return user.action(pick_from(random, actions_))->trigger();
    if (dice < 60) return use_a_view();
    use_a_control();
  }

  // A fresh Previewer, with no caches and no past, says what the views should hold.
  void expect_fresh_pictures() {
    user.wait_until_idle();
    const Session& session = user.session();
    Evaluator evaluator(0, on_device);
    PreviewRequest request = session.request();
    request.viewports = {};
    const Scene fresh = Previewer(evaluator).make(request, {});
    ASSERT_EQ(session.scene().layers.size(), fresh.layers.size());
    // A refused step keeps the picture from before, by design.
    if (std::ranges::any_of(fresh.layers,
                            [](const ShownLayer& shown) { return !shown.result.error.empty(); }))
      return;
    for (std::size_t layer = 0; layer < fresh.layers.size(); ++layer) {
      for (int i = 0; i < side_count * int{slice_view_count}; ++i) {
        const PicturePtr& expected = fresh.layers[layer].sides[i % side_count].pictures[i / side_count];
        const PicturePtr& actual =
            session.scene().layers[layer].sides[i % side_count].pictures[i / side_count];
        if (!expected || !expected->slice.of_voxels) continue;
        ASSERT_TRUE(actual && actual->pixels == expected->pixels);
        ++compared;
      }
    }
    expect_fresh_methods(fresh);
    expect_screen_to_match_frame();
  }

  int compared = 0;
  int screens = 0;

 private:
  void expect_fresh_methods(const Scene& fresh) const {
    const Scene& scene = user.session().scene();
    ASSERT_EQ(scene.methods, fresh.methods);
    for (std::size_t i = 0; i < fresh.methods.size(); ++i) {
      const PicturePtr& expected = fresh.compared()->by_method[i].pictures[*fresh.methods_view];
      const PicturePtr& actual = scene.compared()->by_method[i].pictures[*fresh.methods_view];
      EXPECT_TRUE(!expected || !expected->slice.of_voxels || (actual && actual->pixels == expected->pixels));
    }
  }

  // Showing the other side and coming back draws everything anew.
  void expect_screen_to_match_frame() {
    const ViewIndex view = user.session().only_view().value_or(axial_view);
    if (user.all(std::array{"Axial view", "Coronal view", "Sagittal view"}[view]).empty()) return;
    const QImage shown = user.canvas(view);
    const QRectF in_sight = user.session().request().viewports[view].area;
    const Arrangement arrangement = user.session().view().arrangement;
    for (const Arrangement next : {Arrangement::before, Arrangement::side_by_side, arrangement}) {
      user.session().change_view([&](ViewSettings& settings) { settings.arrangement = next; });
      user.wait_for_scene();
    }
    user.wait_until_idle();
    // It rightly shows another area if a message has timed out, or to make room for a voxel's weights.
    if (user.session().request().viewports[view].area != in_sight) return;
    ++screens;
    EXPECT_EQ(user.canvas(view), shown) << "in arrangement " << static_cast<int>(arrangement);
  }

  void open_something() {
    if (files_.empty()) {
      Image series = image_of(random_tensor(random, DType::float32, {3, 2, 6, 7, 8}));
      series.info.geometry = oblique_geometry();
      Image picture = image_of(random_tensor(random, DType::uint8, {1, 3, 1, 12, 9}));
      Values extremes(6 * 7 * 8);
      for (double& value : extremes)
        value = pick_from(random, Values{NAN, INFINITY, DBL_MAX, -DBL_MAX, 1e-310, 0, 1});
      files_ = {put("extremes.npy", image_of(Tensor::of(DType::float64, {1, 1, 6, 7, 8}, extremes))),
                put("tame.npy", image_of(random_tensor(random, DType::float16, {1, 1, 6, 7, 8}))),
                put("row.npy", row_image({3, 1, 4})),
                put("scan.nii", materialize(*head_phantom({12, 14, 10}))),
                put("labels.nii", random_labels(random, {9, 8, 7}, 4, DType::uint8)),
                put("series.nii", series),
                put("picture.png", picture),
                folder.write("broken.nii", "?")};
    }
    user.window().opener().open({qt(pick_from(random, files_))});
    user.wait_until_idle();
  }

  QPoint point_in(const QWidget& widget) {
    return QPoint(pick(random, 1, widget.width()), pick(random, 1, widget.height()));
  }

  void use_a_view() {
    const QList<QWidget*> views = user.all(pick_from(
        random, std::vector{"Axial view", "Coronal view", "Sagittal view", "3D view", "Histogram"}));
    if (views.empty()) return;
    const auto modifiers =
        pick_from(random, std::vector<Qt::KeyboardModifiers>{{}, {}, Qt::ControlModifier, Qt::ShiftModifier});
    const Index dice = pick(random, 0, 5);
    if (dice == 0) return Driver::wheel(views[0], pick(random, -4, 4), modifiers);
    if (dice == 1)
      return QTest::keyClick(views[0],
                             pick_from(random, std::vector{Qt::Key_Left, Qt::Key_Up, Qt::Key_PageUp}));
    Driver::drag(views[0], point_in(*views[0]), point_in(*views[0]),
                 std::array{Qt::LeftButton, Qt::LeftButton, Qt::RightButton, Qt::MiddleButton}[dice - 2],
                 modifiers);
  }

  void use_a_control() {
    std::vector<QWidget*> controls;
    for (const char* dock : {"Filters", "Layers", "Results"}) {
      for (QWidget* widget : user.window().findChild<QDockWidget*>(dock)->findChildren<QWidget*>()) {
        if (widget->isVisible() && widget->isEnabled() && !widget->accessibleName().isEmpty() &&
            !left_alone_.contains(widget->accessibleName()))
          controls.push_back(widget);
      }
    }
    QWidget* control = pick_from(random, controls);
    if (auto* button = qobject_cast<QAbstractButton*>(control)) return button->click();
    if (auto* list = qobject_cast<QTableView*>(control))
      return QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, point_in(*list) / 4);
    if (auto* field = qobject_cast<QLineEdit*>(control)) {
      field->selectAll();
      QTest::keyClicks(
          field, pick_from(random, std::vector{"3", "2", "5,6,7", "12", "0", "1e-9", "1e12", "nan", "x"}));
      return QTest::keyClick(field, Qt::Key_Return);
    }
    QTest::keyClick(control, pick_from(random, std::vector{Qt::Key_Up, Qt::Key_Down}));
  }

  std::vector<std::filesystem::path> files_;
  // These open a menu, or keep the window busy for good.
  const QStringList left_alone_{"Play the frames", "Add filter",   "Layer actions",   "Run on cases…",
                                "Add transform",   "Save result…", "Contrast presets"};
  const std::vector<const char*> actions_{"Undo",
                                          "Undo",
                                          "Undo",
                                          "Redo",
                                          "Next layer",
                                          "Previous layer",
                                          "Show labels",
                                          "Fainter labels",
                                          "Stronger labels",
                                          "Automatic contrast",
                                          "Before",
                                          "After",
                                          "Side by side",
                                          "Wipe",
                                          "Flip before and after",
                                          "Fit",
                                          "Fit",
                                          "Zoom in",
                                          "Maximise the view",
                                          "Draw a profile line",
                                          "True patient planes",
                                          "Slice planes",
                                          "Maximum intensity",
                                          "Skin",
                                          "Use the selected layer as the reference",
                                          "float16 against float32",
                                          "Stop comparing",
                                          "Stop comparing",
                                          "Next worst voxel",
                                          "Error map",
                                          "Explain this voxel",
                                          "Explain this voxel",
                                          "Zoom to the voxels",
                                          "Every method",
                                          "Cut at the crosshair"};
};

TEST_F(RandomWalk, EndsWithNoCrashAndNoStalePicture) {
  random.discard(GTEST_FLAG_GET(random_seed));  // --gtest_random_seed gives another walk.
  for (int action = 1; action <= 3000; ++action) {
    act();
    if (action % 4 == 0) QCoreApplication::processEvents();
    if (action % 80 != 0) continue;
    user.show_page(std::array{"Plan", "Labels", "Statistics", "Profile", "Time"}[action / 80 % 5]);
    ASSERT_NO_FATAL_FAILURE(expect_fresh_pictures()) << "after action " << action;
  }
  EXPECT_GT(compared, 30);
  EXPECT_GT(screens, 5);
}

}  // namespace
}  // namespace voxscope::testing

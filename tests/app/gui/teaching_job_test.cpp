// Teaching interpolation: the lessons, and explaining a voxel in the workbench.

#include <QClipboard>
#include <QGuiApplication>
#include <QSvgRenderer>
#include <nlohmann/json.hpp>

#include "lesson_fixture.h"
#include "tests/support/program.h"
#include "widgets/controls/controls.h"
#include "widgets/lessons/figure_export.h"

namespace voxscope::testing {
namespace {

TEST_F(Lessons, ARowIsStretchedAndEachOutputExplained) {
  EXPECT_EQ(outputs(), (Values{0, 2.5, 7.5, 10}));
  const QImage plain = figure->grab().toImage();
  user.click("align_corners");
  EXPECT_TRUE(near(outputs(), {0, 3.333, 6.667, 10}, 1e-3));
  EXPECT_NE(figure->grab().toImage(), plain);
  user.click("align_corners");
  EXPECT_EQ(figure->grab().toImage(), plain);

  const QColor unlit = fill_of(input(0));
  click(output(1));
  EXPECT_EQ(sum(), "Output 1 samples position 0.25: 0.75 × 0 + 0.25 × 10 = 2.5");
  EXPECT_NE(fill_of(input(0)), unlit);

  user.choose("View", "2D grid");
  click(output(2, 1));
  EXPECT_THAT(sum(), HasSubstr("0.1875 × 0 + 0.5625 × 10 + 0.0625 × 20 + 0.1875 × 30 = 12.5"));
  user.choose("View", "3D cell");
  EXPECT_EQ(board().solutions[0].links.size(), 8U);

  // The corners hold 10 x + 20 y + 40 z, which trilinear gives back anywhere.
  figure->grab();
  const QPoint corner = pixel_of({1, 0, 0});
  Driver::drag(figure, pixel_of({0.25, 0.25, 0.25}), pixel_of({0.7, 0.6, 0.4}));
  const Vec3 point = board().array().point.value();
  EXPECT_THAT(sum(), HasSubstr("= " + plain_number(dot(point, {10, 20, 40}))));
  const QImage scene = figure->grab().toImage();
  const QColor ball = scene.pixelColor(pixel_of(point));
  EXPECT_GT(ball.red(), 2 * ball.blue()) << "the orange point is under the pointer";
  EXPECT_GT(scene.pixelColor(corner).blue(), 2 * scene.pixelColor(corner).red());
}

TEST_F(Lessons, ACellTakesANumberAndRefusesAnythingElseInPlace) {
  click(input(1));
  QTest::keyClicks(figure, "2");
  user.type("Cell value", "ten");
  EXPECT_THAT(said("cell refusal"), HasSubstr("“ten” is not a number"));
  EXPECT_EQ(outputs().back(), 10);
  user.type("Cell value", "20");
  EXPECT_EQ(said("cell refusal"), "");
  EXPECT_THAT(user.all("Cell value"), ::testing::IsEmpty()) << "Enter closes the field";
  EXPECT_EQ(outputs(), (Values{0, 5, 15, 20}));
  user.type("Output size", "99");
  EXPECT_THAT(said("exercise refusal"), HasSubstr("use 1 to 32"));
  figure->setFocus();
  press(Qt::Key_R);
  EXPECT_EQ(outputs(), (Values{0, 2.5, 7.5, 10}));
}

TEST_F(Lessons, NearestAliasingGradientsAndLabels) {
  user.type("Values", "[0, 1, 2, 3, 4]");
  user.type("Output size", "3");
  user.choose("Method", "nearest", lessons);
  user.choose("Second method", "nearest-exact");
  EXPECT_EQ(outputs(0), (Values{0, 1, 3}));
  EXPECT_EQ(outputs(1), (Values{0, 2, 4}));
  EXPECT_GT(centre_of(output(0), 1).x(), centre_of(output(2), 0).x());
  click(output(0));
  EXPECT_THAT(sum(), AllOf(HasSubstr("position -0.5:"), HasSubstr("position 0.3333:"))) << "on one ruler";

  open("Aliasing");
  EXPECT_EQ(fill_of(output(2, 2)), QColor(Qt::black));
  user.type("Shift", "1");
  EXPECT_EQ(fill_of(output(2, 2)), QColor(Qt::white));
  user.click("anti-alias");
  EXPECT_EQ(fill_of(output(2, 2)), QColor(85, 85, 85));
  open("Aliasing", 3);
  const auto contrast_at_edge = [&](std::size_t method) {
    const auto [low, high] = std::ranges::minmax(std::span(outputs(method)).subspan(32 * 16, 6));
    return high - low;
  };
  EXPECT_GT(contrast_at_edge(0), 0.8);
  EXPECT_LT(contrast_at_edge(1), 0.25);

  open("Gradients");
  EXPECT_THAT(sum(), HasSubstr("6 to [0], 2 to [1]; 8 in all"));
  open("Gradients", 2);
  EXPECT_EQ(said("step answer"), "");
  EXPECT_TRUE(board().hides(input(1)));
  user.click("Reveal");
  EXPECT_THAT(said("step answer"), HasSubstr("two thirds"));
  EXPECT_EQ(board().solutions[0].inputs, (Values{0, 1, 0, 0, 1, 0, 0, 1, 0}));

  open("Label maps");
  const QColor alarm(0xf0e442);
  EXPECT_NE(fill_of(output(5, 1)), alarm);
  user.choose("Method", "linear", lessons);
  EXPECT_EQ(fill_of(output(5, 1)), alarm);
}

TEST_F(Lessons, EveryStepIsReachedByKeyAndDrawsAnotherFigure) {
  press(Qt::Key_L);
  int steps = 1;
  for (QImage last = figure->grab().toImage(); user.action("Next")->isEnabled(); ++steps) {
    press(Qt::Key_Right);
    ASSERT_NE(std::exchange(last, figure->grab().toImage()), last) << said("step title");
  }
  EXPECT_EQ(steps, 83 + 22) << "every step, and each answer";
  press(Qt::Key_Left);
  EXPECT_THAT(said("step progress"), HasSubstr("Step 3 of 4"));
}

TEST_F(Lessons, NoRunOfEditsLeavesAnExerciseThatCannotBeComputed) {
  for (int action = 0; action < 200; ++action) {
    std::vector<QWidget*> controls;
    for (QWidget* widget : lessons->centralWidget()->findChildren<QWidget*>()) {
      if (widget->isVisible() && !widget->accessibleName().isEmpty()) controls.push_back(widget);
    }
    QWidget* control = pick_from(random, controls);
    // It opens a dialog.
    if (control->accessibleName() == "Your own…") continue;
    if (qobject_cast<QLineEdit*>(control) != nullptr) {
      user.type(control->accessibleName(),
                pick_from(random, std::vector{"1", "3", "7", "2, 5", "1 2 3", "0.5", "-1", "1e30", "x"}),
                lessons);
    } else if (qobject_cast<QComboBox*>(control) != nullptr) {
      QTest::keyClick(control, pick_from(random, std::vector{Qt::Key_Up, Qt::Key_Down}));
    } else {
      QTest::mouseClick(
          control, Qt::LeftButton, {},
          QPoint(pick(random, 4, control->width() - 4), pick(random, 4, control->height() - 4)));
    }
    if (action % 4 == 0) figure->grab();
    ASSERT_EQ(error_of([&] { check(board().exercise); }), "no error");
    const Json saved = to_json(board().exercise, {});
    ASSERT_EQ(results_of(StateReader(2, {}, {}).read(JsonPlace(saved))).size(),
              results_of(board().exercise).size());
    if (action % 30 == 29)
      user.choose("View",
                  std::array{"2D grid", "3D cell", "Statistics", "Kernel", "Picture", "1D row"}[action / 30]);
  }
}

TEST_F(Lessons, FiguresAndProgramsAreExported) {
  press(Qt::Key_Right);
  for (const std::string file : {"row.svg", "row.png"}) {
    user.answer({Driver::with_file(folder / file), Driver::with_button("Save")});
    user.click("Export the figure");
  }
  EXPECT_TRUE(QSvgRenderer(qt(folder / "row.svg")).isValid());
  EXPECT_THAT(file_bytes(folder / "row.svg"), HasSubstr(">7.5</text>"));
  const QImage picture(qt(folder / "row.png"));
  EXPECT_EQ(picture.width(), 2 * figure->width());
  user.click("Copy as PyTorch");
  EXPECT_THAT(QGuiApplication::clipboard()->text().toStdString(),
              AllOf(HasSubstr("torch.tensor([0, 10]"),
                    HasSubstr(R"(F.interpolate(x, size=4, mode="linear", align_corners=False))")));
}

TEST_F(Lessons, ATeachersFileOpensAndItsTextStaysText) {
  const std::string start =
      R"({"format": "voxscope-lesson", "version": 1, "title": "Mine", "steps": [{"title": "<b>a</b> & b",
    "text": "<img src=x> **a** $b$ \\*", "state": {"view": "row", "values": [1, 3], "methods": ["avg-pool"], "to": )";
  lessons->open(qt(folder.write("mine.json", start + "1}}]}")));
  EXPECT_EQ(outputs(), Values{2});
  EXPECT_EQ(shown_text("step text"), "<img src=x> **a** $b$ \\*");
  EXPECT_TRUE(
      QSvgRenderer(figure_svg(board(), figure->look(), {640, 480}, qt(said("step title")))).isValid());
  lessons->open(qt(folder.write("broken.json", start + "0}}]}")));
  EXPECT_THAT(lessons->problem().toStdString(), HasSubstr("broken.json: steps[0].state.to: 0 is not a size"));
  EXPECT_EQ(outputs(), Values{2});

  EXPECT_EQ(run_shell(folder.path(), "voxscope-gui --lesson pooling --screenshot lesson.png").code, 0);
  EXPECT_FALSE(QImage(qt(folder / "lesson.png")).isNull());
  const Finished misspelt = run_shell(folder.path(), "voxscope-gui --lesson poling");
  EXPECT_EQ(misspelt.code, 2);
  EXPECT_THAT(misspelt.err, HasSubstr("the nearest lesson is pooling"));
}

TEST_F(Workbench, TheCommandLineWritesSlidesWithAndWithoutAnswers) {
  const auto pages = [&](const std::string& flags) {
    const Finished made =
        run_shell(folder.path(), "env -u DISPLAY voxscope lesson --pdf s.pdf --force " + flags);
    EXPECT_EQ(made.code, 0) << made.err;
    return QByteArray::fromStdString(file_bytes(folder / "s.pdf")).count("/Type /Page\n");
  };
  EXPECT_EQ(pages("linear practice"), (1 + 5 + 1) + (1 + 4 + 4)) << "titles, steps and answers";
  EXPECT_EQ(pages("linear practice --no-answers"), (1 + 5) + (1 + 4));
}

TEST_F(Workbench, AVoxelOfARealFilterIsExplainedBothWays) {
  user.drop({put("scan.nii", head())});
  user.type("Spacing", "2.5");
  user.wait_for_scene();
  user.view(axial_view)->setFocus();
  user.press(Qt::Key_E);
  user.wait_until_idle();
  const Vec3 target = result().geometry.to_world({41, 49, 41});
  QTest::mouseClick(user.view(axial_view), Qt::LeftButton, {}, user.pixel_of(axial_view, target));
  user.wait_for_scene();
  EXPECT_EQ(said("explained voxel"), "Output [41, 49, 41] lies at (20.25, 24.25, 20.25) in the input");
  const Values corners = head().voxels.crop({{{0, 1}, {0, 1}, {20, 22}, {24, 26}, {20, 22}}}).values();
  double expected = 0;
  for (unsigned i = 0; i < 8; ++i) expected += corners[i] * std::pow(3, 3 - std::popcount(i)) / 64;
  EXPECT_THAT(said("explained sum"),
              AllOf(HasSubstr("0.4219"), ::testing::EndsWith("= " + plain_number(expected))));
  EXPECT_EQ(user.window().table().rows.size(), 8U);

  const auto glow_at = [&](const Vec3& index) {
    const QPoint pixel = user.pixel_of(axial_view, head().info.geometry.to_world(index), 0);
    const QColor colour = user.view(axial_view)->grab().toImage().pixelColor(pixel);
    return colour.blue() - colour.red();
  };
  EXPECT_GT(glow_at({19.7, 23.7, 20}), glow_at({21.3, 24.7, 20}));
  EXPECT_GT(glow_at({21.3, 24.7, 20}), 5);
  EXPECT_EQ(glow_at({19.3, 23.7, 20}), 0);

  QTest::mouseClick(user.view(axial_view), Qt::LeftButton, {},
                    user.pixel_of(axial_view, head().info.geometry.to_world({20, 24, 20}), 0));
  user.wait_for_scene();
  EXPECT_THAT(said("explained voxel"), HasSubstr("Input [20, 24, 20]"));
  EXPECT_THAT(said("explained sum"), HasSubstr("8 in all"));
  EXPECT_EQ(user.window().table().rows.size(), 64U);
}

}  // namespace
}  // namespace voxscope::testing

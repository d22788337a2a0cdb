// The lessons' views of kernels and pictures.

#include <numbers>

#include "lesson_fixture.h"
#include "widgets/lessons/figure_export.h"
#include "widgets/lessons/spectrum.h"

namespace voxscope::testing {
namespace {

TEST_F(Lessons, FiveMethodsLieSideBySideAndTheKernelFollowsThePointer) {
  for (const auto& [box, method] : {std::pair{"Second method", "cubic"},
                                    {"Third method", "B-spline"},
                                    {"Fourth method", "Lanczos"},
                                    {"Fifth method", "nearest-exact"}})
    user.choose(box, method);
  EXPECT_TRUE(near(outputs(1), {-0.703125, 2.03125, 7.96875, 10.703125}, 1e-5))
      << "Keys' weights at a quarter";
  EXPECT_EQ(outputs(4), (Values{0, 0, 10, 10}));
  EXPECT_GT(centre_of(output(0), 4).y(), centre_of(output(0), 3).y());
  user.choose("Options of", "2: cubic");
  user.choose("type", "bfloat16");
  EXPECT_EQ(outputs(1).back(), 10.6875);
  user.choose("Second method", "nothing");
  EXPECT_EQ(outputs(3), (Values{0, 0, 10, 10}));

  open("Kernels: box, triangle, cubic, sinc", 1);
  const QImage before = figure->grab().toImage();
  // The ruler runs from -2.5 to 9.5.
  Driver::drag(figure, in_handle(0, 0.2, 0.5), in_handle(0, 4.0 / 12, 0.5));
  EXPECT_NEAR(board().exercise.point.value()[0], 1.5, 0.02);
  EXPECT_NE(figure->grab().toImage(), before);
  user.type("Point", "1.5");
  EXPECT_EQ(sum(), "linear: 0.5 × 3 + 0.5 × 8 = 5.5");
}

TEST_F(Lessons, APicturesPixelsAreShownAsTheyAreAndMagnified) {
  open("Gamma: levels and light", 2);
  const auto colour = [&](QPoint pixel) { return figure->grab().toImage().pixelColor(pixel); };
  EXPECT_EQ(colour(in_handle(1, 0.2, 0.2)), QColor(128, 128, 0));
  EXPECT_EQ(colour(in_handle(2, 0.2, 0.2)), QColor(188, 188, 0));
  const QPoint magnified = in_handle(2, 0.1, 1.5);
  EXPECT_EQ(colour(magnified), QColor(188, 188, 0));
  QTest::mouseClick(figure, Qt::LeftButton, {}, in_handle(0, 0.8, 0.5));
  EXPECT_EQ(colour(magnified).red(), colour(magnified).blue()) << "the magnifier is among the stars";

  user.answer({Driver::with_file(put("scan.nii", head()))});
  user.action("Use a picture or a scan")->trigger();
  EXPECT_EQ(board().exercise.from, (Index3{40, 48, 1}));
  user.type("Slice", "22");
  user.click("Magnifier");
  EXPECT_GT(colour(in_handle(0, 0.5 + 38.0 / 200, 0.5)).red(), 240) << "the patient's left is on the right";
  EXPECT_LT(colour(in_handle(0, 0.5 - 38.0 / 200, 0.5)).red(), 200);
  user.type("Slice", "40");
  EXPECT_THAT(said("exercise refusal"), HasSubstr("use 0 to 39"));
}

TEST_F(Lessons, TurnsBeginWithTheAnswerAndLeaveTheWindowFree) {
  open("Rotation", 2);
  EXPECT_TRUE(lessons->is_idle());
  user.click("Reveal");
  EXPECT_LT(board().turns_made, 36);
  user.type("Turns", "4");
  user.type("Degrees", "90");
  user.wait_for([&] { return lessons->is_idle(); });
  for (const Print& print : board().prints)
    EXPECT_TRUE(near(print.levels.values(), board().prints[0].levels.values(), 1e-2));
}

TEST(LessonFigures, AnOpenQuestionLooksTheSameWhateverItsAnswer) {
  start_application();
  for (const std::string& name : lesson_names()) {
    for (const LessonStep& step : built_in_lesson(name).steps) {
      if (step.answer.empty() || step.exercise.stage == Stage::statistics) continue;
      // Another method's results under the same title.
      const FigureState board = board_for(step.exercise, true);
      Exercise other = step.exercise;
      for (Method& method : other.methods) method = {Convention::nearest};
      FigureState swapped = board_for(other, true);
      swapped.exercise = board.exercise;
      swapped.focus = board.focus;
      const auto drawn = [](FigureState shown, bool hidden) {
        shown.hidden = hidden;
        return figure_picture(shown, {paper_palette()}, {500, 290});
      };
      EXPECT_EQ(drawn(board, true), drawn(swapped, true)) << step.title;
      if (!step.exercise.picture) {
        EXPECT_NE(drawn(board, true), drawn(board, false)) << step.title;
      }
    }
  }
}

TEST(LessonFigures, ASpectrumHasAWavesPeaksAndNothingElse) {
  Values wave;
  for (int i = 0; i < 64 * 48; ++i) {
    const int row = i / 64;
    wave.push_back(2 * std::cos(2 * std::numbers::pi * (10.0 * (i % 64) / 64 + 6.0 * row / 48)));
  }
  const QImage spectrum = spectrum_of(Tensor::of(DType::float32, {1, 1, 1, 48, 64}, wave));
  ASSERT_EQ(spectrum.size(), QSize(65, 49));
  // Each peak has half of the amplitude, on a scale from 0.01 to 8.
  for (const QPoint peak : {QPoint(32 + 10, 24 + 6), QPoint(32 - 10, 24 - 6)})
    EXPECT_NEAR(spectrum.pixelColor(peak).red(), 255 * std::log(100) / std::log(800), 1);
  for (const QPoint empty : {QPoint(32, 24), QPoint(32 + 10, 24 - 6), QPoint(32 + 13, 24 + 6)})
    EXPECT_EQ(spectrum.pixelColor(empty).red(), 0);
  EXPECT_FALSE(spectrum_of(Tensor::of(DType::float32, {1, 1, 1, 1, 1}, {9})).isNull());
}

}  // namespace
}  // namespace voxscope::testing

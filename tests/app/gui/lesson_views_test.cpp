// The lessons' views of kernels and pictures.

#include <numbers>

#include "lesson_fixture.h"
#include "ops/lessons/figures/spectrum.h"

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
  EXPECT_NEAR(board().as<KernelExercise>()->point, 1.5, 0.02);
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
  EXPECT_EQ(board().prints[0].size(), (Index3{40, 48, 1}));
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

TEST_F(Lessons, AnAnswerIsTypedAndAnotherExampleDrawn) {
  open("Practice by hand", 1);
  user.type("Your answer", "15");
  EXPECT_THAT(said("step marking"), HasSubstr("15 is too high"));
  EXPECT_TRUE(board().hidden);
  user.type("Your answer", "14");
  EXPECT_EQ(said("step marking"), "Right: it is 14.");
  EXPECT_THAT(shown_text("step answer"), HasSubstr("14."));
  user.click("Another example");
  EXPECT_TRUE(board().hidden);
  const Values values = board().array().values;
  EXPECT_NE(values, (Values{4, 12, 20}));
  user.type("Your answer", qt(plain_number(0.75 * values[1] + 0.25 * values[2])));
  EXPECT_FALSE(board().hidden);
  EXPECT_LE(lessons->minimumSizeHint().height(), 768 - 64) << "it fits a small screen, with its frame";
}

TEST(LessonFigures, ASpectrumHasAWavesPeaksAndNothingElse) {
  start_application();
  Values wave;
  for (int i = 0; i < 64 * 48; ++i) {
    const int row = i / 64;
    wave.push_back(2 * std::cos(2 * std::numbers::pi * (10.0 * (i % 64) / 64 + 6.0 * row / 48)));
  }
  const Tensor spectrum =
      ink::spectrum_of(Tensor::of(DType::float32, {1, 1, 1, 48, 64}, wave), window_toolkit());
  ASSERT_EQ(spectrum.shape(), (Shape{1, 1, 1, 49, 65}));
  const auto grey = [&](QPoint at) { return floats_of(spectrum)[65 * at.y() + at.x()]; };
  // Each peak has half of the amplitude, on a scale from 0.01 to 8.
  for (const QPoint peak : {QPoint(32 + 10, 24 + 6), QPoint(32 - 10, 24 - 6)})
    EXPECT_NEAR(grey(peak), 255 * std::log(100) / std::log(800), 1);
  for (const QPoint empty : {QPoint(32, 24), QPoint(32 + 10, 24 - 6), QPoint(32 + 13, 24 + 6)})
    EXPECT_EQ(grey(empty), 0);
  EXPECT_GT(ink::spectrum_of(Tensor::of(DType::float32, {1, 1, 1, 1, 1}, {9}), window_toolkit()).count(), 0);
}

}  // namespace
}  // namespace voxscope::testing

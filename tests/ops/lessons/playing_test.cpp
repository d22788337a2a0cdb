// Figures as lists of marks, texts as phrases, and what a student does to both.

#include <cmath>

#include "ops/lessons/figures/raster.h"
#include "student.h"

namespace voxscope::testing {
namespace {

ink::Drawing drawn(const FigureState& board, bool large_type = false) {
  return ink::draw_figure(laptop_figure, board, plain_look(large_type)).drawing;
}

std::vector<std::string> labels_of(const ink::Drawing& drawing) {
  std::vector<std::string> labels;
  for (const ink::Mark& mark : drawing.marks) {
    if (const auto* label = std::get_if<ink::Label>(&mark)) labels.push_back(label->words);
  }
  return labels;
}

TEST(LessonFigures, AnOpenQuestionLooksTheSameWhateverItsAnswer) {
  for (const std::string& name : lesson_names()) {
    for (const LessonStep& step : built_in_lesson(name).steps) {
      if (step.answer.empty() || methods_of(step.exercise).empty()) continue;
      // Another method's results under the same title.
      FigureState board = board_for(step.exercise, true);
      Exercise other = step.exercise;
      std::ranges::fill(*editable_methods(other), Method{Convention::nearest});
      FigureState swapped = board_for(other, true);
      swapped.exercise = board.exercise;
      swapped.focus = board.focus;
      EXPECT_TRUE(drawn(board) == drawn(swapped)) << step.title;
      board.hidden = false;
      EXPECT_FALSE(drawn(board) == drawn(swapped)) << step.title;
    }
  }
}

TEST(LessonFigures, LargeTypeRoundsNoWeightToAWholeNumber) {
  const std::vector labels =
      labels_of(drawn(board_for(built_in_lesson("kernels").steps[4].exercise, false), true));
  EXPECT_EQ(std::ranges::count_if(labels, [](const std::string& label) { return label.starts_with("0.56"); }),
            2)
      << "9 / 16";
  EXPECT_EQ(std::ranges::count_if(labels, [](const std::string& label) { return label.starts_with("0.61"); }),
            2)
      << "Lanczos";
  EXPECT_THAT(labels, ::testing::Contains("sinc"));
}

TEST(LessonFigures, AScreenPixelIsTheMeanOfWhatItCovers) {
  const Tensor row = Tensor::of(DType::float32, {1, 1, 1, 1, 2}, {-50, 200});
  const auto reds = [](const ink::Raster& raster) {
    return Values(std::from_range, raster.pixels->bytes | std::views::stride(4));
  };
  EXPECT_EQ(reds(ink::raster_of(row, {0, 0, 5, 1}, 1)), (Values{0, 0, 100, 200, 200}));
  EXPECT_EQ(reds(ink::raster_of(row, {0, 0, 2, 0.5}, 2, {0.25, 0, 0.5, 1})), (Values{0, 0, 200, 200}));
}

TEST(LessonKeys, ReachBothSidesAndTypeOverAnInput) {
  Student row(built_in_lesson("linear"), 1);
  row.input.steer(1, 0);
  EXPECT_EQ(row["result"], 7.5);
  EXPECT_FALSE(row.input.typed_value());
  row.input.steer(0, -1);
  EXPECT_EQ(row.input.typed_value(), "10");
  EXPECT_EQ(row.input.type_value("x"), "“x” is not a number; type one such as 2.5.");
  EXPECT_EQ(row.input.type_value("−4"), "");
  EXPECT_EQ(row.row("output"), (Values{0, -1, -3, -4}));
  row.input.choose_neighbour(1);
  EXPECT_EQ(row.board().array().chosen, CellAddress{});

  Student grid(built_in_lesson("linear"), 2);
  for (const auto& [across, down] : {std::pair{0, 1}, {-1, 0}, {-1, 0}}) grid.input.steer(across, down);
  EXPECT_EQ(grid.input.typed_value(), "30");
  EXPECT_EQ(grid.player.nudge("Output size", -1), "");
  EXPECT_EQ(grid.board().array().to, (Index3{3, 3, 1}));
}

TEST(LessonPlayer, NoRunOfEntriesLeavesAFigureThatCannotBeDrawn) {
  Random random(39);
  Student student(built_in_lesson("linear"), 0);
  for (int action = 0; action < 1500; ++action) {
    const Control control = pick_from(random, controls_of(student.board()));
    const std::vector<std::string> typed{"1",  "3",    "7",           "2, 5", "1 0 1", "0.5",
                                         "-1", "1e30", "1e18, -1e18", "x",    "",      ticked};
    student.player.enter(control.name, pick_from(random, control.choices.empty() ? typed : control.choices));
    ASSERT_EQ(error_of([&] { check(student.board().exercise); }), "no error");
    student.input.draw(laptop_figure, plain_look());
    student.input.press(laptop_figure.at(pick(random, 0, 99) / 99.0, pick(random, 0, 99) / 99.0));
    student.input.steer(pick(random, -1, 1), pick(random, -1, 1));
    student.input.choose_neighbour(1);
  }
}

TEST(LessonPlayer, ATextKeepsTheNumbersOfItsOwnFigure) {
  Student student(built_in_lesson("linear"), 1);
  const Phrase before = student.player.words().text;
  EXPECT_FALSE(student.output(2).player.is_changed());
  EXPECT_TRUE(student.set("Values", "1, 2").player.is_changed());
  EXPECT_EQ(student.player.words().text, before);

  LessonPlayer turning(built_in_lesson("rotation"), 3);
  EXPECT_THAT(plain_text(turning.words().text), HasSubstr("the error is …"));
  turning.enter("Degrees", "10");
  while (turning.is_turning()) turning.turn();
  EXPECT_THAT(plain_text(turning.words().text), HasSubstr("the error is 0,"));
}

TEST(LessonPlayer, ATypedAnswerIsMarkedAgainstTheComputedOne) {
  LessonPlayer player(built_in_lesson("edges"), 2);
  for (const auto& [typed, words] : std::map<std::string, std::string>{{"10", "10 is too low"},
                                                                       {"10.7", "10.7 is too high"},
                                                                       {"10,6", "“10,6” is not a number"},
                                                                       {"nan", "not a number"}}) {
    player.answer(typed);
    EXPECT_THAT(player.marking().words, HasSubstr(words));
    EXPECT_TRUE(player.board().hidden);
  }
  // A weight of -1/16 meets a zero in place of a 10.
  player.answer(" 10.6 ");
  EXPECT_TRUE(player.marking().right);
  EXPECT_FALSE(player.board().hidden);
}

TEST(LessonWords, AQuoteThatTheFigureLacksIsNamed) {
  const FigureState board = board_for(ArrayExercise{}, false);
  for (const auto& [markup, message] :
       std::map<std::string, std::string>{{"{{output of 2}}", "there is no method 2"},
                                          {"{{output at 4}}", "use 0 to 3"},
                                          {"{{result}}", "no cell is chosen"},
                                          {"{{output 2}}", "a quote is a name"},
                                          {"{{}}", "a quote is a name"},
                                          {"{{output", "has no end"}}) {
    std::vector<std::string> mistakes;
    EXPECT_EQ(with_quotes_filled(markup, board, mistakes), markup);
    EXPECT_THAT(mistakes, ElementsAre(HasSubstr(message)));
  }
}

TEST(LessonWords, FormulasHaveFractionsAndBrackets) {
  std::vector<std::string> mistakes;
  const auto read = [&](const std::string& markup) { return plain_text(parse_markup(markup, mistakes)); };
  EXPECT_EQ(read(R"($\lfloor \frac{i+1}{2s}\rfloor-\frac12$)"), "⌊(i+1)/(2s)⌋−1/2");
  EXPECT_EQ(read(R"($2\frac{1}{2}$ $\frac{1}{2}x$ $\frac{1}{2}\frac{3}{4}$)"), "2(1/2) (1/2)x (1/2)3/4");
  EXPECT_EQ(parse_markup(R"($\frac{a}{b}$)", mistakes).parts.at(0).parts.at(0).kind, Phrase::Kind::fraction);
  EXPECT_THAT(mistakes, IsEmpty());
  EXPECT_EQ(read(R"($\alhpa$)"), R"(\alhpa)");
  read("$x^{2$");
  read('$' + join(std::vector(2000, std::string("^{")), "") + "x$");
  EXPECT_THAT(mistakes[0], HasSubstr(R"(no command \alhpa; the nearest is \alpha)"));
  EXPECT_THAT(mistakes[1], HasSubstr("a { without its }"));
  EXPECT_THAT(mistakes[2], HasSubstr("nested more than 8 levels"));
}

}  // namespace
}  // namespace voxscope::testing

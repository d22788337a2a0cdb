// Writing a lesson in the window, and taking it out as slides.

#include <QSpinBox>

#include "lesson_fixture.h"
#include "widgets/lessons/markup.h"

namespace voxscope::testing {
namespace {

class Authoring : public Lessons {
 public:
  void write(const QString& field, const QString& words) const {
    QTest::keyClicks(user.find(field, lessons), words);
  }
  void add_step(const QString& title, const QString& words) const {
    user.click("Add as a step");
    user.type("Step title", title, lessons);
    write("Text", words);
  }
  void act(const QString& action, std::vector<std::function<void(QWidget*)>> replies) const {
    user.answer(std::move(replies));
    user.action(action)->trigger();
  }
  const Lesson& lesson() const { return lessons->lesson_session().lesson(); }
};

TEST_F(Authoring, ALessonOfThreeStepsIsMadeWithoutTouchingItsFile) {
  user.click("New lesson");
  EXPECT_LE(lessons->minimumSizeHint().height(), 768 - 64) << "the editor fits a small screen";
  user.type("Lesson title", "Mine");
  user.type("Values", "1, 3");
  add_step("Row", "Real **bold**, $x_i^2$ and <a href=x>no link</a>.");
  user.choose("View", "Kernel", lessons);
  add_step("Kernel", "Which is largest?");
  write("Answer", "The nearest.");
  act("Use a picture or a scan", {Driver::with_file(put("scan.nii", head()))});
  add_step("Scan", "A slice.");
  user.click("Move the step up");
  act("Save the lesson", {Driver::with_file(folder / "mine.json")});
  EXPECT_FALSE(lessons->isWindowModified());

  // A lesson moves together with its pictures.
  std::filesystem::create_directory(folder / "moved");
  for (const std::string file : {"mine.json", "scan.nii"})
    std::filesystem::rename(folder / file, folder / "moved" / file);
  lessons->open(qt(folder / "moved/mine.json"));
  ASSERT_EQ(lesson().steps.size(), 3U);
  EXPECT_EQ(outputs(), (Values{1, 1.5, 2.5, 3}));
  EXPECT_EQ(shown_text("step text"), "Real bold, xi2 and <a href=x>no link</a>.");
  EXPECT_THAT(said("step text"), HasSubstr("<b>bold</b>, <i>x</i><sub><i>i</i></sub><sup>2</sup>"));
  EXPECT_EQ(std::get<PictureExercise>(lesson().steps[1].exercise).from, (Index3{40, 48, 1}));
  EXPECT_EQ(lesson().steps[2].answer, "The nearest.");

  act("Export slides", {Driver::with_file(folder / "mine.pdf")});
  const std::string slides = file_bytes(folder / "mine.pdf");
  EXPECT_EQ(QByteArray::fromStdString(slides).count("/Type /Page\n"), 1 + 3 + 1)
      << "the title, the steps and an answer";
  EXPECT_THAT(slides, AllOf(Not(HasSubstr("/URI")), Not(HasSubstr("scan.nii"))));

  act("Export the figure", {Driver::with_file(folder / "wide.png"), [&](QWidget* dialog) {
                              dynamic_cast<QSpinBox&>(*user.find("Width", dialog)).setValue(3000);
                              dynamic_cast<QSpinBox&>(*user.find("Height", dialog)).setValue(900);
                              user.click("On white", dialog);
                              Driver::with_button("Save")(dialog);
                            }});
  const QImage picture(qt(folder / "wide.png"));
  EXPECT_EQ(picture.size(), QSize(3000, 900));
  EXPECT_EQ(picture.pixelColor(2999, 899), QColor(Qt::white));
}

TEST_F(Authoring, NoWayOutLosesUnsavedWork) {
  user.click("Edit the lesson");
  write("Answer", "Mine.");
  const std::vector<std::function<void()>> ways_out{[&] { lessons->close(); }, [&] { user.window().close(); },
                                                    [&] { user.choose("Lesson", "Pooling"); },
                                                    [&] { user.action("New lesson")->trigger(); }};
  for (const auto& leave : ways_out) {
    user.answer({Driver::with_button("Cancel")});
    leave();
    ASSERT_TRUE(lessons->isVisible() && user.window().isVisible());
    ASSERT_EQ(lesson().steps[0].answer, "Mine.");
  }

  user.type("Output size", "3", lessons);
  user.answer({Driver::with_button("Yes")});
  dynamic_cast<QListWidget&>(*user.find("Lesson steps")).setCurrentRow(1);
  user.wait_for([&] { return lessons->lesson_session().step_index() == 1; });
  EXPECT_EQ(std::get<ArrayExercise>(lesson().steps[0].exercise).to[0], 3);

  {
    const FullDisk full(100);
    user.answer({Driver::with_button("Save"), Driver::with_file(folder / "mine.json")});
    EXPECT_FALSE(lessons->close());
  }
  EXPECT_THAT(lessons->problem().toStdString(), HasSubstr("mine.json"));
  user.answer({Driver::with_button("Save"), Driver::with_file(folder / "mine.json")});
  EXPECT_TRUE(lessons->close());
  EXPECT_EQ(load_lesson(folder / "mine.json"), lesson());
}

TEST(LessonMarkup, NoTextBecomesATagOfItsOwn) {
  const auto html = [](const std::string& markup) {
    std::vector<std::string> mistakes;
    return html_of(parse_markup(markup, mistakes));
  };
  Random random(24);
  const std::vector<std::string> pieces{"**", "$", "^", "_",    "{",    "}",  "\\",    "<img src=x>",
                                        "<",  "a", " ", "&lt;", "\\pi", "\n", "\\frac"};
  const QRegularExpression ours(R"(</?(b|i|sub|sup)>|^<span style="white-space: pre-wrap">|</span>$)");
  for (int trial = 0; trial < 2000; ++trial) {
    std::string markup;
    for (Index count = pick(random, 1, 12); count > 0; --count) markup += pick_from(random, pieces);
    ASSERT_FALSE(html(markup).remove(ours).contains('<')) << markup;
  }
  const auto seen = [&](const std::string& markup) {
    return QTextDocumentFragment::fromHtml(html(markup)).toPlainText().remove("\u2060");
  };
  EXPECT_EQ(seen(R"($\sin(\pi*x)-1<2$)"), "sin(π·x)−1<2");
  EXPECT_EQ(seen(R"(From $5 to $6, 2 ** 3, \$x\$)"), "From $5 to $6, 2 ** 3, $x$");
}

}  // namespace
}  // namespace voxscope::testing

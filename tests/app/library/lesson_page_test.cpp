// What the library puts into the page. tests/web drives the page itself.

#include <nlohmann/json.hpp>

#include "app/library/html.h"
#include "app/library/lessons.h"
#include "tests/support/tensors.h"

namespace voxscope::testing {
namespace {

Json course_in_page(const std::vector<NamedLesson>& lessons) {
  const std::string page = filled_page("@course@", lessons);
  EXPECT_THAT(page, Not(HasSubstr("<")));
  return Json::parse(page);
}

TEST(LessonPage, KeepsEveryTextAndGivesEachLessonAnAddress) {
  const Lesson lesson{"</script><!--", {{"@course@", "<img src=x>"}}};
  const Json listed =
      course_in_page({{"dir/My #1.json", lesson}, {"my1.json", lesson}, {"é.json", lesson}})["lessons"];
  EXPECT_TRUE(parse_lesson(JsonPlace(listed[0]["document"])) == lesson);
  for (std::size_t i = 0; const std::string address : {"my1", "my1-2", "lesson"})
    EXPECT_EQ(listed[i++]["name"], address);
}

TEST(LessonPage, HoldsOnlyTheSlicesThatAreShownAndNoFilesName) {
  const Image scan = image_of(Tensor::of(DType::uint8, {1, 1, 5, 2, 2},
                                         {0, 0, 0, 0, 1, 1, 1, 1, 65, 66, 67, 68, 3, 3, 3, 3, 4, 4, 4, 4}));
  const LessonStep step{.exercise =
                            PictureExercise{own_picture("patient.nii", array_source(scan)), {2, 2, 1}}};
  const Json course = course_in_page({{"mine", {"Mine", {step, step}}}});
  ASSERT_EQ(course["pictures"].size(), 1U);
  EXPECT_EQ(course["pictures"][0]["levels"], base64("ABCD"));
  EXPECT_THAT(course.dump(), Not(HasSubstr("patient")));
}

TEST(LessonPage, IsRefusedBeyondItsSize) {
  const Lesson lesson{"Long", std::vector(most_lesson_steps, LessonStep{"Step", std::string(8000, 'a')})};
  EXPECT_THAT(error_of([&] { filled_page("@course@", std::vector(4, NamedLesson{"long", lesson})); }),
              HasSubstr("at most 3 MB"));
}

}  // namespace
}  // namespace voxscope::testing

// Puts lessons into the page that app/web builds.

#include <nlohmann/json.hpp>
#include <set>

#include "app/library/html.h"
#include "app/library/lessons.h"
#include "app/library/text_files.h"
#include "core/base/platform/process.h"
#include "core/io/files/input_file.h"

namespace voxscope {
namespace {

// A file's name, in the letters that an address keeps as they are.
std::string address_of(const std::string& name, std::set<std::string>& taken) {
  std::string stem = lowercase(std::filesystem::path(name).stem().string());
  std::erase_if(stem, [](char sign) {
    return !std::string_view("abcdefghijklmnopqrstuvwxyz0123456789-_").contains(sign);
  });
  if (stem.empty()) stem = "lesson";
  std::string address = stem;
  for (int number = 2; !taken.insert(address).second; ++number) address = text("{}-{}", stem, number);
  return address;
}

// Only the slices that the step shows, and nothing of the file that they came from.
Json picture_json(const PictureExercise& exercise) {
  const Tensor levels = exercise.picture->levels.slice(z_axis, widest_slab(exercise)).contiguous();
  const Index channels = levels.extent(channel_axis);
  const Index count = levels.count() / channels;
  std::string bytes;
  for (Index i = 0; i < levels.count(); ++i)
    bytes += static_cast<char>(static_cast<int>(floats_of(levels)[i % channels * count + i / channels]));
  return {{"width", levels.extent(x_axis)},          {"height", levels.extent(y_axis)},
          {"slices", levels.extent(z_axis)},         {"channels", channels},
          {"thickness", exercise.picture->slice_mm}, {"levels", base64(bytes)}};
}

Json document_for_page(const Lesson& lesson, std::vector<Json>& pictures) {
  Json document = to_json(lesson, {});
  for (std::size_t i = 0; i < lesson.steps.size(); ++i) {
    const auto* view = std::get_if<PictureExercise>(&lesson.steps[i].exercise);
    if (view == nullptr || !view->picture->name.empty()) continue;
    const Json picture = picture_json(*view);
    const auto number = std::ranges::find(pictures, picture) - pictures.begin();
    if (number == std::ssize(pictures)) pictures.push_back(picture);
    Json& state = document["steps"][i]["state"];
    state["file"] = text("picture-{}", number);
    state.erase("plane");
    state["slice"] = view->picture->middle - widest_slab(*view).begin;
  }
  return document;
}

}  // namespace

std::string filled_page(const std::string& blank, const std::vector<NamedLesson>& lessons) {
  constexpr std::string_view place = "@course@";
  const std::size_t at = blank.find(place);
  if (at == std::string::npos) fail(ErrorCode::system, "the blank page is damaged; install Voxscope again");
  Json course;
  std::set<std::string> addresses;
  std::vector<Json> pictures;
  for (const auto& [name, lesson] : lessons)
    course["lessons"].push_back(
        {{"name", address_of(name, addresses)}, {"document", document_for_page(lesson, pictures)}});
  for (std::size_t i = 0; i < pictures.size(); ++i) pictures[i]["name"] = text("picture-{}", i);
  course["pictures"] = pictures;
  std::string page = blank.substr(0, at);
  // Without this sign, no text can end the element that holds it.
  for (const char sign : course.dump(-1, ' ', false, Json::error_handler_t::replace))
    page += sign == '<' ? std::string_view("\\u003c") : std::string_view(&sign, 1);
  page += blank.substr(at + place.size());
  if (std::ssize(page) > largest_page) {
    fail(
        ErrorCode::too_large,
        "the page would take {:.2f} MB, and at most {} MB are allowed; use fewer lessons, pictures or slices",
        static_cast<double>(page.size()) / 1e6, largest_page / 1'000'000);
  }
  return page;
}

void save_page(const std::vector<NamedLesson>& lessons, const std::filesystem::path& path,
               Overwrite overwrite) {
  const std::filesystem::path blank =
      platform::program_path().parent_path().parent_path() / "lib/voxscope_page.html";
  if (std::error_code unknown; !exists(blank, unknown)) {
    fail(ErrorCode::system, "this build has no {}; run ./dev web, or use Voxscope's archive, which has it",
         blank.string());
  }
  const std::string bytes = within(blank.string(), [&] { return InputFile(blank).read_rest(largest_page); });
  save_text(within(path.string(), [&] { return filled_page(bytes, lessons); }), path, overwrite);
}

}  // namespace voxscope

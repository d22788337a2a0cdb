#include <nlohmann/json.hpp>

#include "app/library/commands/commands.h"
#include "app/library/lessons.h"
#include "core/base/platform/process.h"
#include "core/base/platform/programs.h"
#include "core/io/files/output_file.h"

namespace voxscope {
namespace {

std::string listing_of(const Exercise& exercise) {
  constexpr std::size_t most_shown = 64;
  std::string lines;
  for (std::size_t i = 0; const std::vector<double>& result : results_of(exercise)) {
    std::string shown =
        join(result | std::views::take(most_shown) | std::views::transform(plain_number), " ") +
        (result.size() > most_shown ? " …" : "");
    if (const auto* picture = std::get_if<PictureExercise>(&exercise)) {
      const auto [low, high] = std::ranges::minmax(result);
      shown = text("{}, from {} to {}", describe_size(picture->to), plain_number(low), plain_number(high));
    }
    lines += text("   {}: {}\n",
                  methods_of(exercise).empty()
                      ? std::array{"mean", "k-th value", "variance", "textbook variance"}.at(i)
                      : describe(methods_of(exercise)[i], exercise),
                  shown);
    ++i;
  }
  return lines;
}

void list_steps(const Lesson& lesson, Console& console) {
  const auto as_json = [&] {
    Json steps = Json::array();
    for (const LessonStep& step : lesson.steps) {
      const StepWords words = words_of(step, finished(board_for(step.exercise, false)));
      steps.push_back({{"title", step.title},
                       {"text", plain_text(words.text)},
                       {"answer", plain_text(words.answer)},
                       {"results", results_of(step.exercise)},
                       {"pytorch", as_pytorch(step.exercise)}});
    }
    return Json{{"title", lesson.title}, {"steps", steps}};
  };
  console.reply(as_json, [&] {
    std::string listing = lesson.title + '\n';
    for (int number = 0; const LessonStep& step : lesson.steps)
      listing += text("{}. {}\n{}", ++number, step.title, listing_of(step.exercise));
    return listing;
  });
}

// Returns whether there are none.
bool report_mistakes(const std::vector<NamedLesson>& lessons, Console& console) {
  bool clean = true;
  for (const auto& [name, lesson] : lessons) {
    for (std::size_t i = 0; i < lesson.steps.size() && is_lesson_file(name); ++i) {
      for (const std::string& mistake :
           words_of(lesson.steps[i], board_for(lesson.steps[i].exercise, true)).mistakes) {
        console.error(text("{}: steps[{}].{}", name, i, mistake));
        clean = false;
      }
    }
  }
  return clean;
}

Index chosen_seed(const Settings& given) {
  return given.has("seed") ? given.integer("seed") : 0;
}

bool wants_answers(const Settings& given) {
  return !given.has("answers") || given.is_on("answers");
}

// Qt sets the type, and only the window's program links it.
void save_slides(const std::vector<NamedLesson>& lessons, const Settings& given) {
  const std::filesystem::path painter =
      platform::program_path().parent_path().parent_path() / "bin/voxscope-gui";
  if (std::error_code unknown; !exists(painter, unknown)) {
    fail(ErrorCode::system, "slides are drawn by {}, which is not there; use Voxscope's archive, or {}",
         painter.string(), option("html"));
  }
  Words arguments{"--slides=" + given.words("pdf"), text("--seed={}", chosen_seed(given))};
  if (!wants_answers(given)) arguments.emplace_back("--no-answers");
  for (const NamedLesson& each : lessons) arguments.push_back("--lesson=" + each.name);
  if (!platform::run_program(painter, arguments))
    fail(ErrorCode::system, "{}: voxscope-gui could not draw the slides", given.words("pdf"));
}

Words chosen_outputs(const Settings& given) {
  Words outputs;
  for (const std::string kind : {"html", "pdf"}) {
    if (!given.has(kind)) continue;
    const std::string& path = outputs.emplace_back(given.words(kind));
    demand(lowercase(path).ends_with('.' + kind), "{}: the name after {} must end in .{}", path, option(kind),
           kind);
    within(path, [&] { check_writable(path, chosen_overwrite(given)); });
  }
  demand(wants_answers(given) || given.has("pdf"), "only slides leave out the answers; give {}",
         option("pdf", "OUT.pdf"));
  return outputs;
}

bool run_lesson(const Settings& given, Console& console) {
  const Words names = all_given(given, "lessons");
  const Words outputs = chosen_outputs(given);
  if (outputs.empty() && names.size() != 1) {
    fail(names.empty() ? ErrorCode::missing_argument : ErrorCode::bad_argument,
         "name one lesson to print: a file, or {}. To write several, give {} or {}", either(built_in_names()),
         option("html", "OUT.html"), option("pdf", "OUT.pdf"));
  }
  std::vector<NamedLesson> lessons = names.empty() ? whole_course() : std::vector<NamedLesson>();
  for (const std::string& name : names) lessons.push_back({name, lesson_named(name)});
  for (NamedLesson& each : lessons) each.lesson = seeded(std::move(each.lesson), chosen_seed(given));
  const bool clean = report_mistakes(lessons, console);
  if (outputs.empty()) {
    list_steps(lessons[0].lesson, console);
    return clean;
  }
  if (given.has("html")) save_page(lessons, given.words("html"), chosen_overwrite(given));
  // A course only repeats the lessons' steps.
  if (names.empty()) lessons.resize(lesson_names().size());
  if (given.has("pdf")) save_slides(lessons, given);
  for (const std::string& path : outputs) console.note("Wrote " + path);
  console.reply([&] { return Json{{"files", outputs}}; }, nullptr);
  return clean;
}

}  // namespace

Command lesson_command() {
  Parameter lessons =
      repeated_option("lessons", "LESSON",
                      "Built-in names, or files of lessons or courses. With none, all that are built in.");
  lessons.positional = true;
  Parameter answers = flag_option("answers", "Put the answers in the slides.");
  answers.default_value = true;
  const Parameter seed{.name = "seed",
                       .help = "Draw new values for the steps that have examples. 0 keeps them as written.",
                       .default_value = 0.0,
                       .range = Range::counting(0, most_examples)};
  return {.name = "lesson",
          .topic = Topic::learning,
          .summary = "Write lessons as one web page or as slides, or print their numbers",
          .description =
              "The page works offline in any recent browser, and every figure in it is live. With neither "
              "output, one lesson is "
              "checked and its results are printed. A formula or a quote that cannot be read is reported, "
              "and the exit code is then 1. "
              "To teach in a window, use voxscope-gui --lesson LESSON.",
          .parameters = {lessons, text_option("html", "OUT.html", "Write the lessons as one page."),
                         text_option("pdf", "OUT.pdf", "Write them as slides."), answers, seed,
                         force_option(), json_option()},
          .examples = {{"mine.json --json", "each step's results, and a PyTorch program that prints them"},
                       {"practice --pdf sheet.pdf --no-answers --seed 7", "new questions to hand out"}},
          .keys = {{"title, steps",
                    "Each step has its title, text, answer and results, and under pytorch a program that "
                    "prints those."},
                   {"files", "Instead, what was written."}},
          .run = run_lesson};
}

}  // namespace voxscope

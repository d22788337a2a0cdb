// Every number in a lesson's text and answer, in order, against what the kernels compute for that step.

#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>
#include <numeric>
#include <set>

#include "ops/lessons/files/course.h"
#include "ops/lessons/words/quotes.h"
#include "ops/lessons/words/step_words.h"
#include "ops/measure/statistics.h"
#include "tests/support/files.h"
#include "tests/support/tensors.h"

namespace voxscope::testing {
namespace {

// One number, or a row of them.
struct Claim : Values {
  Claim(double number) : Values{number} {}                      // NOLINT(google-explicit-constructor)
  Claim(Index number) : Values{static_cast<double>(number)} {}  // NOLINT(google-explicit-constructor)
  Claim(const Values& numbers) : Values(numbers) {}             // NOLINT(google-explicit-constructor)
};
using Claims = std::vector<Claim>;

// What a step's figure shows, by method.
struct Shown {
  explicit Shown(const Exercise& shown) : exercise(shown), methods(std::from_range, methods_of(shown)) {
    if (const Values* given = editable_values(exercise)) values = *given;
    std::visit(
        [&](const auto& view) {
          if constexpr (requires { view.to; }) std::tie(from, to) = std::pair(view.from, view.to);
        },
        exercise);
  }

  const ArrayExercise& array() const { return std::get<ArrayExercise>(exercise); }
  const KernelExercise& kernel() const { return std::get<KernelExercise>(exercise); }
  const PictureExercise& picture() const { return std::get<PictureExercise>(exercise); }
  bool is_picture() const { return stage_of(exercise) == Stage::picture; }
  Solution of(int method = 0) const { return solve(array(), methods.at(method)); }
  Values in(int method = 0) const {
    return is_picture() ? picture_input(picture()).values() : of(method).inputs;
  }
  Values out(int method = 0) const {
    return is_picture() ? picture_result(picture(), methods.at(method)).values() : of(method).outputs;
  }
  double peak(int method = 0) const { return std::ranges::max(out(method)); }
  double error(int method) const {
    return error_after_turns(picture_input(picture()), picture_result(picture(), methods.at(method)));
  }
  double x() const { return kernel().point; }
  double wave() const { return kernel().frequency.value(); }
  double found(int method = 0) const { return value_at(kernel(), methods.at(method), x()); }
  Values taps() const { return weights_at(methods[0], x()).weights; }
  double gain(int method, double cycles) const { return frequency_response(methods.at(method), {cycles})[0]; }
  Index cell() const { return array().chosen->index[0]; }
  double value(int method = 0) const { return out(method)[flat_index(array().chosen->index, to)]; }
  double weight(std::size_t link) const { return of().links.at(link).weight; }
  double along_x(std::size_t tap) const { return of().resizing.maps()[0].weights(cell())[tap]; }
  double spacing(int method) const { return of(method).sample_at(0, 1) - of(method).sample_at(0, 0); }
  Span window(Index output) const { return of().resizing.maps()[0].taps(output); }
  double shrinking() const { return static_cast<double>(from[0]) / static_cast<double>(to[0]); }
  RowStatistics row() const { return statistics_of(std::get<StatisticsExercise>(exercise)); }

  Exercise exercise;
  std::vector<Method> methods;
  Values values;
  Index3 from{};
  Index3 to{};
};

double sum_of(const Values& values) {
  return std::reduce(values.begin(), values.end());
}

// The value that all of them share, or NaN.
double common(const Values& values) {
  return std::ranges::max(values) - std::ranges::min(values) < 1e-6 ? values[0] : NAN;
}

// From `value` to the next that the method's type holds.
double gap_above(const Shown& shown, int method, double value) {
  ArrayExercise probe = shown.array();
  for (double more = 0;; more += 0.125) {
    probe.values.assign(shown.values.size(), value + more);
    const double stored = solve(probe, shown.methods[method]).inputs[0];
    if (stored > value) return stored - value;
  }
}

double statistics_median(const Values& values) {
  return measure(*array_source(row_image(values)), {50}).percentiles[0];
}

double votes_for(const Shown& shown, double label) {
  double votes = 0;
  for (const Link& link : shown.of().links)
    votes += shown.values[flat_index(link.input, shown.from)] == label ? link.weight : 0;
  return votes;
}

// Enlarged three times, the middle output of every nine lies on an input.
bool keeps_labels_at_centres(const Shown& shown) {
  const Solution solution = shown.of();
  for (Index i = 0; i < count_of(shown.from); ++i) {
    const Index3 cell = index_at(i, shown.from);
    if (solution.outputs[flat_index({3 * cell[0] + 1, 3 * cell[1] + 1, 0}, shown.to)] != shown.values[i])
      return false;
  }
  return std::ranges::none_of(solution.outputs, [&](double label) { return solution.is_false_label(label); });
}

// Of the middle of a pushed picture. The house has no black of its own.
double percent_of_holes(const Shown& shown) {
  const Values middle = picture_result(shown.picture(), shown.methods[0])
                            .slice(x_axis, {18, 78})
                            .slice(y_axis, {18, 78})
                            .values();
  return std::round(100.0 * static_cast<double>(std::ranges::count(middle, 0)) /
                    static_cast<double>(middle.size()));
}

double prefiltered(double value, double distance) {
  return value * bspline_kernel.prefilter->weight(distance);
}

// One of the step's values, if all are those of the kernel's prefilter.
double coefficient(const Shown& shown, Index distance) {
  for (Index i = 0; i < std::ssize(shown.values); ++i) {
    if (std::abs(shown.values[i] - prefiltered(6, static_cast<double>(i) - shown.x())) > 1e-4) return NAN;
  }
  return prefiltered(6, static_cast<double>(distance));
}

using std::round;
using Steps = std::vector<std::function<Claims(const Shown&)>>;

// clang-format off
#define STEP(...) [](const Shown& s [[maybe_unused]]) -> Claims { return {__VA_ARGS__}; }
const std::map<std::string, Steps> claims{
  {"linear", {
    STEP(s.in(), s.out()),
    STEP(s.cell(), s.of().sample_at(0, 1), s.weight(0), s.in()[0], s.weight(1), s.in()[1], s.value(), s.weight(0) + s.weight(1)),
    STEP(s.along_x(0), s.along_x(0), s.weight(0)),
    STEP(s.along_x(0), s.along_x(0), s.along_x(0), s.weight(0), s.weight(7)),
    STEP(s.in()[7], s.in()[0], s.in()[7] * s.weight(7), common({s.weight(0), s.weight(3), s.weight(7)}))}},
  {"nearest", {
    STEP(s.in(), s.out()),
    STEP(s.out(0), s.out(1)),
    STEP(s.out(1), s.window(0).begin, s.window(1).begin, s.window(2).begin),
    STEP()}},
  {"align-corners", {
    STEP(s.out(0), s.out(1)),
    STEP(s.spacing(0), s.spacing(1)),
    STEP(s.from[0], s.to[0], s.out(1), 8 * (s.to[0] - 1) + 1, 16 * (s.to[0] - 1) + 1),
    STEP(s.value(0), s.value(1))}},
  {"size-or-scale", {
    STEP(s.from[0], *s.array().scale, s.out(0) == s.out(1) ? s.to[0] : -1),
    STEP(s.from[0], *s.array().scale, s.from[0] * *s.array().scale, s.to[0], s.spacing(0), s.spacing(1)),
    STEP(s.from[0], s.to[0], s.in()[0], s.out(0), s.out(1))}},
  {"aliasing", {
    STEP(common(s.out()) == 0 ? s.shrinking() : NAN),
    STEP(s.array().shift, common(s.out())),
    STEP(common({s.out(1)[5], s.out(1)[6], s.out(1)[9], s.out(1)[10]})),
    STEP()}},
  {"pooling", {
    STEP(s.out(0), s.out(1)),
    STEP(s.from[0], s.to[0], s.window(1).size(), std::min(s.window(0).size(), s.window(2).size())),
    STEP(s.out(0), sum_of(s.in()) / 5, s.out(1), sum_of(s.out(1)) / 3),
    STEP(s.value(1), s.value(0))}},
  {"gradients", {
    STEP(s.cell(), s.weight(0), s.weight(1), s.value(), s.in()),
    STEP(common(s.out()), s.in(), common({sum_of(s.in()), sum_of(s.out())})),
    STEP(s.from[0], s.to[0], common(s.out()), s.in()),
    STEP(s.in(0))}},
  {"labels", {
    STEP(std::ranges::min(s.out()), std::ranges::max(s.out())),
    STEP(s.out()[3], s.out()[4]),
    STEP(std::ranges::count_if(s.out(), [all = s.of()](double label) { return all.is_false_label(label); }), count_of(s.to)),
    STEP(std::ranges::contains(s.out(0), 7) ? NAN : std::ranges::max(s.out(1))),
    STEP(s.value(), votes_for(s, s.value())),
    STEP(keeps_labels_at_centres(s) ? s.value() : NAN)}},
  {"variance-and-rank", {
    STEP(s.row().mean, s.row().kth, s.row().variance),
    STEP(5.0, s.values[2], s.row().mean, s.row().variance, s.row().kth),
    STEP(s.row().values[0] - s.values[0], s.row().variance, s.row().textbook_variance),
    STEP(std::ssize(s.values), statistics_median(s.values), s.row().kth)}},
  {"precision", {
    STEP(s.values[0], gap_above(s, 1, 1000), s.out(0), s.out(1)),
    STEP(gap_above(s, 1, 1200), s.in(1)),
    STEP(s.values[1], std::isinf(s.in(0)[1]) ? 2047.0 * 32 : NAN, s.in(1)[1]),
    STEP(s.in(1)[0] > 0 ? sum_of(s.in(0)) : NAN)}},
  {"kernels", {
    STEP(s.x(), s.found()),
    STEP(s.taps(), s.found()),
    STEP(s.taps(), s.gain(0, 0.25), s.gain(1, 0.25)),
    STEP(std::ssize(weights_at(s.methods[3], s.x()).weights)),
    STEP(common({s.values[3], s.values[4]}), common({s.found(0), s.found(1)}), s.found(2), s.found(3)),
    STEP(1 / s.shrinking())}},
  {"ringing", {
    STEP(s.found(), std::ranges::max(s.values)),
    STEP(s.peak(0), s.peak(1), s.peak(2), s.peak(3)),
    STEP(std::ranges::min(s.in()), std::ranges::max(s.in()), round(std::ranges::min(s.out(2))), round(s.peak(2))),
    STEP(4.0, round([coarse = s.picture()] mutable { coarse.to = {128, 128, 1}; return Shown(coarse).peak(1); }()), 1 / s.shrinking(), round(s.peak(1)))}},
  {"splines", {
    STEP(s.taps()[0], s.taps()[1], s.taps()[2], s.values[3], s.found()),
    STEP(6.0, coefficient(s, 0), coefficient(s, 1), coefficient(s, 2) / coefficient(s, 1), round(1e3 * s.found()) / 1e3),
    STEP(s.taps()[13], s.taps()[12], std::ssize(s.taps())),
    STEP(s.out(0) == s.in() && s.out(1) != s.in() && s.out(2) == s.in() ? Values{} : Values{NAN})}},
  {"edges", {
    STEP(common({sample_value(s.kernel(), s.methods[0], -2), sample_value(s.kernel(), s.methods[0], -1), s.values[0]}), s.found()),
    STEP(s.found(0), s.found(1), s.found(2), s.found(3)),
    STEP(common(s.values), s.found(0), s.found(1)),
    STEP(s.out()[0])}},
  {"sampling", {
    STEP(s.wave(), 1 / s.wave(), 1.0 / 2),
    STEP(s.wave(), 1 - s.wave(), s.gain(0, s.wave()), s.gain(0, 1 - s.wave())),
    STEP(s.wave(), alias_of(s.wave())),
    STEP(0.5 / s.methods[1].width, s.wave(), s.found(0), s.found(1)),
    STEP(s.shrinking()),
    STEP()}},
  {"rotation", {
    STEP(percent_of_holes(s), 100.0),
    STEP(s.picture().degrees),
    STEP(s.picture().degrees, s.picture().turns, s.error(0), s.error(1), s.error(2), s.error(3), s.error(4)),
    STEP(s.picture().turns, s.picture().degrees, s.error(0) + s.error(1))}},
  {"gamma", {
    STEP(s.in()[0], light_of(s.in()[0]) / 255, s.in().back(), light_of(s.in().back()) / 255),
    STEP(s.out()[32]),
    STEP(round(s.out(1)[0]), round(s.out(0)[0])),
    STEP(sum_of(s.out(1)) > sum_of(s.out(0)) ? Values{} : Values{NAN})}},
  {"thick-slices", {
    STEP(s.in()[0], s.in()[5], std::ranges::count(s.in(), s.in()[5]), s.window(1).size(), s.value()),
    STEP(5 - (std::ranges::max_element(s.values) - s.values.begin()), s.out()),
    STEP(s.picture().picture->slice_mm, s.methods[0].slices * s.picture().picture->slice_mm, s.methods[1].slices * s.picture().picture->slice_mm),
    STEP(1.25 * s.from[1] / s.to[1], s.from[1] / s.to[1]),
    STEP(s.peak(0), s.peak(1))}},
  {"practice", {
    STEP(s.in(), s.to[0], s.cell(), 2.5 * 7 / 4 - 0.5, s.in()[4]),
    STEP(s.in(), s.to[0], s.cell(), 3.5 / 2 - 0.5, 0.75, s.in()[1], 0.25, s.in()[2], 0.75 * s.in()[1] + 0.25 * s.in()[2]),
    STEP(Values{9 / 16.0, 3 / 16.0, 3 / 16.0, 1 / 16.0}, (9 * s.in()[0] + 3 * s.in()[1] + 3 * s.in()[2] + s.in()[3]) / 16),
    STEP(s.values[1], s.values[2], s.values[3], s.values[4], (9 * (s.values[2] + s.values[3]) - s.values[1] - s.values[4]) / 16,
         (s.values[2] + s.values[3]) / 2)}},
};
// clang-format on

// Words that are all digits: not "float16" or "16-bit", and none within a formula.
std::vector<std::string> numbers_in(const std::string& prose) {
  std::vector<std::string> numbers;
  const std::string outside = join(split(prose, '$') | std::views::stride(2), " ");
  for (std::string_view word : split(outside, ' ')) {
    word = word.substr(std::min(word.size(), word.find_first_not_of("[(*")));
    word = word.substr(0, word.find_last_not_of("]),.:;?*") + 1);
    if (parse_number(word) && word.find_first_of("0123456789") != std::string::npos)
      numbers.emplace_back(word);
  }
  return numbers;
}

void expect_claims(const LessonStep& step, const Exercise& exercise, const Claims& stated) {
  std::vector<std::string> mistakes;
  const FigureState board = finished(board_for(exercise, false));
  EXPECT_THAT(words_of(step, board).mistakes, IsEmpty());
  const Values computed = stated | std::views::join | std::ranges::to<Values>();
  const std::vector<std::string> written =
      numbers_in(with_quotes_filled(step.text + ' ' + step.answer, board, mistakes));
  ASSERT_EQ(written.size(), computed.size()) << join(written, " ") << " against " << join(computed, " ");
  for (std::size_t i = 0; i < written.size(); ++i) {
    const std::size_t point = written[i].find('.');
    const double slack =
        point == std::string::npos ? 1e-5 : 0.51 * std::pow(0.1, written[i].size() - point - 1);
    EXPECT_NEAR(*parse_number(written[i]), computed[i], slack) << "number " << i + 1;
  }
}

TEST(Lessons, StateOnlyNumbersThatTheKernelsGive) {
  std::size_t files = 0;
  for (const auto& file : std::filesystem::directory_iterator(project_folder() / "resources/lessons")) {
    const Json document = parse_json(file_bytes(file));
    const Lesson lesson = parse_lesson(JsonPlace(document));
    const Steps& steps = claims.at(file.path().stem());
    ASSERT_EQ(lesson.steps.size(), steps.size()) << lesson.title;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      SCOPED_TRACE(lesson.title + ": " + lesson.steps[i].title);
      for (Index seed = 0; seed <= (lesson.steps[i].examples ? 5 : 0); ++seed) {
        const Exercise exercise = example_of(lesson.steps[i], seed);
        expect_claims(lesson.steps[i], exercise, steps[i](Shown(exercise)));
      }
      EXPECT_THAT(lesson.steps[i].task, Not(IsEmpty()));
    }
    EXPECT_TRUE(
        std::ranges::any_of(lesson.steps, [](const LessonStep& step) { return !step.answer.empty(); }));
    EXPECT_TRUE(built_in_lesson(file.path().stem()) == lesson);
    ++files;
  }
  EXPECT_EQ(files, claims.size());
  EXPECT_EQ(files, lesson_names().size());
}

TEST(Lessons, GiveTheFormulasOfTheKernels) {
  using std::numbers::pi;
  const auto sinc = [](double x) { return std::sin(pi * x) / (pi * x); };
  constexpr double a = -0.5;
  const auto expect = [](const std::string& lesson, int step, const std::vector<std::string>& written,
                         const Kernel& kernel, const std::function<double(double)>& formula) {
    for (const std::string& part : written)
      EXPECT_THAT(built_in_lesson(lesson).steps.at(step).text, HasSubstr(part));
    for (int i = 0; i < 8 * kernel.radius; ++i)
      EXPECT_NEAR(kernel.weight((i + 0.5) / 8), formula((i + 0.5) / 8), 1e-9) << kernel.name;
  };
  expect("kernels", 1, {"$1 - |x|$"}, linear_kernel, [](double x) { return 1 - x; });
  expect("kernels", 2,
         {"$(a+2)|x|^3 - (a+3)x^2 + 1$", "$a(|x|-1)(|x|-2)^2$", "Voxscope and Pillow take $a = -0.5$"},
         cubic_kernel, [](double x) {
           return x < 1 ? (a + 2) * x * x * x - (a + 3) * x * x + 1 : a * (x - 1) * (x - 2) * (x - 2);
         });
  expect("kernels", 3, {R"($sinc(x) \cdot sinc(\frac{x}{3})$)"}, lanczos_kernel,
         [&](double x) { return sinc(x) * sinc(x / 3); });
  expect("splines", 0, {R"($\frac{2}{3} - x^2 + \frac{|x|^3}{2}$)", R"($\frac{(2-|x|)^3}{6}$)"},
         *bspline_kernel.basis,
         [](double x) { return x < 1 ? 2.0 / 3 - x * x + x * x * x / 2 : std::pow(2 - x, 3) / 6; });
}

TEST(Lessons, NearestInventsNoValueInATurnButLosesSome) {
  constexpr Index side = 64;
  Values numbered(side * side);
  std::ranges::iota(numbered, 1);
  const Tensor turned = turned_once(Tensor::of(DType::float32, {1, 1, 1, side, side}, numbered), 10,
                                    {Convention::nearest_exact});
  const Values middle = turned.slice(x_axis, {12, 52}).slice(y_axis, {12, 52}).values();
  EXPECT_THAT(middle, ::testing::Each(::testing::AnyOfArray(numbered)));
  EXPECT_LT(std::set(std::from_range, middle).size(), middle.size());
}

}  // namespace
}  // namespace voxscope::testing

// Every number in a lesson's text and answer, in order, against what the kernels compute for that step.

#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "core/base/text.h"
#include "ops/lessons/kernel_study.h"
#include "ops/lessons/lesson.h"
#include "ops/lessons/picture_result.h"
#include "ops/lessons/solution.h"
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
struct Shown : Exercise {
  Solution of(int method = 0) const { return solve(*this, methods.at(method)); }
  Values in(int method = 0) const { return picture ? picture_input(*this).values() : of(method).inputs; }
  Values out(int method = 0) const {
    return picture ? picture_result(*this, methods.at(method)).values() : of(method).outputs;
  }
  double peak(int method = 0) const { return std::ranges::max(out(method)); }
  double error(int method) const {
    return error_after_turns(picture_input(*this), picture_result(*this, methods.at(method)));
  }
  double x() const { return (*point)[0]; }
  double found(int method = 0) const { return value_at(*this, methods.at(method), x()); }
  Values taps() const { return weights_at(methods[0], x()).weights; }
  double gain(int method, double cycles) const { return frequency_response(methods.at(method), {cycles})[0]; }
  Index cell() const { return chosen->index[0]; }
  double value(int method = 0) const { return out(method)[flat_index(chosen->index, to)]; }
  double weight(std::size_t link) const { return of().links.at(link).weight; }
  double along_x(std::size_t tap) const { return of().resizing.maps()[0].weights(cell())[tap]; }
  double spacing(int method) const { return of(method).sample_at(0, 1) - of(method).sample_at(0, 0); }
  Span window(Index output) const { return of().resizing.maps()[0].taps(output); }
  double shrinking() const { return static_cast<double>(from[0]) / static_cast<double>(to[0]); }
  RowStatistics row() const { return statistics_of(*this); }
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
  Shown probe = shown;
  for (double more = 0;; more += 0.125) {
    probe.values.assign(shown.values.size(), value + more);
    if (probe.in(method)[0] > value) return probe.in(method)[0] - value;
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
  const Values middle =
      picture_result(shown, shown.methods[0]).slice(x_axis, {18, 78}).slice(y_axis, {18, 78}).values();
  return std::round(100.0 * static_cast<double>(std::ranges::count(middle, 0)) /
                    static_cast<double>(middle.size()));
}

double prefiltered(double value, double distance) {
  return value * bspline_kernel.prefilter->weight(distance);
}

// One of the step's values, if all are those of the kernel's prefilter.
double coefficient(const Shown& shown, Index distance) {
  for (Index i = 0; i < shown.from[0]; ++i) {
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
    STEP(s.from[0], *s.scale, s.out(0) == s.out(1) ? s.to[0] : -1),
    STEP(s.from[0], *s.scale, s.from[0] * *s.scale, s.to[0], s.spacing(0), s.spacing(1)),
    STEP(s.from[0], s.to[0], s.in()[0], s.out(0), s.out(1))}},
  {"aliasing", {
    STEP(common(s.out()) == 0 ? s.shrinking() : NAN),
    STEP(s.shift, common(s.out())),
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
    STEP(s.offset, s.row().variance, s.row().textbook_variance),
    STEP(s.from[0], statistics_median(s.values), s.row().kth)}},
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
    STEP(4.0, round([coarse = s] mutable { coarse.to = {128, 128, 1}; return coarse.peak(1); }()), 1 / s.shrinking(), round(s.peak(1)))}},
  {"splines", {
    STEP(s.taps()[0], s.taps()[1], s.taps()[2], s.values[3], s.found()),
    STEP(6.0, coefficient(s, 0), coefficient(s, 1), coefficient(s, 2) / coefficient(s, 1), round(1e3 * s.found()) / 1e3),
    STEP(s.taps()[13], s.taps()[12], std::ssize(s.taps())),
    STEP(s.out(0) == s.in() && s.out(1) != s.in() && s.out(2) == s.in() ? Values{} : Values{NAN})}},
  {"edges", {
    STEP(common({sample_value(s, s.methods[0], -2), sample_value(s, s.methods[0], -1), s.values[0]}), s.found()),
    STEP(s.found(0), s.found(1), s.found(2), s.found(3)),
    STEP(common(s.values), s.found(0), s.found(1)),
    STEP(s.out()[0])}},
  {"sampling", {
    STEP(*s.frequency, 1 / *s.frequency, 1.0 / 2),
    STEP(*s.frequency, 1 - *s.frequency, s.gain(0, *s.frequency), s.gain(0, 1 - *s.frequency)),
    STEP(*s.frequency, alias_of(*s.frequency)),
    STEP(0.5 / s.methods[1].width, *s.frequency, s.gain(1, *s.frequency), s.gain(0, *s.frequency)),
    STEP(s.shrinking()),
    STEP()}},
  {"rotation", {
    STEP(percent_of_holes(s), 100.0),
    STEP(s.degrees),
    STEP(s.degrees, s.turns, round(s.error(0)), round(s.error(1)), round(s.error(2)), round(s.error(3)), round(s.error(4))),
    STEP(s.turns, s.degrees, s.error(0) + s.error(1))}},
  {"gamma", {
    STEP(s.in()[0], light_of(s.in()[0]) / 255, s.in().back(), light_of(s.in().back()) / 255),
    STEP(s.out()[32]),
    STEP(round(s.out(1)[0]), round(s.out(0)[0])),
    STEP(sum_of(s.out(1)) > sum_of(s.out(0)) ? Values{} : Values{NAN})}},
  {"thick-slices", {
    STEP(s.in()[0], s.in()[5], std::ranges::count(s.in(), s.in()[5]), s.window(1).size(), s.value()),
    STEP(5 - (std::ranges::max_element(s.values) - s.values.begin()), s.out()),
    STEP(s.picture->slice_mm, s.methods[0].slices * s.picture->slice_mm, s.methods[1].slices * s.picture->slice_mm),
    STEP(1.25 * s.from[1] / s.to[1], s.from[1] / s.to[1]),
    STEP(s.peak(0), s.peak(1))}},
};
// clang-format on

// Words that are all digits: not "float16" or "16-bit".
std::vector<std::string> numbers_in(const std::string& prose) {
  std::vector<std::string> numbers;
  for (std::string_view word : split(prose, ' ')) {
    word = word.substr(std::min(word.size(), word.find_first_not_of("[(*")));
    word = word.substr(0, word.find_last_not_of("]),.:;?*") + 1);
    if (parse_number(word) && word.find_first_of("0123456789") != std::string::npos)
      numbers.emplace_back(word);
  }
  return numbers;
}

void expect_claims(const LessonStep& step, const Claims& stated) {
  const Values computed = stated | std::views::join | std::ranges::to<Values>();
  const std::vector<std::string> written = numbers_in(step.text + ' ' + step.answer);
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
      expect_claims(lesson.steps[i], steps[i]({lesson.steps[i].exercise}));
      EXPECT_THAT(lesson.steps[i].task, Not(IsEmpty()));
    }
    EXPECT_EQ(
        std::ranges::count_if(lesson.steps, [](const LessonStep& step) { return !step.answer.empty(); }), 1);
    ++files;
  }
  EXPECT_EQ(files, claims.size());
}

}  // namespace
}  // namespace voxscope::testing

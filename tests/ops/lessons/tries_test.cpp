// Does what each step's "Try it" says, and checks that it shows what the step promises.

#include <cmath>
#include <numeric>

#include "student.h"

namespace voxscope::testing {
namespace {

bool about(double found, double expected, double slack = 1e-3) {
  return std::abs(found - expected) <= slack;
}

double total(const Values& values) {
  return std::reduce(values.begin(), values.end());
}

double gap(const Student& s) {
  return std::abs(s["position"] - s["position of 2"]);
}

const PictureExercise& picture(const Student& s) {
  return *s.board().as<PictureExercise>();
}

Values levels(const Student& s, std::size_t method) {
  return s.board().prints.at(method).levels.values();
}

// How much neighbouring pixels differ. Print 0 is the input.
double detail(const Student& s, std::size_t print) {
  double sum = 0;
  for (const auto [left, right] : levels(s, print) | std::views::pairwise)
    sum += (left - right) * (left - right);
  return sum;
}

bool has_holes(const Student& s) {
  return std::ranges::contains(
      s.board().prints[1].levels.slice(x_axis, {24, 72}).slice(y_axis, {24, 72}).values(), 0);
}

bool magnifies(Student& s, double across, double down) {
  return picture(s.drag(0, across, down)).magnifier == Vec3{across, down};
}

Student& drag_in_cell(Student& s, const Vec3& to) {
  s.input.draw(laptop_figure, plain_look());
  const ink::CellCamera camera = s.input.targets().camera;
  s.input.press(camera.project(s.board().cell_point().value()));
  // Beyond the corner, as a hand does.
  s.input.drag(camera.project(to + 0.2 * (to - Vec3{0.5, 0.5, 0.5})));
  return s;
}

using Tries = std::vector<std::function<bool(Student&)>>;

// A comma puts an action before a comparison whose two sides both depend on it.
// clang-format off
#define TRY(...) [](Student& s) -> bool { return __VA_ARGS__; }
const std::map<std::string, Tries> tries{
  {"linear", {
    TRY(about(s.set("align_corners")["output at 1"], 10.0 / 3) && s.set("align_corners", "").output(1)["result"] == 2.5),
    TRY(s.set("Values", "4, 8").board().solutions[0].sum == "0.75 × 4 + 0.25 × 8 = 5"),
    TRY(s.output(1, 0).links() == 2 && s.output(0, 0).links() == 1),
    TRY(drag_in_cell(s, {1, 1, 1})["result"] == 70),
    TRY(s.set("Point", "0.75, 0.75, 0.75")["result"] < (10 + 80) / 2.0 && s.set("Point", "1, 1, 1")["result"] == 80)}},
  {"nearest", {
    TRY(s.set("Output size", "4").row("output") == Values{0, 10, 10, 5}),
    TRY((s.output(2), s["position"] < s["position of 2"]) && !std::ranges::contains(s.row("output"), 4)),
    TRY(s.type(4, 0, "0").type(3, 0, "9")["highest"] == 9 && s["highest of 2"] == 0),
    TRY(s.set("Output size", "12"), s.board().solutions[0].outputs == s.board().solutions[1].outputs)}},
  {"align-corners", {
    TRY(s.output(0)["position"] == -0.25 && s["position of 2"] == 0),
    TRY(gap(s.output(0)) == 0.25 && gap(s.set("Values", "0 0 9 0 0 0 0 0").set("Output size", "16").output(0)) == 0.25),
    TRY(s.set("Output size", "9").row("output of 2") == Values{0, 2, 4, 6, 8, 7, 6, 5, 4}),
    TRY((s.output(3, 3), s["result"] == s["result of 2"]) && (s.output(2, 2), s["result"] != s["result of 2"]))}},
  {"size-or-scale", {
    TRY(s.set("Values", "0, 10, 20, 30, 40"), s.row("output") != s.row("output of 2")),
    TRY(gap(s.output(1)) < 0.1 && gap(s.output(6)) > 0.3),
    TRY(s.set("Values", "100, 0, 0, 0, 0")["output"] == 25 && s["output of 2"] == 50)}},
  {"kernels", {
    TRY(s.set("Point", "3.49")["result"] == 9 && s.set("Point", "3.51")["result"] == 4),
    TRY(s.drag(0, 5.5 / 12).row("weights") == Values{1}),
    TRY(s.drag(0, 0.3)["position"] == 1.1 && about(total(s.row("weights")), 1)),
    TRY(s.drag(2, 0.5).board().focus == 2 && s.set("Fifth method", "B-spline").board().title(4) == "B-spline"),
    TRY(s.set("Values", "0, 0, -5, 10, 10, 0, 0, 0")["result of 2"] == 10 && s["result of 3"] > 11.25 && s["result of 4"] > 12.3),
    TRY(magnifies(s, 0.3, 0.8))}},
  {"ringing", {
    TRY(about(s.set("Point", "2.67")["result"], -0.74, 0.01)),
    TRY(s.type(3, 0, "5")["highest of 2"] < 10.4 && s["highest of 4"] < 10.6),
    TRY(magnifies(s, 0.5, 0.2) && (s.set("Picture", "house"), s["highest of 3"] > s["highest"])),
    TRY(picture(s.set("Spectrum")).spectrum)}},
  {"splines", {
    TRY(about(s.set("Point", "2")["result"], 1)),
    TRY(about(s.set("Point", "3")["result"], 0) && about(s.set("Point", "6")["result"], 0)),
    TRY(s.set("Fourth method", "Lanczos"), s["response of 4 at 0.25"] > s["response of 3 at 0.25"]),
    TRY((s.set("Output size", "384"), detail(s, 2) < detail(s, 1)) && detail(s, 1) < detail(s, 3))}},
  {"edges", {
    TRY(s.set("Point", "1.25").row("weights").size() == 4 && s.set("Method", "Lanczos").row("weights").size() == 6),
    TRY((s.drag(0, 1), s["result"] != s["result of 4"]) && (s.drag(0, 0.5), s["result"] == s["result of 3"]) && s["result of 2"] == s["result of 4"]),
    TRY(s.set("Method", "linear").set("Second method", "linear").set("Point", "0")["result of 2"] == 10 && s.set("Point", "-0.1")["result of 2"] < 10),
    TRY(s.drag(0, 0.01, 0.01)["circled"] == 0 && s.drag(0, 0.5, 0.03)["circled at 2"] > 200)}},
  {"aliasing", {
    TRY(s.set("Shift", "1")["lowest"] == 1 && s.set("Shift", "2")["highest"] == 0),
    TRY(about(s.set("anti-alias")["output at 5"], 1.0 / 3) && about(s.set("Shift", "2")["output at 5"], 1.0 / 3)),
    TRY(s.output(2, 2).links(0) == 1 && s.links(1) == 25),
    TRY(s.set("Output size", "24").set("Method", "nearest").board().solutions[0].outputs.size() == 24 * 24)}},
  {"sampling", {
    TRY(s.drag(2, 0.2)["response"] > 0.95 && s.drag(2, 0.4)["response"] < 0.5),
    TRY(s.set("Method", "linear")["response"] < 0.55 && s.set("Method", "B-spline")["response"] > 0.65),
    TRY(about(s.set("Frequency", "1.1")["alias"], 0.1) && s.set("Frequency", "1").row("input") == Values(12, 1)),
    TRY(s.set("Second method", "Lanczos")["response of 2"] < 0.02 && s.set("Frequency", "0.15")["response of 2"] > 0.95),
    TRY(picture(s.set("Picture", "house")).to == Index3{64, 64, 1} && detail(s, 1) > detail(s, 2)),
    TRY(s.set("View", "Kernel").board().title(0) == "nearest-exact" && s.board().title(1) == "linear" && s.board().title(2) == "Lanczos")}},
  {"rotation", {
    TRY(has_holes(s.set("Degrees", "45")) && !has_holes(s.set("Degrees", "90"))),
    TRY(magnifies(s, 0.5, 0.5)),
    TRY(magnifies(s, 0.3, 0.85) && picture(s.set("Spectrum")).spectrum && s.board().turns_made == 36),
    TRY((s.set("Degrees", "45").set("Turns", "8"), s["error"] > s["error of 2"]) && s["error of 2"] > 1)}},
  {"gamma", {
    TRY(about(light_of(levels(s, 0).back()), (light_of(levels(s, 0)[64]) + light_of(levels(s, 0)[128 + 64])) / 2, 1)),
    TRY(about(levels(s.set("blend light"), 1)[32], 187.5, 0.1) && about(levels(s.set("blend light", "").set("Method", "Lanczos"), 1)[32 * 65], 127.5, 1)),
    TRY(s.set("Picture", "house"), total(levels(s, 2)) > total(levels(s, 1))),
    TRY(s.drag(0, 0.16, 0.5), s["circled of 2"] > s["circled"])}},
  {"pooling", {
    TRY(s.type(3, 0, "1")["output of 2 at 1"] == 2),
    TRY(s.click({true, {1, 0, 0}}).links() == 2 && s.click({true, {2, 0, 0}}).links() == 1),
    TRY(s.set("Values", "0, 0, 9, 0, 0").row("output") == Values{0, 9, 0}),
    TRY(s.set("Output size", "4")["output of 2 at 1"] == 9)}},
  {"thick-slices", {
    TRY(about(s.set("Output size", "1")["highest"], 50)),
    TRY(s.set("Values", "40 40 40 40 100 100 40 40 40 40 40 40")["highest"] == 70),
    TRY((s.drag(0, 0.69, 0.5), s["circled"] > s["circled of 2"]) && picture(s.set("Slice", "60")).picture->slice == 60),
    TRY(picture(s.set("Plane", "sagittal")).from == Index3{192, 160, 1} && picture(s).to == Index3{192, 20, 1}),
    TRY(s.set("Method", "Lanczos")["highest"] < 60 && s.set("Method", "max pooling")["highest"] < 60)}},
  {"gradients", {
    TRY(s.type(2, 0, "4").row("input") == Values{7, 5}),
    TRY((s.set("align_corners"), s["input at 0"] != s["input at 1"]) && about(total(s.row("input")), 6)),
    TRY(s.set("anti-alias")["lowest"] > 0),
    TRY(s.set("Input size", "3").row("input") == Values{2, 2, 2})}},
  {"labels", {
    TRY(s.type(0, 0, "9")["highest"] == 9 && s["false-labels"] == 0),
    TRY(s.set("Values", "1, 1, 2, 2")["false-labels"] == 0),
    TRY(s.set("Method", "average pooling")["false-labels"] == 0 && s.set("Method", "max pooling")["false-labels"] == 0),
    TRY(s.type(2, 2, "0")["lowest of 2"] == 1),
    TRY(s.output(5, 4).board().solutions[0].sum.contains("for label 5")),
    TRY(s.output(5, 4).board().solutions[0].sum.contains("inside label") && s.board().solutions[1].sum.contains("for label"))}},
  {"variance-and-rank", {
    TRY(s.set("Rank k", "1")["kth"] == 1 && s.set("Rank k", "5")["kth"] == 5),
    TRY(s.set("Values", "100, 1, 100, 3, 2")["kth"] == 3 && s.set("Values", "100, 1, 100, 100, 2")["kth"] == 100),
    TRY(s.set("Offset", "100")["textbook-variance"] == 2.5 && std::ranges::any_of(std::views::iota(1, 100), [&](int thousands) {
      return s.set("Offset", text("{}000", thousands))["textbook-variance"] < 0; })),
    TRY(s.set("Rank k", "4")["kth"] == 7)}},
  {"precision", {
    TRY(s.set("Values", "0, 1"), s.row("output") == s.row("output of 2")),
    TRY(s.set("Values", "255, 256, 257").row("input of 2") == Values{255, 256, 256}),
    TRY(s.type(1, 0, "65504")["highest"] == 65504),
    TRY(s.set("Values", "1e-5, 2e-5")["lowest"] > 0)}},
  {"practice", {
    TRY(s.set("Method", "nearest"), s["result"] == s["input at 3"]),
    TRY(s.output(4)["result"] == 18),
    TRY(s.output(2, 2).row("weights") == Values{0.0625, 0.1875, 0.1875, 0.5625}),
    TRY(s.set("Values", "1 3 5 7 9 11"), about(s["result"], s["result of 2"]))}},
};
// clang-format on

TEST(Lessons, EachThingToTryWorks) {
  for (const std::string& name : lesson_names()) {
    const Lesson lesson = built_in_lesson(name);
    ASSERT_EQ(tries.at(name).size(), lesson.steps.size()) << name;
    for (std::size_t step = 0; step < lesson.steps.size(); ++step) {
      SCOPED_TRACE(text("{} {}: {}", name, step + 1, lesson.steps[step].task));
      Student student(lesson, step);
      EXPECT_TRUE(tries.at(name)[step](student)) << student.board().spoken();
    }
  }
}

}  // namespace
}  // namespace voxscope::testing

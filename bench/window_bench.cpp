// Drives the real window on a volume of 512 x 512 x 300 int16. Each figure is a median or a worst case over
// one run, reported as the run's time.

#include <benchmark/benchmark.h>

#include <QSlider>
#include <QTemporaryDir>
#include <algorithm>
#include <chrono>

#include "app/gui/lesson_window.h"
#include "ops/sources/phantom.h"
#include "tests/gui_support/driver.h"
#include "widgets/lessons/painter.h"

namespace voxscope::bench {
namespace {

using Clock = std::chrono::steady_clock;
using Figures = std::map<std::string, double>;
using testing::Driver;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// The longest that the event loop leaves a 1 ms timer waiting during `work`.
double longest_stall(const std::function<void()>& work) {
  double longest = 0;
  Clock::time_point last = Clock::now();
  QTimer tick;
  tick.setTimerType(Qt::PreciseTimer);
  tick.callOnTimeout([&] { longest = std::max(longest, seconds_since(std::exchange(last, Clock::now()))); });
  tick.start(1);
  work();
  return longest;
}

// The median seconds of a step until its slices are computed, and until they are repainted.
std::pair<double, double> measure_slider(const Driver& user) {
  auto& slider = dynamic_cast<QSlider&>(*user.find("Spacing slider"));
  std::vector<double> computed;
  std::vector<double> repainted;
  slider.setSliderDown(true);
  for (int step = 0; step < 31; ++step) {
    const Clock::time_point start = Clock::now();
    slider.setValue(slider.value() + 1);
    user.wait_for_scene();
    repainted.push_back(seconds_since(start));
    computed.push_back(user.session().scene().compute_time.count() / 1000);
  }
  slider.setSliderDown(false);
  user.wait_until_idle();
  return {median(computed), median(repainted)};
}

// A smooth field of a few millimetres, on a coarser grid than the scan's.
Image gentle_warp() {
  ImageInfo info = head_phantom({128, 128, 75})->info();
  info.channels = 3;
  info.dtype = DType::float32;
  info.meaning = {.components = Components::vector, .basis = lps_basis};
  const Tensor voxels(info.dtype, info.shape());
  for (Index i = 0; i < voxels.count(); ++i)
    voxels.data<float>()[i] =
        3 * std::sin(static_cast<float>(i % 128) / 15 + static_cast<float>(i / 128 % 128) / 20);
  return {info, voxels};
}

void measure_costly_steps(const Driver& user, const std::filesystem::path& folder, Figures& figures) {
  const auto measure = [&](const std::string& name) {
    user.type("Spacing", "0.5");
    user.wait_for_scene();
    figures["stall_filtering"] = std::max(
        figures["stall_filtering"], longest_stall([&] { figures[name] = measure_slider(user).second; }));
  };
  user.choose("Method", "bspline");
  measure("slider_bspline");
  user.choose("Method", "auto");
  user.click("Every method");
  measure("slider_methods");
  user.click("After");
  write_image(*array_source(gentle_warp()), folder / "warp.nii");
  user.answer({Driver::with_button("Use as a transform")});
  user.drop({folder / "warp.nii"});
  measure("slider_warp");
  user.click("Remove transform");
}

// The median seconds from a move of the pointer until all three slices are repainted.
double measure_turning(const Driver& user) {
  user.add_filter("rotate");
  user.wait_until_idle();
  QWidget* view = user.view(coronal_view);
  QPoint at(view->width() - 30, view->height() / 2);
  std::vector<double> times;
  QTest::mousePress(view, Qt::LeftButton, {}, at);
  for (int step = 0; step < 31; ++step) {
    const Clock::time_point start = Clock::now();
    Driver::move(view, at += QPoint(0, 2), Qt::LeftButton);
    user.wait_for_scene();
    times.push_back(seconds_since(start));
  }
  QTest::mouseRelease(view, Qt::LeftButton, {}, at);
  for (int undo = 0; undo < 2; ++undo) user.click("Undo");
  user.wait_until_idle();
  return median(times);
}

const std::vector<std::string> added_filters{"reorient",  "crop",    "pad",    "threshold", "clip",
                                             "normalize", "rescale", "pool",   "median",    "MIP",
                                             "variance",  "select",  "smooth", "mean"};

// From choosing each filter until the views show its result.
void measure_adding(const Driver& user, const std::string& prefix, Figures& figures) {
  for (const std::string& filter : added_filters) {
    user.wait_until_idle();
    user.click("Add filter");
    const Clock::time_point start = Clock::now();
    user.type("Find a filter", QString::fromStdString(filter));
    user.wait_for_scene();
    figures[prefix + filter] = seconds_since(start);
    user.click("Undo");
  }
  user.wait_until_idle();
}

// Through every step of every lesson, with an edit and a click in each, a drag where there is a point, and
// every turn of a picture.
void measure_lessons(const Driver& user, Figures& figures) {
  gui::LessonWindow& lessons = user.window().show_lessons();
  auto& figure = dynamic_cast<FigureView&>(*user.find("Figure"));
  const ink::Targets& targets = figure.input().targets();
  std::vector<double> times;
  const auto time = [&](const std::function<void()>& change) {
    const Clock::time_point start = Clock::now();
    change();
    user.wait_for([] { return true; });
    times.push_back(seconds_since(start));
  };
  user.activate(&lessons);
  while (user.action("Next")->isEnabled()) {
    time([&] { user.action("Next")->trigger(); });
    // The window waits between turns, so each is timed by how long it holds up the others.
    if (!lessons.is_idle())
      times.push_back(longest_stall([&] { user.wait_for([&] { return lessons.is_idle(); }); }));
    const std::optional<Vec3> point = lessons.lesson_session().board().cell_point();
    if (point || !targets.handles.empty()) {
      QPoint at = qt(point ? targets.camera.project(*point) : targets.handles[0].area.centre()).toPoint();
      QTest::mousePress(&figure, Qt::LeftButton, {}, at);
      for (int step = 0; step < 10; ++step)
        time([&] { Driver::move(&figure, at += QPoint(4, 2), Qt::LeftButton); });
      QTest::mouseRelease(&figure, Qt::LeftButton, {}, at);
    }
    time([&] { figure.input().choose_neighbour(1); });
    if (!user.all("align_corners").empty()) time([&] { user.click("align_corners"); });
  }
  figures["lesson_median"] = median(times);
  figures["lesson_slowest"] = std::ranges::max(times);
}

Figures measure_window() {
  const QTemporaryDir folder;
  const std::filesystem::path path = folder.path().toStdString();
  write_image(*head_phantom({512, 512, 300}), path / "scan.nii.gz");
  write_image(*head_phantom({24, 24, 16}), path / "small.nii");
  Driver user;
  Figures figures;
  user.drop({path / "small.nii"});
  measure_adding(user, "small_", figures);
  user.restart({});
  user.wait_until_idle();
  figures["stall_loading"] = longest_stall([&] { user.drop({path / "scan.nii.gz"}); });
  measure_adding(user, "large_", figures);
  figures["turn"] = measure_turning(user);
  figures["stall_filtering"] = longest_stall(
      [&] { std::tie(figures["slider_to_slices"], figures["slider_to_repaint"]) = measure_slider(user); });
  measure_costly_steps(user, path, figures);

  const auto start_saving = [&] {
    user.answer({Driver::with_file(path / "result.nii.gz")});
    user.action("Save result")->trigger();
  };
  start_saving();
  figures["stall_saving"] = longest_stall([&] { user.wait_until_idle(); });

  user.type("Spacing", "0.25");
  user.wait_until_idle();
  start_saving();
  user.wait_for([&] { return user.text("activity").startsWith("Saving"); });
  const Clock::time_point start = Clock::now();
  user.click("Cancel");
  user.wait_for([&] { return !user.window().is_working_on_files(); });
  figures["cancel_to_idle"] = seconds_since(start);
  measure_lessons(user, figures);
  return figures;
}

const bool registered = [] {
  std::vector<std::string> names{"slider_to_slices", "slider_to_repaint", "slider_bspline",  "slider_warp",
                                 "slider_methods",   "stall_loading",     "stall_filtering", "stall_saving",
                                 "cancel_to_idle",   "lesson_median",     "lesson_slowest",  "turn"};
  for (const std::string& filter : added_filters)
    names.append_range(std::array{"small_" + filter, "large_" + filter});
  for (const std::string& name : names) {
    const auto report = [name](benchmark::State& state) {
      if (qEnvironmentVariableIsEmpty("DISPLAY")) return state.SkipWithMessage("there is no display");
      static const Figures figures = measure_window();
      while (state.KeepRunning()) state.SetIterationTime(figures.at(name));
    };
    const bool adds = name.starts_with("small_") || name.starts_with("large_");
    benchmark::RegisterBenchmark((adds ? "adding/" : "window/") + name + "/voxscope", report)
        ->Iterations(1)
        ->UseManualTime()
        ->Unit(benchmark::kMillisecond);
  }
  return true;
}();

}  // namespace
}  // namespace voxscope::bench

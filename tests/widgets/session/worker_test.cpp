#include "widgets/session/worker.h"

#include <QCoreApplication>
#include <thread>

#include "core/data/error.h"
#include "core/pipeline/evaluator.h"
#include "ops/filters/filters.h"
#include "ops/sources/phantom.h"
#include "tests/filter_support/filters.h"

namespace voxscope::testing {
namespace {

class Workers : public ::testing::Test {
 protected:
  static void run_until(const std::function<bool()>& done) {
    while (!done()) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
  }

  int count = 0;
  QCoreApplication application{count, nullptr};
  std::vector<std::string> log;
  Worker first{[this](const std::string& message) { log.push_back(message); }};
  Worker second{[this](const std::string& message) { log.push_back(message); }};
};

TEST_F(Workers, FinishInOrderUnlessCancelled) {
  const auto noting = [this](const std::string& word) {
    return [=, this](const Context&) { return [=, this] { log.push_back(word); }; };
  };
  first.enqueue("", [&](const Context& context) {
    while (!context.stop.stop_requested()) std::this_thread::yield();
    return noting("stopped")(context);
  });
  first.enqueue("", noting("waiting"));
  first.replace("", noting("a"), 0);
  first.enqueue("", [](const Context&) -> Worker::Finish { fail(ErrorCode::bad_file, "b"); });
  first.enqueue("", noting("c"));
  run_until([&] { return !first.busy(); });
  first.wind_up([&] { log.emplace_back("last"); });
  EXPECT_THAT(log, ElementsAre("a", "b", "c", "last"));
}

// As the preview and the measurer do while a slider is dragged to and fro.
TEST_F(Workers, ShareAnEvaluatorAndGetWhatEachWouldAlone) {
  const Image head = materialize(*head_phantom({40, 48, 40}));
  const SourcePtr input = array_source(head);
  Evaluator evaluator(1 << 20);
  int finished = 0;
  for (const double spacing : {3, 7, 4, 3, 9, 7, 4, 3}) {
    const Given settings{{"spacing", Numbers{spacing}}};
    const Tensor alone = filtered("resample", head, settings).voxels;
    const Worker::Job job = [&, settings, alone](const Context& context) {
      const SourcePtr result = evaluator.apply({&filter_named("resample"), {settings}}, input, context).image;
      return [&, alone, voxels = evaluator.read(*result, result->info().region(), context)] {
        EXPECT_TRUE(same_bits(voxels, alone));
        ++finished;
      };
    };
    first.enqueue("", job);
    second.replace("", job, 0);
  }
  run_until([&] { return !first.busy() && !second.busy(); });
  EXPECT_EQ(finished, 8 + 1);
  EXPECT_THAT(log, IsEmpty());
}

}  // namespace
}  // namespace voxscope::testing

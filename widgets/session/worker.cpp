#include "widgets/session/worker.h"

#include <algorithm>
#include <utility>

#include "core/base/hand_over.h"
#include "core/base/platform/process.h"

namespace voxscope {
namespace {

// Work for another thread's event queue. Moving it there is the last that the sender does to it.
class Posted {
 public:
  explicit Posted(std::function<void()> work) : work_(std::move(work)) {}
  Posted(Posted&& sent) noexcept : work_(std::move(sent.work_)) { hand_over(this); }
  ~Posted() { take_over(this); }

  void operator()() const {
    take_over(this);
    work_();
  }

 private:
  std::function<void()> work_;
};

void post(QObject& receiver, std::function<void()> work, Qt::ConnectionType type = Qt::QueuedConnection) {
  QMetaObject::invokeMethod(&receiver, Posted(std::move(work)), type);
}

}  // namespace

Worker::Worker(std::function<void(const std::string&)> on_error, std::shared_ptr<Resources> resources,
               Priority priority)
    : on_error_(std::move(on_error)), resources_(std::move(resources)) {
  on_own_thread_.moveToThread(&thread_);
  thread_.start();
  delay_.setSingleShot(true);
  delay_.callOnTimeout([this] { std::exchange(delayed_, {})(); });
  // Qt's thread priorities do nothing under Linux's usual scheduler.
  if (priority == Priority::background) post(on_own_thread_, platform::lower_thread_priority);
}

Worker::~Worker() {
  cancel();
  thread_.quit();
  thread_.wait();
}

bool Worker::is_writing() const {
  return (running_ && effect_ == Effect::writes) ||
         std::ranges::contains(waiting_, Effect::writes, &Waiting::effect);
}

void Worker::enqueue(const std::string& title, Job job, Effect effect) {
  waiting_.emplace_back(title, std::move(job), effect);
  start_next();
}

void Worker::replace(const std::string& title, Job job, int patience_ms) {
  waiting_.clear();
  if (running_ms() >= patience_ms) stop_.request_stop();
  enqueue(title, std::move(job));
}

void Worker::restart_after(int delay_ms, std::function<void()> start) {
  cancel();
  delayed_ = std::move(start);
  delay_.start(delay_ms);
}

void Worker::cancel() {
  delay_.stop();
  waiting_.clear();
  stop_.request_stop();
}

void Worker::wind_up(const std::function<void()>& last) {
  cancel();
  const auto work = [this, last] {
    last();
    hand_over(this);
  };
  post(on_own_thread_, work, Qt::BlockingQueuedConnection);
  take_over(this);
}

void Worker::start_next() {
  if (running_ || waiting_.empty()) return;
  auto [title, job, effect] = std::move(waiting_.front());
  waiting_.pop_front();
  running_ = true;
  title_ = title;
  effect_ = effect;
  progress_ = -1;
  stop_ = {};
  started_.start();
  post(on_own_thread_, [this, job, stop = stop_.get_token()] {
    post(on_gui_thread_, [this, stop, finish = run(job, stop)] {
      running_ = false;
      start_next();
      if (!stop.stop_requested()) finish();
    });
  });
}

Worker::Finish Worker::run(const Job& job, const std::stop_token& stop) {
  try {
    return job(
        {.stop = stop, .progress = [this](double done) { progress_ = done; }, .resources = resources_});
  } catch (const std::exception& error) {
    return [this, message = std::string(error.what())] { on_error_(message); };
  }
}

}  // namespace voxscope

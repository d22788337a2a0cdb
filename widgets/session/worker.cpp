#include "widgets/session/worker.h"

#include <sys/resource.h>
#include <unistd.h>

#include <utility>

namespace voxscope {

Worker::Worker(std::function<void(const std::string&)> on_error, Priority priority)
    : on_error_(std::move(on_error)) {
  on_own_thread_.moveToThread(&thread_);
  thread_.start();
  // Qt's thread priorities do nothing under Linux's usual scheduler.
  if (priority == Priority::background)
    QMetaObject::invokeMethod(&on_own_thread_, [] { setpriority(PRIO_PROCESS, gettid(), 10); });
}

Worker::~Worker() {
  cancel();
  thread_.quit();
  thread_.wait();
}

void Worker::enqueue(const std::string& title, Job job) {
  waiting_.emplace_back(title, std::move(job));
  start_next();
}

void Worker::replace(const std::string& title, Job job, int patience_ms) {
  waiting_.clear();
  if (running_ms() >= patience_ms) stop_.request_stop();
  enqueue(title, std::move(job));
}

void Worker::cancel() {
  waiting_.clear();
  stop_.request_stop();
}

void Worker::wind_up(const std::function<void()>& last) {
  cancel();
  QMetaObject::invokeMethod(&on_own_thread_, last, Qt::BlockingQueuedConnection);
}

void Worker::start_next() {
  if (running_ || waiting_.empty()) return;
  auto [title, job] = std::move(waiting_.front());
  waiting_.pop_front();
  running_ = true;
  title_ = title;
  progress_ = -1;
  stop_ = {};
  started_.start();
  QMetaObject::invokeMethod(&on_own_thread_, [this, job, stop = stop_.get_token()] {
    QMetaObject::invokeMethod(&on_gui_thread_, [this, stop, finish = run(job, stop)] {
      running_ = false;
      start_next();
      if (!stop.stop_requested()) finish();
    });
  });
}

Worker::Finish Worker::run(const Job& job, const std::stop_token& stop) {
  try {
    return job({.stop = stop, .progress = [this](double done) { progress_ = done; }});
  } catch (const std::exception& error) {
    return [this, message = std::string(error.what())] { on_error_(message); };
  }
}

}  // namespace voxscope

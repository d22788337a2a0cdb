#pragma once

#include <QElapsedTimer>
#include <QObject>
#include <QThread>
#include <QTimer>
#include <deque>
#include <functional>
#include <string>

#include "core/data/context.h"

namespace voxscope {

/// Runs jobs one at a time on a thread of its own. Every method is for the GUI thread.
class Worker {
 public:
  /// Runs on the GUI thread, unless the job was cancelled.
  using Finish = std::function<void()>;
  /// Runs on the worker's thread, so it must hold copies of all that it reads.
  using Job = std::function<Finish(const Context&)>;

  enum class Priority { normal, background };
  /// What is lost if a job is stopped.
  enum class Effect { none, writes };

  explicit Worker(std::function<void(const std::string&)> on_error, std::shared_ptr<Resources> resources = {},
                  Priority priority = Priority::normal);
  /// Stops the running job and waits for it.
  ~Worker();

  void enqueue(const std::string& title, Job job, Effect effect = Effect::none);
  /// Takes the place of any waiting job. The running one may finish if it is younger than `patience_ms`, so
  /// that a drag still gives pictures.
  void replace(const std::string& title, Job job, int patience_ms);
  /// Cancels, and calls `start` once nothing has been cancelled for so long.
  void restart_after(int delay_ms, std::function<void()> start);
  void cancel();
  /// Cancels, and then waits for `last` to run on the worker's thread.
  void wind_up(const std::function<void()>& last);

  bool busy() const { return running_; }
  /// Whether it is busy, or waits to restart.
  bool has_work() const { return running_ || delay_.isActive(); }
  /// Whether the running job, or one that waits, saves a file.
  bool is_writing() const;
  const std::string& title() const { return title_; }
  qint64 running_ms() const { return running_ ? started_.elapsed() : 0; }
  /// From 0 to 1, or negative if the job has not said.
  double progress() const { return progress_; }

 private:
  struct Waiting {
    std::string title;
    Job job;
    Effect effect;
  };

  void start_next();
  Finish run(const Job& job, const std::stop_token& stop);

  std::function<void(const std::string&)> on_error_;
  std::shared_ptr<Resources> resources_;
  std::deque<Waiting> waiting_;
  Effect effect_ = Effect::none;
  bool running_ = false;
  std::string title_;
  QElapsedTimer started_;
  std::stop_source stop_;
  std::atomic<double> progress_ = -1;
  QTimer delay_;
  std::function<void()> delayed_;
  QThread thread_;
  QObject on_gui_thread_;
  QObject on_own_thread_;
};

}  // namespace voxscope

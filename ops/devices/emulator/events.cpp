// An event marks a place in a stream. Waiting for it runs the stream that far, and no further.

#include <chrono>
#include <optional>

#include "ops/devices/emulator/machine.h"

using namespace voxscope::emulator;

namespace {

struct Mark {
  std::weak_ptr<Stream> stream;
  /// How many of the stream's tasks have ended once it is reached.
  int64_t place = 0;
  std::optional<std::chrono::steady_clock::time_point> reached;

  void wait() const {
    if (const auto live = stream.lock()) live->run_until(place);
  }
};

struct Event : Object {
  /// The latest. Null until it is recorded.
  std::shared_ptr<Mark> mark;
};

std::shared_ptr<Event> event_at(aclrtEvent handle) {
  require_context();
  return object_at<Event>(handle, ACL_ERROR_RT_PARAM_INVALID, "event");
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)

aclError aclrtCreateEvent(aclrtEvent* event) {
  return guarded([&] {
    require_context();
    aclrtEvent& handle = result_at(event);
    fail_if_asked("event", ACL_ERROR_INTERNAL_ERROR);
    handle = add_object(std::make_shared<Event>());
  });
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t /*flags*/) {
  return aclrtCreateEvent(event);
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t /*flags*/) {
  return aclrtCreateEvent(event);
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  return guarded([&] {
    event_at(event);
    objects().erase(event);
  });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return guarded([&] {
    const auto recorded = event_at(event);
    const auto queued = stream_at(stream);
    fail_if_asked("event", ACL_ERROR_INTERNAL_ERROR);
    recorded->mark = std::make_shared<Mark>(queued, queued->launched() + 1);
    queued->queue.emplace_back([mark = recorded->mark] { mark->reached = std::chrono::steady_clock::now(); });
  });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
  return guarded([&] {
    stream_at(stream);
    event_at(event)->mark = nullptr;
  });
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  return guarded([&] {
    const auto mark = event_at(event)->mark;
    const bool pending = mark && !mark->reached;
    result_at(status) = pending ? ACL_EVENT_RECORDED_STATUS_NOT_READY : ACL_EVENT_RECORDED_STATUS_COMPLETE;
    // Each question moves the stream on by a task, so that a loop of them ends.
    if (const auto stream = pending ? mark->stream.lock() : nullptr)
      stream->run_until(std::min(stream->ended + 1, mark->place));
  });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return guarded([&] {
    if (const auto mark = event_at(event)->mark) mark->wait();
  });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return guarded([&] {
    const auto waiting = stream_at(stream);
    if (const auto mark = event_at(event)->mark) waiting->queue.emplace_back([mark] { mark->wait(); });
  });
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) {
  return guarded([&] {
    const auto time_of = [](aclrtEvent event) {
      const auto mark = event_at(event)->mark;
      if (!mark || !mark->reached)
        refuse(ACL_ERROR_RT_PARAM_INVALID, "an event has not been reached; synchronise first");
      return *mark->reached;
    };
    result_at(milliseconds) = std::chrono::duration<float, std::milli>(time_of(end) - time_of(start)).count();
  });
}

// NOLINTEND(readability-identifier-naming)

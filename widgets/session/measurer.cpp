#include "widgets/session/measurer.h"

#include <utility>

#include "core/data/error.h"

namespace voxscope {

Measurer::Measurer(Session& session)
    : session_(session), worker_(session.error_handler(), session.resources(), Worker::Priority::background) {
  delay_.setSingleShot(true);
  delay_.setInterval(200);
  delay_.callOnTimeout([this] { measure(); });
  QObject::connect(&session, &Session::results_changed, &delay_, [this] {
    reports_.clear();
    restart();
  });
  QObject::connect(&session, &Session::layers_changed, &delay_, [this] {
    std::vector<LayerId> subjects{session_.selected() != nullptr ? session_.selected()->id : no_layer};
    for (const Layer& layer : session_.layers()) {
      if (layer.display.visible) subjects.push_back(layer.id);
    }
    if (std::exchange(subjects_, subjects) != subjects) restart();
  });
}

void Measurer::want_statistics(bool wanted) {
  if (std::exchange(statistics_wanted_, wanted) != wanted && wanted) restart();
}

void Measurer::restart() {
  worker_.cancel();
  costs_.clear();
  statistics_.reset();
  statistics_note_.clear();
  delay_.start();
  notify();
}

void Measurer::measure() {
  const ShownLayer* selected = session_.shown_selection();
  if (selected == nullptr) return;
  worker_.enqueue("Timing the steps", [this, result = selected->result](const Context& context) {
    return [this, costs = estimate_costs(result, context)] {
      costs_ = costs;
      notify();
    };
  });
  for (const ShownLayer& shown : session_.frame().layers) {
    if (reports_.contains(shown.layer().id)) continue;
    worker_.enqueue("Checking " + shown.layer().name(),
                    [this, result = shown.result](const Context& context) {
                      return [this, id = result.layer.id, report = report_of(result, context)] {
                        if (report) reports_.emplace(id, *report);
                        notify();
                      };
                    });
  }
  if (statistics_wanted_) measure_statistics(selected->result);
}

void Measurer::measure_statistics(const LayerResult& selected) {
  std::optional<LayerResult> labels;
  for (const ShownLayer& shown : session_.frame().layers) {
    const bool preferred =
        shown.layer().id == selected.layer.id || (!labels && shown.layer().display.visible);
    if (shown.sides[after_side].paint.labels && preferred) labels = shown.result;
  }
  worker_.enqueue("Measuring " + selected.layer.name(),
                  [this, selected, labels, evaluator = session_.evaluator()](const Context& context) {
                    std::optional<Table> table;
                    std::string note = selected.error;
                    try {
                      if (note.empty())
                        table = statistics_of(selected, labels ? &*labels : nullptr, *evaluator, context);
                    } catch (const Error& error) {
                      note = error.what();
                    }
                    return [this, table, note = selected.layer.name() + (note.empty() ? "" : ": " + note)] {
                      statistics_ = table;
                      statistics_note_ = note;
                      notify();
                    };
                  });
}

void Measurer::notify() const {
  for (const auto& listener : listeners_) listener();
}

}  // namespace voxscope

#include "widgets/session/measurer.h"

#include <utility>

#include "core/data/error.h"

namespace voxscope {
namespace {

ShownStatistics measured(const LayerResult& values, const std::optional<LayerResult>& labels,
                         bool with_histograms, Evaluator& evaluator, const Context& context) {
  ShownStatistics shown{values.layer.name(), values.image()->info().meaning.unit};
  try {
    if (!values.error.empty()) return {shown.note + ": " + values.error};
    const auto [table, notices] = statistics_of(values, labels ? &*labels : nullptr, evaluator, context);
    std::tie(shown.table, shown.notices) = std::tie(table, notices);
    shown.has_structures =
        labels && labels->layer.id != values.layer.id && std::ranges::none_of(values.steps, measures);
    if (!shown.unit.empty()) shown.note += " in " + shown.unit;
    if (!shown.has_structures) return shown;
    shown.note += ", by " + labels->layer.name();
    if (with_histograms) std::tie(shown.histograms, shown.colours) = histograms_of(values, *labels, context);
    return shown;
  } catch (const Error& error) {
    context.check_stop();
    return {shown.note + ": " + error.what()};
  }
}

}  // namespace

Measurer::Measurer(Session& session)
    : session_(session), worker_(session.error_handler(), session.resources(), Worker::Priority::background) {
  QObject::connect(&session, &Session::results_changed, &receiver_, [this] {
    reports_.clear();
    restart();
  });
  QObject::connect(&session, &Session::layers_changed, &receiver_, [this] {
    std::vector<LayerId> subjects{session_.selected() != nullptr ? session_.selected()->id : no_layer};
    for (const Layer& layer : session_.layers()) {
      if (layer.display.visible) subjects.push_back(layer.id);
      if (layer.source->info().kind == Kind::labels)
        subjects.append_range(std::array{layer.display.frame, layer.display.channel});
    }
    if (std::exchange(subjects_, subjects) != subjects) restart();
  });
}

void Measurer::want_statistics(bool wanted) {
  if (std::exchange(statistics_wanted_, wanted) != wanted && wanted) restart();
}

void Measurer::want_histograms(bool wanted) {
  histograms_wanted_ = wanted;
  restart();
}

void Measurer::restart() {
  costs_.clear();
  labels_.clear();
  statistics_ = {};
  worker_.restart_after(200, [this] { measure(); });
  notify();
}

void Measurer::measure() {
  const ShownLayer* selected = session_.shown_selection();
  if (selected == nullptr) return;
  if (selected->has_labels()) list_labels(selected->result);
  worker_.enqueue("Timing the steps", [this, result = selected->result](const Context& context) {
    return [this, costs = estimate_costs(result, context)] {
      costs_ = costs;
      notify();
    };
  });
  for (const ShownLayer& shown : session_.scene().layers) {
    if (shown.has_labels() && &shown != selected) list_labels(shown.result);
    if (reports_.contains(shown.layer().id)) continue;
    worker_.enqueue("Checking " + shown.layer().name(),
                    [this, result = shown.result](const Context& context) {
                      return [this, id = result.layer.id, report = report_of(result, context)] {
                        if (report) reports_.emplace(id, *report);
                        notify();
                      };
                    });
  }
  if (statistics_wanted_) measure_statistics(selected->layer().id);
}

LabelIndex Measurer::labels_of(LayerId layer) const {
  const auto found = labels_.find(layer);
  return found == labels_.end() ? nullptr : found->second;
}

void Measurer::list_labels(const LayerResult& result) {
  worker_.enqueue("Listing the labels", [this, result, cache = label_cache_](const Context& context) {
    return [this, id = result.layer.id, index = index_labels(result, *cache, context)] {
      labels_[id] = index;
      notify();
    };
  });
}

// The mean of a label's own number says nothing, so a label map measures the image beneath it.
void Measurer::measure_statistics(LayerId chosen) {
  const Scene& scene = session_.scene();
  const ShownLayer* values = scene.topmost(false, chosen);
  if (values == nullptr || std::ranges::any_of(scene.find(chosen)->result.steps, measures))
    values = scene.find(chosen);
  const ShownLayer* regions = scene.topmost(true, chosen);
  const LayerResult& selected = values->result;
  const std::optional<LayerResult> labels =
      regions != nullptr ? std::optional(regions->result) : std::nullopt;
  worker_.enqueue("Measuring " + selected.layer.name(),
                  [this, selected, labels, curves = histograms_wanted_,
                   evaluator = session_.evaluator()](const Context& context) {
                    return [this, shown = measured(selected, labels, curves, *evaluator, context)] {
                      statistics_ = shown;
                      notify();
                    };
                  });
}

void Measurer::notify() const {
  for (const auto& listener : listeners_) listener();
}

}  // namespace voxscope

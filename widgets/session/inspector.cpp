#include "widgets/session/inspector.h"

#include <nlohmann/json.hpp>

#include "app/library/comparing/comparing.h"
#include "core/data/error.h"

namespace voxscope {

Inspector::Inspector(Session& session)
    : session_(session), worker_(session.error_handler(), session.resources(), Worker::Priority::background) {
  QObject::connect(&session, &Session::scene_changed, &receiver_, [this] { follow_session(); });
}

Json Inspector::report() const {
  if (!findings_.causes) return {};
  Json json = to_json(ComparisonResult{*findings_.comparison, *findings_.causes, findings_.computed});
  json.update({{"match", matches()}, {"verdict", verdict()}});
  if (findings_.adjoint) json["adjoint"] = to_json(adjoint_table(*findings_.adjoint)).front();
  return json;
}

void Inspector::show_voxel(const Index3& voxel, Index frame, Index channel) {
  const ShownLayer* shown = session_.scene().compared();
  if (shown == nullptr) return;
  const Vec3 world = shown->sides[after_side].info().geometry.to_world(to_vec3(voxel));
  session_.hover(std::nullopt);
  session_.edit_layer(shown->layer().id, "Change frame", [&](Layer& layer) {
    layer.display.frame = frame;
    layer.display.channel = channel;
  });
  session_.move_cursor(world);
}

void Inspector::show_worst(int places) {
  if (!findings_.comparison || findings_.comparison->worst.empty()) return;
  const std::vector<VoxelError>& worst = findings_.comparison->worst;
  rank_ = places == 0 || !rank_ ? 0 : (*rank_ + worst.size() + places) % worst.size();
  show_voxel(worst[*rank_].voxel, worst[*rank_].frame, worst[*rank_].channel);
  notify();
}

void Inspector::show_channel(Index channel) {
  if (const ShownLayer* shown = session_.scene().compared())
    session_.edit_layer(shown->layer().id, "Change frame",
                        [&](Layer& layer) { layer.display.channel = channel; });
}

std::string Inspector::index_at_crosshair() const {
  const ShownLayer* shown = session_.scene().compared();
  if (shown == nullptr) return "";
  const ImageInfo& info = shown->sides[after_side].info();
  const auto [x, y, z] = nearest_voxel(info.geometry, session_.cursor());
  const Display& display = shown->layer().display;
  return array_index(info, {std::min(display.frame, info.frames - 1),
                            std::min(display.channel, info.channels - 1), z, y, x});
}

void Inspector::open_on_worst_channel() {
  const Comparison& comparison = *findings_.comparison;
  const ImageInfo& info = comparison.reference;
  const std::pair opened{session_.scene().compared_layer, info.shape()};
  const bool has_parts = info.frames * info.channels > 1 || is_array(info);
  const bool differs = comparison.mismatches > 0 || (in_network_ && !in_network_->match);
  if (std::exchange(opened_, opened) != opened && has_parts && differs) show_worst(0);
}

void Inspector::follow_session() {
  const std::optional<Pairing>& pairing = session_.pairing();
  const CompareOptions options = pairing ? pairing->options() : CompareOptions{};
  const auto in_network = pairing ? pairing->in_network : nullptr;
  if (pair_ != session_.scene().pair || options != options_ || in_network != in_network_) {
    in_network_ = in_network;
    pair_ = session_.scene().pair;
    options_ = options;
    worker_.cancel();
    findings_ = {};
    rank_.reset();
    if (pair_ && pair_->refusal.empty()) worker_.restart_after(100, [this] { inspect(); });
    notify();
  } else if (pairing && findings_.comparison) {
    session_.suggest_error_limit(error_limit_for(*findings_.comparison, pairing->error_kind));
  }
}

template <class Part>
void Inspector::find(const std::string& title, std::optional<Part> Findings::* part,
                     std::function<Part(const Context&)> work, const std::function<void()>& then) {
  worker_.enqueue(title, [=, this, work = std::move(work)](const Context& context) -> Worker::Finish {
    try {
      return [=, this, found = work(context)] {
        findings_.*part = found;
        if (then) then();
        notify();
      };
    } catch (const Error& error) {
      context.check_stop();
      return [this, problem = std::string(error.what())] {
        findings_.problems.push_back(problem);
        notify();
      };
    }
  });
}

void Inspector::inspect() {
  const std::shared_ptr<const ImagePair> pair = pair_;
  const auto judge = [pair, options = options_](const Context& context) {
    return compare(pair->result.image, pair->reference.image, options, context);
  };
  find<Comparison>("Comparing", &Findings::comparison, judge, [this, pair] {
    open_on_worst_channel();
    if (findings_.comparison->same_shape && has_channel_sheet(findings_.comparison->reference)) {
      find<Tensor>("Drawing the channels", &Findings::channel_errors,
                   [pair](const Context& context) { return channel_errors(*pair, context); });
    }
    find<std::vector<Cause>>(
        "Looking for causes", &Findings::causes,
        [pair, comparison = *findings_.comparison, judged = in_network_](const Context& context) {
          return judged ? judged->causes
                        : find_causes(pair->result.image, pair->reference.image, comparison, context);
        });
    if (in_network_ && in_network_->computed) {
      findings_.computed = in_network_->computed;
    } else if (pair->input) {
      find<BothIdentified>("Naming the convention", &Findings::computed, [pair](const Context& context) {
        return identify_both({pair->input, pair->input}, pair->result.image, pair->reference.image, context);
      });
    }
    if (pair->backward) {
      find<AdjointCheck>("Checking the adjoint", &Findings::adjoint, [pair](const Context& context) {
        return adjoint_check(pair->backward->first, pair->backward->second, context);
      });
    }
    follow_session();
  });
}

void Inspector::notify() const {
  for (const auto& listener : listeners_) listener();
}

}  // namespace voxscope

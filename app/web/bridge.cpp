#include "app/web/bridge.h"

#include <nlohmann/json.hpp>

#include "ops/lessons/files/pytorch.h"

namespace voxscope {
namespace {

ink::Point point_in(const JsonPlace& request) {
  return {request["x"].number(), request["y"].number()};
}

int steps_in(const JsonPlace& place) {
  return static_cast<int>(whole_number(place, -100, 100));
}

// The bytes go pixel by pixel: grey, RGB, or RGB and one to leave out.
SourcePtr image_from(const JsonPlace& request, std::string_view bytes) {
  const auto side = [&](const char* key) { return whole_number(request[key], 1, 1 << 16); };
  const Index3 size{side("width"), side("height"), side("slices")};
  const Index stride = whole_number(request["channels"], 1, 4);
  const Index count = count_of(size);
  demand(count * stride == std::ssize(bytes), "{} bytes are no picture of {}", bytes.size(),
         describe_size(size));
  const Index channels = stride < 3 ? 1 : 3;
  Image image = image_of(Tensor(DType::uint8, {1, channels, size[2], size[1], size[0]}));
  image.info.colour = channels == 3;
  image.info.geometry.axes[2][2] = request["thickness"].number(1e-9, 1e9);
  auto* level = image.voxels.data<std::uint8_t>();
  for (Index channel = 0; channel < channels; ++channel) {
    for (Index i = 0; i < count; ++i) *level++ = bytes[i * stride + channel];
  }
  return array_source(image);
}

}  // namespace

std::string Bridge::send(std::string_view request, std::string_view bytes) {
  Json reply;
  try {
    const Json parsed = parse_json(request);
    reply = serve(JsonPlace(parsed), bytes);
  } catch (const std::bad_alloc&) {
    reply = {{"refusal", "there is not enough memory for that; use a smaller file"}};
  } catch (const std::exception& error) {
    reply = {{"refusal", error.what()}};
  }
  return reply.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json Bridge::serve(const JsonPlace& request, std::string_view bytes) {
  const std::string action = request["do"].string();
  if (action == "view") return view(request);
  if (action == "grip") return {{"grip", std::to_underlying(input_.grip_at(point_in(request)))}};
  if (action == "results") return {{"results", results_of(player_.board().exercise)}};
  if (action == "pytorch") return {{"program", as_pytorch(player_.board().exercise)}};
  std::string refusal;
  if (action == "open") {
    open(request, bytes);
  } else if (action == "image") {
    images_[request["name"].string()] = image_from(request, bytes);
  } else if (action == "picture") {
    refusal = player_.use_picture(own_picture({}, image_from(request, bytes)));
  } else {
    refusal = act(action, request);
  }
  return {{"refusal", refusal}};
}

void Bridge::open(const JsonPlace& request, std::string_view bytes) {
  demand(std::ssize(bytes) <= max_json_bytes, "a lesson has at most {}", byte_count(max_json_bytes));
  const auto image = [this](const std::filesystem::path& file) {
    const auto found = images_.find(file.string());
    demand(found != images_.end(),
           "a page cannot read {}; put the lesson and its pictures in one with voxscope lesson --html",
           file.string());
    return found->second;
  };
  const Json document = parse_json(bytes);
  player_.open(parse_lesson(JsonPlace(document), {}, image),
               whole_number(request["step"], 0, most_lesson_steps));
}

std::string Bridge::act(const std::string& action, const JsonPlace& request) {
  if (action == "enter") return player_.enter(request["name"].string(), request["value"].string());
  if (action == "nudge") return player_.nudge(request["name"].string(), steps_in(request["steps"]));
  if (action == "type") return input_.type_value(request["value"].string());
  const std::map<std::string, std::function<void()>> actions{
      {"go",
       [&] {
         player_.go_to(
             whole_number(request["step"], 0, static_cast<double>(player_.lesson().steps.size() - 1)),
             whole_number(request["example"], 0, most_examples));
       }},
      {"another", [&] { player_.another_example(); }},
      {"reset", [&] { player_.reset(); }},
      {"reveal", [&] { player_.reveal(); }},
      {"answer", [&] { player_.answer(request["value"].string()); }},
      {"turn", [&] { player_.turn(); }},
      {"press", [&] { input_.press(point_in(request)); }},
      {"drag", [&] { input_.drag(point_in(request)); }},
      {"neighbour", [&] { input_.choose_neighbour(steps_in(request["steps"])); }},
      {"steer", [&] { input_.steer(steps_in(request["across"]), steps_in(request["down"])); }},
      {"unchoose", [&] { input_.choose(std::nullopt, 0); }}};
  actions.at(action)();
  return "";
}

Json Bridge::view(const JsonPlace& request) {
  const ink::Rect area{0, 0, request["width"].number(1, 8000), request["height"].number(1, 8000)};
  drawing_ = input_.draw(
      area,
      {.toolkit = toolkit_, .dark = request["dark"].flag(), .density = request["density"].number(0.1, 8)});
  const FigureState& board = player_.board();
  const LessonStep& step = player_.step();
  const StepWords words = player_.words();
  Json titles = Json::array();
  for (const LessonStep& each : player_.lesson().steps) titles.push_back(each.title);
  Json controls = Json::array();
  for (const Control& control : controls_of(board)) controls.push_back(reply_of(control));
  const std::optional<std::string> typed = input_.typed_value();
  return {{"lesson", player_.lesson().title},
          {"titles", titles},
          {"step", player_.step_index()},
          {"example", player_.example()},
          {"text", reply_of(words.text)},
          {"answer", board.hidden || step.answer.empty() ? Json() : reply_of(words.answer)},
          {"task", board.hidden || step.task.empty() ? Json() : reply_of(words.task)},
          {"mistakes", words.mistakes},
          {"hidden", board.hidden},
          {"asks", board.hidden && !step.asked.empty()},
          {"marking", player_.marking().words},
          {"right", player_.marking().right},
          {"varies", step.examples.has_value()},
          {"changed", player_.is_changed()},
          {"turning", player_.is_turning()},
          {"draggable", !input_.targets().handles.empty()},
          {"spoken", board.spoken()},
          {"typing", typed ? Json{{"value", *typed}, {"area", reply_of(input_.typing_area())}} : Json()},
          {"controls", controls},
          {"drawing", reply_of(drawing_)}};
}

}  // namespace voxscope

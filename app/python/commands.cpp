// Commands and operators, by name.

#include <nlohmann/json.hpp>

#include "app/library/operators.h"
#include "app/python/engine.h"

namespace voxscope::python {
namespace {

// Keeps what a command says until Python can be called again.
class Transcript : public Console {
 public:
  explicit Transcript(Context context) : context_(std::move(context)) {}

  Context task(const std::string& /*title*/) override { return context_; }
  void reply(const std::function<Json()>& json, const std::function<std::string()>& words) override {
    said.json = json();
    if (words) said.words = words();
  }
  void notify(const Notices& notices) override { said.notices.append_range(notices); }

  struct Said {
    Json json;
    std::string words;
    Notices notices;
    bool passed = false;
  } said;

 private:
  Context context_;
};

// Its JSON, the same for people, and whether it found no failure.
nb::tuple run_command(const std::string& name, const Keywords& keywords) {
  const Command command = command_named(name);
  const Settings given = settings_from(command.parameters, keywords);
  const Transcript::Said said = released([&](const Context& context) {
    Transcript transcript(context);
    transcript.said.passed = command.run(given, transcript);
    return transcript.said;
  });
  warn(said.notices);
  return nb::make_tuple(for_python(said.json), for_python(std::string_view(said.words)), said.passed);
}

std::vector<Tensor> call_operator(const std::string& name, const std::vector<Tensor>& inputs,
                                  const Keywords& keywords, const std::string& device) {
  const OperatorSpec& spec = operator_named(name);
  Settings values;
  with_status(spec, [&] { values = settings_from(spec.parameters, keywords); });
  const Device asked = device_named(device);
  const OperatorResult result =
      released([&](const Context& context) { return run_operator(spec, inputs, values, asked, context); });
  warn(ran_on_cpu(name, result.device_reason));
  return result.outputs;
}

}  // namespace

void bind_commands(nb::module_& module) {
  module.def("run_command", run_command);
  module.def("run_operator", call_operator);
}

}  // namespace voxscope::python

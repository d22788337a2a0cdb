#include <chrono>
#include <nlohmann/json.hpp>

#include "app/library/commands/commands.h"
#include "app/library/operators.h"
#include "app/library/run.h"
#include "core/base/paths.h"
#include "core/base/table.h"
#include "core/data/error.h"
#include "core/io/arrays/npy.h"
#include "ops/devices/devices.h"

namespace voxscope {
namespace {

// Operators share a flag, and one that means something else by it adds its own help. So each is read as text,
// and then by the operator that is named.
std::map<std::string, Parameter> operator_options() {
  std::map<std::string, Parameter> options;
  for (const OperatorSpec& spec : all_operators()) {
    for (const Parameter& own : spec.parameters) {
      const Parameter shared{.name = own.name,
                             .help = full_help(own),
                             .type = own.type == ParameterType::flag ? own.type : ParameterType::text,
                             .choices = own.choices,
                             .placeholder = placeholder_of(own),
                             .heading = "Operator parameters"};
      std::string& help = options.try_emplace(own.name, shared).first->second.help;
      if (!help.contains(shared.help)) help += text(" For {}: {}", spec.name, shared.help);
    }
  }
  // The command has it for every operator.
  options.erase("dtype");
  return options;
}

std::optional<DType> given_dtype(const Settings& given) {
  if (!given.has("dtype")) return std::nullopt;
  if (const std::optional<DType> dtype = dtype_named(given.words("dtype"))) return dtype;
  fail(ErrorCode::bad_argument, "--dtype is {:?}; use a name such as int16, float32 or bfloat16",
       given.words("dtype"));
}

void check_count(const Settings& given, const std::string& name, std::size_t fewest, std::size_t most) {
  const std::size_t count = all_given(given, name).size();
  if (count >= fewest && count <= most) return;
  fail(count < fewest ? ErrorCode::missing_argument : ErrorCode::bad_argument,
       "the number of {} files is {}; give {}", option(name), count,
       fewest == most ? text("{}", most) : text("{} or {}", fewest, most));
}

Settings given_values(const OperatorSpec& spec, const Settings& given) {
  check_count(given, "in", spec.inputs.size(), spec.inputs.size());
  check_count(given, "out", 1, spec.outputs.size());
  std::map<std::string, Words> typed;
  for (const auto& [name, shared] : operator_options()) {
    if (!given.has(name)) continue;
    if (find_parameter(spec.parameters, name) == nullptr) {
      fail(ErrorCode::bad_argument, "{} does not apply here; use {}", option(name),
           either({std::from_range, spec.parameters | std::views::transform(flag_name)}));
    }
    typed[name] = {given.words(name)};
  }
  if (const std::optional<DType> dtype = given_dtype(given); dtype && spec.inputs.empty())
    typed["dtype"] = {name(*dtype)};
  return complete(spec.parameters, parse_settings(spec.parameters, typed));
}

void check_array_outputs(const Settings& given) {
  const std::vector<std::string> paths = all_given(given, "out");
  for (const std::string& path : paths) {
    if (!lowercase(path).ends_with(".npy")) {
      fail(ErrorCode::bad_argument, "{}: op writes NumPy arrays, so the name must end in .npy", path);
    }
    within(path, [&] { check_writable(path, chosen_overwrite(given)); });
  }
  if (paths.size() == 2 && identity_of(paths[0]) == identity_of(paths[1])) {
    fail(ErrorCode::bad_argument, "{} is named for two outputs; give each its own file", paths[1]);
  }
}

std::vector<Tensor> read_inputs(const Settings& given, Console& console) {
  std::vector<Tensor> inputs;
  for (const std::string& path : all_given(given, "in")) {
    Counters counters;
    Context context = console.task("Reading");
    context.counters = &counters;
    inputs.push_back(within(path, [&] {
      InputFile file(path);
      const Tensor array = read_npy(file, context);
      return converted(array, given_dtype(given).value_or(array.dtype()), context);
    }));
    if (counters.clipped > 0) {
      console.notify(about(
          path, {{NoticeCode::clipped,
                  text("{} values clipped to fit {}", counters.clipped.load(), given.words("dtype"))}}));
    }
  }
  return inputs;
}

// No file appears until all are written.
void write_outputs(const std::vector<Tensor>& outputs, const Settings& given, const Context& context) {
  OutputGroup files(chosen_overwrite(given));
  const std::vector<std::string> paths = all_given(given, "out");
  for (const std::string& path : paths) {
    const Tensor& output = outputs[files.files().size()];
    const Tensor array =
        output.dtype() == DType::bfloat16 ? converted(output, DType::float32, context) : output;
    within(path, [&] {
      OutputFile& file = files.add(path);
      file.write_text(npy_header(array.dtype(), array.shape()));
      for (const Span& part : pieces({0, array.byte_size()}, slab_voxels(DType::uint8))) {
        context.check_stop();
        file.write(array.bytes().subspan(part.begin, part.size()));
      }
    });
  }
  files.commit();
}

bool run_op(const Settings& given, Console& console) {
  const std::string name_given = given.words("name");
  const OperatorSpec& spec = operator_named(name_given);
  Settings values;
  with_status(spec, [&] { values = given_values(spec, given); });
  const double runs = given.has("repeat") ? given.number("repeat") : 1;
  check_array_outputs(given);
  const std::vector<Tensor> inputs = read_inputs(given, console);

  const Context context = console.task("Computing").silent();
  const Device device = chosen_device(given);
  // The device starts before the clock does.
  choose_device(device);
  OperatorResult computed;
  std::chrono::duration<double, std::milli> best = std::chrono::hours::max();
  for (Index run = 0; run < static_cast<Index>(runs); ++run) {
    context.check_stop();
    computed = {};
    const auto start = std::chrono::steady_clock::now();
    computed = run_operator(spec, inputs, values, device, context);
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  write_outputs(computed.outputs, given, context);
  for (const Notice& notice : ran_on_cpu(spec.name, computed.device_reason)) console.note(notice.text);

  const Tensor& result = computed.outputs.front();
  const auto as_json = [&] {
    return Json{{"device", computed.device},
                {"device_reason", computed.device_reason},
                {"best_ms", best.count()},
                {"dtype", name(result.dtype())},
                {"shape", result.shape()}};
  };
  console.reply(as_json, {});
  console.note(text("{}: {} {}; {:.3f} ms on {}", all_given(given, "out").front(), name(result.dtype()),
                    describe(result.shape()), best.count(), computed.device));
  return true;
}

}  // namespace

Command op_command() {
  std::vector<std::string> names;
  for (const OperatorSpec& spec : all_operators()) names.push_back(spec.name);
  Command command{
      .name = "op",
      .topic = Topic::operators,
      .summary = "Run one operator on NumPy arrays",
      .description =
          "Shapes and sizes are in tensor order, slowest axis first, and there is no geometry. A "
          "refusal names its status: 161001 for a missing argument, 161002 for a bad one.",
      .parameters = {{.name = "name",
                      .help = text("The operator: {}.", either(names)),
                      .type = ParameterType::text,
                      .choices = names,
                      .positional = true,
                      .required = true},
                     repeated_option(
                         "in", "FILE",
                         "An input array, once for each that the operator takes, in their order."),
                     repeated_option("out", "FILE",
                                     "An output array, in their order. Only the first is needed."),
                     text_option("dtype", "NAME",
                                 "Convert the inputs to this type first, or make linspace in it. A bfloat16 "
                                 "result is saved as float32."),
                     {.name = "repeat",
                      .help = "Run this many times, each into new outputs, and report the fastest.",
                      .default_value = 1.0,
                      .range = Range::counting(1)},
                     json_option(),
                     force_option()},
      .examples =
          {{"upsample_trilinear3d --in x.npy --out y.npy --output-size 64,96,96", "x is (N, C, D, H, W)"},
           {"kthvalue --in x.npy --out values.npy --out indices.npy -k 2 --dim 0", "the second smallest"},
           {"linspace --start 0 --end 1 --steps 8 --out ramp.npy --repeat 10 --json", "with its time"}},
      .keys = {{"device, device_reason, best_ms, dtype, shape",
                "Where it ran and why, its best time, and its first output."}},
      .run = run_op};
  for (const auto& [name, option] : operator_options()) command.parameters.push_back(option);
  return command;
}

}  // namespace voxscope

#include <chrono>
#include <list>
#include <nlohmann/json.hpp>

#include "app/cli/options.h"
#include "app/library/operators.h"
#include "app/library/run.h"
#include "core/base/paths.h"
#include "core/data/error.h"
#include "core/io/arrays/npy.h"
#include "core/pipeline/json.h"
#include "ops/devices/devices.h"

namespace voxscope::cli {
namespace {

const Parameter repeat{.name = "repeat",
                       .help = "Run this many times, each into new outputs, and report the fastest.",
                       .default_value = 1.0,
                       .range = Range::counting(1)};

Option flag_for(const OperatorParameter& parameter) {
  constexpr std::array placeholders{"", "N", "A[,B...]", "A[,B...]", "NUMBER", "NAME"};
  Option option{.name = as_flag(parameter.name, ""),
                .value = placeholders.at(std::to_underlying(parameter.type)),
                .help = parameter.help,
                .group = "Operator parameters",
                .choices = parameter.choices};
  if (!parameter.choices.empty()) option.help += text(" One of {}.", either(parameter.choices));
  if (const auto* number = std::get_if<Index>(&parameter.default_value))
    option.help += text(" Default: {}.", *number);
  if (const auto* word = std::get_if<std::string>(&parameter.default_value))
    option.help += text(" Default: {}.", *word);
  return option;
}

// By the name of the parameter. Operators share a flag, and one that means something else by it adds its own
// help.
std::map<std::string, Option> operator_options() {
  std::map<std::string, Option> options;
  for (const OperatorSpec& spec : all_operators()) {
    for (const OperatorParameter& parameter : spec.parameters) {
      const Option own = flag_for(parameter);
      std::string& help = options.try_emplace(parameter.name, own).first->second.help;
      if (!help.contains(own.help)) help += text(" For {}: {}", spec.name, own.help);
    }
  }
  // The command has it for every operator.
  options.erase("dtype");
  return options;
}

std::string signature_of(const OperatorSpec& spec) {
  std::vector<std::string> flags;
  for (const OperatorParameter& parameter : spec.parameters) flags.push_back(as_flag(parameter.name, ""));
  return text("{}({}) -> {}: {}. {}", spec.name, join(spec.inputs, ", "), join(spec.outputs, ", "),
              spec.summary, join(flags, " "));
}

std::optional<DType> given_dtype(const Arguments& arguments) {
  if (!arguments.has("--dtype")) return std::nullopt;
  if (const std::optional<DType> dtype = dtype_named(arguments.one("--dtype"))) return dtype;
  fail(ErrorCode::bad_argument, "--dtype is {:?}; use a name such as int16, float32 or bfloat16",
       arguments.one("--dtype"));
}

void check_count(const Arguments& arguments, const std::string& flag, std::size_t fewest, std::size_t most) {
  const std::size_t given = arguments.all(flag).size();
  if (given >= fewest && given <= most) return;
  fail(given < fewest ? ErrorCode::missing_argument : ErrorCode::bad_argument,
       "the number of {} files is {}; give {}", flag, given,
       fewest == most ? text("{}", most) : text("{} or {}", fewest, most));
}

OperatorValues given_values(const OperatorSpec& spec, const Arguments& arguments) {
  check_count(arguments, "--in", spec.inputs.size(), spec.inputs.size());
  check_count(arguments, "--out", 1, spec.outputs.size());
  OperatorValues values;
  for (const auto& [name, option] : operator_options()) {
    if (!arguments.has(option.name)) continue;
    // One that does not apply is left for `complete` to refuse.
    const OperatorParameter* parameter = spec.parameter(name);
    values[name] =
        parameter != nullptr ? parse_value(*parameter, arguments.one(option.name)) : OperatorValue{};
  }
  if (const std::optional<DType> dtype = given_dtype(arguments); dtype && spec.inputs.empty())
    values["dtype"] = name(*dtype);
  return complete(spec, values);
}

void check_array_outputs(const Arguments& arguments) {
  const std::vector<std::string> paths = arguments.all("--out");
  for (const std::string& path : paths) {
    if (!lowercase(path).ends_with(".npy")) {
      fail(ErrorCode::bad_argument, "{}: op writes NumPy arrays, so the name must end in .npy", path);
    }
    within(path, [&] { check_writable(path, arguments.overwrite()); });
  }
  if (paths.size() == 2 && identity_of(paths[0]) == identity_of(paths[1])) {
    fail(ErrorCode::bad_argument, "{} is named for two outputs; give each its own file", paths[1]);
  }
}

std::vector<Tensor> read_inputs(const Arguments& arguments, Console& console) {
  std::vector<Tensor> inputs;
  for (const std::string& path : arguments.all("--in")) {
    Counters counters;
    Context context = console.task("Reading");
    context.counters = &counters;
    inputs.push_back(within(path, [&] {
      InputFile file(path);
      const Tensor array = read_npy(file, context);
      return converted(array, given_dtype(arguments).value_or(array.dtype()), context);
    }));
    if (counters.clipped > 0) {
      console.warn(path,
                   {text("{} values clipped to fit {}", counters.clipped.load(), arguments.one("--dtype"))});
    }
  }
  return inputs;
}

// No file appears until all are written.
void write_outputs(const std::vector<Tensor>& outputs, const Arguments& arguments, const Context& context) {
  std::list<OutputFile> files;
  const std::vector<std::string> paths = arguments.all("--out");
  for (const std::string& path : paths) {
    const Tensor& output = outputs[files.size()];
    const Tensor array =
        output.dtype() == DType::bfloat16 ? converted(output, DType::float32, context) : output;
    within(path, [&] {
      OutputFile& file = files.emplace_back(path, arguments.overwrite());
      file.write_text(npy_header(array.dtype(), array.shape()));
      for (const Span& part : pieces({0, array.byte_size()}, slab_voxels(DType::uint8))) {
        context.check_stop();
        file.write(array.bytes().subspan(part.begin, part.size()));
      }
    });
  }
  for (auto path = paths.begin(); OutputFile& file : files) within(*path++, [&] { file.commit(); });
}

ExitCode run_op(const Arguments& arguments, Console& console) {
  const OperatorSpec& spec = operator_named(arguments.one("NAME"));
  OperatorValues values;
  with_status(spec, [&] { values = given_values(spec, arguments); });
  const double runs = arguments.has("--repeat") ? std::get<double>(arguments.parsed(repeat)) : 1;
  check_array_outputs(arguments);
  const std::vector<Tensor> inputs = read_inputs(arguments, console);

  const Context context = console.task("Computing").silent();
  const Device device = chosen_device(arguments);
  // The device starts before the clock does.
  placement_for(device);
  OperatorResult computed;
  std::chrono::duration<double, std::milli> best = std::chrono::hours::max();
  for (Index run = 0; run < static_cast<Index>(runs); ++run) {
    context.check_stop();
    computed = {};
    const auto start = std::chrono::steady_clock::now();
    computed = run_operator(spec, inputs, values, device, context);
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  write_outputs(computed.outputs, arguments, context);
  if (!computed.device_reason.empty() && !arguments.has("--json"))
    console.note(where_it_ran(spec.name, computed.device, computed.device_reason));

  const Tensor& result = computed.outputs.front();
  if (arguments.has("--json")) {
    console.result(to_text(Json{{"device", computed.device},
                                {"device_reason", computed.device_reason},
                                {"best_ms", best.count()},
                                {"dtype", name(result.dtype())},
                                {"shape", result.shape()}}));
  } else {
    console.note(text("{}: {} {}; {:.3f} ms on {}", arguments.one("--out"), name(result.dtype()),
                      describe(result.shape()), best.count(), computed.device));
  }
  return done;
}

}  // namespace

Command op_command() {
  std::vector<std::string> names;
  for (const OperatorSpec& spec : all_operators()) names.push_back(spec.name);
  Command command{
      .name = "op",
      .summary = "Run one operator on NumPy arrays",
      .description =
          "Shapes and sizes are in tensor order, slowest axis first, and there is no geometry. A "
          "refusal names its status: 161001 for a missing argument, 161002 for a bad one.",
      .options = {{.name = "NAME", .value = "NAME", .help = "One of the operators above.", .choices = names},
                  {"--in", "FILE", "An input array, once for each that the operator takes, in their order.",
                   true},
                  {"--out", "FILE", "An output array, in their order. Only the first is needed.", true},
                  {"--dtype", "NAME",
                   "Convert the inputs to this type first, or make linspace in it. A bfloat16 "
                   "result is saved as float32."},
                  option_for(repeat),
                  json_option(),
                  force_option()},
      .examples =
          {{"upsample_trilinear3d --in x.npy --out y.npy --output-size 64,96,96", "x is (N, C, D, H, W)"},
           {"kthvalue --in x.npy --out values.npy --out indices.npy -k 2 --dim 0", "the second smallest"},
           {"linspace --start 0 --end 1 --steps 8 --out ramp.npy --repeat 10 --json", "with its time"}},
      .run = run_op};
  command.description += "\n";
  for (const OperatorSpec& spec : all_operators()) command.description += "\n" + signature_of(spec);
  for (const auto& [name, option] : operator_options()) command.options.push_back(option);
  return command;
}

}  // namespace voxscope::cli

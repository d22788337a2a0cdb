#include <chrono>
#include <list>
#include <nlohmann/json.hpp>

#include "app/cli/op_calls.h"
#include "app/cli/options.h"
#include "core/base/paths.h"
#include "core/io/arrays/npy.h"
#include "core/pipeline/json.h"
#include "ops/contract/checks.h"
#include "ops/devices/devices.h"
#include "ops/sources/sources.h"

namespace voxscope::cli {
namespace {

const Parameter repeat{.name = "repeat",
                       .help = "Run this many times, each into new outputs, and report the fastest.",
                       .default_value = 1.0,
                       .range = Range::counting(1)};

std::vector<std::string> operator_names() {
  std::vector<std::string> names;
  for (const NamedOperator& known : named_operators()) names.push_back(known.name);
  return names;
}

NamedOperator operator_named(const std::string& name) {
  for (const NamedOperator& known : named_operators()) {
    if (known.name == name) return known;
  }
  fail(ErrorCode::bad_argument, "there is no operator {:?}; the nearest is {}", name,
       nearest_name(name, operator_names()));
}

// Puts CANN's status before the message of a refusal.
template <class Work>
auto with_status(const NamedOperator& chosen, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    const std::optional<int> status = status_of(error);
    if (!status) throw;
    fail(error.code(), "{}: status {}: {}", chosen.name, *status, error.what());
  }
}

void check_count(const Arguments& arguments, const std::string& flag, std::size_t fewest, std::size_t most) {
  const std::size_t given = arguments.all(flag).size();
  if (given >= fewest && given <= most) return;
  fail(given < fewest ? ErrorCode::missing_argument : ErrorCode::bad_argument,
       "the number of {} files is {}; give {}", flag, given,
       fewest == most ? text("{}", most) : text("{} or {}", fewest, most));
}

void check_flags(const NamedOperator& chosen, const Arguments& arguments) {
  check_count(arguments, "--in", chosen.inputs, chosen.inputs);
  check_count(arguments, "--out", 1, chosen.outputs);
  for (const Option& option : operator_options()) {
    if (!arguments.has(option.name) || std::ranges::contains(chosen.flags, option.name)) continue;
    fail(ErrorCode::bad_argument, "{} does not apply here; use {}", option.name, either(chosen.flags));
  }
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

Tensor converted(const Tensor& tensor, DType dtype, const Context& context) {
  if (tensor.dtype() == dtype) return tensor;
  if (dtype == DType::boolean) {
    fail(ErrorCode::bad_argument, "{} is not converted to bool; save the array as bool",
         name(tensor.dtype()));
  }
  Tensor result(dtype, tensor.shape());
  dispatch(Cast{tensor, result, Overflow::to_infinity}, context);
  return result;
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

ExitCode run_operator(const Arguments& arguments, Console& console) {
  const NamedOperator chosen = operator_named(arguments.one("NAME"));
  with_status(chosen, [&] { check_flags(chosen, arguments); });
  const double runs = arguments.has("--repeat") ? std::get<double>(arguments.parsed(repeat)) : 1;
  check_array_outputs(arguments);
  const std::vector<Tensor> inputs = read_inputs(arguments, console);

  Counters counters;
  Context context = console.task("Computing").silent();
  context.counters = &counters;
  const Placement placement = placement_for(chosen_device(arguments));
  std::string device_reason;
  std::vector<Tensor> outputs;
  std::chrono::duration<double, std::milli> best = std::chrono::hours::max();
  for (Index run = 0; run < static_cast<Index>(runs); ++run) {
    context.check_stop();
    outputs.clear();
    const auto start = std::chrono::steady_clock::now();
    with_status(chosen, [&] {
      const Prepared prepared = chosen.prepare(inputs, arguments);
      // A bad call is refused as that, and not as something that the device cannot do.
      std::visit([](const auto& call) { validate(call); }, prepared.call);
      device_reason =
          attempt(placement, [&](const Backend& backend) { execute(backend, prepared.call, context); });
      if (!placement.backend || !device_reason.empty()) dispatch(prepared.call, context);
      outputs = prepared.outputs;
    });
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  write_outputs(outputs, arguments, context.silent().counting_in(nullptr));
  if (!device_reason.empty() && !arguments.has("--json"))
    console.note(text("{} ran on the CPU, because {}", chosen.name, device_reason));

  const Tensor& result = outputs.front();
  if (arguments.has("--json")) {
    console.result(to_text(Json{{"device", counters.device.load()},
                                {"device_reason", device_reason},
                                {"best_ms", best.count()},
                                {"dtype", name(result.dtype())},
                                {"shape", result.shape()}}));
  } else {
    console.note(text("{}: {} {}; {:.3f} ms on {}", arguments.one("--out"), name(result.dtype()),
                      describe(result.shape()), best.count(), counters.device.load()));
  }
  return done;
}

}  // namespace

Command op_command() {
  Command command{
      .name = "op",
      .summary = "Run one operator on NumPy arrays",
      .description =
          "Shapes and sizes are in tensor order, slowest axis first, and there is no geometry. A "
          "refusal names its status: 161001 for a missing argument, 161002 for a bad one.",
      .options = {{.name = "NAME",
                   .value = "NAME",
                   .help = text("One of {}.", either(operator_names())),
                   .choices = operator_names()},
                  {"--in", "FILE",
                   "An input array. kl_div takes self and target, and its backward pass the "
                   "gradient before them.",
                   true},
                  {"--out", "FILE", "The result. A second one takes the indices of kthvalue or max pooling.",
                   true},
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
      .run = run_operator};
  command.options.append_range(operator_options());
  return command;
}

}  // namespace voxscope::cli

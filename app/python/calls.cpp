// What every call shares: keywords, limits, Ctrl+C, errors and notices.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/library/operators.h"
#include "app/python/engine.h"
#include "core/base/platform/process.h"

namespace voxscope::python {
namespace {

// The GIL guards these.
Limits limits;
std::shared_ptr<Resources> resources = make_resources(limits);
thread_local std::shared_ptr<Resources> resources_of_thread;
bool forked = false;

Limits limits_from(const std::string& memory, int threads) {
  return {memory.empty() ? 0 : memory_size(memory), forked ? 1 : threads};
}

// oneTBB's threads do not survive a fork, and any use of it may then hang, even destroying an arena.
void after_fork() {
  static auto& inherited = *new std::vector<std::shared_ptr<Resources>>;
  forked = true;
  limits.threads = 1;
  inherited.push_back(std::exchange(resources, make_resources(limits)));
}

std::string spelt(std::string_view name, std::string_view value) {
  if (name == "memory" && !value.empty()) return text("voxscope.set_limits(memory='{}')", value);
  const std::string keyword = as_keyword(std::string(name));
  if (value.empty()) return name == "force" ? "force=True" : keyword;
  if (const std::size_t equals = value.find('='); equals != std::string_view::npos)
    return text("{}={{'{}': '{}'}}", keyword, value.substr(0, equals), value.substr(equals + 1));
  return parse_number(value) ? text("{}={}", keyword, value) : text("{}='{}'", keyword, value);
}

void raise_in_python(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    constexpr std::array classes{"ArgumentError", "ArgumentError", "FileError",
                                 "FileError",     "TooLargeError", "Error"};
    const nb::object type =
        nb::module_::import_("voxscope.errors").attr(classes.at(std::to_underlying(error.code())));
    PyErr_SetObject(type.ptr(), for_python(std::string_view(error.what())).ptr());
  }
}

Value value_of(const Parameter& parameter, const Keyword& keyword) {
  if (const auto* flag = std::get_if<bool>(&keyword))
    return parameter.type == ParameterType::text ? Value{*flag ? "true" : "false"} : Value{*flag};
  if (const auto* words = std::get_if<Words>(&keyword); words != nullptr &&
                                                        parameter.type == ParameterType::flag &&
                                                        (*words == Words{"0"} || *words == Words{"1"}))
    return *words == Words{"1"};
  if (const auto* image = std::get_if<NamedVoxels>(&keyword))
    return ImageArgument{image->second.empty() ? no_file : image->second, image->first.source};
  if (const auto* transforms = std::get_if<Transforms>(&keyword)) return *transforms;
  return parse_values(parameter, std::get<Words>(keyword));
}

std::string from_keyword(std::string keyword) {
  // Python's own words, such as from, are spelt from_.
  if (keyword.ends_with('_')) keyword.pop_back();
  std::ranges::replace(keyword, '_', '-');
  return keyword;
}

}  // namespace

std::string as_keyword(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name;
}

Settings settings_from(const std::vector<Parameter>& parameters, const Keywords& keywords) {
  Settings settings;
  for (const auto& [keyword, given] : keywords) {
    const auto found = std::ranges::find(parameters, from_keyword(keyword), &Parameter::name);
    if (found == parameters.end()) {
      std::vector<std::string> known;
      for (const Parameter& parameter : parameters) known.push_back(as_keyword(parameter.name));
      fail(ErrorCode::bad_argument, "there is no keyword {:?}; the nearest is {}", keyword,
           nearest_name(keyword, known));
    }
    if (const auto* words = std::get_if<Words>(&given); words != nullptr && words->empty()) continue;
    // So that an error names it as it was typed.
    Parameter parameter = *found;
    parameter.name = keyword;
    check_value(parameter, parameter.range, settings.values[found->name] = value_of(parameter, given));
  }
  return settings;
}

ReadOptions reading_from(const Keywords& keywords) {
  return chosen_reading(settings_from(reading_parameters(), keywords));
}

nb::str for_python(std::string_view message) {
  const std::string words = with_options_spelt(message, spelt);
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(words.data(), std::ssize(words), "replace"));
}

nb::str for_python(const Json& json) {
  return for_python(std::string_view(to_text(json)));
}

void warn(const Notices& notices) {
  for (const Notice& notice : notices) {
    if (notice.kind().severity == Severity::info) continue;
    nb::module_::import_("voxscope.errors")
        .attr("warn")(for_python(std::string_view(notice.text)), std::string(notice.kind().name));
  }
}

void run_released(const std::function<void(const Context&)>& work) {
  while (true) {
    Context context{.resources = resources_of_thread ? resources_of_thread : resources};
    try {
      const platform::Interruption interruption;
      context.stop = interruption.token();
      const nb::gil_scoped_release release;
      return work(context);
    } catch (const Error&) {
      if (!context.stop.stop_requested()) throw;
    }
    // The program's own handler may let the signal pass, and the work then starts again.
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }
}

std::shared_ptr<nb::object> shared(nb::object object) {
  return {new nb::object(std::move(object)), [](nb::object* held) {
            const nb::gil_scoped_acquire gil;
            delete held;
          }};
}

void bind_calls(nb::module_& module) {
  nb::register_exception_translator(raise_in_python);
  // Later than every handler of atexit, where torch_npu releases what it holds of the same CANN.
  Py_AtExit(shut_down_as_guest);
  module.def("after_fork", after_fork);
  module.def("set_limits", [](const std::string& memory, int threads) {
    resources = make_resources(limits = limits_from(memory, threads));
  });
  module.def("limit_this_thread",
             [](Index memory_bytes) { resources_of_thread = make_resources({memory_bytes, 1}); });
}

}  // namespace voxscope::python

NB_MODULE(voxscope_engine, module) {
  using namespace voxscope::python;
  // Objects that are still alive when Python exits are no fault.
  nanobind::set_leak_warnings(false);
  module.attr("version") = voxscope::version();
  bind_calls(module);
  bind_arrays(module);
  bind_images(module);
  bind_cases(module);
  bind_commands(module);
  bind_batch(module);
  bind_networks(module);
  bind_transforms(module);
  bind_kernels(module);
  bind_specs(module);
}

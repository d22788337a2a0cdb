#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "core/data/error.h"
#include "core/pipeline/json.h"
#include "core/pipeline/pipeline.h"

// The part of the Python module that is compiled. Users see only the package in voxscope/.
namespace voxscope::python {

namespace nb = nanobind;

/// What Python holds of an image.
struct Voxels {
  SourcePtr source;
};

/// A flag, an image, or the words that would be typed on the command line.
using Keyword = std::variant<bool, std::vector<std::string>, Voxels>;
using Keywords = std::map<std::string, Keyword>;

/// Refuses a keyword that names no parameter, and a value that its parameter does not take.
Settings settings_from(const std::vector<Parameter>& parameters, const Keywords& keywords);
ReadOptions reading_from(const Keywords& keywords, ReadOptions options = {});

/// A parameter's name with underscores, and back.
std::string as_keyword(std::string name);
std::string from_keyword(std::string keyword);

/// With its options spelt as keywords.
nb::str for_python(std::string_view message);
nb::str for_python(const Json& json);

/// Raises a Python warning for each.
void warn(const std::vector<std::string>& warnings, const std::string& about = "");

/// Runs `work` without the GIL and within the limits. Ctrl+C stops it.
void run_released(const std::function<void(const Context&)>& work);

template <class Work>
auto released(const Work& work) {
  std::optional<decltype(work(Context{}))> result;
  run_released([&](const Context& context) { result = work(context); });
  return std::move(*result);
}

/// Shares an object with threads that do not hold the GIL. They must take it to use the object.
std::shared_ptr<nb::object> shared(nb::object object);

void bind_calls(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_images(nb::module_& module);
void bind_operators(nb::module_& module);
void bind_batch(nb::module_& module);
void bind_specs(nb::module_& module);

}  // namespace voxscope::python

#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "app/library/voxscope.h"

// The part of the Python module that is compiled. Users see only the package in voxscope/.
namespace voxscope::python {

namespace nb = nanobind;

/// What Python holds of an image.
struct Voxels {
  SourcePtr source;
};

/// An image for a parameter, with the file that it is all of, if there is one.
using NamedVoxels = std::pair<Voxels, std::string>;
/// Stands for the path of an image that has none.
constexpr auto no_file = "an Image";

/// A flag, an image, transforms of which some are in memory, or the words that would be typed on the command
/// line.
using Keyword = std::variant<bool, Words, NamedVoxels, Transforms>;
using Keywords = std::map<std::string, Keyword>;

/// Refuses a keyword that names no parameter, and a value that its parameter does not take.
Settings settings_from(const std::vector<Parameter>& parameters, const Keywords& keywords);
ReadOptions reading_from(const Keywords& keywords);

/// A parameter's name with underscores.
std::string as_keyword(std::string name);

/// With its options spelt as keywords.
nb::str for_python(std::string_view message);
nb::str for_python(const Json& json);

/// Raises a Python warning for each that is one.
void warn(const Notices& notices);

/// Runs `work` without the GIL and within the limits. Ctrl+C stops it.
void run_released(const std::function<void(const Context&)>& work);

template <class Work>
auto released(const Work& work) {
  std::optional<decltype(work(Context{}))> result;
  run_released([&](const Context& context) { result = work(context); });
  return std::move(*result);
}

/// The caller may write to it, so it is never a view of what a Source holds.
Tensor copy_of(const Source& source, const Region& region, const Context& context);

/// Shares an object with threads that do not hold the GIL. They must take it to use the object.
std::shared_ptr<nb::object> shared(nb::object object);

void bind_calls(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_images(nb::module_& module);
void bind_cases(nb::module_& module);
void bind_commands(nb::module_& module);
void bind_batch(nb::module_& module);
void bind_networks(nb::module_& module);
void bind_transforms(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_specs(nb::module_& module);

}  // namespace voxscope::python

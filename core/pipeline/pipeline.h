#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "core/pipeline/filter_spec.h"

namespace [[gnu::visibility("default")]] voxscope {

/// Where a step is asked to run.
enum class Device {
  automatic,  ///< An NPU where it should be faster, and otherwise the CPU. Never the emulator.
  cpu,
  ascend,    ///< An NPU, or an error.
  emulator,  ///< The NPU's back end on the CANN emulator if it can, and otherwise the CPU.
};

/// Refuses a word that `name` does not give.
Device device_named(const std::string& word);

/// As --device spells it.
inline std::string name(Device device) {
  return std::array{"auto", "cpu", "ascend", "emulator"}.at(std::to_underlying(device));
}

struct Step {
  /// Specs live as long as the program.
  const FilterSpec* filter = nullptr;
  Settings settings;
  bool enabled = true;
  /// The extra output to pass on instead of the filter's main one, if any.
  std::string output;
  /// A matter of the machine and not of the result, so it is never saved.
  Device device = Device::automatic;
  /// The roles of a case that take it. Empty: all.
  Words roles;
  /// It was called by itself, and so does what was asked whatever the kind. In a pipeline, labels are never
  /// blended or rescaled.
  bool is_direct = false;

  bool operator==(const Step&) const = default;
};

/// Each step takes the image of the one before.
using Pipeline = std::vector<Step>;

/// "resample", or "step 2 (resample)" if there are several.
std::string describe_step(const Pipeline& pipeline, std::size_t index);

/// Whether any step resamples, so that the pipeline always has a report.
bool resamples(const Pipeline& steps);
/// Whether the step is switched on, and makes a table.
bool measures(const Step& step);

/// Calls `visit` with the path of every image and transform that the steps name, and with its parameter.
void for_each_path(Pipeline& steps, const std::function<void(std::string& path, const Parameter&)>& visit);

/// Calls each role by another name, wherever a step names it.
void rename_roles(Pipeline& steps, const std::map<std::string, std::string>& names);

/// The name of a lone image's role.
constexpr auto first_role = "image";

/// One of the images that a pipeline was made with.
struct ExpectedRole {
  std::string name;
  Kind kind = Kind::image;
  ReadOptions read;
};

/// What a pipeline file holds: the steps, and the choices in reading an input that change their result.
struct Recipe {
  Pipeline steps;
  std::optional<Kind> kind;
  std::string axes;
  /// The first role, and then the others. Empty if the steps name roles as the case does.
  std::vector<ExpectedRole> roles;
  bool suv = false;

  ReadOptions reading() const { return {.axes = axes, .kind = kind, .suv = suv}; }
};

constexpr std::size_t max_steps = 100;

}  // namespace voxscope

#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/table.h"
#include "core/pipeline/parameter.h"

namespace [[gnu::visibility("default")]] voxscope {

struct Stencil;

/// The bytes that a step has moved to a device and back. They grow if its result is fetched later.
struct Traffic {
  std::atomic<Index> uploaded_bytes = 0;
  std::atomic<Index> downloaded_bytes = 0;
};

/// What a filter sets up. On the CPU, its images compute their voxels only when they are read.
struct Outcome {
  SourcePtr image;
  /// How the voxels are made, as a phrase for the user: "linear, anti-aliased".
  std::string method;
  /// One for each of the spec's `extra_outputs`, by name.
  std::map<std::string, SourcePtr> extras;
  std::optional<Table> table;
  Notices notices;
  /// What computes the voxels: "cpu", "emulator", or the NPU's name.
  std::string device = "cpu";
  /// Why that is the CPU although another device was asked for, or else empty.
  std::string device_reason;
  /// What a device took to compute the images while the step was set up.
  double device_seconds = 0;
  /// Null on the CPU.
  std::shared_ptr<const Traffic> traffic;
  /// The image reaches beyond its input, where it holds a fill value.
  bool has_fill = false;
  /// Where the step took its input to lie, if that is not where the input said.
  std::optional<Geometry> input_geometry;
  /// Absent if the anatomy stays where it was.
  std::optional<Motion> motion;
  /// Some weights are negative, so values can leave the input's range.
  bool overshoots = false;
  /// For explaining a voxel. Null unless the filter moves values between grids.
  std::function<Stencil()> stencil;
};

enum class FilterRole {
  transform,  ///< An image from an image.
  generate,   ///< An image from nothing: the input is null.
  measure,    ///< A table about the input, which is passed on unchanged.
};

/// How often a filter asks for each voxel of its input, which decides whether the step before it is kept.
enum class InputUse {
  once,         ///< Each voxel at most once.
  with_margin,  ///< Neighbouring regions share a few.
  repeatedly,   ///< In several passes, or in blocks that overlap widely.
};

/// What a step changes, which decides how the other images of a case take it.
enum class Effect {
  values,         ///< Every voxel stays in its place.
  placement,      ///< The voxels stay as they are, and are said to lie elsewhere.
  layout,         ///< They are cut, padded or put in another order.
  interpolation,  ///< They are sampled on another grid.
  grid,           ///< Something else is computed on another grid.
};

template <auto How>
auto always(const Settings& /*settings*/) {
  return How;
}

/// The job that a filter or a command is listed under.
enum class Topic { looking, grids, values, labels, cohorts, operators, learning };

/// One key of a JSON reply or one column of a table, or several with commas between them.
struct ReplyKey {
  std::string names;
  std::string meaning;
};

/// A further image, which the command saves with --NAME FILE.
struct ExtraOutput {
  std::string name;
  std::string help;
};

/// A common use of a filter, which people look for by a name of its own.
struct Use {
  std::string title;
  /// What else it is called, between commas.
  std::string other_names;
  /// What differs from the suggested settings. A value that is not given clears one.
  Settings settings;
};

/// All that there is to know about a filter. Its command, help, form and JSON are generated from this.
struct FilterSpec {
  std::string id;
  std::string title;
  Topic topic = Topic::values;
  /// One line.
  std::string summary;
  /// What else it is called, between commas, for finding it.
  std::string other_names;
  std::vector<Use> uses;
  std::string description;
  FilterRole role = FilterRole::transform;
  /// The result holds the same quantity as the input, so one contrast suits both.
  bool keeps_quantity = false;
  /// It takes samples on a new grid, so a pipeline with it always gets a report.
  bool resamples = false;
  /// Without this, `Effect::values`.
  std::function<Effect(const Settings& settings)> effect;
  /// It only clears some voxels, which suits labels as it does intensities.
  bool only_clears = false;
  /// It changes values as no label may be changed, so in a pipeline labels pass it by.
  bool rescales = false;
  /// It is for labels, so in a case the intensities pass it by.
  bool is_for_labels = false;
  /// Where completed settings move each point of the input, if they do so without a transform's file.
  std::function<Geometry(const Settings& settings, const ImageInfo& input)> motion;
  /// Changes completed settings to those that a pipeline means for this input, so that no label is blended.
  std::function<void(Settings& settings, const ImageInfo& input)> suit_kind;
  /// The `dtype` that "auto" stands for if the output is a picture, which holds no floats.
  std::string picture_dtype = "same";
  /// It is the transpose of a forward pass, which the adjoint check can test.
  bool is_backward_pass = false;
  /// Its `start` and `size` are a box of its input's voxels, which can be dragged.
  bool keeps_box = false;
  /// Whether it is worth offering for an image. Without this, always.
  std::function<bool(const ImageInfo& input)> suits;
  /// How it reads its input. Without this, `InputUse::with_margin`.
  std::function<InputUse(const Settings& settings)> input_use;
  std::vector<Parameter> parameters;
  std::vector<ExtraOutput> extra_outputs;
  std::vector<Example> examples;
  /// Of its table, if it measures.
  std::vector<ReplyKey> columns;
  /// Takes completed settings. It may read the input, to find a sum for instance, so the window calls it off
  /// its own thread.
  std::function<Outcome(const SourcePtr& input, const Settings& settings, const Context& context)> apply;

  /// Null if there is none.
  const Parameter* parameter(const std::string& name) const;
};

/// The settings with every default filled in, after the checks that need no image.
Settings complete(const FilterSpec& filter, Settings settings);

Effect effect_of(const FilterSpec& filter, const Settings& settings);

/// The transforms that completed settings take the input through, if it is sampled.
Transforms moves_of(const FilterSpec& filter, const Settings& settings, const ImageInfo& input);

/// With completed settings.
InputUse input_use_of(const FilterSpec& filter, const Settings& settings);

/// Refuses completed settings that do not suit this input.
void check_against(const FilterSpec& filter, const Settings& settings, const ImageInfo& input);

/// Settings to start a form from: the defaults, and a suggestion for a number without one and for the
/// first of each group that suits the input.
Settings suggested_settings(const FilterSpec& filter, const ImageInfo& input);

}  // namespace voxscope

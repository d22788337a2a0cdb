#pragma once

#include <filesystem>

#include "core/io/tensors/stored_tensor.h"
#include "ops/compare/causes/causes.h"
#include "ops/compare/identify/identify.h"
#include "ops/compare/judge/tensor_axes.h"
#include "ops/compare/judge/variants.h"
#include "ops/compare/networks/error_profile.h"
#include "ops/compare/wording.h"

// Comparing, with all that is found on the way.
namespace voxscope {

struct ComparisonResult {
  Comparison comparison;
  /// Empty if they match, or if no cause is found.
  std::vector<Cause> causes;
  /// What each side computed, if their input was given.
  std::optional<BothIdentified> computed;

  bool match() const { return comparison.match(); }
};

/// Judges every voxel, and then looks for why they differ. `input` is what both were computed from, or null.
ComparisonResult compare_images(const SourcePtr& result, const SourcePtr& reference,
                                const CompareOptions& options = {}, const Context& context = {},
                                const SourcePtr& input = nullptr);

/// A file or a folder, and how to read it.
struct ComparedPath {
  std::filesystem::path path;
  ReadOptions read;
};

/// The slice through the worst voxel.
struct TensorPictures {
  /// PNG files of the result, the reference and the error.
  std::array<std::string, 3> files;
  std::string caption;
};

/// Two tensors of one name.
struct TensorComparison {
  std::string name;
  /// What `open_image` takes to open each.
  ComparedPath result;
  ComparedPath reference;
  bool match = false;
  /// Its error is its own, and not only what an earlier fault has left.
  bool at_fault = false;
  /// Set if one could not be read, which is no match.
  bool unreadable = false;
  /// A sentence.
  std::string verdict;
  std::vector<Cause> causes;
  std::vector<std::string> advice;
  /// What each side computed from the layer's inputs, if that tells them apart.
  std::optional<BothIdentified> computed;
  std::optional<TensorPictures> pictures;
  /// The places of the layer's inputs among the dump's tensors.
  std::vector<std::size_t> inputs;
  /// Of the reference's array.
  Shape shape;
  /// The voxels beyond the tolerance, which `noise` has widened as in CompareOptions.
  Index mismatches = 0;
  double noise = 0;
  double max_abs = Metrics::none;
  double cosine = Metrics::none;
  /// The RMSE as a share of the reference's root mean square, which can be compared from layer to layer.
  double relative_error = Metrics::none;
  /// The largest of the tensors before it, and the most that rounding explains here.
  double inherited_error = 0;
  double allowed_error = 0;
};

struct DumpOptions {
  /// With a tolerance of the user's, each pair is judged alone.
  CompareOptions compare;
  /// Parts of the result's names, and what the reference has in their place.
  std::vector<std::pair<std::string, std::string>> renames;
  /// Names to leave out, with the wildcards of a shell.
  std::vector<std::string> skips;
  bool with_pictures = false;
};

/// Two folders or archives, with their tensors paired by name.
struct DumpComparison {
  std::vector<TensorComparison> tensors;
  TensorOrder order = TensorOrder::recorded;
  /// Each layer was computed again from its own inputs, so it inherits no error.
  bool is_isolated = false;
  std::vector<std::string> only_in_result;
  std::vector<std::string> only_in_reference;
  /// The name of each, and why.
  std::vector<std::pair<std::string, std::string>> skipped;
  Notices notices;

  /// Null if every pair matches, or if several differ and their order is unknown.
  const TensorComparison* first_mismatch() const;
  bool match() const;
};

/// One output of a layer, beside what the reference makes of the same inputs.
struct LayerRerun {
  std::string name;
  TensorPair pair;
  /// The narrowest type that the layer works in.
  DType precision = DType::float32;
  /// The reference again, from inputs and weights that are off by this relative error. Null if it has none.
  std::function<SourcePtr(double error)> nudged;
  /// Those of the layer's inputs that could name a convention.
  std::function<std::vector<SourcePtr>()> inputs;
};

TensorComparison judge_rerun(const LayerRerun& layer, const Context& context = {});

/// Whether their tensors are to be paired: each is a folder or an archive, and no member is chosen. It
/// reads headers.
bool are_dumps(const ComparedPath& result, const ComparedPath& reference, const Context& context = {});

/// Holds one pair in memory at a time, or several small ones.
DumpComparison compare_dumps(const ComparedPath& result, const ComparedPath& reference,
                             const DumpOptions& options = {}, const Context& context = {});

/// `name` is that of the option which gave it, if it is not the first. The notices name the file.
OpenedImage open_compared(const ComparedPath& side, const std::string& name, const Context& context);

/// `side`'s options without the raw ones, if its file has a header.
ReadOptions reading_for(const ComparedPath& side);

/// One sentence that starts with "Match" or "Mismatch".
std::string verdict_of(const DumpComparison& comparison);

/// A sentence on what a match cannot rule out, or on why no tensor is blamed. May be empty.
std::string reservation_of(const DumpComparison& comparison);

/// What `compare --report` saves. `title` names the two sides.
std::string report_page(const DumpComparison& comparison, const std::string& title);
std::string report_page(const ComparisonResult& found, const TensorPair& pair, const std::string& title,
                        const Context& context);

/// How tall a chart draws a relative error, from 0 to 1: from float32's rounding to as large as the values.
double chart_height(double error);

/// What `compare` prints, with options that `with_options_spelt` can spell.
std::string to_text(const ComparisonResult& found);
std::string to_text(const DumpComparison& comparison);

/// What `compare --json` prints.
Json to_json(const ComparisonResult& found);
Json to_json(const DumpComparison& comparison);

}  // namespace voxscope

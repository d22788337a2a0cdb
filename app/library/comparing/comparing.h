#pragma once

#include <filesystem>

#include "core/io/image_file.h"
#include "ops/compare/causes/causes.h"
#include "ops/compare/identify/identify.h"
#include "ops/compare/judge/tensor_axes.h"
#include "ops/compare/judge/variants.h"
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

/// The second half of `compare_images`, for a caller that shows the verdict meanwhile.
ComparisonResult diagnose(const SourcePtr& result, const SourcePtr& reference, Comparison comparison,
                          const SourcePtr& input, const Context& context);

/// A file or a folder, and how to read it.
struct ComparedPath {
  std::filesystem::path path;
  ReadOptions read;
};

/// Two tensors of one name.
struct TensorComparison {
  std::string name;
  /// What `open_image` takes to open each.
  ComparedPath result;
  ComparedPath reference;
  bool match = false;
  /// Set if one could not be read, which is no match.
  bool unreadable = false;
  /// A sentence.
  std::string verdict;
  std::vector<Cause> causes;
  std::vector<std::string> advice;
  /// Of the reference's array.
  Shape shape;
  Index mismatches = 0;
  double max_abs = Metrics::none;
  double cosine = Metrics::none;
  /// The RMSE as a share of the reference's root mean square, which can be compared from layer to layer.
  double relative_error = Metrics::none;
};

/// Two folders or archives, with their tensors paired by name.
struct DumpComparison {
  std::vector<TensorComparison> tensors;
  /// False if neither records it, so that they are in the order of the archive or of their names.
  bool in_execution_order = false;
  std::vector<std::string> only_in_result;
  std::vector<std::string> only_in_reference;
  Notices notices;

  /// Null if every pair matches.
  const TensorComparison* first_mismatch() const;
  bool match() const;
};

/// Whether their tensors are to be paired: each is a folder or an archive, and no member is chosen. It
/// reads headers.
bool are_dumps(const ComparedPath& result, const ComparedPath& reference, const Context& context = {});

/// Holds one pair in memory at a time, or several small ones.
DumpComparison compare_dumps(const ComparedPath& result, const ComparedPath& reference,
                             const CompareOptions& options = {}, const Context& context = {});

/// `name` is that of the option which gave it, if it is not the first. The notices name the file.
OpenedImage open_compared(const ComparedPath& side, const std::string& name, const Context& context);

/// `side`'s options without the raw ones, if its file has a header.
ReadOptions reading_for(const ComparedPath& side);

/// One sentence that starts with "Match" or "Mismatch".
std::string verdict_of(const DumpComparison& comparison);

/// What `compare` prints, with options that `with_options_spelt` can spell.
std::string to_text(const ComparisonResult& found);
std::string to_text(const DumpComparison& comparison);

/// What `compare --json` prints.
Json to_json(const ComparisonResult& found);
Json to_json(const DumpComparison& comparison);

}  // namespace voxscope

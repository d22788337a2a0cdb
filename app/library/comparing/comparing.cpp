#include "app/library/comparing/comparing.h"

#include <map>
#include <set>

#include "app/library/compare.h"
#include "app/library/open.h"
#include "core/data/error.h"
#include "core/io/tensors/stored_tensor.h"
#include "core/pipeline/read_parameters.h"
#include "ops/compare/judge/tensor_axes.h"
#include "ops/compare/wording.h"
#include "ops/recognise/recognise.h"

namespace voxscope {
namespace {

struct Pair {
  const StoredTensor* result;
  const StoredTensor* reference;

  // A volume's size is not known until it is opened.
  double bytes() const {
    if (result->is_image || reference->is_image) return INFINITY;
    return claimed_bytes(result->encoding.dtype, result->shape) +
           claimed_bytes(reference->encoding.dtype, reference->shape);
  }
};

// A name that comes again, as in a.pt and a.npy, gets a number.
std::map<std::string, const StoredTensor*> by_name(TensorList& list) {
  std::map<std::string, const StoredTensor*> named;
  std::map<std::string, int> repeats;
  for (StoredTensor& tensor : list.tensors) {
    for (const std::string name = tensor.name; !named.emplace(tensor.name, &tensor).second;)
      tensor.name = text("{} ({})", name, ++repeats[name] + 1);
  }
  return named;
}

ComparedPath place_of(const StoredTensor& tensor, ReadOptions read) {
  read.member = tensor.member;
  // Alone, an array of four axes opens as volumes.
  if (read.axes.empty() && tensor.shape.size() == 4 && (tensor.layout.empty() || tensor.layout == "ND"))
    read.axes = "tcyx";
  return {tensor.file, read};
}

// A network's tensors are not looked at for their kind: whole numbers are compared exactly in any case.
OpenedImage read_tensor(const StoredTensor& tensor, ReadOptions options, const Context& context) {
  options.for_comparing = true;
  const ImageFile file =
      open_tensor(tensor, tensor.is_image ? reading_for({tensor.file, options}) : options, context);
  OpenedImage image = file.read(context);
  if (file.holds_arrays && !options.kind) return image;
  image.source = with_kind(image.source, options.kind, context, NearlyWhole::kept);
  return image;
}

void record(const Comparison& comparison, TensorComparison& found) {
  found.match = comparison.match();
  found.verdict = verdict_of(comparison);
  found.shape = array_shape_of(comparison.reference);
  found.mismatches = comparison.mismatches;
  found.max_abs = comparison.metrics.max_abs;
  found.cosine = comparison.metrics.cosine;
  SignedSums sums;
  for (const PartError& frame : comparison.slices[x_axis - frame_axis]) sums += frame.sums;
  found.relative_error =
      found.max_abs == 0 ? 0 : comparison.metrics.euclidean / std::sqrt(sums.reference_squares);
}

class PairJudge {
 public:
  PairJudge(const ComparedPath& result, const ComparedPath& reference, const CompareOptions& options)
      : readings_{result.read, reference.read}, options_(options) {}

  TensorComparison judge(const Pair& pair, Notices& notices, const Context& context) const {
    TensorComparison found{pair.result->name, place_of(*pair.result, readings_[0]),
                           place_of(*pair.reference, readings_[1])};
    const auto is_empty = [](const StoredTensor* tensor) {
      return tensor->problem.empty() && std::ranges::contains(tensor->shape, 0);
    };
    if (is_empty(pair.result) || is_empty(pair.reference)) {
      found.shape = pair.reference->shape;
      found.match = pair.result->shape == found.shape;
      found.verdict = found.match ? "Match: both are empty."
                                  : text("Mismatch: the result has shape {}, and the reference {}.",
                                         describe(pair.result->shape), describe(found.shape));
      return found;
    }
    try {
      compare_pair(pair, found, notices, context);
    } catch (const Error& error) {
      context.check_stop();
      found.match = false;
      found.unreadable = true;
      found.verdict = text("Not compared: {}.", error.what());
    }
    return found;
  }

 private:
  void compare_pair(const Pair& pair, TensorComparison& found, Notices& notices,
                    const Context& context) const {
    const OpenedImage result = read_tensor(*pair.result, readings_[0], context);
    const OpenedImage reference =
        as_image_of("reference", [&] { return read_tensor(*pair.reference, readings_[1], context); });
    notices = result.notices;
    notices.append_range(reference.notices);
    CompareOptions brief = options_;
    brief.brief = true;
    record(compare(result.source, reference.source, brief, context), found);
    if (found.match) return;
    const ComparisonResult full = compare_images(result.source, reference.source, options_, context);
    record(full.comparison, found);
    found.causes = full.causes;
    found.advice = advice_for(full.comparison, full.causes);
  }

  std::array<ReadOptions, 2> readings_;
  CompareOptions options_;
};

std::vector<Pair> paired(TensorList& results, TensorList& references, DumpComparison& found) {
  const auto ours = by_name(results);
  const auto theirs = by_name(references);
  found.in_execution_order = results.in_execution_order || references.in_execution_order;
  std::vector<Pair> pairs;
  for (const StoredTensor& tensor : (references.in_execution_order ? references : results).tensors) {
    if (ours.contains(tensor.name) && theirs.contains(tensor.name))
      pairs.push_back({ours.at(tensor.name), theirs.at(tensor.name)});
  }
  for (const StoredTensor& tensor : results.tensors) {
    if (!theirs.contains(tensor.name)) found.only_in_result.push_back(tensor.name);
  }
  for (const StoredTensor& tensor : references.tensors) {
    if (!ours.contains(tensor.name)) found.only_in_reference.push_back(tensor.name);
  }
  return pairs;
}

}  // namespace

ComparisonResult compare_images(const SourcePtr& result, const SourcePtr& reference,
                                const CompareOptions& options, const Context& context,
                                const SourcePtr& input) {
  return diagnose(result, reference, compare(result, reference, options, context), input, context);
}

ComparisonResult diagnose(const SourcePtr& result, const SourcePtr& reference, Comparison comparison,
                          const SourcePtr& input, const Context& context) {
  ComparisonResult found{std::move(comparison)};
  found.causes = find_causes(result, reference, found.comparison, context);
  if (input) found.computed = identify_both(input, result, reference, context);
  return found;
}

const TensorComparison* DumpComparison::first_mismatch() const {
  const auto first = std::ranges::find(tensors, false, &TensorComparison::match);
  return first == tensors.end() ? nullptr : &*first;
}

bool DumpComparison::match() const {
  return !tensors.empty() && first_mismatch() == nullptr && only_in_result.empty() &&
         only_in_reference.empty();
}

ReadOptions reading_for(const ComparedPath& side) {
  ReadOptions read = side.read;
  if (!read.raw_dtype && read.raw_shape.empty()) return read;
  // Bare voxels may start as some format does by chance, but then they have just the size that was given.
  std::error_code unreadable;
  if (read.raw_dtype &&
      claimed_bytes(*read.raw_dtype, read.raw_shape) == static_cast<double>(file_size(side.path, unreadable)))
    return read;
  read.raw_dtype.reset();
  read.raw_shape.clear();
  return within(side.path.string(), [&] { return find_format({side.path, read}); }) != nullptr ? read
                                                                                               : side.read;
}

bool are_dumps(const ComparedPath& result, const ComparedPath& reference, const Context& context) {
  const std::array sides{&result, &reference};
  const auto is_whole = [](const ComparedPath* side) {
    return side->read.member.empty() && may_hold_tensors(side->path);
  };
  const auto holds_several = [&](const ComparedPath* side) {
    return is_directory(side->path) || list_tensors(side->path, context).tensors.size() > 1;
  };
  return std::ranges::all_of(sides, is_whole) && std::ranges::any_of(sides, holds_several);
}

DumpComparison compare_dumps(const ComparedPath& result, const ComparedPath& reference,
                             const CompareOptions& options, const Context& context) {
  TensorList results = list_tensors(result.path, context.silent());
  TensorList references = list_tensors(reference.path, context.silent());
  DumpComparison found;
  const std::vector<Pair> pairs = paired(results, references, found);
  const PairJudge judge(result, reference, options);
  found.tensors.resize(pairs.size());
  std::vector<Notices> notices(pairs.size());
  // A small pair cannot occupy every thread, so each thread takes one. Together they stay within a few slabs.
  const double small =
      std::min(4.0 * slab_bytes, static_cast<double>(context.memory_limit()) / 4) / context.threads();
  for (Index begin = 0, end = 1; begin < std::ssize(pairs); begin = end++) {
    while (end < std::ssize(pairs) && end - begin < 64 &&
           std::max(pairs[begin].bytes(), pairs[end].bytes()) <= small)
      ++end;
    parallel_for(end - begin, context.silent(), [&](Index i) {
      found.tensors[begin + i] = judge.judge(pairs[begin + i], notices[begin + i], context.silent());
    });
    context.report(static_cast<double>(end) / static_cast<double>(pairs.size()));
  }
  std::set<std::string> said;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    for (const Notice& notice : notices[i]) {
      if (said.insert(notice.text).second) found.notices.append_range(about(found.tensors[i].name, {notice}));
    }
  }
  return found;
}

OpenedImage open_compared(const ComparedPath& side, const std::string& name, const Context& context) {
  ReadOptions read = reading_for(side);
  read.for_comparing = true;
  OpenedImage image = as_image_of(name, [&] { return open_image(side.path, read, context); });
  return {image.source, about(side.path, image.notices)};
}

Verdict judge(const SourcePtr& result, const SourcePtr& reference, std::optional<double> rtol,
              std::optional<double> atol, const Context& context) {
  const ComparisonResult found = compare_images(result, reference, {rtol, atol}, context);
  return {found.match(),
          {std::from_range, found.causes | std::views::transform(&Cause::id)},
          with_options_spelt(to_text(found), as_flag)};
}

}  // namespace voxscope

// Pairs the tensors of two dumps, and judges each after those that were computed before it.

#include <fnmatch.h>

#include <map>
#include <set>

#include "app/library/comparing/layer_findings.h"
#include "app/library/open.h"
#include "core/pipeline/read_parameters.h"
#include "ops/recognise/recognise.h"

namespace voxscope {
namespace {

// Looking for causes takes many passes, and faults after the first few seldom matter.
constexpr Index most_explained = 8;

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
  if (needs_folding(tensor) && read.stored_layout.empty()) read.axes = "tczyx";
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

void rename(TensorList& list, const DumpOptions& options) {
  for (const auto& [old, anew] : options.renames) {
    Index changed = 0;
    for (StoredTensor& tensor : list.tensors) {
      const std::size_t at = tensor.name.find(old);
      if (at == std::string::npos) continue;
      tensor.name.replace(at, old.size(), anew);
      ++changed;
    }
    if (changed == 0)
      fail(ErrorCode::bad_argument,
           "no tensor of the result has {:?} in its name; {} takes the result's part first", old,
           option("rename"));
  }
}

std::vector<Pair> paired(TensorList& results, TensorList& references, const DumpOptions& options,
                         DumpComparison& found) {
  rename(results, options);
  const auto ours = by_name(results);
  const auto theirs = by_name(references);
  const bool reference_leads = references.order <= results.order;
  found.order = std::min(results.order, references.order);
  std::vector<Pair> pairs;
  for (const TensorList* list :
       {reference_leads ? &references : &results, reference_leads ? &results : &references}) {
    for (const std::string& name : list->tensors | std::views::transform(&StoredTensor::name)) {
      const Pair pair{ours.contains(name) ? ours.at(name) : nullptr,
                      theirs.contains(name) ? theirs.at(name) : nullptr};
      const bool on_both = pair.result != nullptr && pair.reference != nullptr;
      if (on_both && (list == &references) != reference_leads) continue;
      if (std::ranges::any_of(options.skips, [&](const std::string& skip) {
            return fnmatch(("*" + skip + "*").c_str(), name.c_str(), 0) == 0;
          })) {
        found.skipped.emplace_back(name, "as asked");
      } else if (!on_both) {
        (list == &results ? found.only_in_result : found.only_in_reference).push_back(name);
      } else if (pair.result->is_unsaved || pair.reference->is_unsaved) {
        found.skipped.emplace_back(name, "its values were not saved");
      } else {
        pairs.push_back(pair);
      }
    }
  }
  return pairs;
}

// What the names of a layer's inputs start with, by the name of one of its outputs. Empty if it is none.
std::string inputs_prefix(const std::string& name) {
  for (const auto& [output, input] :
       {std::pair{".output", ".input"}, {"/after/outtensor", "/before/intensor"}}) {
    if (const std::size_t at = name.rfind(output); at != std::string::npos) return name.substr(0, at) + input;
  }
  return "";
}

void link_inputs(std::vector<TensorComparison>& tensors) {
  std::map<std::string_view, std::size_t> places;
  for (const TensorComparison& tensor : tensors) places.emplace(tensor.name, places.size());
  for (TensorComparison& tensor : tensors) {
    const std::string prefix = inputs_prefix(tensor.name);
    for (auto input = places.lower_bound(prefix);
         !prefix.empty() && input != places.end() && input->first.starts_with(prefix); ++input) {
      if (tensors[input->second].relative_error >= 0) tensor.inputs.push_back(input->second);
    }
  }
}

class DumpJudge {
 public:
  DumpJudge(std::array<ReadOptions, 2> readings, std::vector<Pair> pairs, const DumpOptions& options,
            const Context& context)
      : readings_(std::move(readings)),
        pairs_(std::move(pairs)),
        options_(options),
        context_(context.silent()),
        errors_(pairs_.size()) {}

  void judge(DumpComparison& found, const Context& context) {
    judge_pairs(found, context);
    link_inputs(found.tensors);
    if (!options_.compare.rtol && !options_.compare.atol) judge_growth(found);
    for (Index i = 0, explained = 0; i < std::ssize(pairs_) && explained < most_explained; ++i) {
      TensorComparison& tensor = found.tensors[i];
      if (!tensor.at_fault || tensor.unreadable || is_empty(pairs_[i])) continue;
      std::vector<TensorPair> inputs;
      for (const std::size_t input : tensor.inputs | std::views::take(explained++ == 0 ? 2 : 0))
        inputs.push_back(read(input));
      explain_fault(read(i), inputs, options_, tensor, context_);
    }
  }

 private:
  static bool is_empty(const Pair& pair) {
    return std::ranges::any_of(std::array{pair.result, pair.reference}, [](const StoredTensor* tensor) {
      return tensor->problem.empty() && std::ranges::contains(tensor->shape, 0);
    });
  }

  TensorPair read(std::size_t i, Notices* notices = nullptr) const {
    const OpenedImage result = read_tensor(*pairs_[i].result, readings_[0], context_);
    const OpenedImage reference =
        as_image_of("reference", [&] { return read_tensor(*pairs_[i].reference, readings_[1], context_); });
    for (const OpenedImage* side : {&result, &reference}) {
      if (notices != nullptr) notices->append_range(side->notices);
    }
    return {result.source, reference.source};
  }

  TensorComparison judge_pair(std::size_t i, Notices& notices) {
    const auto [result, reference] = pairs_[i];
    TensorComparison found{result->name, place_of(*result, readings_[0]), place_of(*reference, readings_[1])};
    if (is_empty(pairs_[i])) {
      found.shape = reference->shape;
      found.match = result->shape == found.shape;
      found.verdict = found.match ? "Match: both are empty."
                                  : text("Mismatch: the result has shape {}, and the reference {}.",
                                         describe(result->shape), describe(found.shape));
    } else {
      try {
        CompareOptions brief = options_.compare;
        brief.brief = true;
        const TensorPair pair = read(i, &notices);
        const Comparison comparison = compare(pair[0], pair[1], brief, context_);
        record(comparison, found);
        if (needs_folding(*reference)) found.shape = reference->shape;
        // A folder of scans is no network.
        if (comparison.grid_difference.empty() && !result->is_image && !reference->is_image) {
          errors_[i].emplace(found.name, comparison, [this, i] { return read(i); });
          errors_[i]->epsilon =
              std::max({errors_[i]->epsilon, result->narrow_epsilon, reference->narrow_epsilon});
        }
      } catch (const Error& error) {
        context_.check_stop();
        found.unreadable = true;
        // The verdict goes into a report, and a folder may name a person.
        std::string why = error.what();
        for (const auto& [side, tensor] : {std::pair{"result", result}, {"reference", reference}}) {
          if (const std::string file = tensor->file; why.starts_with(file))
            why.replace(0, file.size(), text("the {}'s {}", side, tensor->file.filename().string()));
        }
        found.verdict = text("Not compared: {}.", why);
      }
    }
    found.at_fault = !found.match;
    return found;
  }

  void judge_pairs(DumpComparison& found, const Context& context) {
    found.tensors.resize(pairs_.size());
    std::vector<Notices> notices(pairs_.size());
    // A small pair cannot occupy every thread, so each thread takes one. Together they stay within a few
    // slabs.
    const double small =
        std::min(4.0 * slab_bytes, static_cast<double>(context.memory_limit()) / 4) / context.threads();
    for (Index begin = 0, end = 1; begin < std::ssize(pairs_); begin = end++) {
      while (end < std::ssize(pairs_) && end - begin < 64 &&
             std::max(pairs_[begin].bytes(), pairs_[end].bytes()) <= small)
        ++end;
      parallel_for(end - begin, context_,
                   [&](Index i) { found.tensors[begin + i] = judge_pair(begin + i, notices[begin + i]); });
      context.report(static_cast<double>(end) / static_cast<double>(pairs_.size()));
    }
    std::set<std::string> said;
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      for (const Notice& notice : notices[i]) {
        if (said.insert(notice.text).second)
          found.notices.append_range(about(found.tensors[i].name, {notice}));
      }
    }
  }

  // NumPy has no bfloat16, so many dumps are widened. In a run in float32, a narrow tensor or two are a
  // fault.
  void find_held_precision(const std::vector<std::size_t>& places) {
    constexpr std::size_t sampled = 12;
    std::vector<std::size_t> failing;
    std::ranges::copy_if(places, std::back_inserter(failing),
                         [&](std::size_t i) { return !errors_[i]->passes_alone; });
    std::map<DType, std::size_t> counts;
    const std::size_t stride = 1 + failing.size() / sampled;
    for (const std::size_t i : failing | std::views::stride(stride)) {
      if (errors_[i]->epsilon != ulp_scale(DType::float32).epsilon) continue;
      if (const std::optional<DType> held = errors_[i]->profile(context_).held) counts[*held] += stride;
    }
    for (const auto& [dtype, count] : counts) {
      for (const std::size_t i : places) {
        if (3 * count > places.size() && errors_[i]->epsilon > 0) errors_[i]->set_precision(dtype);
      }
    }
  }

  void judge_growth(DumpComparison& found) {
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < errors_.size(); ++i) {
      if (errors_[i]) places.push_back(i);
    }
    find_held_precision(places);
    // Rounding leaves no gap among the errors, in whatever order it added up.
    if (found.order == TensorOrder::unknown)
      std::ranges::stable_sort(places, {}, [&](std::size_t i) { return errors_[i]->size.relative(); });
    Growth all;
    Growth before_faults;
    bool is_spoilt = false;
    for (const std::size_t i : places) {
      LayerError& layer = *errors_[i];
      TensorComparison& tensor = found.tensors[i];
      const bool follows_nan = is_spoilt && layer.size.non_finite_mismatches > 0;
      const Blame blame = follows_nan ? Blame{} : all.judge(layer, context_);
      const bool inherits = is_spoilt && !blame.at_fault && (follows_nan || before_faults.exceeds(layer));
      record(layer, blame, tensor);
      if (inherits) {
        tensor.match = false;
        tensor.verdict = "Mismatch: an earlier fault can explain its error.";
      }
      is_spoilt |= blame.at_fault;
      all.accept(layer);
      if (!is_spoilt) before_faults = all;
    }
  }

  std::array<ReadOptions, 2> readings_;
  std::vector<Pair> pairs_;
  DumpOptions options_;
  Context context_;
  /// Absent where only the rule for a pair applies.
  std::vector<std::optional<LayerError>> errors_;
};

}  // namespace

const TensorComparison* DumpComparison::first_mismatch() const {
  const auto first = std::ranges::find(tensors, false, &TensorComparison::match);
  const bool is_ambiguous =
      order == TensorOrder::unknown && std::ranges::count(tensors, false, &TensorComparison::match) > 1;
  return first == tensors.end() || is_ambiguous ? nullptr : &*first;
}

bool DumpComparison::match() const {
  return !tensors.empty() && std::ranges::all_of(tensors, &TensorComparison::match) &&
         only_in_result.empty() && only_in_reference.empty();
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
                             const DumpOptions& options, const Context& context) {
  TensorList results = list_tensors(result.path, context.silent());
  TensorList references = list_tensors(reference.path, context.silent());
  DumpComparison found;
  DumpJudge({result.read, reference.read}, paired(results, references, options, found), options, context)
      .judge(found, context);
  return found;
}

}  // namespace voxscope

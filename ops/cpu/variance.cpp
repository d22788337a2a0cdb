// A vector holds either one value of several outputs (across) or several values of one output (along). The
// two round differently, so the choice looks only at the reduced axes: a part of the outputs then gets the
// bits of the whole, whatever the strides.

#include <algorithm>

#include "ops/cpu/flat.h"
#include "ops/cpu/kernels.h"
#include "ops/cpu/sum_rows.h"

namespace voxscope::cpu {
namespace {

struct Lines {
  Flat reduced;
  Flat kept;
  Flat out;
  Index correction;
};

template <class Wide>
void reduce_across(const Lines& lines, const Context& context) {
  for_each_piece(lines.kept.count(), run_length / 2, context, [&](Span columns) {
    Run<Wide> room;
    Run<double> means{};
    Run<double> squares{};
    const Index count = lines.reduced.count();
    for (Index i = 0; i < count; ++i) {
      const std::byte* next =
          lines.kept.address(columns.begin, lines.reduced.offset(std::min(i + 1, count - 1)));
      update_columns(lines.kept.read_wide(columns, room, lines.reduced.offset(i)), columns.size(), next,
                     i + 1, means.data(), squares.data());
    }
    for (double& value : std::span(squares).first(columns.size())) {
      value = Moments{count, 0, value}.variance(lines.correction);
    }
    lines.out.write_wide(columns, squares.data());
  });
}

// Neighbouring outputs take turns with each run, since they may share its cache lines.
template <class Wide>
std::vector<Moments> measure_part(const Lines& lines, Span outputs, Span part) {
  std::vector<Moments> moments(outputs.size());
  Run<Index> bases;
  lines.kept.offsets(outputs, bases.data());
  Run<Wide> room;
  for (const Span& run : pieces(part, run_length)) {
    for (Index i = 0; i < outputs.size(); ++i) {
      moments[i].merge(row_moments(lines.reduced.read_wide(run, room, bases[i]), run.size()));
    }
  }
  return moments;
}

template <class Wide>
void reduce_along(const Lines& lines, const Context& context) {
  const Index count = lines.reduced.count();
  const std::vector<Span> parts = pieces({0, count}, task_length);
  const Index together = std::clamp<Index>(task_length / count, 16, run_length);
  for_each_piece(lines.kept.count(), together, context, [&](Span outputs) {
    std::vector<std::vector<Moments>> measured(parts.size());
    parallel_for(std::ssize(parts), context,
                 [&](Index part) { measured[part] = measure_part<Wide>(lines, outputs, parts[part]); });
    Run<double> variances;
    for (Index i = 0; i < outputs.size(); ++i) {
      Moments all;
      for (const std::vector<Moments>& part : measured) all.merge(part[i]);
      variances[i] = all.variance(lines.correction);
    }
    lines.out.write_wide(outputs, variances.data());
  });
}

}  // namespace

void compute(const Var& call, const Context& context) {
  const std::vector<bool> reduced = reduced_axes(call);
  const Tensor input = with_axes_first(call.self, reduced);
  const Index split = std::ranges::count(reduced, true);
  const Lines lines{Flat(input, {0, split}), Flat(input, {split, input.rank()}), Flat(call.out),
                    call.correction};
  constexpr Index shortest_along = 32;
  constexpr Index longest_across = Index{1} << 14;
  const Index count = lines.reduced.count();
  const bool across = count < shortest_along || (!reduced.back() && count <= longest_across);
  visit_wide({input.dtype()}, [&]<class Wide>(Wide) {
    return across ? reduce_across<Wide>(lines, context) : reduce_along<Wide>(lines, context);
  });
}

}  // namespace voxscope::cpu

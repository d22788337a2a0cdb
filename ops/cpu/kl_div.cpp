#include <algorithm>

#include "ops/cpu/flat.h"
#include "ops/cpu/formula_rows.h"
#include "ops/cpu/kernels.h"
#include "ops/cpu/sum_rows.h"

namespace voxscope::cpu {
namespace {

// A formula of two tensors of one shape, which is evaluated a run at a time and never held whole.
template <class Wide>
struct Terms {
  void (*formula)(const Wide*, const Wide*, Index, bool, Wide*);
  Flat first;
  Flat target;
  bool log_target;

  void evaluate(Span run, Run<Wide>& terms) const {
    Run<Wide> first_room;
    Run<Wide> target_room;
    formula(first.read_wide(run, first_room), target.read_wide(run, target_room), run.size(), log_target,
            terms.data());
  }

  void write_to(const Flat& out, const Context& context) const {
    for_each_run(out.count(), context, [&](Span run) {
      Run<Wide> terms;
      evaluate(run, terms);
      out.write_wide(run, terms.data());
    });
  }

  // The parts are fixed and added in order, so the threads do not show in the result.
  double sum(Span span, const Context& context) const {
    const std::vector<Span> parts = pieces(span, task_length);
    std::vector<double> sums(parts.size());
    parallel_for(std::ssize(parts), context, [&](Index part) {
      Run<Wide> terms;
      double total = 0;
      for (const Span& run : pieces(parts[part], run_length)) {
        evaluate(run, terms);
        total += sum_row(terms.data(), run.size());
      }
      sums[part] = total;
    });
    return std::ranges::fold_left(sums, 0.0, std::plus{});
  }
};

// The terms are rows of `out.count()`, and each output is the sum of its column.
template <class Wide>
void sum_columns(const Terms<Wide>& terms, const Flat& out, double divisor, const Context& context) {
  for_each_run(out.count(), context, [&](Span run) {
    Run<Wide> row;
    Run<double> sums{};
    for (Index start = 0; start < terms.first.count(); start += out.count()) {
      terms.evaluate({start + run.begin, start + run.end}, row);
      for (Index i = 0; i < run.size(); ++i) sums[i] += row[i];
    }
    for (Index i = 0; i < run.size(); ++i) sums[i] /= divisor;
    out.write_wide(run, sums.data());
  });
}

// Each output is the sum of `length` terms in a row.
template <class Wide>
void sum_rows(const Terms<Wide>& terms, Index length, const Flat& out, double divisor,
              const Context& context) {
  for_each_piece(out.count(), divide_up(task_length, length), context, [&](Span outputs) {
    for (Index i = outputs.begin; i < outputs.end; ++i) {
      const double result = terms.sum({i * length, (i + 1) * length}, context) / divisor;
      out.write_wide({i, i + 1}, &result);
    }
  });
}

}  // namespace

void compute(const KlDiv& call, const Context& context) {
  const Shape shape = loss_shape(call.self, call.target);
  const Flat out(call.out);
  visit_wide({call.self.dtype(), call.target.dtype(), call.out.dtype()}, [&]<class Wide>(Wide) {
    const Terms<Wide> terms{kl_loss_row<Wide>, Flat(broadcast_to(call.self, shape)),
                            Flat(broadcast_to(call.target, shape)), call.log_target};
    if (call.reduction == Reduction::none) return terms.write_to(out, context);
    const double result = terms.sum({0, element_count(shape)}, context) / divisor_of(call.reduction, shape);
    out.write_wide({0, 1}, &result);
  });
}

void compute(const KlDivBackward& call, const Context& context) {
  if (call.out.count() == 0) return;
  const Shape shape = loss_shape(call.self, call.target);
  const Flat out(call.out);
  const Index repeats = element_count(shape) / out.count();
  const double divisor = repeats == 0 ? 1 : divisor_of(call.reduction, shape);

  // The axes along which self repeats are summed: first if there are few terms to a sum, and last otherwise.
  const bool long_sums = repeats >= 64;
  Shape own = call.self.shape();
  own.insert(own.begin(), shape.size() - own.size(), 1);
  std::vector<bool> leading;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    leading.push_back((own[axis] == shape[axis]) == long_sums);
  }
  const auto arranged = [&](const Tensor& tensor) {
    return Flat(with_axes_first(broadcast_to(tensor, shape), leading));
  };
  visit_wide({call.grad_output.dtype(), call.target.dtype(), call.out.dtype()}, [&]<class Wide>(Wide) {
    const Terms<Wide> terms{kl_gradient_row<Wide>, arranged(call.grad_output), arranged(call.target),
                            call.log_target};
    if (repeats == 1 && divisor == 1) return terms.write_to(out, context);
    return long_sums ? sum_rows(terms, repeats, out, divisor, context)
                     : sum_columns(terms, out, divisor, context);
  });
}

}  // namespace voxscope::cpu

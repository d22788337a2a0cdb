#include <algorithm>
#include <cmath>

#include "ops/cpu/flat.h"
#include "ops/cpu/formula_rows.h"
#include "ops/cpu/kernels.h"

namespace voxscope::cpu {
namespace {

// Each half is measured from its own end, so both ends come out exactly.
template <class Wide>
class Ramp {
 public:
  Ramp(const ExactNumber& start, const ExactNumber& end, Index steps, DType dtype)
      : start_(rounded(start, dtype)), end_(rounded(end, dtype)), steps_(steps) {}

  void evaluate(Span run, Wide* values) const {
    if (steps_ == 1) {
      *values = start_;
      return;
    }
    // Ends that are too far apart to subtract are halved, which is exact for numbers so large.
    const Wide scale = std::isinf(end_ - start_) ? 2 : 1;
    const Wide step = (end_ / scale - start_ / scale) / static_cast<Wide>(steps_ - 1);
    const Index middle = std::clamp(steps_ / 2, run.begin, run.end);
    ramp_row(start_ / scale, step, run.begin, middle - run.begin, values);
    ramp_row(end_ / scale, step, middle - (steps_ - 1), run.end - middle, values + middle - run.begin);
    if (scale == 1) return;
    for (Wide& value : std::span(values, run.size())) value *= scale;
  }

 private:
  static Wide rounded(const ExactNumber& endpoint, DType dtype) {
    return static_cast<Wide>(is_integer(dtype) ? endpoint.truncated().to_double()
                                               : rounded_to(dtype, endpoint));
  }

  Wide start_;
  Wide end_;
  Index steps_;
};

template <class Wide>
void fill_ramp(const Linspace& call, const Context& context) {
  const Flat out(call.out);
  const DType part = part_dtype(out.dtype());
  const Ramp<Wide> real(call.start->real, call.end->real, call.steps, part);
  const Ramp<Wide> imaginary(call.start->imaginary, call.end->imaginary, call.steps, part);
  for_each_run(call.steps, context, [&](Span run) {
    Run<Wide> values;
    real.evaluate(run, values.data());
    if (is_integer(part)) {
      for (Wide& value : std::span(values).first(run.size())) value = std::trunc(value);
    }
    if (!is_complex(out.dtype())) return out.write_wide(run, values.data());
    Run<Wide> others;
    imaginary.evaluate(run, others.data());
    Run<std::array<Wide, 2>> pairs;
    for (Index i = 0; i < run.size(); ++i) pairs[i] = {values[i], others[i]};
    out.write(run, pairs.data());
  });
}

}  // namespace

void compute(const Linspace& call, const Context& context) {
  const DType part = part_dtype(call.out.dtype());
  visit_wide({is_integer(part) ? DType::float64 : part},
             [&]<class Wide>(Wide) { fill_ramp<Wide>(call, context); });
}

}  // namespace voxscope::cpu

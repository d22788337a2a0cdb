#pragma once

#include "core/data/dtype.h"

// Formulas that work element by element, on float or double rows.
namespace voxscope::cpu {

/// The pointwise loss of KlDiv.
template <class Wide>
void kl_loss_row(const Wide* self, const Wide* target, Index count, bool log_target, Wide* loss);

/// `gradient` times the derivative of that loss by `self`.
template <class Wide>
void kl_gradient_row(const Wide* gradient, const Wide* target, Index count, bool log_target, Wide* product);

/// The logarithm that `kl_loss_row` takes, so that a distribution's loss from itself is exactly 0.
void log_row(double* row, Index count);

/// `origin + step * n`, rounded once, with n counting up from `first`.
template <class Wide>
void ramp_row(Wide origin, Wide step, Index first, Index count, Wide* row);

}  // namespace voxscope::cpu

#pragma once

#include "ops/lessons/figure_state.h"

// A text takes its numbers from its figure, as in {{output of 2 at 3}}, so the two cannot disagree.
namespace voxscope {

/// What a quote names, given without its braces: one number or a row. Empty until the picture's turns are
/// made. Refuses a quote that the figure has no number for, and says which it has.
std::vector<double> quoted_numbers(std::string_view quote, const FigureState& board);

/// `markup` with each quote's numbers in its place. A quote that is refused stays, and adds to `mistakes`.
std::string with_quotes_filled(std::string_view markup, const FigureState& board,
                               std::vector<std::string>& mistakes);

/// As the figure writes them: "2.5" or "[0, 2.5]".
std::string written_numbers(const std::vector<double>& numbers);

}  // namespace voxscope

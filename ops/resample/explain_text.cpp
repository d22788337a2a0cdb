#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "ops/resample/explain.h"

namespace voxscope {
namespace {

// A negative number reads badly after a sign.
std::string factor(double number) {
  return number < 0 ? '(' + plain_number(number) + ')' : plain_number(number);
}

std::string listed(std::vector<std::string> terms, const std::string& separator, std::size_t most) {
  if (const std::size_t count = terms.size(); count > most) {
    terms.resize(most - 1);
    terms.push_back(text("… ({} more)", count - terms.size()));
  }
  return join(terms, separator);
}

// If some terms must be left out, they are the lightest.
std::vector<Tap> in_written_order(std::vector<Tap> taps, std::size_t most_terms) {
  if (taps.size() > most_terms)
    std::ranges::stable_sort(taps, std::greater(), [](const Tap& tap) { return std::abs(tap.weight); });
  return taps;
}

std::string where_it_goes(const Explanation& explanation, int axes, std::size_t most_terms) {
  if (explanation.taps.empty()) return "no output reads it, so it gets no gradient";
  const bool competes = explanation.combination == Combination::largest;
  std::vector<std::string> terms;
  double total = 0;
  for (const Tap& tap : in_written_order(explanation.taps, most_terms)) {
    const std::string output = index_text(tap.index, axes);
    const std::string fate = !explanation.value ? "competes" : (tap.weight > 0 ? "wins" : "loses");
    terms.push_back(competes ? text("{} in {}", fate, output)
                             : text("{} to {}", plain_number(tap.weight), output));
    total += tap.weight;
  }
  return listed(terms, ", ", most_terms) +
         (competes || terms.size() == 1 ? "" : text("; {} in all", plain_number(total)));
}

std::string count_of_votes(const Explanation& explanation, std::size_t most_terms) {
  std::map<double, double> votes;
  for (const Tap& tap : explanation.taps) votes[tap.value] += tap.weight;
  std::vector<std::string> terms;
  for (const auto& [label, weight] : votes)
    terms.push_back(text("{} for label {}", plain_number(weight), plain_number(label)));
  return text("{}, so {} wins", listed(terms, ", ", most_terms),
              plain_number(explanation.value.value_or(NAN)));
}

std::string race_of_shapes(const Explanation& explanation) {
  std::vector<std::string> terms;
  for (const auto& [label, distance] : explanation.distances | std::views::take(3)) {
    terms.push_back(text("{} {} label {}", plain_number(std::abs(distance)),
                         distance < 0 ? "outside" : "inside", plain_number(label)));
  }
  return text("{}, so {} wins", join(terms, ", "), plain_number(explanation.value.value_or(NAN)));
}

}  // namespace

std::string plain_number(double number) {
  if (std::isnan(number)) return "NaN";
  const double size = std::abs(number);
  if (size < 100 || size >= 1e12) return text("{:.4g}", number + 0.0);
  return text("{:.14g}", std::round(number * 100) / 100);
}

int axes_in_use(const Index3& from, const Index3& to) {
  return from[2] * to[2] > 1 ? 3 : (from[1] * to[1] > 1 ? 2 : 1);
}

std::string index_text(const Index3& index, int axes) {
  return '[' + join(std::span(index).first(axes), ", ") + ']';
}

std::string position_text(const Vec3& position, int axes) {
  std::vector<std::string> parts;
  // Geometry's rounding would show as 1e-15.
  for (const double part : std::span(position).first(axes))
    parts.push_back(plain_number(std::round(part * 1e4) / 1e4));
  return axes == 1 ? parts[0] : '(' + join(parts, ", ") + ')';
}

std::string heading_of(const Explanation& explanation, int axes) {
  return text("{} {} lies at {} in the {}", explanation.backward ? "Input" : "Output",
              index_text(explanation.voxel, axes), position_text(explanation.position, axes),
              explanation.backward ? "output" : "input");
}

std::string written_out(const Explanation& explanation, int axes, std::size_t most_terms) {
  if (explanation.backward) return where_it_goes(explanation, axes, most_terms);
  const std::string result = explanation.value ? " = " + plain_number(*explanation.value) : "";
  if (explanation.taps.empty())
    return "nothing reaches it, so it is " + plain_number(explanation.value.value_or(0));
  if (explanation.combination == Combination::vote) return count_of_votes(explanation, most_terms);
  if (explanation.combination == Combination::shape) return race_of_shapes(explanation);
  const bool largest = explanation.combination == Combination::largest;
  std::vector<std::string> terms;
  double sum = 0;
  for (const Tap& tap : in_written_order(explanation.taps, most_terms)) {
    const std::string operand = !explanation.value ? "in" + index_text(tap.index, axes)
                                                   : (largest ? plain_number : factor)(tap.value);
    terms.push_back(largest ? operand : factor(tap.weight) + " × " + operand);
    sum += tap.weight * tap.value;
  }
  if (largest) return "max(" + listed(terms, ", ", most_terms) + ')' + result;
  const bool rounded = explanation.value && !std::isnan(sum) &&
                       plain_number(sum) != plain_number(*explanation.value) &&
                       !(std::abs(sum - *explanation.value) < 1e-6 * std::max(1.0, std::abs(sum)));
  return listed(terms, " + ", most_terms) +
         (rounded ? text(" = {}, stored as {}", plain_number(sum), plain_number(*explanation.value))
                  : result);
}

Table tap_table(const Explanation& explanation) {
  const bool weighs = explanation.value || explanation.combination != Combination::largest;
  Table table{.columns = {"x", "y", "z", "weight"}};
  if (explanation.value) table.columns.emplace_back("value");
  for (const Tap& tap : explanation.taps) {
    table.rows.push_back({tap.index[0], tap.index[1], tap.index[2], weighs ? Cell{tap.weight} : Cell{}});
    if (explanation.value) table.rows.back().emplace_back(tap.value);
  }
  return table;
}

}  // namespace voxscope

#include "ops/contract/overlap.h"

#include <algorithm>
#include <numeric>

namespace voxscope {
namespace {

// Any multiple of `step`, up to `most` of them.
struct Term {
  Index step;
  Index most;
};

Index reach(std::span<const Term> terms) {
  Index total = 0;
  for (const Term& term : terms) total += term.step * term.most;
  return total;
}

bool search(std::span<const Term> terms, Index target, Index& patience) {
  if (terms.empty() || target < 0) return target == 0;
  Index divisor = 0;
  for (const Term& term : terms) divisor = std::gcd(divisor, term.step);
  if (target % divisor != 0) return false;
  const auto [step, most] = terms.front();
  const Index fewest = divide_up(std::max<Index>(0, target - reach(terms.subspan(1))), step);
  for (Index taken = fewest; taken <= std::min(most, target / step); ++taken) {
    --patience;
    if (patience < 0 || search(terms.subspan(1), target - taken * step, patience)) return true;
  }
  return false;
}

// Equal steps are joined and the longest go first, which leaves few choices at each level.
bool can_sum_to(std::vector<Term> terms, Index target) {
  std::ranges::sort(terms, std::greater{}, &Term::step);
  std::vector<Term> joined;
  for (const Term& term : terms) {
    if (term.step == 0 || term.most == 0) continue;
    if (joined.empty() || joined.back().step != term.step) joined.push_back({term.step, 0});
    joined.back().most += term.most;
  }
  Index patience = Index{1} << 20;
  return search(joined, target, patience);
}

std::vector<Term> byte_terms(const Tensor& tensor) {
  const Index size = size_of(tensor.dtype());
  std::vector<Term> terms{{1, size - 1}};
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    terms.push_back({tensor.stride(axis) * size, tensor.extent(axis) - 1});
  }
  return terms;
}

}  // namespace

// Steps forwards from the first byte of `a` must meet steps backwards from the last byte of `b`.
bool overlap(const Tensor& a, const Tensor& b) {
  if (a.count() == 0 || b.count() == 0) return false;
  std::vector<Term> terms = byte_terms(b);
  const Index gap = reinterpret_cast<std::intptr_t>(b.address()) + reach(terms) -
                    reinterpret_cast<std::intptr_t>(a.address());
  terms.append_range(byte_terms(a));
  return can_sum_to(terms, gap);
}

// Two indices first differ on some axis. The axes after it may then step either way.
bool overlaps_itself(const Tensor& tensor) {
  if (tensor.count() == 0) return false;
  std::vector<Term> later;
  for (int axis = tensor.rank() - 1; axis >= 0; --axis) {
    const Index step = tensor.stride(axis);
    if (tensor.extent(axis) == 1) continue;
    std::vector<Term> terms = later;
    terms.push_back({step, tensor.extent(axis) - 2});
    if (can_sum_to(terms, reach(later) / 2 - step)) return true;
    later.push_back({step, 2 * (tensor.extent(axis) - 1)});
  }
  return false;
}

}  // namespace voxscope

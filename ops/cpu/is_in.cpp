#include <algorithm>
#include <atomic>

#include "ops/cpu/flat.h"
#include "ops/cpu/kernels.h"
#include "ops/cpu/key_rows.h"

namespace voxscope::cpu {
namespace {

// Takes a run, and a 1 or a 0 for each of its elements.
using Matcher = std::function<void(Span run, std::span<std::uint8_t> matches)>;

// The keys of each part of the elements that are looked for.
template <class Key>
std::array<std::vector<Key>, 2> wanted_keys(const std::vector<Scalar>& scalars, DType dtype) {
  const DType part = part_dtype(dtype);
  std::array<std::vector<Key>, 2> keys;
  for (const Scalar& scalar : scalars) {
    const Tensor element = matching_element(scalar, dtype);
    if (!element) continue;
    keys[0].push_back(key_of(part, element.address()));
    if (is_complex(dtype)) keys[1].push_back(key_of(part, element.address() + size_of(part)));
  }
  std::ranges::sort(keys[0]);
  return keys;
}

// A complex input is compared with one scalar only, since its parts are matched separately.
void compare(const Tensor& tensor, const std::vector<Scalar>& scalars, const Context& context,
             const Matcher& verdict, bool nan_matches = false) {
  const Flat input(tensor);
  const KeyFormat format(part_dtype(tensor.dtype()));
  const Index parts = is_complex(tensor.dtype()) ? 2 : 1;
  visit_key(part_dtype(tensor.dtype()), [&]<class Key>(Key) {
    auto wanted = wanted_keys<Key>(scalars, tensor.dtype());
    if (nan_matches && is_floating(tensor.dtype())) wanted[0].push_back(static_cast<Key>(format.nan()));
    for_each_run(input.count(), context, [&](Span run) {
      RawRun room;
      std::array<Key, 2 * run_length> keys;
      std::array<std::array<std::uint8_t, 2 * run_length>, 2> matches;
      make_keys(format, input.read(run, room), parts * run.size(), keys.data());
      for (Index part = 0; part < parts; ++part) {
        match_keys<Key>(keys.data(), parts * run.size(), wanted[part], matches[part].data());
      }
      for (Index i = 0; parts == 2 && i < run.size(); ++i) {
        matches[0][i] = matches[0][2 * i] & matches[1][2 * i + 1];
      }
      verdict(run, std::span(matches[0]).first(run.size()));
    });
  });
}

Matcher writing_to(const Tensor& output, bool invert) {
  return [flat = Flat(output), invert](Span run, std::span<std::uint8_t> matches) {
    if (invert) {
      for (std::uint8_t& match : matches) match ^= 1;
    }
    flat.write(run, matches.data());
  };
}

}  // namespace

void compute(const IsInScalarTensor& call, const Context& context) {
  std::atomic<bool> found = false;
  compare(call.test_elements, {*call.element}, context, [&](Span, std::span<std::uint8_t> matches) {
    if (std::ranges::contains(matches, std::uint8_t{1})) found = true;
  });
  *call.out.data<std::uint8_t>() = found != call.invert ? 1 : 0;
}

void compute(const IsInTensorScalar& call, const Context& context) {
  compare(call.element, {*call.test_element}, context, writing_to(call.out, call.invert));
}

void compute(const IsInSet& call, const Context& context) {
  std::vector<Scalar> scalars;
  for (const double value : call.values) scalars.push_back({value});
  // NaN is no data, so it is not among the others either.
  compare(call.input, scalars, context, writing_to(call.output, call.invert), call.invert);
}

}  // namespace voxscope::cpu

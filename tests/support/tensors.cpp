#include "tests/support/tensors.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "core/data/error.h"

namespace voxscope::testing {

std::vector<std::string> texts_of(const Notices& notices) {
  std::vector<std::string> texts;
  for (const Notice& notice : notices) texts.push_back(notice.text);
  return texts;
}

Index pick(Random& random, Index low, Index high) {
  return std::uniform_int_distribution<Index>(low, high)(random);
}

double uniform(Random& random, double low, double high) {
  return std::uniform_real_distribution<double>(low, high)(random);
}

Tensor random_tensor(Random& random, DType dtype, const Shape& shape) {
  const double low = holds_exactly(dtype, DType::int8) ? -100 : 0;
  Values values(element_count(shape));
  for (double& value : values) value = uniform(random, low, dtype == DType::boolean ? 2 : 100);
  return Tensor::of(dtype, shape, values);
}

Tensor scattered(Random& random, const Tensor& tensor) {
  std::vector<int> order(tensor.rank());
  std::ranges::iota(order, 0);
  if (pick(random, 0, 1) == 0) std::ranges::shuffle(order, random);
  Shape strides(tensor.rank());
  Index room = pick(random, 1, 2);
  for (const int axis : std::views::reverse(order)) {
    strides[axis] = room;
    room = room * std::max<Index>(1, tensor.extent(axis)) + pick(random, 0, 2);
  }
  const Index offset = pick(random, 0, 3);
  Tensor view = Tensor(tensor.dtype(), {room + offset}).view(tensor.shape(), strides, offset);
  copy(tensor, view);
  return view;
}

Image row_image(const Values& values, DType dtype) {
  return image_of(Tensor::of(dtype, {1, 1, 1, 1, std::ssize(values)}, values));
}

Geometry oblique_geometry() {
  return {
      .axes = {(0.9 / 15) * Vec3{14, 2, -5}, (1.25 / 15) * Vec3{2, 11, 10}, (2.5 / 15) * Vec3{5, -10, 10}},
      .origin = {10.5, -20.25, 30}};
}

::testing::AssertionResult same_bits(const Tensor& actual, const Tensor& expected) {
  if (actual.dtype() != expected.dtype() || actual.shape() != expected.shape()) {
    return ::testing::AssertionFailure()
           << text("got {} {}, expected {} {}", name(actual.dtype()), describe(actual.shape()),
                   name(expected.dtype()), describe(expected.shape()));
  }
  const Tensor a = actual.contiguous();
  const Tensor b = expected.contiguous();
  const auto as_text = [](const Tensor& t) { return std::string_view(t.data<char>(), t.byte_size()); };
  if (as_text(a) == as_text(b)) return ::testing::AssertionSuccess();
  const Index byte = std::ranges::mismatch(a.bytes(), b.bytes()).in1 - a.bytes().begin();
  return ::testing::AssertionFailure()
         << text("element {} of {} differs", byte / size_of(a.dtype()), describe(a.shape()));
}

::testing::AssertionResult near(const Values& actual, const Values& expected, double tolerance) {
  if (actual.size() != expected.size()) {
    return ::testing::AssertionFailure()
           << text("got {} values, expected {}", actual.size(), expected.size());
  }
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const double a = actual[i];
    const double b = expected[i];
    if (a == b || (std::isnan(a) && std::isnan(b)) || std::abs(a - b) <= tolerance) continue;
    return ::testing::AssertionFailure() << text("value {} is {}, expected {} within {}", i, a, b, tolerance);
  }
  return ::testing::AssertionSuccess();
}

::testing::AssertionResult near(const Vec3& actual, const Vec3& expected, double tolerance) {
  return near(Values(actual.begin(), actual.end()), Values(expected.begin(), expected.end()), tolerance);
}

std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return with_options_spelt(error.what(), as_flag);
  }
  return "no error";
}

}  // namespace voxscope::testing

#include <algorithm>
#include <set>

#include "operator_support.h"
#include "ops/contract/overlap.h"

namespace voxscope::testing {
namespace {

using enum DType;

// Every output is filled with a mark, so that a write by a refused call shows.
class Refusals : public ::testing::Test {
 public:
  Tensor output(const Shape& shape, DType dtype = float32) {
    Tensor tensor(dtype, shape);
    std::ranges::fill(tensor.bytes(), mark);
    outputs.push_back(tensor);
    return tensor;
  }

  // "161002 out has shape ...", or "accepted".
  std::string verdict(const Call& call) const {
    try {
      std::visit([](const auto& operation) { validate(operation); }, call);
      return "accepted";
    } catch (const Error& error) {
      EXPECT_EQ(error_of([&] { execute(cpu_backend(), call); }), error.what());
      for (const Tensor& tensor : outputs)
        EXPECT_EQ(std::ranges::count(tensor.bytes(), mark), tensor.byte_size());
      return text("{} {}", status_of(error).value_or(0), error.what());
    }
  }

  template <class Operator, class Member>
  std::string with(Operator call, Member Operator::* member,
                   const std::type_identity_t<Member>& value) const {
    call.*member = value;
    return verdict(call);
  }

  static constexpr std::byte mark{0x5a};
  std::vector<Tensor> outputs;
};

void expect(const std::vector<std::pair<std::string, std::string>>& verdicts) {
  for (const auto& [actual, start] : verdicts) EXPECT_THAT(actual, ::testing::StartsWith(start));
}

Tensor of_shape(const Shape& shape, DType dtype = float32) {
  return Tensor(dtype, {1}).view(shape, Shape(shape.size(), 0));
}

const Shape rank_9(9, 1);

TEST_F(Refusals, Upsample) {
  using U = Upsample;
  const U call{UpsampleMode::linear, 2, counting({1, 2, 3, 4}), Shape{6, 6}, false, {}, {},
               output({1, 2, 6, 6})};
  U nearest = call;
  nearest.mode = UpsampleMode::nearest;
  U doubly_wrong = call;
  doubly_wrong.self = of_shape({1}, int8);
  expect({
      {verdict(call), "accepted"},
      {with(call, &U::scales, {2, 1.6}), "accepted"},
      {with(call, &U::self, {}), "161001 self"},
      {with(call, &U::output_size, {}), "161001 output_size"},
      {with(doubly_wrong, &U::out, {}), "161001 out"},
      {with(call, &U::self, of_shape({1, 2, 3, 4}, int16)), "161002 self is int16"},
      {with(nearest, &U::self, of_shape({1, 2, 3, 4}, complex64)), "161002 self is complex64"},
      {with(call, &U::out, output({1, 2, 6, 6}, float16)), "161002 out is float16; use float32"},
      {with(call, &U::layouts, {Layout::nd}), "161002 the layout is ND"},
      {with(call, &U::layouts, {Layout::nchw, Layout::nhwc}), "161002 the input's layout is NCHW"},
      {with(call, &U::self, of_shape({2, 3, 4})), "161002 self has shape (2, 3, 4)"},
      {with(call, &U::output_size, Shape{6}), "161002 output_size is (6)"},
      {with(call, &U::output_size, Shape{6, 0}), "161002 output_size is (6, 0)"},
      {with(call, &U::self, of_shape({1, 0, 3, 4})), "161002 the shape of self is (1, 0, 3, 4)"},
      {with(call, &U::self, of_shape({1, 2, 3, 1LL << 31})),
       "161002 the shape of self is (1, 2, 3, 2147483648)"},
      {with(call, &U::out, output({1, 2, 6, 5})),
       "161002 out has shape (1, 2, 6, 5); it must be (1, 2, 6, 6)"},
      {with(call, &U::scales, {2, 0}), "161002 scales is (2, 0)"},
      {with(call, &U::scales, {2, 2}), "161002 scales is (2, 2)"},
      {with(call, &U::scales, {2, -1.5}), "161002 scales is (2, -1.5)"},
      {with(call, &U::scales, {2, nan}), "161002 scales is (2, nan)"},
      {with(call, &U::scales, {2}), "161002 scales is (2)"},
      {with(nearest, &U::scales, {2, 1.5}), "161002 scales is (2, 1.5), but UpsampleNearest2d"},
      {with(nearest, &U::align_corners, true), "161002 align_corners"},
      {with(call, &U::out, of_shape({1, 2, 6, 6})),
       "161002 out has shape (1, 2, 6, 6) and strides (0, 0, 0, 0)"},
      {with(call, &U::self, call.out), "161002 out overlaps"},
  });
}

TEST_F(Refusals, UpsampleBackward) {
  using B = UpsampleBackward;
  const B call{UpsampleMode::nearest,
               2,
               counting({1, 6, 6, 2}),
               Shape{6, 6},
               Shape{1, 2, 3, 4},
               false,
               {},
               {Layout::nhwc},
               output({1, 3, 4, 2})};
  expect({
      {verdict(call), "accepted"},
      {with(call, &B::grad_out, {}), "161001 grad_out"},
      {with(call, &B::output_size, {}), "161001 output_size"},
      {with(call, &B::input_size, {}), "161001 input_size"},
      {with(call, &B::grad_input, {}), "161001 grad_input"},
      {with(call, &B::grad_out, of_shape({1, 6, 6, 2}, uint8)), "161002 grad_out is uint8"},
      {with(call, &B::input_size, Shape{3, 4}), "161002 input_size is (3, 4)"},
      {with(call, &B::input_size, Shape{1, 2, 0, 4}), "161002 input_size is (1, 2, 0, 4)"},
      {with(call, &B::output_size, Shape{6, 5}), "161002 grad_out has shape (1, 6, 6, 2)"},
      {with(call, &B::grad_input, output({1, 2, 3, 4})), "161002 grad_input has shape (1, 2, 3, 4)"},
      {with(call, &B::scales, {0.5, 0.7}), "161002 scales is (0.5, 0.7)"},
  });
}

TEST_F(Refusals, Pooling) {
  using A = AdaptiveAvgPool;
  using M = AdaptiveMaxPool;
  const A mean{2, counting({2, 3, 4}), Shape{2, 2}, {Layout::ncl}, output({2, 2, 2})};
  const M flat{2, mean.self, mean.output_size, {}, mean.out, output({2, 2, 2}, int64)};
  const M deep{3,  counting({1, 2, 3, 4}), Shape{1, 1, 1},
               {}, output({1, 1, 1, 1}),   output({1, 1, 1, 1}, int32)};
  expect({
      {verdict(mean), "accepted"},
      {verdict(flat), "accepted"},
      {verdict(deep), "accepted"},
      {with(mean, &A::self, {}), "161001 self"},
      {with(mean, &A::output_size, {}), "161001 output_size"},
      {with(mean, &A::out, {}), "161001 out"},
      {with(flat, &M::indices, {}), "161001 indices"},
      {with(mean, &A::self, of_shape({2, 3, 4}, int32)), "161002 self is int32"},
      {with(mean, &A::layouts, {Layout::nhwc}), "161002 the layout is NHWC"},
      {with(mean, &A::self, of_shape({3, 4})), "161002 self has shape (3, 4)"},
      {with(mean, &A::self, of_shape({0, 3, 4})), "161002 self has shape (0, 3, 4)"},
      {with(mean, &A::output_size, Shape{2}), "161002 output_size is (2)"},
      {with(mean, &A::output_size, Shape{2, -1}), "161002 output_size is (2, -1)"},
      {with(mean, &A::out, output({1, 2, 2, 2})), "161002 out has shape (1, 2, 2, 2)"},
      {with(flat, &M::indices, output({2, 2, 2}, int32)), "161002 indices is int32"},
      {with(flat, &M::indices, output({2, 2}, int64)), "161002 indices has shape (2, 2)"},
      {with(deep, &M::self, of_shape({1, 2048, 1024, 1024})),
       "161002 indices is int32, but a volume has 2147483648"},
  });
}

TEST_F(Refusals, Statistics) {
  using K = Kthvalue;
  const Var var{counting({2, 3}), {1}, 1, false, output({2})};
  const K kth{var.self, 3, 1, false, var.out, output({2}, int64)};
  expect({
      {verdict(var), "accepted"},
      {verdict(kth), "accepted"},
      {with(var, &Var::self, {}), "161001 self"},
      {with(var, &Var::out, {}), "161001 out"},
      {with(var, &Var::self, of_shape({2, 3}, int16)), "161002 self is int16"},
      {with(var, &Var::self, of_shape(rank_9)), "161002 self has rank 9"},
      {with(var, &Var::dim, {2}), "161002 dim is 2, but self has rank 2; use -2 to 1"},
      {with(var, &Var::dim, {1, -1}), "161002 dim is (1, -1), which names axis 1 twice"},
      {with(var, &Var::keepdim, true), "161002 out has shape (2); it must be (2, 1)"},
      {with(kth, &K::self, {}), "161001 self"},
      {with(kth, &K::values, {}), "161001 values"},
      {with(kth, &K::indices, {}), "161001 indices"},
      {with(kth, &K::self, of_shape({2, 3}, boolean)), "161002 self is bool"},
      {with(kth, &K::values, output({2}, float64)), "161002 values is float64"},
      {with(kth, &K::indices, output({2}, int32)), "161002 indices is int32"},
      {with(kth, &K::dim, -3), "161002 dim is -3"},
      {with(kth, &K::k, 0), "161002 k is 0"},
      {with(kth, &K::k, 4), "161002 k is 4, but the axis has 3 values; use 1 to 3"},
      {with(kth, &K::self, of_shape({2, 0})), "161002 k is 3, but the axis is empty"},
      {with(kth, &K::keepdim, true), "161002 values has shape (2)"},
  });
}

TEST_F(Refusals, IsInAndLinspace) {
  using Any = IsInScalarTensor;
  using Each = IsInTensorScalar;
  const Any any{Scalar{1}, counting({3}), false, false, output({}, boolean)};
  const Each each{counting({3}), Scalar{1}, false, false, output({3}, boolean)};
  const Linspace ramp{Scalar{0}, Scalar{255.9}, 6, output({2, 3}, uint8)};
  expect({
      {verdict(any), "accepted"},
      {verdict(each), "accepted"},
      {verdict(ramp), "accepted"},
      {with(any, &Any::element, {}), "161001 element"},
      {with(any, &Any::test_elements, {}), "161001 test_elements"},
      {with(each, &Each::test_element, {}), "161001 test_element"},
      {with(each, &Each::out, {}), "161001 out"},
      {with(any, &Any::test_elements, of_shape({3}, uint32)), "161002 test_elements is uint32"},
      {with(any, &Any::element, Scalar{1, 0, uint64}), "161002 element is uint64"},
      {with(any, &Any::out, each.out), "161002 out has shape (3); it must be ()"},
      {with(each, &Each::out, output({3}, uint8)), "161002 out is uint8"},
      {with(each, &Each::element, of_shape(rank_9)), "161002 element has rank 9"},
      {with(ramp, &Linspace::end, {}), "161001 end"},
      {with(ramp, &Linspace::out, {}), "161001 out"},
      {with(ramp, &Linspace::out, output({6}, boolean)), "161002 out is bool"},
      {with(ramp, &Linspace::steps, -1), "161002 steps is -1"},
      {with(ramp, &Linspace::steps, 5), "161002 out has shape (2, 3); it must be (5)"},
      {with(ramp, &Linspace::end, Scalar{256}), "161002 end is 256, which uint8 cannot hold"},
      {verdict(Linspace{Scalar{0}, Scalar{65'504}, 3, output({3}, float16)}), "accepted"},
      {verdict(Linspace{Scalar{0}, Scalar{70'000}, 3, output({3}, float16)}),
       "161002 end is 70000, which float16 cannot hold"},
      {verdict(Linspace{Scalar{0, 1e39, complex128}, Scalar{1}, 3, output({3}, complex64)}),
       "161002 start is 0+1e+39j"},
      {with(ramp, &Linspace::start, Scalar{nan}), "161002 start is nan"},
      {with(ramp, &Linspace::start, Scalar{1, 2, complex64}), "161002 start is 1+2j"},
  });
}

TEST_F(Refusals, KlDiv) {
  using B = KlDivBackward;
  const KlDiv loss{counting({2, 1}), counting({3}), Reduction::sum, false, output({1, 1})};
  const B back{counting({2, 3}), loss.self, loss.target, Reduction::none, false, output({2, 1})};
  expect({
      {verdict(loss), "accepted"},
      {verdict(back), "accepted"},
      {with(loss, &KlDiv::target, {}), "161001 target"},
      {with(loss, &KlDiv::out, {}), "161001 out"},
      {with(back, &B::grad_output, {}), "161001 grad_output"},
      {with(back, &B::self, {}), "161001 self"},
      {with(loss, &KlDiv::target, of_shape({3}, int32)), "161002 target is int32"},
      {with(loss, &KlDiv::self, of_shape({2})), "161002 self has shape (2) and target (3)"},
      {with(loss, &KlDiv::reduction, static_cast<Reduction>(4)), "161002 reduction is 4"},
      {with(loss, &KlDiv::reduction, Reduction::none), "161002 out has shape (1, 1); it must be (2, 3)"},
      {with(loss, &KlDiv::out, output({2})), "161002 out has shape (2)"},
      {with(back, &B::reduction, static_cast<Reduction>(-1)), "161002 reduction is -1"},
      {with(back, &B::grad_output, of_shape({2, 2, 3})), "161002 grad_output has shape (2, 2, 3)"},
      {with(back, &B::out, output({2, 1}, float16)), "161002 out is float16"},
      {with(back, &B::out, output({2, 3})), "161002 out has shape (2, 3)"},
  });
}

TEST(Overlap, AgreesWithListingEveryAddress) {
  Random random(6);
  const Tensor storage(int16, {200});
  const auto random_view = [&] {
    return storage.view({pick(random, 1, 3), pick(random, 1, 3), pick(random, 1, 3)},
                        {pick(random, 0, 20), pick(random, 0, 12), pick(random, 0, 5)}, pick(random, 0, 30));
  };
  const auto addresses = [](const Tensor& view) {
    std::set<const std::byte*> all;
    for (Index i = 0; i < view.count(); ++i) {
      const Shape index = unravel(i, view.shape());
      all.insert(
          view.address(std::inner_product(index.begin(), index.end(), view.strides().begin(), Index{0})));
    }
    return all;
  };
  for (int trial = 0; trial < 2000; ++trial) {
    const Tensor a = random_view();
    const Tensor b = random_view();
    std::set both = addresses(a);
    ASSERT_EQ(overlaps_itself(a), std::ssize(both) < a.count());
    const std::size_t apart = both.size() + addresses(b).size();
    both.merge(addresses(b));
    ASSERT_EQ(overlap(a, b), both.size() < apart);
  }
}

}  // namespace
}  // namespace voxscope::testing

// Where hardware departs from the contract. Each test shows the emulator doing so, and the back end avoiding
// it.

#include <fstream>

#include "emulated.h"
#include "ops/cpu/cpu_backend.h"
#include "tests/support/files.h"

namespace voxscope::testing {
namespace {

using Quirks = Emulated;
constexpr DType f32 = DType::float32;

Tensor ramp(const Shape& shape) {
  return Tensor::of(f32, shape, {std::from_range, std::views::iota(Index{0}, element_count(shape))});
}

// `run` does not ask whether the device supports a call.
template <class Operator>
Index count_wrong(const Backend& device, const Operator& call, const Tensor& out) {
  execute(cpu_backend(), call);
  const Values expected = out.values();
  device.run(call, {});
  return std::ranges::count(std::views::zip_transform(std::equal_to(), expected, out.values()), false);
}

TEST_F(Quirks, The950PicksOtherVoxelsAtSomeScales) {
  const auto stretch = [](double scale) {
    const auto size = static_cast<Index>(256 * scale);
    return Upsample{UpsampleMode::nearest, 3,  ramp({1, 1, 256, 1, 1}),        Shape{size, 1, 1}, false,
                    {scale, 1, 1},         {}, Tensor(f32, {1, 1, size, 1, 1})};
  };
  const Upsample call = stretch(1.7);
  EXPECT_TRUE(open()->supports(call));
  EXPECT_EQ(count_wrong(*open(), call, call.out), 0);
  for (const char* soc : {"Ascend950PR_9599", "Ascend350_1"}) {
    use_chip(soc);
    // Every 17th output lies on an input, and is read from the one before.
    EXPECT_EQ(count_wrong(*open(), call, call.out), 25);
    EXPECT_THAT(open()->supports(call).error_or(""), HasSubstr("other voxels"));
  }
  use_chip("Other");
  EXPECT_FALSE(open()->supports(call));
}

TEST_F(Quirks, The950GetsEveryScaleAtWhichItIsRightAndNoOther) {
  use_chip("Ascend950DT_9581");
  const auto device = open();
  int refused = 0;
  for (int tenths = 3; tenths < 40; ++tenths) {
    const double scale = tenths / 10.0;
    const auto size = static_cast<Index>(101 * scale);
    for (const auto& [mode, axes] : {std::pair{UpsampleMode::nearest, 3},
                                     {UpsampleMode::nearest_exact, 3},
                                     {UpsampleMode::nearest_exact, 2}}) {
      const auto ending_in = []<class T>(int count, T last) {
        std::vector<T> values(count, 1);
        values.back() = last;
        return values;
      };
      const Upsample call{mode,
                          axes,
                          ramp(ending_in(axes + 2, Index{101})),
                          ending_in(axes, size),
                          false,
                          ending_in(axes, scale),
                          {},
                          Tensor(f32, ending_in(axes + 2, size))};
      const bool supported = device->supports(call).has_value();
      EXPECT_EQ(supported, count_wrong(*device, call, call.out) == 0) << scale;
      refused += !supported;
    }
  }
  EXPECT_GT(refused, 0);
}

TEST_F(Quirks, TheA2IgnoresTheScalesOfNearest2dBackwardOnSmallPlanes) {
  const auto device = open();
  const auto back = [](Index height, Index width, double scale) {
    const Shape shape{1, 1, height, width};
    return UpsampleBackward{UpsampleMode::nearest, 2,  ramp(shape),       Shape{height, width}, shape, false,
                            {scale, scale},        {}, Tensor(f32, shape)};
  };
  for (const UpsampleBackward& small : {back(7, 16, 1.05), back(8, 15, 1.05)}) {
    EXPECT_GT(count_wrong(*device, small, small.grad_input), 0);
    EXPECT_THAT(device->supports(small).error_or(""), HasSubstr("ignores the scales"));
  }
  const UpsampleBackward large = back(8, 16, 1.05);
  EXPECT_TRUE(device->supports(large));
  EXPECT_EQ(count_wrong(*device, large, large.grad_input), 0);
}

TEST_F(Quirks, BothValuesOfInvertGiveTheirOwnMaskInEitherOrder) {
  for (const bool first : {false, true}) {
    const auto device = open();
    for (const bool invert : {first, !first}) {
      const IsInTensorScalar call{ramp({3}), Scalar{1}, false, invert, Tensor(DType::boolean, {3})};
      execute(*device, call);
      EXPECT_EQ(call.out.values(), (invert ? Values{1, 0, 1} : Values{0, 1, 0}));
    }
  }
}

TEST_F(Quirks, ALibraryThatDoesNotLoadIsNamedWithTheOperatorThatItTakesAway) {
  const ScratchFolder folder;
  for (const char* file : {"libacl_rt.so", "libnnopbase.so", "libopapi_math.so", "libopapi_nn.so"})
    std::filesystem::create_symlink(ascend::emulator_folder() / file, folder.path() / file);
  std::ofstream(folder.path() / "libopapi_cv.so") << "cut short";
  const ascend::Npu device(without(ascend::load_library({folder.path()}), "aclnnUpsampleNearest3d"));
  const Upsample call{UpsampleMode::nearest, 3, ramp({1, 1, 1, 1, 2}), Shape{1, 1, 4}, false, {}, {},
                      ramp({1, 1, 1, 1, 4})};
  EXPECT_THAT(device.supports(call).error_or(""),
              AllOf(HasSubstr("no aclnnUpsampleNearest3d"), HasSubstr("libopapi_cv.so: ")));
}

}  // namespace
}  // namespace voxscope::testing

#include "hard_set.h"

#include <algorithm>
#include <cmath>

namespace voxscope::testing {
namespace {

class Maker {
 public:
  explicit Maker(Random& random) : random_(random) {
    for (double& phase : phases_) phase = uniform(random, 0, 6);
  }

  std::vector<HardCase> cases() {
    add_regions();
    add_sequences();
    add_masks();
    add_scans();
    add_smooth_images();
    add_arrays();
    add_pictures();
    return std::move(cases_);
  }

 private:
  void labels(std::string family, Image image, bool ambiguous = false) {
    cases_.push_back({std::move(family), Kind::labels, std::move(image), ambiguous});
  }
  void image(std::string family, Image image, bool ambiguous = false) {
    cases_.push_back({std::move(family), Kind::image, std::move(image), ambiguous});
  }

  double noise() { return normal_(random_); }
  double whole(Index low, Index high) { return static_cast<double>(pick(random_, low, high)); }

  // From 0 to 1.
  double waves(double x, double y, double z) const {
    return 0.5 + (std::sin(x / 5 + phases_[0]) + std::sin(y / 6 + phases_[1] + z / 9) +
                  std::sin(z / 4 + phases_[2] + x / 11)) /
                     6;
  }
  static double radius(double x, double y, double z) { return std::hypot(x - 11.3, y - 12.4, z - 9.6); }

  // Wavy cells about `side` across, numbered in reading order from 1.
  VoxelValue cells(double side, double per_row) const {
    return [side, per_row, phase = phases_[0]](double x, double y, double z) {
      const auto place = [&](double along, double across) {
        return std::floor((along + side * 0.3 * (1 + std::sin(2 * across / side + phase))) / side);
      };
      return 1 + place(x, y) + per_row * (place(y, x + z) + per_row * (z == 0 ? 0 : place(z, x)));
    };
  }

  static Image enlarged(const Image& small, const Vec3& factors) {
    const Values values = small.voxels.values();
    const Index3 from = small.info.size;
    Index3 size;
    for (int axis = 0; axis < 3; ++axis) size[axis] = static_cast<Index>(from[axis] * factors[axis]);
    return drawn(small.info.dtype, size, [&](double x, double y, double z) {
      const auto at = [&](double to, int axis) { return static_cast<Index>(to / factors[axis]); };
      return values[at(x, 0) + from[0] * (at(y, 1) + from[1] * at(z, 2))];
    });
  }

  Image scan(DType dtype, const Index3& size, double levels, double deviation) {
    return drawn(dtype, size, [&](double x, double y, double z) {
      return std::clamp(levels * waves(x, y, z) + deviation * noise(), 0.0, levels);
    });
  }

  void add_regions() {
    const double side = whole(4, 7);
    const VoxelValue id = cells(side, std::ceil(26 / side) + 1);
    const auto inside = [&](double background, const std::function<double(double)>& value) {
      return [=](double x, double y, double z) {
        return radius(x, y, z) < 11 ? value(id(x, y, z)) : background;
      };
    };
    labels("supervoxels", drawn(DType::int32, box_, id));
    labels("cells in 2D", drawn(DType::uint16, {100, 90, 1}, cells(side, std::ceil(100 / side) + 1)));
    labels("atlas",
           drawn(DType::int16, box_, inside(0, [](double n) { return 1000 + std::fmod(n * 37, 101); })));
    labels("NaN background", drawn(DType::float32, box_, inside(NAN, [](double n) { return n; })));
    labels("a few fractions",
           drawn(DType::float32, box_, inside(0, [](double n) { return 0.25 + std::fmod(n, 5) * 0.4; })),
           true);
    labels("saved from a slope",
           drawn(DType::float32, box_, inside(0, [](double n) { return n * 1.000004; })));
    labels("enlarged atlas",
           enlarged(drawn(DType::int16, {14, 14, 12}, id), {2, 1.5, uniform(random_, 1, 2)}));
    labels("cubes", drawn(DType::uint8, {24, 24, 24}, [&](double x, double y, double z) {
             return std::floor(x / side) + 6 * std::floor(y / side) + 36 * std::floor(z / side);
           }));
    labels("tissue classes", drawn(DType::uint8, box_, [&](double x, double y, double z) {
             return std::clamp(std::floor(4 * waves(x, y, z) + 0.15 * noise()), 0.0, 3.0);
           }));
  }

  void add_sequences() {
    const double length = whole(1, 4);
    const double width = whole(3, 5);
    labels("tract", drawn(DType::uint8, {14, 14, 120}, [&](double x, double y, double z) {
             return std::hypot(x - 7 - std::sin(z / 15), y - 7) < width ? 1 + std::floor(z / length) : 0;
           }));
    const double teeth = whole(16, 40);
    labels("teeth", drawn(DType::uint8, {64, 36, 7}, [&](double x, double y, double z) {
             const bool on_arch = std::abs(std::hypot(x - 32, y) - 28) < 3 && z > 0 && z < 6;
             return on_arch ? 1 + std::floor(std::atan2(y, x - 32) / 3.15 * teeth) : 0;
           }));
    labels("slabs", drawn(DType::int16, {6 * pick(random_, 3, 60), 6, 6},
                          [](double x, double, double) { return std::floor(x / 6); }));
    labels("cortical layers", drawn(DType::uint8, {60, 60, 1}, [&](double x, double y, double) {
             const double layer = std::floor((y + 4 * std::sin(x / 9 + phases_[1])) / 7);
             return layer >= 1 && layer <= 6 ? layer : 0;
           }));
  }

  void add_masks() {
    const Vec3 at{whole(0, 23), whole(0, 25), whole(0, 19)};
    const DType dtype = pick_from<DType>(random_, {DType::uint8, DType::float32, DType::int64});
    labels("one voxel",
           drawn(dtype, box_, [&](double x, double y, double z) { return Vec3{x, y, z} == at; }));
    labels("empty", drawn(dtype, box_, [](double, double, double) { return 0; }));
    labels("ragged mask", drawn(dtype, box_, [&](double x, double y, double z) {
             return waves(x, y, z) + 0.2 * noise() > 0.6;
           }));
    double next = 0;
    labels("landmarks", drawn(dtype, box_, [&](double, double, double) { return noise() > 3 ? ++next : 0; }));
    labels("thin lines", drawn(dtype, box_, [](double x, double y, double) {
             return std::fmod(x, 4) == 1 && std::fmod(y, 5) == 2 ? x + y : 0;
           }));
  }

  void add_scans() {
    const auto factor = [&] { return pick_from<double>(random_, {1, 1.5, 2, 2.7, 3}); };
    const DType dtype = pick_from<DType>(random_, {DType::uint8, DType::int16, DType::float32});
    image("scan", scan(dtype, box_, 250, whole(2, 20)));
    image("enlarged scan", enlarged(scan(dtype, {12, 12, 10}, 250, whole(3, 15)), {factor(), 2, factor()}));
    image("enlarged slice", enlarged(scan(dtype, {24, 24, 1}, whole(30, 250), 3), {whole(3, 6), 4, 1}));
    image("low-bit scan", scan(DType::uint8, box_, whole(9, 31), uniform(random_, 0.4, 1)), true);
    const double deviation = uniform(random_, 0.4, 2);
    image("quiet scan",
          drawn(DType::int16, box_, [&](double, double, double) { return 100 + deviation * noise(); }));
    const double threshold = whole(100, 170);
    image("thresholded scan", drawn(dtype, box_, [&](double x, double y, double z) {
            const double value = 200 * waves(x, y, z) + 5 * noise() + 30;
            return value > threshold ? value : 0;
          }));
    image("skull-stripped scan", drawn(DType::uint8, box_, [&](double x, double y, double z) {
            return radius(x, y, z) < 9 ? 60 + 40 * waves(x, y, z) + noise() : 0;
          }));
    std::poisson_distribution<int> events(uniform(random_, 0.03, 1));
    image("counts", drawn(DType::uint16, box_, [&](double, double, double) { return events(random_); }));
    const Image series = scan(DType::int16, {12, 12, 48}, 60, 2);
    image("series", image_of(series.voxels.reshape({4, 1, 12, 12, 12})));
  }

  void add_smooth_images() {
    image("smooth", scan(DType::uint8, box_, whole(80, 250), 0));
    image("distances", drawn(DType::uint8, box_, radius));
    const double edge = uniform(random_, 0.4, 2);
    const auto chance = [&](double x, double y, double z) {
      return 1 / (1 + std::exp((radius(x, y, z) - 7) / edge));
    };
    image("probabilities", drawn(DType::float32, box_, chance));
    image("percentages",
          drawn(DType::uint8, box_, [&](double x, double y, double z) { return 100 * chance(x, y, z); }));
    image("soft box", drawn(DType::float32, box_, [](double x, double y, double z) {
            const auto side = [](double at) { return std::clamp(6.5 - std::abs(at - 10), 0.0, 1.0); };
            return side(x) * side(y) * side(z);
          }));
    const double levels = whole(12, 30);
    image("dose",
          drawn(DType::uint8, {120, 110, 1},
                [&](double x, double y, double) {
                  return levels * std::exp(-std::pow(std::hypot(x - 60, y - 52) / 40, 2));
                }),
          true);
  }

  void add_arrays() {
    const Index side = pick(random_, 2, 9);
    double next = 0;
    image("arange", drawn(DType::int64, {side, side, pick(random_, 1, 4)},
                          [&](double, double, double) { return next++; }));
    const Index highest = pick(random_, 3, 100);
    image("random integers",
          drawn(DType::int32, {side + 6, 8, 4}, [&](double, double, double) { return whole(0, highest); }));
  }

  static Image picture(const std::function<double(double x, double y, double channel)>& value) {
    Image image = image_of(drawn(DType::uint8, {64, 56, 3}, value).voxels.reshape({1, 3, 1, 56, 64}));
    image.info.colour = true;
    return image;
  }

  void add_pictures() {
    const VoxelValue id = cells(whole(8, 16), 9);
    const double colours = whole(3, 12);
    labels("colour mask", picture([&](double x, double y, double channel) {
             return std::fmod(std::fmod(id(x, y, 0), colours) * (53 + 38 * channel), 256);
           }));
    image("photograph", picture([&](double x, double y, double channel) {
            return 20 + 200 * waves(x / 3, y / 3, 5 * channel) + noise();
          }));
    const double size = uniform(random_, 10, 24);
    image("anti-aliased drawing", picture([&](double x, double y, double channel) {
            return 255 - (90 + 60 * channel) * std::clamp(size - std::hypot(x - 30, y - 27), 0.0, 1.0);
          }));
    image("screenshot", picture([&](double x, double y, double channel) {
            const bool ink =
                std::fmod(y, 10) < 6 && (std::fmod(x, 5) == 0 || std::fmod(x * x + 3 * y, 7) == 0);
            return y < 10 ? 60 + 70 * channel : x < 14 ? 200 : ink ? 0 : 255;
          }));
  }

  Random& random_;
  std::normal_distribution<double> normal_;
  Vec3 phases_{};
  Index3 box_{24, 26, 20};
  std::vector<HardCase> cases_;
};

}  // namespace

std::vector<HardCase> hard_cases(Random& random) {
  return Maker(random).cases();
}

Image drawn(DType dtype, const Index3& size, const VoxelValue& value) {
  Values values(size[0] * size[1] * size[2]);
  double* next = values.data();
  const bool whole = is_integer(dtype);
  for (Index z = 0; z < size[2]; ++z) {
    for (Index y = 0; y < size[1]; ++y) {
      for (Index x = 0, width = size[0]; x < width; ++x)
        *next++ = whole ? std::rint(value(x, y, z)) : value(x, y, z);
    }
  }
  return image_of(Tensor::of(dtype, {1, 1, size[2], size[1], size[0]}, values));
}

}  // namespace voxscope::testing

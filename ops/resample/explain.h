#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/table.h"
#include "core/data/source.h"
#include "core/pipeline/filter_spec.h"
#include "core/pipeline/stencil.h"
#include "ops/resample/convention.h"

// Where one voxel comes from, and where one goes.
namespace voxscope {

/// A voxel on the other side of a filter, and the weight that joins the two.
struct Tap {
  Index3 index{};
  double weight = 0;
  /// What the voxel holds, if an image was read.
  double value = 0;
};

struct Explanation {
  /// The voxel is an input, and the taps are the outputs that read it.
  bool backward = false;
  Combination combination = Combination::sum;
  Index3 voxel{};
  /// Where the voxel lies on the other side's grid.
  Vec3 position{};
  /// x runs fastest. None if the voxel is filled, or is read by no output.
  std::vector<Tap> taps;
  /// What the voxel holds. With it, the taps have values too, and a maximum's winner alone has weight.
  std::optional<double> value;
  /// For shapes: each label nearby and its blended signed distance, the greatest first.
  std::vector<std::pair<double, double>> distances;
};

/// More than anyone reads, and few enough to list at once.
constexpr Index most_taps = 100'000;

/// One filter with the images on both sides of it.
struct ExplainedStep {
  SourcePtr input;
  SourcePtr output;
  Stencil stencil;
  Index frame = 0;
  Index channel = 0;
  Motion motion;
};

// The values are read from the images, so they are what the kernels gave.
Explanation explain_output(const ExplainedStep& step, const Index3& voxel, const Context& context = {});
Explanation explain_input(const ExplainedStep& step, const Index3& voxel, const Context& context = {});

/// An array of one size taken to another, as a library would do it.
struct Resizing {
  Convention convention = Convention::linear;
  Index3 from{1, 1, 1};
  Index3 to{1, 1, 1};
  /// Spaces the samples 1 / scale apart, on every axis that is longer than 1.
  std::optional<double> scale;

  AxisMaps maps() const;
  /// Where output `index` samples the input, whose voxel i is centred on i. It may lie beyond the edge.
  double position(int axis, double index) const;
  Vec3 position(const Index3& output) const;
};

/// With no image: the weights alone. Refuses a voxel outside the array.
Explanation explain(const Resizing& resizing, const Index3& voxel, bool backward);

/// To four significant digits, and never fewer than two decimals.
std::string plain_number(double number);

/// 1 for a row, 2 for a picture and 3 for a volume, on whichever side has more.
int axes_in_use(const Index3& from, const Index3& to);

// Of the first `axes` axes: "[3, 4]" and "(0.25, 1)".
std::string index_text(const Index3& index, int axes);
std::string position_text(const Vec3& position, int axes);

/// "Output [1, 0] lies at (0.25, 0) in the input".
std::string heading_of(const Explanation& explanation, int axes);

/// "0.75 × 0 + 0.25 × 10 = 2.5". It names a few terms, and counts the rest. Indices have `axes` numbers.
std::string written_out(const Explanation& explanation, int axes, std::size_t most_terms = 8);

/// x, y, z and weight, and then the value if it is known.
Table tap_table(const Explanation& explanation);

}  // namespace voxscope

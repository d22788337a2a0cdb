#pragma once

#include "core/pipeline/pipeline.h"

// One filter, computed in two ways that should agree.
namespace voxscope {

struct Variant {
  SourcePtr image;
  /// For a title: "upsample on emulator", "pool in float16".
  std::string name;
  /// What computed the voxels: "cpu", "emulator", or the NPU's name.
  std::string device;
};

/// The default tolerance suits them, since a narrow result has the narrow dtype.
struct VariantPair {
  Variant result;
  Variant reference;
};

/// Runs `step` on two devices, whatever its own is. Refuses `automatic`, one device twice, a device that is
/// missing, and a step that the device leaves to the CPU, which would be compared with itself.
VariantPair on_two_devices(const Step& step, const SourcePtr& input, Device tested,
                           Device reference = Device::cpu, const Context& context = {});

/// Runs `step` on the CPU in float32 for the reference, and as the operators run on float16 or bfloat16 for
/// the result: the input and the output are rounded to `narrow`, and the sums between them are wider.
VariantPair in_two_precisions(const Step& step, const SourcePtr& input, DType narrow,
                              const Context& context = {});

/// A backward pass B is the transpose of its forward pass A if <A x, y> = <x, B y> for every x and y.
struct AdjointCheck {
  /// Rounding in float32 leaves about 1e-7.
  static constexpr double tolerance = 1e-5;

  double forward = 0;   ///< <A x, y>
  double backward = 0;  ///< <x, B y>
  /// Their difference, against the size that such a sum of signed terms usually has.
  double relative_gap = 0;
  /// What computed B. A is the CPU's.
  std::string device = "cpu";

  bool passed() const { return relative_gap <= tolerance; }
};

/// Of given images, where `x` and `by` have one shape, and so have `ax` and `y`.
AdjointCheck adjoint_of(const Source& x, const Source& ax, const Source& y, const Source& by,
                        const Context& context = {});

/// Of a backward pass whose input is like `gradient`, on seeded noise. A device that the step names
/// must compute it, as in `on_two_devices`.
AdjointCheck adjoint_check(const Step& step, const ImageInfo& gradient, const Context& context = {});

/// One row: "forward", "backward", "relative_gap", "device" and "verdict".
Table adjoint_table(const AdjointCheck& check);

}  // namespace voxscope

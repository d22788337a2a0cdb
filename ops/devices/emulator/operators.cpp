// The entry points of the operators. Each turns its arguments into a call of the contract.

#include "ops/devices/ascend/cann/operators.h"

#include "ops/contract/checks.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/devices/ascend/chips.h"
#include "ops/devices/emulator/executor.h"
#include "ops/devices/emulator/quirks.h"

using namespace voxscope;
using namespace voxscope::emulator;

namespace {

using enum UpsampleMode;

// Hardware takes scales that the contract refuses, so the call is checked without them.
template <class Resizing>
Resizing with_kernel_for(const std::vector<double>& scales, const Resizing& call, Work& work) {
  Resizing scaled = call;
  scaled.scales = scales;
  // This operator alone requires that they lead to the size.
  if (work.operation == "UpsampleNearestExact3d" && std::ranges::min(scales) > 0) validate(scaled);
  validate(call);
  scaled.scales = scales_followed(scaled, work.operation);
  work.kernel = [scaled, empty = work.operands.back().view.count() == 0] {
    if (!empty) execute(cpu_backend(), as_map_axes(scaled));
  };
  return call;
}

// For both directions, `scales` has one entry for each spatial axis.
aclnnStatus forward(const char* operation, UpsampleMode mode, const aclTensor* self,
                    const aclIntArray* output_size, bool align_corners, std::initializer_list<double> scales,
                    aclTensor* out, uint64_t* workspace_size, aclOpExecutor** executor) {
  return plan(operation, workspace_size, executor, [&](Work& work) {
    const auto axes = static_cast<int>(scales.size());
    return with_kernel_for(scales,
                           Upsample{mode,
                                    axes,
                                    work.in(self),
                                    values_of(output_size),
                                    align_corners,
                                    {},
                                    layouts_of(self, out),
                                    work.out(out)},
                           work);
  });
}

aclnnStatus backward(const char* operation, UpsampleMode mode, const aclTensor* grad_out,
                     const aclIntArray* output_size, const aclIntArray* input_size, bool align_corners,
                     std::initializer_list<double> scales, aclTensor* out, uint64_t* workspace_size,
                     aclOpExecutor** executor) {
  return plan(operation, workspace_size, executor, [&](Work& work) {
    const auto axes = static_cast<int>(scales.size());
    UpsampleBackward call{
        mode,          axes, work.in(grad_out),         values_of(output_size), values_of(input_size),
        align_corners, {},   layouts_of(grad_out, out), work.out(out)};
    // The contract lists input_size channels first. Of CANN's operators, the 2d one alone follows the layout.
    if (call.layouts.input == Layout::nhwc && call.input_size && call.input_size->size() == 4)
      call.input_size = channels_first(*call.input_size, Layout::nhwc);
    return with_kernel_for(scales, call, work);
  });
}

AdaptiveAvgPool average_3d(AdaptiveAvgPool call) {
  if (call.self.rank() == 4 && call.layouts.input == Layout::nchw && call.layouts.output == Layout::nchw) {
    call.layouts = {Layout::nd};
  }
  return call;
}

AdaptiveMaxPool maximum_3d(AdaptiveMaxPool call) {
  if (ascend::chip_named(chip_name()) != ascend::Chip::ascend950) {
    if (call.self && call.output_size && call.out && call.indices)
      require_dtype("indices", call.indices.dtype(), {DType::int32});
  } else if (call.layouts.input == Layout::nd && call.layouts.output == Layout::nd) {
    call.layouts = {};
  }
  return call;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)

aclnnStatus aclnnUpsampleNearest2dGetWorkspaceSize(const aclTensor* self, const aclIntArray* output_size,
                                                   aclTensor* out, uint64_t* workspace_size,
                                                   aclOpExecutor** executor) {
  return forward("UpsampleNearest2d", nearest, self, output_size, false, {0, 0}, out, workspace_size,
                 executor);
}

aclnnStatus aclnnUpsampleNearest2dV2GetWorkspaceSize(const aclTensor* self, const aclIntArray* output_size,
                                                     float scale_h, float scale_w, aclTensor* out,
                                                     uint64_t* workspace_size, aclOpExecutor** executor) {
  return forward("UpsampleNearest2dV2", nearest, self, output_size, false, {scale_h, scale_w}, out,
                 workspace_size, executor);
}

aclnnStatus aclnnUpsampleNearest3dGetWorkspaceSize(const aclTensor* self, const aclIntArray* output_size,
                                                   double scale_d, double scale_h, double scale_w,
                                                   aclTensor* out, uint64_t* workspace_size,
                                                   aclOpExecutor** executor) {
  return forward("UpsampleNearest3d", nearest, self, output_size, false, {scale_d, scale_h, scale_w}, out,
                 workspace_size, executor);
}

aclnnStatus aclnnUpsampleNearestExact2dGetWorkspaceSize(const aclTensor* self, const aclIntArray* output_size,
                                                        double scale_h, double scale_w, aclTensor* out,
                                                        uint64_t* workspace_size, aclOpExecutor** executor) {
  return forward("UpsampleNearestExact2d", nearest_exact, self, output_size, false, {scale_h, scale_w}, out,
                 workspace_size, executor);
}

aclnnStatus aclnnUpsampleNearestExact3dGetWorkspaceSize(const aclTensor* self, const aclIntArray* output_size,
                                                        double scale_d, double scale_h, double scale_w,
                                                        aclTensor* out, uint64_t* workspace_size,
                                                        aclOpExecutor** executor) {
  return forward("UpsampleNearestExact3d", nearest_exact, self, output_size, false,
                 {scale_d, scale_h, scale_w}, out, workspace_size, executor);
}

aclnnStatus aclnnUpsampleBilinear2dGetWorkspaceSize(const aclTensor* self, const aclIntArray* output_size,
                                                    bool align_corners, double scale_h, double scale_w,
                                                    aclTensor* out, uint64_t* workspace_size,
                                                    aclOpExecutor** executor) {
  return forward("UpsampleBilinear2d", linear, self, output_size, align_corners, {scale_h, scale_w}, out,
                 workspace_size, executor);
}

aclnnStatus aclnnUpsampleTrilinear3dGetWorkspaceSize(const aclTensor* self, const aclIntArray* output_size,
                                                     bool align_corners, double scale_d, double scale_h,
                                                     double scale_w, aclTensor* out, uint64_t* workspace_size,
                                                     aclOpExecutor** executor) {
  return forward("UpsampleTrilinear3d", linear, self, output_size, align_corners, {scale_d, scale_h, scale_w},
                 out, workspace_size, executor);
}

aclnnStatus aclnnUpsampleNearest2dBackwardGetWorkspaceSize(
    const aclTensor* grad_out, const aclIntArray* output_size, const aclIntArray* input_size, double scale_h,
    double scale_w, aclTensor* out, uint64_t* workspace_size, aclOpExecutor** executor) {
  return backward("UpsampleNearest2dBackward", nearest, grad_out, output_size, input_size, false,
                  {scale_h, scale_w}, out, workspace_size, executor);
}

aclnnStatus aclnnUpsampleNearest3dBackwardGetWorkspaceSize(
    const aclTensor* grad_out, const aclIntArray* output_size, const aclIntArray* input_size, double scale_d,
    double scale_h, double scale_w, aclTensor* out, uint64_t* workspace_size, aclOpExecutor** executor) {
  return backward("UpsampleNearest3dBackward", nearest, grad_out, output_size, input_size, false,
                  {scale_d, scale_h, scale_w}, out, workspace_size, executor);
}

aclnnStatus aclnnUpsampleTrilinear3dBackwardGetWorkspaceSize(
    const aclTensor* grad_out, const aclIntArray* output_size, const aclIntArray* input_size,
    bool align_corners, double scale_d, double scale_h, double scale_w, aclTensor* out,
    uint64_t* workspace_size, aclOpExecutor** executor) {
  return backward("UpsampleTrilinear3dBackward", linear, grad_out, output_size, input_size, align_corners,
                  {scale_d, scale_h, scale_w}, out, workspace_size, executor);
}

aclnnStatus aclnnAdaptiveAvgPool2dGetWorkspaceSize(const aclTensor* self, const aclIntArray* output_size,
                                                   aclTensor* out, uint64_t* workspace_size,
                                                   aclOpExecutor** executor) {
  return plan("AdaptiveAvgPool2d", workspace_size, executor, [&](Work& work) {
    return AdaptiveAvgPool{2, work.in(self), values_of(output_size), layouts_of(self, out), work.out(out)};
  });
}

aclnnStatus aclnnAdaptiveAvgPool3dGetWorkspaceSize(const aclTensor* self, const aclIntArray* output_size,
                                                   aclTensor* out, uint64_t* workspace_size,
                                                   aclOpExecutor** executor) {
  return plan("AdaptiveAvgPool3d", workspace_size, executor, [&](Work& work) {
    return average_3d(
        AdaptiveAvgPool{3, work.in(self), values_of(output_size), layouts_of(self, out), work.out(out)});
  });
}

aclnnStatus aclnnAdaptiveMaxPool2dGetWorkspaceSize(const aclTensor* self, const aclIntArray* output_size,
                                                   aclTensor* out, aclTensor* indices,
                                                   uint64_t* workspace_size, aclOpExecutor** executor) {
  return plan("AdaptiveMaxPool2d", workspace_size, executor, [&](Work& work) {
    return AdaptiveMaxPool{
        2, work.in(self), values_of(output_size), layouts_of(self, out), work.out(out), work.out(indices)};
  });
}

aclnnStatus aclnnAdaptiveMaxPool3dGetWorkspaceSize(const aclTensor* self, const aclIntArray* output_size,
                                                   aclTensor* out, aclTensor* indices,
                                                   uint64_t* workspace_size, aclOpExecutor** executor) {
  return plan("AdaptiveMaxPool3d", workspace_size, executor, [&](Work& work) {
    return maximum_3d(AdaptiveMaxPool{3, work.in(self), values_of(output_size), layouts_of(self, out),
                                      work.out(out), work.out(indices)});
  });
}

aclnnStatus aclnnVarGetWorkspaceSize(const aclTensor* self, const aclIntArray* dim, bool unbiased,
                                     bool keepdim, aclTensor* out, uint64_t* workspace_size,
                                     aclOpExecutor** executor) {
  return plan("Var", workspace_size, executor, [&](Work& work) {
    return Var{work.in(self), values_of(dim).value_or(Shape{}), unbiased ? 1 : 0, keepdim, work.out(out)};
  });
}

aclnnStatus aclnnVarCorrectionGetWorkspaceSize(const aclTensor* self, const aclIntArray* dim,
                                               int64_t correction, bool keepdim, aclTensor* out,
                                               uint64_t* workspace_size, aclOpExecutor** executor) {
  return plan("VarCorrection", workspace_size, executor, [&](Work& work) {
    return Var{work.in(self), values_of(dim).value_or(Shape{}), correction, keepdim, work.out(out)};
  });
}

aclnnStatus aclnnKthvalueGetWorkspaceSize(const aclTensor* self, int64_t k, int64_t dim, bool keepdim,
                                          aclTensor* values, aclTensor* indices, uint64_t* workspace_size,
                                          aclOpExecutor** executor) {
  return plan("Kthvalue", workspace_size, executor, [&](Work& work) {
    return Kthvalue{work.in(self), k, dim, keepdim, work.out(values), work.out(indices)};
  });
}

aclnnStatus aclnnIsInScalarTensorGetWorkspaceSize(const aclScalar* element, const aclTensor* test_elements,
                                                  bool assume_unique, bool invert, aclTensor* out,
                                                  uint64_t* workspace_size, aclOpExecutor** executor) {
  return plan("IsInScalarTensor", workspace_size, executor, [&](Work& work) {
    return IsInScalarTensor{value_of(element), work.in(test_elements), assume_unique, invert, work.out(out)};
  });
}

aclnnStatus aclnnIsInTensorScalarGetWorkspaceSize(const aclTensor* element, const aclScalar* test_element,
                                                  bool assume_unique, bool invert, aclTensor* out,
                                                  uint64_t* workspace_size, aclOpExecutor** executor) {
  return plan("IsInTensorScalar", workspace_size, executor, [&](Work& work) {
    return as_first_planned({work.in(element), value_of(test_element), assume_unique, invert, work.out(out)});
  });
}

aclnnStatus aclnnKlDivGetWorkspaceSize(const aclTensor* self, const aclTensor* target, int64_t reduction,
                                       bool log_target, aclTensor* out, uint64_t* workspace_size,
                                       aclOpExecutor** executor) {
  return plan("KlDiv", workspace_size, executor, [&](Work& work) {
    return KlDiv{work.in(self), work.in(target), Reduction{reduction}, log_target, work.out(out)};
  });
}

aclnnStatus aclnnKlDivBackwardGetWorkspaceSize(const aclTensor* grad_output, const aclTensor* self,
                                               const aclTensor* target, int64_t reduction, bool log_target,
                                               aclTensor* out, uint64_t* workspace_size,
                                               aclOpExecutor** executor) {
  return plan("KlDivBackward", workspace_size, executor, [&](Work& work) {
    return KlDivBackward{work.in(grad_output), work.in(self), work.in(target),
                         Reduction{reduction}, log_target,    work.out(out)};
  });
}

aclnnStatus aclnnLinspaceGetWorkspaceSize(const aclScalar* start, const aclScalar* end, int64_t steps,
                                          aclTensor* out, uint64_t* workspace_size,
                                          aclOpExecutor** executor) {
  return plan("Linspace", workspace_size, executor,
              [&](Work& work) { return Linspace{value_of(start), value_of(end), steps, work.out(out)}; });
}

aclnnStatus aclnnGridSampler3DGetWorkspaceSize(const aclTensor* input, const aclTensor* grid, int64_t mode,
                                               int64_t padding, bool align_corners, aclTensor* out,
                                               uint64_t* workspace_size, aclOpExecutor** executor) {
  return plan("GridSampler3D", workspace_size, executor, [&](Work& work) {
    return GridSample{work.in(input), work.in(grid),          GridMode{mode}, GridPadding{padding},
                      align_corners,  layouts_of(input, out), work.out(out)};
  });
}

VOXSCOPE_SECOND_PHASE(UpsampleNearest2d)
VOXSCOPE_SECOND_PHASE(UpsampleNearest2dV2)
VOXSCOPE_SECOND_PHASE(UpsampleNearest3d)
VOXSCOPE_SECOND_PHASE(UpsampleNearestExact2d)
VOXSCOPE_SECOND_PHASE(UpsampleNearestExact3d)
VOXSCOPE_SECOND_PHASE(UpsampleBilinear2d)
VOXSCOPE_SECOND_PHASE(UpsampleTrilinear3d)
VOXSCOPE_SECOND_PHASE(UpsampleNearest2dBackward)
VOXSCOPE_SECOND_PHASE(UpsampleNearest3dBackward)
VOXSCOPE_SECOND_PHASE(UpsampleTrilinear3dBackward)
VOXSCOPE_SECOND_PHASE(AdaptiveAvgPool2d)
VOXSCOPE_SECOND_PHASE(AdaptiveAvgPool3d)
VOXSCOPE_SECOND_PHASE(AdaptiveMaxPool2d)
VOXSCOPE_SECOND_PHASE(AdaptiveMaxPool3d)
VOXSCOPE_SECOND_PHASE(Var)
VOXSCOPE_SECOND_PHASE(VarCorrection)
VOXSCOPE_SECOND_PHASE(Kthvalue)
VOXSCOPE_SECOND_PHASE(IsInScalarTensor)
VOXSCOPE_SECOND_PHASE(IsInTensorScalar)
VOXSCOPE_SECOND_PHASE(KlDiv)
VOXSCOPE_SECOND_PHASE(KlDivBackward)
VOXSCOPE_SECOND_PHASE(Linspace)
VOXSCOPE_SECOND_PHASE(GridSampler3D)

// NOLINTEND(readability-identifier-naming)

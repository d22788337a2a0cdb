#pragma once

// CANN's operators. Each has two phases: the first checks the arguments and makes an executor, and the second
// queues the work and frees the executor, unless that is marked as repeatable.
// NOLINTBEGIN(readability-identifier-naming)

#include "runtime.h"

using aclnnLaunch = aclnnStatus(void* workspace, uint64_t workspace_size, aclOpExecutor* executor,
                                aclrtStream stream);

extern "C" {

aclnnStatus aclnnUpsampleNearest2dGetWorkspaceSize(const aclTensor* self, const aclIntArray* output_size,
                                                   aclTensor* out, uint64_t* workspace_size,
                                                   aclOpExecutor** executor);
aclnnLaunch aclnnUpsampleNearest2d;

aclnnStatus aclnnUpsampleNearest2dV2GetWorkspaceSize(const aclTensor* self, const aclIntArray* output_size,
                                                     float scale_h, float scale_w, aclTensor* out,
                                                     uint64_t* workspace_size, aclOpExecutor** executor);
aclnnLaunch aclnnUpsampleNearest2dV2;

aclnnStatus aclnnUpsampleNearest3dGetWorkspaceSize(const aclTensor* self, const aclIntArray* output_size,
                                                   double scale_d, double scale_h, double scale_w,
                                                   aclTensor* out, uint64_t* workspace_size,
                                                   aclOpExecutor** executor);
aclnnLaunch aclnnUpsampleNearest3d;

aclnnStatus aclnnUpsampleNearestExact2dGetWorkspaceSize(const aclTensor* self, const aclIntArray* output_size,
                                                        double scale_h, double scale_w, aclTensor* out,
                                                        uint64_t* workspace_size, aclOpExecutor** executor);
aclnnLaunch aclnnUpsampleNearestExact2d;

aclnnStatus aclnnUpsampleNearestExact3dGetWorkspaceSize(const aclTensor* self, const aclIntArray* output_size,
                                                        double scale_d, double scale_h, double scale_w,
                                                        aclTensor* out, uint64_t* workspace_size,
                                                        aclOpExecutor** executor);
aclnnLaunch aclnnUpsampleNearestExact3d;

aclnnStatus aclnnUpsampleBilinear2dGetWorkspaceSize(const aclTensor* self, const aclIntArray* output_size,
                                                    bool align_corners, double scale_h, double scale_w,
                                                    aclTensor* out, uint64_t* workspace_size,
                                                    aclOpExecutor** executor);
aclnnLaunch aclnnUpsampleBilinear2d;

aclnnStatus aclnnUpsampleTrilinear3dGetWorkspaceSize(const aclTensor* self, const aclIntArray* output_size,
                                                     bool align_corners, double scale_d, double scale_h,
                                                     double scale_w, aclTensor* out, uint64_t* workspace_size,
                                                     aclOpExecutor** executor);
aclnnLaunch aclnnUpsampleTrilinear3d;

aclnnStatus aclnnUpsampleNearest2dBackwardGetWorkspaceSize(
    const aclTensor* grad_out, const aclIntArray* output_size, const aclIntArray* input_size, double scale_h,
    double scale_w, aclTensor* out, uint64_t* workspace_size, aclOpExecutor** executor);
aclnnLaunch aclnnUpsampleNearest2dBackward;

aclnnStatus aclnnUpsampleNearest3dBackwardGetWorkspaceSize(
    const aclTensor* grad_out, const aclIntArray* output_size, const aclIntArray* input_size, double scale_d,
    double scale_h, double scale_w, aclTensor* out, uint64_t* workspace_size, aclOpExecutor** executor);
aclnnLaunch aclnnUpsampleNearest3dBackward;

aclnnStatus aclnnUpsampleTrilinear3dBackwardGetWorkspaceSize(
    const aclTensor* grad_out, const aclIntArray* output_size, const aclIntArray* input_size,
    bool align_corners, double scale_d, double scale_h, double scale_w, aclTensor* out,
    uint64_t* workspace_size, aclOpExecutor** executor);
aclnnLaunch aclnnUpsampleTrilinear3dBackward;

aclnnStatus aclnnAdaptiveAvgPool2dGetWorkspaceSize(const aclTensor* self, const aclIntArray* output_size,
                                                   aclTensor* out, uint64_t* workspace_size,
                                                   aclOpExecutor** executor);
aclnnLaunch aclnnAdaptiveAvgPool2d;

aclnnStatus aclnnAdaptiveAvgPool3dGetWorkspaceSize(const aclTensor* self, const aclIntArray* output_size,
                                                   aclTensor* out, uint64_t* workspace_size,
                                                   aclOpExecutor** executor);
aclnnLaunch aclnnAdaptiveAvgPool3d;

aclnnStatus aclnnAdaptiveMaxPool2dGetWorkspaceSize(const aclTensor* self, const aclIntArray* output_size,
                                                   aclTensor* out, aclTensor* indices,
                                                   uint64_t* workspace_size, aclOpExecutor** executor);
aclnnLaunch aclnnAdaptiveMaxPool2d;

aclnnStatus aclnnAdaptiveMaxPool3dGetWorkspaceSize(const aclTensor* self, const aclIntArray* output_size,
                                                   aclTensor* out, aclTensor* indices,
                                                   uint64_t* workspace_size, aclOpExecutor** executor);
aclnnLaunch aclnnAdaptiveMaxPool3d;

aclnnStatus aclnnVarGetWorkspaceSize(const aclTensor* self, const aclIntArray* dim, bool unbiased,
                                     bool keepdim, aclTensor* out, uint64_t* workspace_size,
                                     aclOpExecutor** executor);
aclnnLaunch aclnnVar;

aclnnStatus aclnnVarCorrectionGetWorkspaceSize(const aclTensor* self, const aclIntArray* dim,
                                               int64_t correction, bool keepdim, aclTensor* out,
                                               uint64_t* workspace_size, aclOpExecutor** executor);
aclnnLaunch aclnnVarCorrection;

aclnnStatus aclnnKthvalueGetWorkspaceSize(const aclTensor* self, int64_t k, int64_t dim, bool keepdim,
                                          aclTensor* values, aclTensor* indices, uint64_t* workspace_size,
                                          aclOpExecutor** executor);
aclnnLaunch aclnnKthvalue;

aclnnStatus aclnnIsInScalarTensorGetWorkspaceSize(const aclScalar* element, const aclTensor* test_elements,
                                                  bool assume_unique, bool invert, aclTensor* out,
                                                  uint64_t* workspace_size, aclOpExecutor** executor);
aclnnLaunch aclnnIsInScalarTensor;

aclnnStatus aclnnIsInTensorScalarGetWorkspaceSize(const aclTensor* element, const aclScalar* test_element,
                                                  bool assume_unique, bool invert, aclTensor* out,
                                                  uint64_t* workspace_size, aclOpExecutor** executor);
aclnnLaunch aclnnIsInTensorScalar;

aclnnStatus aclnnKlDivGetWorkspaceSize(const aclTensor* self, const aclTensor* target, int64_t reduction,
                                       bool log_target, aclTensor* out, uint64_t* workspace_size,
                                       aclOpExecutor** executor);
aclnnLaunch aclnnKlDiv;

aclnnStatus aclnnKlDivBackwardGetWorkspaceSize(const aclTensor* grad_output, const aclTensor* self,
                                               const aclTensor* target, int64_t reduction, bool log_target,
                                               aclTensor* out, uint64_t* workspace_size,
                                               aclOpExecutor** executor);
aclnnLaunch aclnnKlDivBackward;

aclnnStatus aclnnLinspaceGetWorkspaceSize(const aclScalar* start, const aclScalar* end, int64_t steps,
                                          aclTensor* out, uint64_t* workspace_size, aclOpExecutor** executor);
aclnnLaunch aclnnLinspace;

aclnnStatus aclnnGridSampler3DGetWorkspaceSize(const aclTensor* input, const aclTensor* grid, int64_t mode,
                                               int64_t padding, bool align_corners, aclTensor* out,
                                               uint64_t* workspace_size, aclOpExecutor** executor);
aclnnLaunch aclnnGridSampler3D;

aclnnStatus aclnnCastGetWorkspaceSize(const aclTensor* self, aclDataType dtype, aclTensor* out,
                                      uint64_t* workspace_size, aclOpExecutor** executor);
aclnnLaunch aclnnCast;

aclnnStatus aclnnIndexSelectGetWorkspaceSize(const aclTensor* self, int64_t dim, const aclTensor* index,
                                             aclTensor* out, uint64_t* workspace_size,
                                             aclOpExecutor** executor);
aclnnLaunch aclnnIndexSelect;

aclnnStatus aclnnAddGetWorkspaceSize(const aclTensor* self, const aclTensor* other, const aclScalar* alpha,
                                     aclTensor* out, uint64_t* workspace_size, aclOpExecutor** executor);
aclnnLaunch aclnnAdd;

aclnnStatus aclnnMulGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                     uint64_t* workspace_size, aclOpExecutor** executor);
aclnnLaunch aclnnMul;

aclnnStatus aclnnGeTensorGetWorkspaceSize(const aclTensor* self, const aclTensor* other, aclTensor* out,
                                          uint64_t* workspace_size, aclOpExecutor** executor);
aclnnLaunch aclnnGeTensor;

aclnnStatus aclnnSWhereGetWorkspaceSize(const aclTensor* condition, const aclTensor* self,
                                        const aclTensor* other, aclTensor* out, uint64_t* workspace_size,
                                        aclOpExecutor** executor);
aclnnLaunch aclnnSWhere;

aclnnStatus aclnnReduceSumGetWorkspaceSize(const aclTensor* self, const aclIntArray* dims, bool keep_dims,
                                           aclDataType dtype, aclTensor* out, uint64_t* workspace_size,
                                           aclOpExecutor** executor);
aclnnLaunch aclnnReduceSum;
}

// NOLINTEND(readability-identifier-naming)

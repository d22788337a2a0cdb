#include "ops/ascend/launch.h"

#include <utility>

#include "ops/ascend/cann/operators.h"
#include "ops/ascend/limits.h"
#include "ops/cpu/cpu_backend.h"

namespace voxscope::ascend {
namespace {

// What one call holds on the device. Tensors go there dense, which is the form that the vendor tests most.
class Launch {
 public:
  explicit Launch(Session& session) : session_(session) {}

  aclTensor* in(const Tensor& tensor, aclFormat format = ACL_FORMAT_ND) {
    const Tensor dense = tensor.contiguous();
    void* address = buffers_.emplace_back(session_.allocate(dense.byte_size())).get();
    session_.call(VOXSCOPE_CANN(aclrtMemcpy), address, dense.byte_size(), dense.address(), dense.byte_size(),
                  ACL_MEMCPY_HOST_TO_DEVICE);
    return describe(dense.shape(), dense.dtype(), format, address);
  }

  /// The device may hold it with another shape of as many elements, or as narrower integers.
  aclTensor* out(const Tensor& target, aclFormat format, const Shape& shape, DType dtype) {
    void* address = buffers_.emplace_back(session_.allocate(target.count() * size_of(dtype))).get();
    results_.push_back({target, dtype, address});
    return describe(shape, dtype, format, address);
  }
  aclTensor* out(const Tensor& target, aclFormat format = ACL_FORMAT_ND) {
    return out(target, format, target.shape(), target.dtype());
  }

  aclIntArray* array(const Shape& values) {
    return keep(session_.find(VOXSCOPE_CANN(aclCreateIntArray))(values.data(), values.size()),
                VOXSCOPE_CANN(aclDestroyIntArray));
  }

  aclScalar* scalar(const Tensor& element) {
    return keep(session_.find(VOXSCOPE_CANN(aclCreateScalar))(element.address(), code_of(element.dtype())),
                VOXSCOPE_CANN(aclDestroyScalar));
  }

  template <class Signature, class... Arguments>
  void run(Function<Signature> first_phase, Arguments... arguments) {
    uint64_t bytes = 0;
    aclOpExecutor* executor = nullptr;
    session_.call(first_phase, arguments..., &bytes, &executor);
    std::string second_phase = first_phase.name;
    second_phase.resize(second_phase.find("GetWorkspaceSize"));
    finish(second_phase, bytes, executor);
  }

 private:
  struct Result {
    Tensor target;
    DType dtype;
    void* address;
  };

  template <class Handle, class Release>
  Handle* keep(Handle* handle, Release release) {
    if (handle == nullptr) session_.check(ACLNN_ERR_INNER_NULLPTR, "creating a descriptor");
    descriptors_.push_back(session_.own(handle, release));
    return handle;
  }

  aclTensor* describe(const Shape& shape, DType dtype, aclFormat format, void* address) {
    const Shape strides = row_major_strides(shape);
    return keep(session_.find(VOXSCOPE_CANN(aclCreateTensor))(shape.data(), shape.size(), code_of(dtype),
                                                              strides.data(), 0, format, shape.data(),
                                                              shape.size(), address),
                VOXSCOPE_CANN(aclDestroyTensor));
  }

  void finish(const std::string& second_phase, uint64_t bytes, aclOpExecutor* executor) {
    Owned unlaunched = session_.own(executor, VOXSCOPE_CANN(aclDestroyAclOpExecutor));
    void* workspace = session_.workspace(bytes);
    // The second phase frees the executor, even if it fails.
    std::ignore = unlaunched.release();
    try {
      session_.call(Function<aclnnLaunch>{second_phase.c_str()}, workspace, bytes, executor,
                    session_.stream());
    } catch (const DeviceError&) {
      // Some of its kernels may have been queued, and freeing their memory does not wait for them.
      session_.find(VOXSCOPE_CANN(aclrtSynchronizeStream))(session_.stream());
      throw;
    }
    session_.call(VOXSCOPE_CANN(aclrtSynchronizeStream), session_.stream());
    for (const auto& [target, dtype, address] : results_) {
      const bool direct = target.is_contiguous() && dtype == target.dtype();
      const Tensor dense = direct ? target : Tensor(dtype, target.shape());
      session_.call(VOXSCOPE_CANN(aclrtMemcpy), dense.address(), dense.byte_size(), address,
                    dense.byte_size(), ACL_MEMCPY_DEVICE_TO_HOST);
      if (dtype != target.dtype()) {
        execute(cpu_backend(), Cast{dense, target});
      } else if (!direct) {
        copy(dense, target);
      }
    }
  }

  Session& session_;
  std::vector<Owned> buffers_;
  std::vector<Owned> descriptors_;
  std::vector<Result> results_;
};

// Several spatial operators refuse ND, and all take the tag that goes with the rank.
aclFormat tag_for(const Tensor& tensor) {
  return std::array{ACL_FORMAT_NCL, ACL_FORMAT_NCHW, ACL_FORMAT_NCDHW}.at(tensor.rank() - 3);
}

// The chips disagree about channels-last data, so the device only ever sees channels first.
Tensor planar(const Tensor& tensor, const Layouts& layouts) {
  return tensor.view(channels_first(tensor.shape(), layouts.input),
                     channels_first(tensor.strides(), layouts.input));
}

std::pair<aclTensor*, aclTensor*> spatial(Launch& on, const Tensor& input, const Tensor& output,
                                          const Layouts& layouts) {
  return {on.in(planar(input, layouts), tag_for(input)), on.out(planar(output, layouts), tag_for(output))};
}

#define VOXSCOPE_OPERATOR(NAME) VOXSCOPE_CANN(aclnn##NAME##GetWorkspaceSize)

void run(Launch& on, const Upsample& call) {
  const auto [self, out] = spatial(on, call.self, call.out, call.layouts);
  aclIntArray* size = on.array(*call.output_size);
  const auto [d, h, w] = scales_for(call);
  if (call.mode == UpsampleMode::linear) {
    if (call.axes == 2)
      return on.run(VOXSCOPE_OPERATOR(UpsampleBilinear2d), self, size, call.align_corners, h, w, out);
    return on.run(VOXSCOPE_OPERATOR(UpsampleTrilinear3d), self, size, call.align_corners, d, h, w, out);
  }
  if (call.mode == UpsampleMode::nearest) {
    if (call.axes == 2) return on.run(VOXSCOPE_OPERATOR(UpsampleNearest2d), self, size, out);
    return on.run(VOXSCOPE_OPERATOR(UpsampleNearest3d), self, size, d, h, w, out);
  }
  if (call.axes == 2) return on.run(VOXSCOPE_OPERATOR(UpsampleNearestExact2d), self, size, h, w, out);
  on.run(VOXSCOPE_OPERATOR(UpsampleNearestExact3d), self, size, d, h, w, out);
}

void run(Launch& on, const UpsampleBackward& call) {
  const auto [gradient, out] = spatial(on, call.grad_out, call.grad_input, call.layouts);
  aclIntArray* from = on.array(*call.output_size);
  aclIntArray* to = on.array(*call.input_size);
  const auto [d, h, w] = scales_for(call);
  if (call.mode == UpsampleMode::linear) {
    return on.run(VOXSCOPE_OPERATOR(UpsampleTrilinear3dBackward), gradient, from, to, call.align_corners, d,
                  h, w, out);
  }
  if (call.axes == 2)
    return on.run(VOXSCOPE_OPERATOR(UpsampleNearest2dBackward), gradient, from, to, h, w, out);
  on.run(VOXSCOPE_OPERATOR(UpsampleNearest3dBackward), gradient, from, to, d, h, w, out);
}

void run(Launch& on, const AdaptiveAvgPool& call) {
  const auto [self, out] = spatial(on, call.self, call.out, call.layouts);
  on.run(call.axes == 2 ? VOXSCOPE_OPERATOR(AdaptiveAvgPool2d) : VOXSCOPE_OPERATOR(AdaptiveAvgPool3d), self,
         on.array(*call.output_size), out);
}

void run(Launch& on, const AdaptiveMaxPool& call) {
  const auto [self, out] = spatial(on, call.self, call.out, call.layouts);
  const Tensor indices = planar(call.indices, call.layouts);
  on.run(call.axes == 2 ? VOXSCOPE_OPERATOR(AdaptiveMaxPool2d) : VOXSCOPE_OPERATOR(AdaptiveMaxPool3d), self,
         on.array(*call.output_size), out,
         on.out(indices, tag_for(indices), indices.shape(), call.axes == 2 ? DType::int64 : DType::int32));
}

void run(Launch& on, const Var& call) {
  Shape axes;
  for (Index axis = 0; const bool reduced : reduced_axes(call)) {
    if (reduced) axes.push_back(axis);
    ++axis;
  }
  on.run(VOXSCOPE_OPERATOR(VarCorrection), on.in(call.self), on.array(axes), call.correction, call.keepdim,
         on.out(call.out));
}

void run(Launch& on, const Kthvalue& call) {
  on.run(VOXSCOPE_OPERATOR(Kthvalue), on.in(call.self), call.k, call.dim, call.keepdim, on.out(call.values),
         on.out(call.indices));
}

// In the tensor's own dtype, the scalar leaves the device no conversion to choose.
void run(Launch& on, const IsInScalarTensor& call) {
  const Tensor element = matching_element(*call.element, call.test_elements.dtype());
  on.run(VOXSCOPE_OPERATOR(IsInScalarTensor), on.scalar(element), on.in(call.test_elements),
         call.assume_unique, call.invert, on.out(call.out));
}

void run(Launch& on, const IsInTensorScalar& call) {
  const Tensor element = matching_element(*call.test_element, call.element.dtype());
  on.run(VOXSCOPE_OPERATOR(IsInTensorScalar), on.in(call.element), on.scalar(element), call.assume_unique,
         call.invert, on.out(call.out));
}

void run(Launch& on, const KlDiv& call) {
  on.run(VOXSCOPE_OPERATOR(KlDiv), on.in(call.self), on.in(call.target), std::to_underlying(call.reduction),
         call.log_target, on.out(call.out, ACL_FORMAT_ND, output_shape(call), call.out.dtype()));
}

void run(Launch& on, const KlDivBackward& call) {
  const bool one = call.grad_output.count() == 1 && call.self.rank() > 0;
  on.run(VOXSCOPE_OPERATOR(KlDivBackward), on.in(one ? call.grad_output.reshape({1}) : call.grad_output),
         on.in(call.self), on.in(call.target), std::to_underlying(call.reduction), call.log_target,
         on.out(call.out));
}

void run(Launch& on, const Linspace& call) {
  const auto end_at = [&](const Scalar& end) {
    return on.scalar(Tensor::of(DType::float64, {}, {end.real.to_double()}));
  };
  on.run(VOXSCOPE_OPERATOR(Linspace), end_at(*call.start), end_at(*call.end), call.steps,
         on.out(call.out, ACL_FORMAT_ND, {call.steps}, call.out.dtype()));
}

void run(Launch& on, const GridSample& call) {
  const auto [input, out] = spatial(on, call.input, call.out, call.layouts);
  on.run(VOXSCOPE_OPERATOR(GridSampler3D), input, on.in(call.grid), std::to_underlying(call.mode),
         std::to_underlying(call.padding), call.align_corners, out);
}

}  // namespace

void launch(Session& session, const Call& call) {
  Launch on(session);
  std::visit(
      [&](const auto& operation) {
        if constexpr (requires { run(on, operation); }) {
          run(on, operation);
        } else {
          throw std::logic_error("a call that is no operator has reached the device");
        }
      },
      call);
}

}  // namespace voxscope::ascend

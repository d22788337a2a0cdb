#include "ops/devices/ascend/launch.h"

#include <utility>

#include "ops/cpu/cpu_backend.h"
#include "ops/devices/ascend/cann/operators.h"
#include "ops/devices/ascend/limits.h"

namespace voxscope::ascend {
namespace {

// What one call holds until it is queued. Tensors from the host go to the device dense.
class Launch {
 public:
  Launch(Runtime& runtime, const ByteCounts& counts)
      : runtime_(runtime), session_(runtime.session), counts_(counts) {}

  aclTensor* in(const Tensor& tensor, aclFormat format = ACL_FORMAT_ND) {
    if (runtime_.memory.block_of(tensor)) return describe(tensor, format);
    return describe(uploads_.emplace_back(runtime_.uploaded(tensor, counts_)), format);
  }

  /// The device may hold a host's tensor with another shape of as many elements, or as narrower integers.
  aclTensor* out(const Tensor& target, aclFormat format, const Shape& shape, DType dtype) {
    if (runtime_.memory.block_of(target)) return describe(target, format);
    return describe(results_.emplace_back(runtime_.memory.allocate(dtype, shape), target).on_device, format);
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
    std::string second_phase = first_phase.name;
    second_phase.resize(second_phase.find("GetWorkspaceSize"));
    if (const std::string lack = session_.lack_of(second_phase); !lack.empty())
      throw Error(ErrorCode::bad_argument, lack);
    uint64_t bytes = 0;
    aclOpExecutor* executor = nullptr;
    session_.call(first_phase, arguments..., &bytes, &executor);
    finish(second_phase, bytes, executor);
  }

 private:
  struct Result {
    Tensor on_device;
    Tensor target;
  };

  template <class Handle, class Release>
  Handle* keep(Handle* handle, Release release) {
    if (handle == nullptr) session_.check(ACLNN_ERR_INNER_NULLPTR, "creating a descriptor");
    descriptors_.push_back(session_.own(handle, release));
    return handle;
  }

  // CANN takes a view as an offset into its whole buffer, which then counts as one row.
  aclTensor* describe(const Tensor& tensor, aclFormat format) {
    const auto [base, bytes] = *runtime_.memory.block_of(tensor);
    const Index size = size_of(tensor.dtype());
    const Index offset = (tensor.address() - base) / size;
    const Shape& shape = tensor.shape();
    const Shape strides = tensor.is_contiguous() ? row_major_strides(shape) : tensor.strides();
    const Shape storage = tensor.is_contiguous() && offset == 0 ? shape : Shape{bytes / size};
    return keep(session_.find(VOXSCOPE_CANN(aclCreateTensor))(shape.data(), shape.size(),
                                                              code_of(tensor.dtype()), strides.data(), offset,
                                                              format, storage.data(), storage.size(), base),
                VOXSCOPE_CANN(aclDestroyTensor));
  }

  void finish(const std::string& second_phase, uint64_t bytes, aclOpExecutor* executor) {
    Owned unlaunched = session_.own(executor, VOXSCOPE_CANN(aclDestroyAclOpExecutor));
    const Tensor workspace =
        bytes > 0 ? runtime_.memory.allocate(DType::uint8, {static_cast<Index>(bytes)}) : Tensor();
    // The second phase frees the executor, even if it fails.
    std::ignore = unlaunched.release();
    session_.call(Function<aclnnLaunch>{second_phase.c_str()}, workspace.address(), bytes, executor,
                  session_.stream());
    for (const auto& [on_device, target] : results_) {
      const bool direct = on_device.dtype() == target.dtype();
      const Tensor host = direct ? target : Tensor(on_device.dtype(), target.shape());
      runtime_.download(on_device, host, counts_);
      if (!direct) execute(cpu_backend(), Cast{host, target});
    }
  }

  Runtime& runtime_;
  Session& session_;
  ByteCounts counts_;
  std::vector<Tensor> uploads_;
  std::vector<Result> results_;
  std::vector<Owned> descriptors_;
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

// CANN's cache of plans does not tell the two values of `invert` apart, so the host negates.
void run(Launch& on, const IsInTensorScalar& call) {
  const Tensor element = matching_element(*call.test_element, call.element.dtype());
  const Tensor found = call.invert ? Tensor(DType::boolean, call.out.shape()) : call.out;
  on.run(VOXSCOPE_OPERATOR(IsInTensorScalar), on.in(call.element), on.scalar(element), call.assume_unique,
         false, on.out(found));
  if (!call.invert) return;
  for (std::byte& answer : found.bytes()) answer = std::byte{answer == std::byte{0}};
  copy(found, call.out);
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

void cast(Launch& on, Tensor from, const Tensor& to, Chip chip) {
  for (const DType dtype : {from.dtype(), to.dtype()}) {
    if (const std::string reason = dtype_objection("Cast", dtype, chip); !reason.empty())
      throw Error(ErrorCode::bad_argument, reason);
  }
  // Cast takes no strided booleans, and they are the same bytes.
  if (from.dtype() == DType::boolean)
    from = Tensor::wrap(DType::uint8, from.shape(), from.strides(), {from.address(), [](std::byte*) {}});
  on.run(VOXSCOPE_OPERATOR(Cast), on.in(from), code_of(to.dtype()), on.out(to));
}

}  // namespace

Tensor Runtime::uploaded(const Tensor& host, const ByteCounts& counts) {
  Tensor device = memory.allocate(host.dtype(), host.shape());
  staging.upload(host, device);
  if (counts.uploaded != nullptr) *counts.uploaded += host.byte_size();
  return device;
}

void Runtime::download(const Tensor& device, const Tensor& host, const ByteCounts& counts) {
  staging.download(device, host);
  if (counts.downloaded != nullptr) *counts.downloaded += host.byte_size();
}

void launch(Runtime& runtime, const HelperCall& call) {
  Launch on(runtime, {});
  if (call.helper == Helper::cast) return cast(on, call.inputs[0], call.out, runtime.session.chip());
  std::vector<aclTensor*> in;
  for (const Tensor& input : call.inputs) in.push_back(on.in(input));
  aclTensor* out = on.out(call.out);
  switch (call.helper) {
    case Helper::index_select:
      return on.run(VOXSCOPE_OPERATOR(IndexSelect), in[0], call.number, in[1], out);
    case Helper::add:
      return on.run(VOXSCOPE_OPERATOR(Add), in[0], in[1],
                    on.scalar(Tensor::of(DType::float32, {}, {static_cast<double>(call.number)})), out);
    case Helper::mul:
      return on.run(VOXSCOPE_OPERATOR(Mul), in[0], in[1], out);
    case Helper::ge_tensor:
      return on.run(VOXSCOPE_OPERATOR(GeTensor), in[0], in[1], out);
    case Helper::s_where:
      return on.run(VOXSCOPE_OPERATOR(SWhere), in[0], in[1], in[2], out);
    default:
      return on.run(VOXSCOPE_OPERATOR(ReduceSum), in[0],
                    on.array({std::from_range, std::views::iota(0, call.inputs[0].rank())}), false, ACL_INT64,
                    out);
  }
}

void launch(Runtime& runtime, const Call& call, const ByteCounts& counts) {
  Launch on(runtime, counts);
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

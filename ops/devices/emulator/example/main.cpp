// Doubles a row of two values with CANN's trilinear upsampling, and prints 10 12.5 17.5 20.
//
//   g++ main.cpp -I$ROOT/include -L$ROOT/lib64 -Wl,-rpath,$ROOT/lib64 -lascendcl -lnnopbase -lopapi

#include <array>
#include <cstdio>
#include <cstdlib>

#include "acl/acl.h"
#include "aclnnop/aclnn_upsample_trilinear_3d.h"

namespace {

void check(int status) {
  if (status == ACL_SUCCESS) return;
  const char* message = aclGetRecentErrMsg();
  std::fprintf(stderr, "status %d: %s\n", status, message != nullptr ? message : "");
  std::exit(1);
}

void* allocate(size_t bytes) {
  void* address = nullptr;
  if (bytes > 0) check(aclrtMalloc(&address, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
  return address;
}

aclTensor* row_at(void* address, int64_t length) {
  const std::array<int64_t, 5> shape{1, 1, 1, 1, length};
  const std::array<int64_t, 5> strides{length, length, length, length, 1};
  return aclCreateTensor(shape.data(), 5, ACL_FLOAT, strides.data(), 0, ACL_FORMAT_NCDHW, shape.data(), 5,
                         address);
}

}  // namespace

int main() {
  aclrtStream stream = nullptr;
  check(aclInit(nullptr));
  check(aclrtSetDevice(0));
  check(aclrtCreateStream(&stream));

  const std::array<float, 2> input{10, 20};
  std::array<float, 4> output{};
  void* from = allocate(sizeof input);
  void* to = allocate(sizeof output);
  check(aclrtMemcpy(from, sizeof input, input.data(), sizeof input, ACL_MEMCPY_HOST_TO_DEVICE));
  aclTensor* self = row_at(from, 2);
  aclTensor* out = row_at(to, 4);
  const std::array<int64_t, 3> extents{1, 1, 4};
  aclIntArray* size = aclCreateIntArray(extents.data(), 3);

  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
  check(
      aclnnUpsampleTrilinear3dGetWorkspaceSize(self, size, false, 0, 0, 0, out, &workspace_size, &executor));
  void* workspace = allocate(workspace_size);
  check(aclnnUpsampleTrilinear3d(workspace, workspace_size, executor, stream));
  check(aclrtSynchronizeStream(stream));
  check(aclrtMemcpy(output.data(), sizeof output, to, sizeof output, ACL_MEMCPY_DEVICE_TO_HOST));
  std::printf("%g %g %g %g\n", output[0], output[1], output[2], output[3]);

  aclDestroyIntArray(size);
  aclDestroyTensor(self);
  aclDestroyTensor(out);
  for (void* address : {from, to, workspace}) {
    if (address != nullptr) check(aclrtFree(address));
  }
  check(aclrtDestroyStream(stream));
  check(aclrtResetDevice(0));
  check(aclFinalize());
}

// Doubles the width of a picture of two pixels, and prints 10 12.5 17.5 20.

#include <iostream>

#include "core/data/error.h"
#include "ops/cpu/cpu_backend.h"

int main() {
  using namespace voxscope;
  try {
    Upsample call{.mode = UpsampleMode::linear,
                  .self = Tensor::of(DType::float32, {1, 1, 1, 2}, {10, 20}),
                  .output_size = Shape{1, 4}};
    call.out = Tensor(DType::float32, output_shape(call));
    execute(cpu_backend(), call);
    std::cout << join(call.out.values(), " ") << '\n';
  } catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

#include "core/data/module.h"

#include "core/base/platform/process.h"
#include "core/data/error.h"

namespace voxscope {

const void* load_module(const std::string& name) {
  // A bare name is looked for along the run path.
  const auto library = platform::load_library(text("libvoxscope_{}.so", name));
  void* const entry = library ? platform::find_symbol(*library, "voxscope_module") : nullptr;
  if (entry == nullptr) {
    fail(ErrorCode::system, "Voxscope's {} module cannot be loaded ({}); install Voxscope again", name,
         library.error_or("it has no table of functions"));
  }
  return reinterpret_cast<decltype(&voxscope_module)>(entry)();
}

}  // namespace voxscope

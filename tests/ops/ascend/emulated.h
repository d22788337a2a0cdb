#pragma once

#include <cstdlib>

#include "ops/devices/ascend/cann/operators.h"
#include "ops/devices/ascend/npu.h"
#include "ops/devices/devices.h"
#include "tests/filter_support/filters.h"

namespace voxscope::testing {

/// Starts on a sound A2, and fails if the test leaves anything on the device.
class Emulated : public ::testing::Test {
 public:
  Emulated() {
    setenv("VOXSCOPE_EMULATOR", EMULATOR_FOLDER, 1);
    unsetenv("VOXSCOPE_EMULATOR_MEMORY");
    unsetenv("VOXSCOPE_EMULATOR_DRY");
    use_chip("");
    inject("");
  }

  void TearDown() override {
    inject("");
    shut_down_devices();
    EXPECT_EQ(voxscopeEmulatorLiveObjects(), 0);
  }

  static void use_chip(const char* soc) { setenv("VOXSCOPE_EMULATOR_CHIP", soc, 1); }
  static void inject(const char* fault) { setenv("VOXSCOPE_EMULATOR_FAULT", fault, 1); }
  static ascend::Library library() { return ascend::load_library({ascend::emulator_folder()}); }
  static std::shared_ptr<const ascend::Npu> open() { return std::make_shared<ascend::Npu>(library()); }

  static ascend::Library without(const ascend::Library& whole, const std::string& hidden) {
    return {[=](const std::string& symbol) { return symbol == hidden ? nullptr : whole.find(symbol); },
            whole.problem};
  }

  /// The back end looks a function up each time that it is about to call it.
  static ascend::Library watching(const std::function<void(const std::string& symbol)>& see) {
    return {[see, whole = library()](const std::string& symbol) {
      see(symbol);
      return whole.find(symbol);
    }};
  }

  Random random{7};
};

}  // namespace voxscope::testing

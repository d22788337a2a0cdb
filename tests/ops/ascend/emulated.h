#pragma once

#include <cstdlib>

#include "ops/ascend/ascend_backend.h"
#include "ops/ascend/cann/operators.h"
#include "ops/devices/devices.h"
#include "tests/filter_support/filters.h"

namespace voxscope::testing {

/// Starts on a sound A2, and fails if the test leaves anything on the device.
class Emulated : public ::testing::Test {
 public:
  Emulated() {
    setenv("VOXSCOPE_EMULATOR", EMULATOR_FOLDER, 1);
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
  static std::shared_ptr<const Backend> open() { return ascend::open_backend(library()); }

  Random random{7};
};

}  // namespace voxscope::testing

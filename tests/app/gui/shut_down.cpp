#include <gtest/gtest.h>

#include <QCoreApplication>

namespace voxscope::testing {
namespace {

// Qt frees its fonts and OpenGL contexts with the application, which a leak check must come after.
class ShutDown : public ::testing::Environment {
 public:
  void TearDown() override { delete QCoreApplication::instance(); }
};

const auto* const registered = ::testing::AddGlobalTestEnvironment(new ShutDown);

}  // namespace
}  // namespace voxscope::testing

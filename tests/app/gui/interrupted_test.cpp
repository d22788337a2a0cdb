#include <QAction>
#include <atomic>
#include <csignal>
#include <map>

#include "window_fixture.h"

namespace voxscope::testing {
namespace {

std::function<void()> during_failed_write;

// SIGXFSZ arrives inside the write that meets the limit, so its handler sees what a kill would leave there.
TEST_F(Workbench, EveryKindOfOldOutputIsWholeDuringAndAfterAWriteToAFullDisk) {
  user.drop({put("atlas.nii", atlas())});
  user.show_page("Statistics");
  user.wait_until_idle();
  const std::map<QString, std::string> saves{{"Save result", "old.nii.gz"},
                                             {"Save picture", "old.png"},
                                             {"Save table", "old.csv"},
                                             {"Save pipeline", "old.json"},
                                             {"Save workspace", "old.voxscope"}};
  for (const auto& [action, file] : saves) {
    SCOPED_TRACE(file);
    folder.write(file, "precious");
    std::atomic<int> looks = 0;
    during_failed_write = [&, names = folder.names()] {
      ++looks;
      EXPECT_EQ(file_bytes(folder / file), "precious");
      EXPECT_EQ(folder.names(), names);
    };
    {
      const FullDisk full(12);
      std::signal(SIGXFSZ, [](int) { during_failed_write(); });
      user.answer({Driver::with_file(folder / file)});
      user.action(action)->trigger();
      user.wait_until_idle();
      std::signal(SIGXFSZ, SIG_IGN);
    }
    EXPECT_GT(looks, 0);
    during_failed_write();
    EXPECT_THAT(said("banner"), HasSubstr(file + ": cannot be written"));
  }
}

}  // namespace
}  // namespace voxscope::testing

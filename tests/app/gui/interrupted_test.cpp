#include <QAction>
#include <atomic>
#include <csignal>
#include <map>

#include "core/base/text.h"
#include "tests/support/program.h"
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

TEST(KilledWindow, LeavesTheOldPictureWhole) {
  const ScratchFolder folder;
  folder.write("old.png", "precious");
  // Mesa's cache of shaders would meet the limit first.
  const Finished killed =
      run_shell(folder.path(), text("prlimit --fsize=9000 env MESA_SHADER_CACHE_DISABLE=true LD_PRELOAD='{}' "
                                    "voxscope-gui --lesson linear --screenshot old.png",
                                    KILL_AT_LIMIT));
  EXPECT_EQ(killed.code, 128 + SIGKILL);
  EXPECT_EQ(file_bytes(folder / "old.png"), "precious");
  EXPECT_THAT(folder.names(), ElementsAre("old.png"));
}

}  // namespace
}  // namespace voxscope::testing

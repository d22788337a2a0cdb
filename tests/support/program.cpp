#include "tests/support/program.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <stdexcept>

#include "tests/support/files.h"

namespace voxscope::testing {

Finished run_shell(const std::filesystem::path& folder, const std::string& line) {
  const ScratchFolder streams;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (streams / "out").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (streams / "err").c_str(), O_WRONLY | O_CREAT,
                                   0600);

  const std::string script = "cd \"$2\" || exit; PATH=$1:$PATH; " + line;
  std::array<const char*, 7> arguments{"bash",         "-c",           script.c_str(), "bash",
                                       PROGRAM_FOLDER, folder.c_str(), nullptr};
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, "bash", &actions, nullptr, const_cast<char**>(arguments.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) != child) throw std::runtime_error("bash did not run");
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), file_bytes(streams / "out"),
          file_bytes(streams / "err")};
}

}  // namespace voxscope::testing

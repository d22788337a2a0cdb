#include "app/library/command.h"

#include "app/library/commands/commands.h"

namespace voxscope {
namespace {

// Making them all takes longer than a small command does, so each is made only when it is wanted.
std::vector<std::pair<std::string, std::function<Command()>>> makers() {
  std::vector<std::pair<std::string, std::function<Command()>>> all{{"info", info_command}};
  for (const FilterSpec& filter : all_filters())
    all.emplace_back(filter.id, [&filter] { return filter_command(filter); });
  all.insert(all.end(), {{"run", run_command},
                         {"batch", batch_command},
                         {"snapshot", snapshot_command},
                         {"compare", compare_command},
                         {"score", score_command},
                         {"identify", identify_command},
                         {"adjoint", adjoint_command},
                         {"explain", explain_command},
                         {"methods", methods_command},
                         {"lesson", lesson_command},
                         {"op", op_command},
                         {"devices", devices_command},
                         {"selftest", selftest_command}});
  return all;
}

}  // namespace

std::string title_of(Topic topic) {
  return std::array{"Look at an image",
                    "Change the grid",
                    "Change the values",
                    "Work with labels",
                    "Repeat steps on many images",
                    "Inspect an operator",
                    "Learn, and set up"}
      .at(std::to_underlying(topic));
}

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  for (const auto& [name, make] : makers()) commands.push_back(make());
  std::ranges::stable_sort(commands, {}, &Command::topic);
  return commands;
}

Command command_named(const std::string& name) {
  Words names;
  for (const auto& [known, make] : makers()) {
    if (names.emplace_back(known) == name) return make();
  }
  fail(ErrorCode::bad_argument, "there is no command {:?}; the nearest is {}", name,
       nearest_name(name, names));
}

}  // namespace voxscope

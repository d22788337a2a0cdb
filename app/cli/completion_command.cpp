#include "app/cli/command.h"
#include "core/base/text.h"

namespace voxscope::cli {
namespace {

// Arms of a `case` on "command,previous word,word being typed". Where none matches, bash offers files.
std::string arms_for(const Command& command) {
  std::vector<std::string> flags{"--help"};
  std::string choices;
  for (const Option& option : command.options) {
    const bool is_flag = option.name.starts_with('-');
    if (is_flag) flags.push_back(option.name);
    if (option.choices.empty() || !(is_flag || &option == &command.options.front())) continue;
    choices += text("    {},{},*) words='{}' ;;\n", command.name, is_flag ? option.name : command.name,
                    join(option.choices, " "));
  }
  return text("    {},*,-*) words='{}' ;;\n", command.name, join(flags, " ")) + choices;
}

std::string bash_script(const std::vector<Command>& commands) {
  std::string names = "--help --version";
  std::string arms;
  for (const Command& command : commands) {
    names += ' ' + command.name;
    arms += arms_for(command);
  }
  return text(R"(_voxscope() {{
  local words=
  case ${{COMP_WORDS[1]}},$3,$2 in
{}  esac
  ((COMP_CWORD > 1)) || words='{}'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _voxscope voxscope
)",
              arms, names);
}

}  // namespace

Command completion_command(const std::function<std::vector<Command>()>& all_commands) {
  return {.name = "completion",
          .summary = "Print the script that completes commands in bash",
          .description = "An installation has it already, where the bash-completion package looks.",
          .examples = {{">> ~/.bash_completion", "for programs that are not installed"}},
          .run = [all_commands](const Arguments& /*arguments*/, Console& console) {
            console.result(bash_script(all_commands()));
            return done;
          }};
}

}  // namespace voxscope::cli

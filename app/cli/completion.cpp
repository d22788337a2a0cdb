#include "app/cli/program.h"

namespace voxscope::cli {
namespace {

// Arms of a `case` on "command,previous word,word being typed". Where none matches, bash offers files.
std::string arms_for(const Command& command) {
  std::vector<std::string> flags{"--help", "--help-all"};
  std::string choices;
  for (const Parameter& option : command.parameters) {
    const bool is_flag = !option.positional;
    if (is_flag) flags.push_back(flag_name(option));
    if (option.choices.empty() || !(is_flag || &option == &command.parameters.front())) continue;
    choices += text("    {},{},*) words='{}' ;;\n", command.name, is_flag ? flag_name(option) : command.name,
                    join(option.choices, " "));
  }
  return text("    {},*,-*) words='{}' ;;\n", command.name, join(flags, " ")) + choices;
}

std::string bash_script() {
  std::string names = "--help --version";
  std::string arms;
  for (const Command& command : program_commands()) {
    names += ' ' + command.name;
    arms += arms_for(with_general_options(command));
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

Command completion_command() {
  return {.name = "completion",
          .topic = Topic::learning,
          .summary = "Print the script that completes commands in bash",
          .description = "An installation has it already, where the bash-completion package looks.",
          .examples = {{">> ~/.bash_completion", "for programs that are not installed"}},
          .run = [](const Settings& /*given*/, Console& console) {
            console.reply({}, bash_script);
            return true;
          }};
}

}  // namespace voxscope::cli

#include <CLI/CLI.hpp>
#include <iostream>

#include "app/cli/help.h"
#include "app/cli/program.h"
#include "app/cli/terminal.h"
#include "app/library/voxscope.h"
#include "core/base/platform/process.h"

namespace voxscope::cli {
namespace {

std::string typed_name(const Parameter& parameter) {
  return parameter.positional ? placeholder_of(parameter) : flag_name(parameter);
}

bool repeats(const Parameter& parameter) {
  return parameter.type == ParameterType::words || parameter.type == ParameterType::transforms;
}

void declare(CLI::App& parser, const Command& command) {
  for (const Parameter& parameter : command.parameters) {
    CLI::Option* added = parser.add_option(typed_name(parameter));
    if (parameter.type == ParameterType::flag) added->expected(0);
    if (repeats(parameter)) added->take_all();
    if (parameter.positional)
      added->required(!repeats(parameter))
          ->expected(1, repeats(parameter) ? -1 : 1)
          ->allow_extra_args(repeats(parameter));
  }
  parser.set_help_all_flag("--help-all");
}

Settings collect(const CLI::App& parser, const Command& command) {
  std::map<std::string, Words> typed;
  for (const Parameter& parameter : command.parameters) {
    const CLI::Option* parsed = parser.get_option(typed_name(parameter));
    if (parsed->count() == 0) continue;
    const bool is_flag = parameter.type == ParameterType::flag;
    if (parsed->count() > 1 && !repeats(parameter) && !is_flag)
      fail(ErrorCode::bad_argument, "{} is given {} times; give it once", typed_name(parameter),
           parsed->count());
    typed[parameter.name] =
        is_flag ? Words{parameter.default_value == Value{true} ? "false" : "true"} : parsed->results();
  }
  return parse_settings(command.parameters, typed);
}

[[noreturn]] void refuse_usage(const CLI::App& parser, const Command& command, const CLI::ParseError& error) {
  Words flags;
  for (const Parameter& parameter : command.parameters) {
    if (!parameter.positional) flags.push_back(flag_name(parameter));
  }
  for (const std::string& extra : parser.remaining()) {
    if (!extra.starts_with("--")) continue;
    fail(ErrorCode::bad_argument, "{} has no option {}; the nearest is {}", command.name, extra,
         nearest_name(extra, flags));
  }
  fail(ErrorCode::bad_argument, "{}; see voxscope {} --help", error.what(), command.name);
}

Command chosen_command(const std::string& word) {
  try {
    return with_general_options(word == "completion" ? completion_command() : command_named(word));
  } catch (const Error& error) {
    fail(error.code(), "{}. The command comes first: see voxscope --help", error.what());
  }
}

ExitCode parse_and_run(int argc, char** argv) {
  const std::string word = argc > 1 ? argv[1] : "";
  if (word == "--version") {
    std::cout << text("voxscope {} ({})\n", version(), vector_instructions());
    return done;
  }
  platform::survive_file_size_limit();
  platform::keep_freed_memory();
  const std::stop_token stop = platform::stop_on_signals();
  if (word.empty() || word == "-h" || word == "--help") {
    (word.empty() ? std::cerr : std::cout) << program_help(program_commands());
    return word.empty() ? could_not_run : done;
  }
  const Command command = chosen_command(word);
  CLI::App parser;
  declare(parser, command);
  try {
    parser.parse(argc - 1, argv + 1);
  } catch (const CLI::Success& asked) {
    std::cout << command_help(command, dynamic_cast<const CLI::CallForAllHelp*>(&asked) != nullptr);
    return done;
  } catch (const CLI::ParseError& error) {
    refuse_usage(parser, command, error);
  }
  const Settings given = collect(parser, command);
  const Limits limits{given.has("memory") ? memory_size(given.words("memory")) : 0,
                      given.has("threads") ? static_cast<int>(given.number("threads")) : 0};
  Terminal terminal(given.is_on("quiet"), given.is_on("json"),
                    {.stop = stop, .resources = make_resources(limits)});
  if (given.has("device")) require_device(device_named(given.choice("device")));
  return command.run(given, terminal) ? done : found_failure;
}

}  // namespace

std::vector<Command> program_commands() {
  std::vector<Command> commands = all_commands();
  commands.push_back(completion_command());
  return commands;
}

Command with_general_options(Command command) {
  std::erase_if(command.parameters, [](const Parameter& parameter) { return parameter.name == "device"; });
  for (Parameter parameter :
       {Parameter{.name = "threads",
                  .help = "How many threads to use. The default is one for each core.",
                  .range = Range::counting(1, 1024)},
        Parameter{.name = "memory", .help = memory_help, .type = ParameterType::text, .placeholder = "SIZE"},
        device_parameter(),
        Parameter{.name = "quiet",
                  .help = "Print only results, warnings and errors.",
                  .type = ParameterType::flag}}) {
    parameter.heading = "General";
    command.parameters.push_back(std::move(parameter));
  }
  return command;
}

int run_program(int argc, char** argv) {
  ExitCode code = could_not_run;
  try {
    code = parse_and_run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "voxscope: error: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "voxscope: error: " << for_terminal(error.what()) << '\n';
  }
  shut_down();
  return code;
}

}  // namespace voxscope::cli

#include <CLI/CLI.hpp>
#include <iostream>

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

void declare(CLI::App& program, const Command& command) {
  CLI::App& parser = *program.add_subcommand(command.name, command.summary)->group("Commands");
  parser.set_help_flag();
  for (const Parameter& parameter : command.parameters) {
    CLI::Option* added = parser.add_option(typed_name(parameter))
                             ->description(full_help(parameter))
                             ->group(parameter.heading.empty() ? "Options" : parameter.heading);
    const bool is_flag = parameter.type == ParameterType::flag;
    if (is_flag) added->expected(0);
    if (repeats(parameter)) added->take_all();
    added->option_text(parameter.positional || is_flag ? " " : placeholder_of(parameter));
    if (parameter.positional)
      added->required(!repeats(parameter))
          ->expected(1, repeats(parameter) ? -1 : 1)
          ->allow_extra_args(repeats(parameter));
  }
  parser.set_help_flag("-h,--help", "Print this help.")->group("General");
}

std::string help_for(CLI::App& parser, const Command& command) {
  parser.description(command.summary + ".\n" + command.description);
  std::string help(trim(parser.help("voxscope")));
  help += "\n\nExamples:\n";
  for (const Example& example : command.examples) {
    help += text("  voxscope {} {}\n      {}\n", command.name, example.arguments, example.effect);
  }
  return help;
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
  CLI::App program("Resample scans and label maps, and run image operators.", "voxscope");
  program.get_formatter()->column_width(26);
  program.get_formatter()->right_column_width(72);
  program.get_formatter()->label("POSITIONALS", "Arguments");
  program.get_formatter()->label("SUBCOMMAND", "COMMAND");
  program.get_help_ptr()->group("Options");
  program.option_defaults()->group("Options");
  program.add_flag("--version", "Print the version and the instruction set in use");
  program.require_subcommand(0, 1);

  if (word.empty() || word == "-h" || word == "--help") {
    for (const Command& command : all_commands()) declare(program, command);
    declare(program, completion_command());
    (word.empty() ? std::cerr : std::cout)
        << trim(program.help()) << "\n\nFor examples: voxscope resample --help\n";
    return word.empty() ? could_not_run : done;
  }
  const Command command = chosen_command(word);
  declare(program, command);
  CLI::App& parser = *program.get_subcommand(word);
  try {
    program.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    std::cout << help_for(parser, command);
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

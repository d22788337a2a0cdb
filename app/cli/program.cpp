#include <CLI/CLI.hpp>
#include <iostream>

#include "app/cli/options.h"
#include "core/base/platform/process.h"
#include "core/data/error.h"
#include "ops/cpu/cpu_backend.h"
#include "ops/devices/devices.h"
#include "ops/filters/filters.h"

namespace voxscope::cli {
namespace {

std::vector<Command> all_commands();

// Making them all takes longer than a small command does, so with a name, it stops at that one.
std::vector<Command> commands_up_to(std::string_view name) {
  std::vector<std::function<Command()>> makers{info_command};
  for (const FilterSpec& filter : all_filters()) {
    if (name.empty() || name == filter.id) makers.emplace_back([&filter] { return filter_command(filter); });
  }
  makers.append_range(std::array{run_command, batch_command, snapshot_command, compare_command,
                                 identify_command, adjoint_command, explain_command, methods_command,
                                 lesson_command, op_command, devices_command, selftest_command});
  makers.emplace_back([] { return completion_command(all_commands); });
  std::vector<Command> commands;
  for (const auto& make : makers) {
    commands.emplace_back(make()).options.append_range(general_options());
    if (commands.back().name == name) break;
  }
  return commands;
}

std::vector<Command> all_commands() {
  return commands_up_to("");
}

void declare(CLI::App& program, const Command& command) {
  CLI::App& parser = *program.add_subcommand(command.name, command.summary)->group("Commands");
  parser.set_help_flag();
  for (const Option& option : command.options) {
    CLI::Option* added = parser.add_option(option.name)->description(option.help)->group(option.group);
    if (option.value.empty()) added->expected(0);
    if (option.repeats) added->take_all();
    if (added->get_positional()) {
      added->required(!option.optional)
          ->option_text(" ")
          ->expected(1, option.repeats ? -1 : 1)
          ->allow_extra_args(option.repeats);
    } else {
      added->option_text(option.value.empty() ? " " : option.value);
    }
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

Arguments collect(const CLI::App& parser, const Command& command) {
  Arguments arguments;
  for (const Option& option : command.options) {
    const CLI::Option* parsed = parser.get_option(option.name);
    if (parsed->count() > 0) arguments.given[option.name] = parsed->results();
    if (parsed->count() > 1 && !option.repeats && !option.value.empty()) {
      fail(ErrorCode::bad_argument, "{} is given {} times; give it once", option.name, parsed->count());
    }
  }
  return arguments;
}

[[noreturn]] void refuse_usage(const CLI::App& parser, const Command& command, const CLI::ParseError& error) {
  std::vector<std::string> flags;
  for (const Option& option : command.options) {
    if (option.name.starts_with('-')) flags.push_back(option.name);
  }
  for (const std::string& extra : parser.remaining()) {
    if (!extra.starts_with("--")) continue;
    fail(ErrorCode::bad_argument, "{} has no option {}; the nearest is {}", command.name, extra,
         nearest_name(extra, flags));
  }
  fail(ErrorCode::bad_argument, "{}; see voxscope {} --help", error.what(), command.name);
}

ExitCode parse_and_run(int argc, char** argv) {
  const std::string word = argc > 1 ? argv[1] : "";
  if (word == "--version") {
    std::cout << text("voxscope {} ({})\n", VOXSCOPE_VERSION, instruction_set());
    return done;
  }
  platform::survive_file_size_limit();
  platform::keep_freed_memory();
  const std::stop_token stop = platform::stop_on_signals();
  std::vector<Command> commands = commands_up_to(word);
  if (commands.back().name != word) commands = all_commands();
  CLI::App program("Resample scans and label maps, and run image operators.", "voxscope");
  program.get_formatter()->column_width(26);
  program.get_formatter()->right_column_width(72);
  program.get_formatter()->label("POSITIONALS", "Arguments");
  program.get_formatter()->label("SUBCOMMAND", "COMMAND");
  program.get_help_ptr()->group("Options");
  program.option_defaults()->group("Options");
  program.add_flag("--version", "Print the version and the instruction set in use");
  program.require_subcommand(0, 1);

  const auto command = std::ranges::find(commands, word, &Command::name);
  for (const Command& known : commands) {
    if (command == commands.end() || &known == &*command) declare(program, known);
  }
  if (word.empty() || word == "-h" || word == "--help") {
    (word.empty() ? std::cerr : std::cout)
        << trim(program.help()) << "\n\nFor examples: voxscope resample --help\n";
    return word.empty() ? could_not_run : done;
  }
  if (command == commands.end()) {
    std::vector<std::string> names;
    for (const Command& known : commands) names.push_back(known.name);
    fail(ErrorCode::bad_argument,
         "there is no command {:?}; the nearest is {}. The command comes first: see voxscope --help", word,
         nearest_name(word, names));
  }

  CLI::App& parser = *program.get_subcommand(word);
  try {
    program.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    std::cout << help_for(parser, *command);
    return done;
  } catch (const CLI::ParseError& error) {
    refuse_usage(parser, *command, error);
  }
  const Arguments arguments = collect(parser, *command);
  Console console(arguments.has("--quiet"),
                  {.stop = stop, .resources = make_resources(chosen_limits(arguments))});
  // A device that is not there is refused before any file is read.
  if (const Device device = chosen_device(arguments); device != Device::automatic) placement_for(device);
  return command->run(arguments, console);
}

}  // namespace

int run_program(int argc, char** argv) {
  ExitCode code = could_not_run;
  try {
    code = parse_and_run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "voxscope: error: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "voxscope: error: " << for_terminal(error.what()) << '\n';
  }
  shut_down_devices();
  return code;
}

}  // namespace voxscope::cli

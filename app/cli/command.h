#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "app/cli/console.h"
#include "core/io/files/output_file.h"
#include "core/pipeline/filter_spec.h"

// Commands are plain descriptions, so that only the parser's file pays for compiling CLI11.
namespace voxscope::cli {

enum ExitCode : int { done = 0, found_failure = 1, could_not_run = 2 };

struct Option {
  /// "--json" for a flag, or "IN" for a required argument.
  std::string name;
  /// What the value is, as help shows it. Empty for a flag that takes none.
  std::string value;
  std::string help;
  bool repeats = false;
  /// The heading that help lists it under.
  std::string group = "Options";
  /// The values that it takes, if they can be listed.
  std::vector<std::string> choices;
  /// An argument that may be left out.
  bool optional = false;
};

/// What was typed, by option name.
struct Arguments {
  std::map<std::string, std::vector<std::string>> given;

  bool has(const std::string& name) const { return given.contains(name); }
  const std::string& one(const std::string& name) const { return given.at(name).front(); }
  /// Empty if it was not given.
  std::vector<std::string> all(const std::string& name) const {
    return has(name) ? given.at(name) : std::vector<std::string>{};
  }
  /// The value of an option that was given, as `parameter` reads and checks it.
  Value parsed(const Parameter& parameter) const;
  /// x, y and z of an option that must be given. One number stands for all three; two are a picture, whose z
  /// is `flat`.
  Index3 triple(const Parameter& parameter, Index flat) const;
  Overwrite overwrite() const { return has("--force") ? Overwrite::allow : Overwrite::refuse; }
};

struct Command {
  std::string name;
  std::string summary;
  std::string description;
  std::vector<Option> options;
  std::vector<Example> examples;
  std::function<ExitCode(const Arguments& arguments, Console& console)> run;
};

Command info_command();
Command compare_command();
Command identify_command();
Command adjoint_command();
Command explain_command();
Command methods_command();
Command lesson_command();
Command op_command();
Command devices_command();
Command selftest_command();
Command snapshot_command();
Command run_command();
Command batch_command();
Command completion_command(const std::function<std::vector<Command>()>& all_commands);
Command filter_command(const FilterSpec& filter);

/// Parses the command line and runs the command. Every error ends here.
int run_program(int argc, char** argv);

}  // namespace voxscope::cli

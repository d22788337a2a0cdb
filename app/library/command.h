#pragma once

#include "app/library/batch.h"
#include "app/library/run.h"

// Every command is a spec, from which its flags, its help, its Python function and its page in the manual
// come.
//
//   const Command compare = command_named("compare");
//   compare.run(parse_settings(compare.parameters, {{"result", {"npu"}}, {"reference", {"cpu"}}}),
//   my_console);
namespace [[gnu::visibility("default")]] voxscope {

/// How a command reaches its user. Its texts may advise an `option`.
class Console {
 public:
  virtual ~Console() = default;

  /// For a piece of work, whose progress may be shown under `title`.
  virtual Context task(const std::string& title) = 0;
  /// What the command was asked for, for scripts and for people. Only what is wanted is made. `words` may be
  /// null.
  virtual void reply(const std::function<Json()>& json, const std::function<std::string()>& words) = 0;
  virtual void notify(const Notices& notices) = 0;
  /// A line about what was done, which a script does not need.
  virtual void note(const std::string& /*line*/) {}
  /// A line about how far the work is.
  virtual void progress(const std::string& /*line*/) {}
  /// A failure that does not end the command.
  virtual void error(const std::string& /*message*/) {}
  /// Whether a file may be mapped into memory. One that is then cut raises a signal, which only a program
  /// that owns its process can turn into a message.
  virtual bool guard_mapping(const std::string& /*path*/) { return false; }
};

struct Command {
  std::string name;
  Topic topic = Topic::values;
  /// One line.
  std::string summary;
  std::string description;
  std::vector<Parameter> parameters;
  std::vector<Example> examples;
  /// Those of the reply, or of each row if that is a table.
  std::vector<ReplyKey> keys;
  /// It takes only the values that were given, and returns false if it found a failure. An image that is open
  /// already is used as it is.
  std::function<bool(const Settings& given, Console& console)> run;
};

/// "Look at an image".
std::string title_of(Topic topic);
/// By topic, in the order that help lists them.
std::vector<Command> all_commands();
/// Refuses an unknown name, naming the nearest.
Command command_named(const std::string& name);

const Parameter& device_parameter();
/// Those for reading an image.
const std::vector<Parameter>& reading_parameters();
ReadOptions chosen_reading(const Settings& given);
/// The argument `output`, and those that make it a folder with a DICOM series.
std::vector<Parameter> output_parameters();
/// What those ask for, with `force`. Refuses an output that could not be written.
Destination chosen_destination(const Settings& given);
/// What the batch command was asked for, for a caller that runs the cases itself.
BatchRequest batch_request(const Settings& given);

}  // namespace voxscope

#include "app/cli/help.h"

#include <ranges>

#include "core/base/text.h"

namespace voxscope::cli {
namespace {

constexpr std::size_t width = 100;
constexpr std::size_t help_column = 26;

// Lines that start with `start`, and then with `indent` spaces.
std::string wrapped(std::string start, const std::string& words, std::size_t indent) {
  std::string lines;
  start.resize(std::max(start.size(), indent == 0 ? 0 : indent - 1), ' ');
  for (const auto word : std::views::split(words, ' ')) {
    if (start.size() + 1 + word.size() > width)
      lines += std::exchange(start, std::string(indent, ' ')) + '\n';
    else if (!start.empty())
      start += ' ';
    start.append_range(word);
  }
  return lines + start + '\n';
}

std::string explained(const Parameter& parameter) {
  return wrapped("  " + usage_of(parameter) + ' ', full_help(parameter), help_column);
}

std::string flags_under_headings(const Command& command, bool in_full) {
  const auto same_heading = [](const Parameter& a, const Parameter& b) { return a.heading == b.heading; };
  std::string lines;
  for (const auto group : command.parameters | std::views::chunk_by(same_heading)) {
    const std::string& heading = group.front().heading;
    if (heading.empty()) continue;
    if (in_full) {
      lines += text("\n{}:\n{}", heading, join(group | std::views::transform(explained), ""));
      continue;
    }
    constexpr std::ptrdiff_t most_named = 4;
    lines += wrapped(
        heading + ':',
        join(group | std::views::take(most_named) | std::views::transform(flag_name), " ") +
            (std::ssize(group) > most_named ? text(" and {} more", std::ssize(group) - most_named) : ""),
        2);
  }
  return in_full ? lines : text("\n{}voxscope {} --help-all explains those.\n", lines, command.name);
}

}  // namespace

std::string usage_of(const Parameter& parameter) {
  const std::string value = placeholder_of(parameter);
  return parameter.positional ? value : flag_name(parameter) + (value.empty() ? "" : ' ' + value);
}

std::string program_help(const std::vector<Command>& commands) {
  std::string help =
      "Resample scans and label maps, and find out why two results differ.\n\n"
      "voxscope COMMAND [ARGUMENTS]    voxscope COMMAND --help    voxscope --version\n";
  for (std::optional<Topic> topic; const Command& command : commands) {
    if (std::exchange(topic, command.topic) != command.topic)
      help += text("\n{}:\n", title_of(command.topic));
    help += wrapped("  " + command.name, command.summary, 21);
  }
  return help;
}

std::string command_help(const Command& command, bool in_full) {
  std::string usage = "voxscope " + command.name;
  std::string arguments;
  std::string flags;
  for (const Parameter& parameter : command.parameters) {
    if (parameter.positional) usage += ' ' + usage_of(parameter);
    if (parameter.heading.empty()) (parameter.positional ? arguments : flags) += explained(parameter);
  }
  std::string help = text("{} [FLAGS]\n\n{}\n{}{}{}\nExamples:\n", usage,
                          wrapped("", command.summary + ". " + command.description, 0), arguments, flags,
                          flags_under_headings(command, in_full));
  for (const Example& example : command.examples)
    help += text("  voxscope {} {}\n      {}\n", command.name, example.arguments, example.effect);
  return help;
}

}  // namespace voxscope::cli

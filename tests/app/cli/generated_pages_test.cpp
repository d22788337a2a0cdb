// The manual's reference is made from the specs. `./dev docs` runs these tests with leave to rewrite it.

#include <cstdlib>
#include <fstream>

#include "app/cli/help.h"
#include "app/cli/program.h"
#include "app/library/operators.h"
#include "core/base/text.h"
#include "ops/compare/causes/causes.h"
#include "ops/filters/filters.h"
#include "tests/support/files.h"
#include "tests/support/tensors.h"

namespace voxscope::testing {
namespace {

// The list of NumPy's types would only repeat.
std::string item(Parameter parameter) {
  const bool lists_types = std::ranges::contains(parameter.choices, "uint32");
  if (lists_types) parameter.choices.clear();
  return text("- `{}`: {}\n", cli::usage_of(parameter), full_help(parameter));
}

std::string key_list(const std::vector<ReplyKey>& keys) {
  std::string lines;
  for (const ReplyKey& key : keys)
    lines += text("- `{}`: {}\n", join(split(key.names, ','), "`, `"), key.meaning);
  return lines;
}

std::string choice_of_flags(const std::vector<Parameter>& parameters) {
  std::map<std::string, Words> groups;
  for (const Parameter& parameter : parameters) {
    if (!parameter.group.empty()) groups[parameter.group].push_back("`" + flag_name(parameter) + "`");
  }
  Words needed;
  for (const auto& [group, flags] : groups)
    needed.push_back((flags.size() > 1 ? "one of " : "") + either(flags));
  return needed.empty() ? "" : " Give " + join(needed, ", and ") + ".";
}

const Command& typical_filter() {
  static const Command command = cli::with_general_options(command_named("resample"));
  return command;
}

bool is_shared(const Parameter& parameter) {
  return !parameter.heading.empty() || parameter.name == "json" ||
         (find_parameter(filter_named("resample").parameters, parameter.name) == nullptr &&
          std::ranges::any_of(typical_filter().parameters, [&](const Parameter& other) {
            return other.name == parameter.name && other.help == parameter.help;
          }));
}

std::string section_of(const Command& command) {
  std::string usage = command.name;
  std::string items;
  for (const Parameter& parameter : command.parameters) {
    if (parameter.positional) usage += ' ' + cli::usage_of(parameter);
    if (!is_shared(parameter) && !(parameter.positional && parameter.name == "input"))
      items += item(parameter);
  }
  std::string section =
      text("\n### {}\n\n`{}`: {}. {}{}\n\n{}{}```sh\n", command.name, usage, command.summary,
           command.description, choice_of_flags(command.parameters), items, items.empty() ? "" : "\n");
  for (const Example& example : command.examples)
    section += text("voxscope {} {}  # {}\n", command.name, example.arguments, example.effect);
  section += "```\n";
  const bool has_own_keys = !command.keys.empty() && command.keys[0].names != typical_filter().keys[0].names;
  return section + (has_own_keys ? "\nWith `--json`:\n\n" + key_list(command.keys) : "");
}

std::string commands_page() {
  std::string page = R"(# Commands

`./dev docs` writes this page from the commands' own descriptions.

Results go to standard output, and progress, warnings and errors to standard error. The exit code is 0 for done, 1 if the
command ran and found a failure, and 2 if it could not run or was interrupted. An output appears whole or not at all.

Sizes and spacings are x,y,z, and one number stands for every axis. A 2D image also takes x,y. Decimals take a point, and
types are spelt as in NumPy. Neither `--threads` nor `--memory` changes a result.

## Flags that commands share

A second image has its own flags for reading, with its name in front: `--like-axes`, `--reference-member`.

)";
  for (const Parameter& parameter : typical_filter().parameters) {
    if (is_shared(parameter) && !parameter.name.starts_with("like-")) page += item(parameter);
  }
  page +=
      "\n## The report\n\nA command that writes an image prints this with `--json`. Label 0 and NaN are the "
      "background.\n\n" +
      key_list(typical_filter().keys);
  for (std::optional<Topic> topic; const Command& command : cli::program_commands()) {
    if (std::exchange(topic, command.topic) != command.topic)
      page += text("\n## {}\n", title_of(command.topic));
    page += section_of(command);
  }
  return page;
}

std::string notices_page() {
  std::string page = R"(# Notices

`./dev docs` writes this page from the code.

A notice tells you something about work that went on. In `--json` it has a `code`, a `severity` and a `text`, and Python's
warnings have the same `code`. Scripts should test the code, since the wording may change. The severity is `warning`
unless another is named.

)";
  for (const NoticeKind& kind : notice_kinds()) {
    page += text("- `{}`{}: {}.\n", kind.name,
                 kind.severity == Severity::warning ? "" : text(" ({})", name(kind.severity)), kind.meaning);
  }
  return page;
}

void expect_page(const std::string& name, const std::string& page) {
  const std::filesystem::path path = project_folder() / "docs/reference" / name;
  if (std::getenv("VOXSCOPE_WRITE_DOCS") != nullptr) std::ofstream(path) << page;
  EXPECT_EQ(file_bytes(path), page) << "run ./dev docs";
}

// The part between two comments, in a page whose rest is prose.
void expect_list(const std::string& name, const std::string& list) {
  std::string page = file_bytes(project_folder() / "docs/reference" / name);
  const std::string opening = "<!-- generated -->\n";
  const std::size_t start = page.find(opening) + opening.size();
  expect_page(name, page.replace(start, page.find("<!-- end -->") - start, list));
}

TEST(Docs, ThePageOfCommandsMatchesTheSpecs) {
  expect_page("commands.md", commands_page());
}

TEST(Docs, TheNoticesPageListsEveryCode) {
  expect_page("notices.md", notices_page());
}

TEST(Docs, EveryCauseIsListed) {
  std::string list;
  for (const CauseKind& kind : cause_kinds())
    list += text("- `{}`: {}.\n", join(kind.ids, "`, `"), kind.found_when);
  expect_list("causes.md", list);
}

TEST(Docs, EveryOperatorIsListed) {
  std::string list;
  for (const OperatorSpec& spec : all_operators()) {
    list += text("- `{}({}) -> {}`: `{}`\n", spec.name, join(spec.inputs, ", "), join(spec.outputs, ", "),
                 join(spec.parameters | std::views::transform(flag_name), " "));
  }
  expect_list("operators.md", list);
}

}  // namespace
}  // namespace voxscope::testing

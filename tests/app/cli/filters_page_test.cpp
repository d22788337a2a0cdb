// docs/filters.md is made from the FilterSpecs. `./dev docs` runs this test with leave to rewrite it.

#include <cstdlib>
#include <fstream>

#include "app/cli/options.h"
#include "core/base/text.h"
#include "ops/filters/filters.h"
#include "tests/support/files.h"
#include "tests/support/tensors.h"

namespace voxscope::testing {
namespace {

std::string parameter_table(const FilterSpec& filter) {
  std::string table = "| Parameter | Meaning |\n|---|---|\n";
  std::map<std::string, std::vector<std::string>> groups;
  for (const Parameter& parameter : filter.parameters) {
    const cli::Option option = cli::option_for(parameter);
    const bool bare = parameter.positional || option.value.empty();
    table += text("| `{}{}` | {} |\n", option.name, bare ? "" : " " + option.value, option.help);
    if (!parameter.group.empty()) groups[parameter.group].push_back("`" + option.name + "`");
  }
  for (const ExtraOutput& extra : filter.extra_outputs) {
    table += text("| `--{} FILE` | {} |\n", extra.name, extra.help);
  }
  std::vector<std::string> needed;
  for (const auto& [group, flags] : groups)
    needed.push_back((flags.size() > 1 ? "one of " : "") + either(flags));
  return table + (needed.empty() ? "" : "\nGive " + join(needed, ", and ") + ".\n");
}

std::string filters_page() {
  std::string page =
      "# Filters\n\n"
      "Each filter is a command and a panel in the window. Sizes are listed as x,y,z, and one number stands "
      "for "
      "every axis.\n`./dev docs` writes this page from the filters' own descriptions, so edit those.\n\n"
      "| Filter | Does |\n|---|---|\n";
  for (const FilterSpec& filter : all_filters())
    page += text("| [`{0}`](#{0}) | {1} |\n", filter.id, filter.summary);
  for (const FilterSpec& filter : all_filters()) {
    page += text("\n## {}\n\n{}.\n{}\n\n{}\n```sh\n", filter.id, filter.summary, filter.description,
                 parameter_table(filter));
    for (const Example& example : filter.examples) {
      page += text("# {}\nvoxscope {} {}\n", example.effect, filter.id, example.arguments);
    }
    page += "```\n";
  }
  return page;
}

TEST(Docs, TheFiltersPageMatchesTheSpecs) {
  const std::filesystem::path path = project_folder() / "docs/filters.md";
  if (std::getenv("VOXSCOPE_WRITE_DOCS") != nullptr) std::ofstream(path) << filters_page();
  EXPECT_EQ(file_bytes(path), filters_page()) << "run ./dev docs";
}

}  // namespace
}  // namespace voxscope::testing

// Parts of the manual are made from the code. `./dev docs` runs these tests with leave to rewrite them.

#include <cstdlib>
#include <fstream>

#include "core/base/text.h"
#include "ops/compare/causes/causes.h"
#include "ops/filters/filters.h"
#include "tests/support/files.h"
#include "tests/support/tensors.h"

namespace voxscope::testing {
namespace {

std::string parameter_table(const FilterSpec& filter) {
  std::string table = "| Parameter | Meaning |\n|---|---|\n";
  std::map<std::string, std::vector<std::string>> groups;
  for (const Parameter& parameter : filter.parameters) {
    const std::string value = placeholder_of(parameter);
    const std::string flag = parameter.positional ? value : flag_name(parameter);
    table += text("| `{}{}` | {} |\n", flag, parameter.positional || value.empty() ? "" : " " + value,
                  full_help(parameter));
    if (!parameter.group.empty()) groups[parameter.group].push_back("`" + flag + "`");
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

std::string notices_page() {
  std::string page =
      "# Notices\n\n"
      "A notice tells you something about work that went on. Every `--json` that has `warnings` also has "
      "`notices`, each\n"
      "with a `code`, a `severity` and a `text`. Python's warnings have the same `code`. Scripts should test "
      "the code, since\n"
      "the wording may change. A notice of severity `info` is no warning, and is printed as a note.\n\n"
      "`./dev docs` writes this page from the code.\n\n| Code | Severity | Meaning |\n|---|---|---|\n";
  for (const NoticeKind& kind : notice_kinds())
    page += text("| `{}` | {} | {} |\n", kind.name, name(kind.severity), kind.meaning);
  return page;
}

void expect_page(const std::string& name, const std::string& page) {
  const std::filesystem::path path = project_folder() / "docs" / name;
  if (std::getenv("VOXSCOPE_WRITE_DOCS") != nullptr) std::ofstream(path) << page;
  EXPECT_EQ(file_bytes(path), page) << "run ./dev docs";
}

TEST(Docs, TheFiltersPageMatchesTheSpecs) {
  expect_page("filters.md", filters_page());
}

TEST(Docs, ThePageOnComparingListsEveryCause) {
  std::string page = file_bytes(project_folder() / "docs/comparing.md");
  const std::string heading = "| Id | Found when |\n|---|---|\n";
  const std::size_t start = page.find(heading) + heading.size();
  std::string rows;
  for (const CauseKind& kind : cause_kinds())
    rows += text("| `{}` | {} |\n", join(kind.ids, "`, `"), kind.found_when);
  expect_page("comparing.md", page.replace(start, page.find("\n\n", start) + 1 - start, rows));
}

TEST(Docs, TheNoticesPageListsEveryCode) {
  expect_page("notices.md", notices_page());
}

}  // namespace
}  // namespace voxscope::testing

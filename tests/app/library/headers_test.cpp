#include <regex>
#include <set>

#include "tests/support/files.h"
#include "tests/support/tensors.h"

namespace voxscope::testing {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> sources_in(std::initializer_list<const char*> folders) {
  std::vector<fs::path> paths;
  for (const char* folder : folders) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(project_folder() / folder)) {
      const fs::path& path = entry.path();
      if (path.extension() == ".h" || path.extension() == ".cpp") paths.push_back(path);
    }
  }
  return paths;
}

// The build installs just these.
bool is_public(const fs::path& header) {
  return file_bytes(header).contains(R"(namespace [[gnu::visibility("default")]])");
}

TEST(Headers, FewArePublic) {
  EXPECT_LE(std::ranges::count_if(sources_in({"core", "ops", "app/library"}), is_public), 40);
}

TEST(Headers, TheFrontEndsIncludeFewOthers) {
  const std::regex include(R"re(#include "((core|ops|app/library)/[^"]+)")re");
  std::set<std::string> inner;
  for (const fs::path& path : sources_in({"app/cli", "app/python", "app/gui", "widgets"})) {
    const std::string code = file_bytes(path);
    for (std::sregex_iterator found(code.begin(), code.end(), include); found != std::sregex_iterator();
         ++found) {
      if (!is_public(project_folder() / found->str(1))) inner.insert(found->str(1));
    }
  }
  EXPECT_THAT(inner, ::testing::SizeIs(::testing::Le(10)));
}

}  // namespace
}  // namespace voxscope::testing

// With no arguments, a program lists its targets. Otherwise: PROGRAM --TARGET --SECONDS [FLAG...] CORPUS,
// where libFuzzer ignores the words with two dashes. A file in place of the corpus is replayed.

#include "harness.h"

#include <csignal>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "core/data/error.h"

namespace voxscope::testing {
namespace {

FuzzTarget target;
std::clock_t budget = 0;

void start(const std::vector<std::string>& arguments) {
  const std::map<std::string, FuzzTarget> targets = fuzz_targets();
  if (arguments.empty()) {
    for (const auto& [name, unused] : targets) std::cout << name << '\n';
    std::exit(0);
  }
  target = targets.at(arguments.at(0).substr(2));
  budget = std::stol(arguments.at(1).substr(2)) * CLOCKS_PER_SEC;
  const std::filesystem::path corpus = arguments.back();
  if (!is_directory(corpus)) return;
  for (int number = 0; const std::string& seed : target.seeds()) {
    std::ofstream(corpus / text("seed-{}", number++)) << seed;
    target.parse(seed);
  }
}

void try_input(std::string_view bytes) {
  // libFuzzer's own limit is by the clock, which would give a busy machine a shorter run.
  if (std::clock() > budget) std::raise(SIGUSR1);
  try {
    target.parse(bytes);
  } catch (const Error& refusal) {
    require(*refusal.what() != '\0', "a refusal gives its reason");
  }
}

}  // namespace

void require(bool holds, const char* law) {
  if (holds) return;
  std::cerr << "It is not so that " << law << '\n';
  std::abort();
}

}  // namespace voxscope::testing

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** words) {
  voxscope::testing::start({*words + 1, *words + *count});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  voxscope::testing::try_input({bytes, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)

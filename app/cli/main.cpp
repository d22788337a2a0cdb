#include "app/cli/command.h"

int main(int argc, char** argv) {
  return voxscope::cli::run_program(argc, argv);
}

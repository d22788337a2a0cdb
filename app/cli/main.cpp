#include "app/cli/program.h"

int main(int argc, char** argv) {
  return voxscope::cli::run_program(argc, argv);
}

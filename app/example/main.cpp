// resample IN OUT: puts an image on a grid of 2 mm, within 512 MB and two threads, and prints what changed.

#include <iostream>

#include "app/library/voxscope.h"

int main(int argc, char** argv) {
  using namespace voxscope;
  if (argc != 3) {
    std::cerr << "usage: resample IN OUT\n";
    return 2;
  }
  try {
    const Context context{.resources = make_resources({.memory_bytes = 512 << 20, .threads = 2})};
    const Job job{.steps = {make_step("resample", {{"spacing", "2"}})},
                  .input = open_image(argv[1], {}, context).source,
                  .output = argv[2],
                  .report_wanted = true};
    const JobResult result = run(job, context);
    std::cout << describe_grid(result.image->info()) << "; " << summary_of(*result.report) << '\n';
  } catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}

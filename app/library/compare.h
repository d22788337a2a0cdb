#pragma once

#include "core/data/source.h"

// Whether a result equals its reference, and if not, why. The command `compare` gives every metric, and takes
// whole dumps: see command.h.
//
//   const Verdict verdict = judge(open_image("npu.npy").source, open_image("cpu.npy").source);
//   if (!verdict.match) std::cout << verdict.text;
namespace [[gnu::visibility("default")]] voxscope {

struct Verdict {
  bool match = false;
  /// As the manual lists them, likeliest first: "flip-x", "unwritten".
  std::vector<std::string> causes;
  /// What the command prints.
  std::string text;
};

/// Judges every voxel. A tolerance that is left out follows the coarser dtype.
Verdict judge(const SourcePtr& result, const SourcePtr& reference, std::optional<double> rtol = {},
              std::optional<double> atol = {}, const Context& context = {});

}  // namespace voxscope

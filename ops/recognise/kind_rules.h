#pragma once

#include <optional>
#include <string>

#include "ops/recognise/contacts.h"

// The rules that tell labels from intensities, given a sample.
namespace voxscope {

struct KindGuess {
  Kind kind;
  /// A phrase for the user: "its values vary from voxel to voxel".
  std::string reason;
  /// If not, `kind` is the likelier.
  bool certain = true;
};

/// A verdict only if the image is so plainly a scan that the rest need not be read.
std::optional<KindGuess> judge_glance(const ImageInfo& info, const std::vector<Patch>& patches);

/// `whole` says that every value of the image is a whole number, or nearly.
KindGuess judge_sample(const ImageInfo& info, const std::vector<Patch>& patches, bool whole);

}  // namespace voxscope

#pragma once

#include <filesystem>

#include "tests/filter_support/filters.h"

// Seeded subjects and pipelines, on which every front end must keep the laws of a case.
namespace voxscope::testing {

/// What every scan of a random subject holds at a position, which any method but nearest reproduces.
double ramp_at(const Vec3& world);

/// By role: `image`, `twin` with the same voxels in another order, `other` on a grid of its own, and `labels`
/// of 0, 10 and 20 on either.
std::vector<std::pair<std::string, Image>> random_subject(Random& random);

/// A pipeline file of one to four steps. With `keeps_values`, they only move voxels, by plain linear
/// interpolation.
std::string random_pipeline(Random& random, bool keeps_values = false);

}  // namespace voxscope::testing

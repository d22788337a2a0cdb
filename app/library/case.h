#pragma once

#include "app/library/run.h"

// One subject's images, through one pipeline. The window's layers, a row of a batch and Python's Case are all
// this.
//
//   const Case subject{{{"ct", open_image("ct.nii.gz").source}, {"labels",
//   open_image("labels.nii.gz").source}},
//                      {make_step("crop", {{"mask", "@labels"}}), make_step("resample", {{"spacing",
//                      "2"}})}};
//   run(subject, {{"ct", {"ct_ready.nii.gz"}}, {"labels", {"labels_ready.nii.gz"}}});
namespace [[gnu::visibility("default")]] voxscope {

struct Role {
  /// In lower case.
  std::string name;
  /// Null only for a first role that a step generates.
  SourcePtr image;
};

/// Every role takes every step, in order, unless the step names its roles. The first role decides each grid.
/// Labels are never blended or rescaled.
struct Case {
  std::vector<Role> roles;
  /// The files that they name must be open.
  Pipeline steps;
};

/// A result for each role that has a destination. The others are computed only as far as those need them.
std::map<std::string, JobResult> run(const Case& subject,
                                     const std::map<std::string, Destination>& destinations,
                                     const Context& context = {});
JobResult run(const Case& subject, const std::string& role, const Destination& destination,
              const Context& context = {});

/// A role's result, of which any region can be read without computing the rest.
OpenedImage set_up(const Case& subject, const std::string& role, const Context& context = {});

/// What a pipeline file needs to repeat the steps on a first role that was read so. If a filter that was
/// called by itself has blended or rescaled labels, it states that they are intensities.
Recipe recipe_of(const Case& subject, const ReadOptions& reading);

/// The name and the kind of each.
std::vector<ExpectedRole> roles_of(const Case& subject);
/// A recipe's steps for a case with these roles. Its own roles go to them by name, or else in order by kind.
/// A role that it did not expect takes what the first takes, and the steps of one that is not there are left
/// out.
Pipeline steps_for(const Recipe& recipe, const std::vector<ExpectedRole>& roles);
/// The name in that case of each of the recipe's roles that is there.
std::map<std::string, std::string> match_roles(const Recipe& recipe, const std::vector<ExpectedRole>& roles);

/// The roles that the steps name as transforms. Each is a file of the case, and no image of it.
Words transform_roles(Pipeline steps);
/// Puts a case's files, by role, in the place of those, and opens them.
Notices open_arguments(Pipeline& steps, const std::map<std::string, std::string>& files,
                       const Context& context);

}  // namespace voxscope

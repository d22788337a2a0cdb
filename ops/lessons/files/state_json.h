#pragma once

#include <map>

#include "core/pipeline/json_place.h"
#include "ops/lessons/exercise.h"

// The "state" of a step in a lesson file.
namespace voxscope {

using ImageOpener = std::function<SourcePtr(const std::filesystem::path& file)>;

Index whole_number(const JsonPlace& place, double min, double max);

/// In the order of Stage.
const std::vector<std::string>& view_names();

/// Reads the states of one lesson, and opens each image that they name once.
class StateReader {
 public:
  StateReader(int version, std::filesystem::path folder, ImageOpener open)
      : version_(version), folder_(std::move(folder)), open_(std::move(open)) {}

  Exercise read(const JsonPlace& place);

 private:
  void require_version_2(const JsonPlace& place, const std::string& what) const;
  std::vector<Method> methods_from(const JsonPlace& place, Stage stage) const;
  LessonPicturePtr picture_from(const JsonPlace& place);

  int version_;
  std::filesystem::path folder_;
  ImageOpener open_;
  std::map<std::filesystem::path, SourcePtr> images_;
};

/// A picture's file is named relative to `folder`.
Json to_json(const Exercise& exercise, const std::filesystem::path& folder);

}  // namespace voxscope

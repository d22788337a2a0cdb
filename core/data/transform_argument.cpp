#include "core/data/registration.h"

namespace voxscope {

std::string role_in(const std::string& path) {
  return path.starts_with('@') && path.find_first_of("./") == std::string::npos ? lowercase(path.substr(1))
                                                                                : "";
}

std::string TransformArgument::role() const {
  return role_in(path);
}

TransformArgument transform_in_memory(const std::string& name, std::vector<TransformLink> links) {
  return {.path = name, .registration = std::make_shared<Registration>(std::move(links))};
}

TransformArgument parse_transform(std::string_view typed) {
  const auto take = [&](std::string_view prefix) {
    const bool found = typed.starts_with(prefix);
    if (found) typed.remove_prefix(prefix.size());
    return found;
  };
  TransformArgument transform{.inverse = take("inverse:")};
  if (take("fsl:")) {
    transform.convention = MatrixConvention::fsl;
  } else if (take("ras:")) {
    transform.convention = MatrixConvention::ras;
  }
  transform.inverse = transform.inverse || take("inverse:");
  transform.path = typed;
  return transform;
}

std::string describe(const TransformArgument& transform) {
  std::string words = transform.inverse ? "inverse:" : "";
  if (transform.convention != MatrixConvention::unstated)
    words += transform.convention == MatrixConvention::fsl ? "fsl:" : "ras:";
  // A file may have a name that starts as a prefix does.
  return words + (parse_transform(transform.path).path == transform.path ? "" : "./") + transform.path;
}

}  // namespace voxscope

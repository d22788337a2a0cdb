#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/base/text.h"

namespace [[gnu::visibility("default")]] voxscope {

enum class ErrorCode {
  missing_argument,
  bad_argument,
  bad_file,   ///< The bytes were read, and are wrong or unsupported.
  system,     ///< The operating system refused.
  too_large,  ///< Beyond a stated limit or the machine's memory.
  cancelled,
};

/// The one exception. Its message says what was wrong and what would work, which may be an `option`.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ErrorCode code() const { return code_; }

 private:
  ErrorCode code_;
};

template <class... Args>
[[noreturn]] void fail(ErrorCode code, std::format_string<const Args&...> pattern, const Args&... arguments) {
  throw Error(code, text(pattern, arguments...));
}

/// Runs `work`, and puts "`place`: " before the message of any Error that leaves it.
template <class Work>
auto within(const std::string& place, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(error.code(), place + ": " + error.what());
  }
}

enum class Severity {
  info,     ///< As it should be, and worth knowing.
  warning,  ///< The result may not be what was expected.
  loss,     ///< A label is gone.
};

/// What a notice is about. `notice_kinds` has the meaning of each.
enum class NoticeCode {
  no_orientation,
  uncertain_geometry,
  uncertain_axes,
  uncertain_values,
  missing_slices,
  uneven_slices,
  set_aside,
  gradients_left_out,
  no_label_names,
  left_out,
  unlike_column,
  shared_file,
  labels_passed_by,
  labels_blended,
  grid_of_first_role,
  lost_labels,
  clipped,
  not_clipped,
  not_finite,
  no_overlap,
  outside_image,
  folds,
  ran_on_cpu,
  not_kept,
  inexact_values,
  tilted_slices,
  stale_side_file,
};

struct NoticeKind {
  /// As JSON and Python spell the code: "lost-labels".
  std::string_view name;
  Severity severity;
  std::string_view meaning;
};

/// In the order of NoticeCode.
std::span<const NoticeKind> notice_kinds();

/// What the user should know about work that went on. Code decides by `code`, and never looks inside `text`.
struct Notice {
  NoticeCode code{};
  /// It may advise an `option`.
  std::string text;

  const NoticeKind& kind() const { return notice_kinds()[static_cast<std::size_t>(code)]; }
  bool operator==(const Notice&) const = default;
};

using Notices = std::vector<Notice>;

std::string name(Severity severity);

/// With "`subject`: " before each text, unless that is empty.
Notices about(const std::string& subject, Notices notices);

/// The texts of all that are more than information.
std::vector<std::string> warnings_in(const Notices& notices);

}  // namespace voxscope

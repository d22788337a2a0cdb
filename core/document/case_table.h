#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/index.h"
#include "core/data/error.h"

namespace voxscope {

constexpr Index max_case_table_bytes = Index{64} << 20;

/// A row for each subject, and a column for each of the images that all subjects have.
struct CaseTable {
  struct Row {
    int line = 0;
    std::string id;
    /// One for each role, as written.
    std::vector<std::string> paths;
  };

  /// In lower case.
  std::vector<std::string> roles;
  std::vector<Row> rows;
  Notices notices;
};

/// Reads UTF-8 with a header that has `id`, between commas, semicolons or tabs. Titles, blank rows and a
/// column of row numbers are skipped. An id is never repeated, and can be a file's name.
CaseTable parse_case_table(std::string_view table);

}  // namespace voxscope

#pragma once

#include <QString>
#include <string>

namespace voxscope {

/// A step's text as Qt's rich text. **Bold** and $formulas$ with ^, _ and \pi are all that it knows. All else
/// is escaped, so no text can hold a link or a picture.
QString html_of(const std::string& markup);

}  // namespace voxscope

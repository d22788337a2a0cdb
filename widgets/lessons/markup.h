#pragma once

#include <QString>

#include "app/library/lessons.h"

namespace voxscope {

/// As Qt's rich text, which has no stacked fractions. Every word is escaped.
QString html_of(const Phrase& phrase);

}  // namespace voxscope

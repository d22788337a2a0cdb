#pragma once

#include <QPixmap>

namespace voxscope {

/// A picture under a title and some sentences, with `inset`, which may be null, beside those.
QPixmap with_caption(const QPixmap& picture, const QString& title, const QString& words,
                     const QPixmap& inset);

}  // namespace voxscope

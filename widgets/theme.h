#pragma once

#include <QIcon>

namespace voxscope {

enum class Theme { dark, light };

/// Sets the application's style, palette and style sheet.
void apply_theme(Theme theme);

/// The bytes of a file under resources.
QByteArray resource(const QString& path);

/// One of resources/icons, drawn at any scale in the text colour of whatever theme is current.
QIcon icon(const QString& name);

}  // namespace voxscope

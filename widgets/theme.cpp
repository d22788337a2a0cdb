#include "widgets/theme.h"

#include <QApplication>
#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QStyleHints>
#include <QSvgRenderer>
#include <map>

namespace voxscope {
namespace {

class ThemedIcon : public QIconEngine {
 public:
  explicit ThemedIcon(QByteArray svg) : svg_(std::move(svg)) {}

  void paint(QPainter* painter, const QRect& area, QIcon::Mode mode, QIcon::State /*state*/) override {
    const QColor colour = QApplication::palette().color(
        mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active, QPalette::WindowText);
    QSvgRenderer(QByteArray(svg_).replace("currentColor", colour.name().toLatin1())).render(painter, area);
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
    if (size.isEmpty()) return {};
    QPixmap drawn(size);
    drawn.fill(Qt::transparent);
    QPainter painter(&drawn);
    paint(&painter, drawn.rect(), mode, state);
    return drawn;
  }

  QIconEngine* clone() const override { return new ThemedIcon(svg_); }

 private:
  QByteArray svg_;
};

// Dark, then light.
const std::map<QString, std::pair<QRgb, QRgb>> colours{
    {"window", {0x1e2228, 0xf3f4f6}},    {"card", {0x272c34, 0xffffff}},  {"base", {0x171a1f, 0xffffff}},
    {"border", {0x3a414c, 0xd0d5dc}},    {"hover", {0x333a44, 0xe4e7ec}}, {"text", {0xe3e6eb, 0x1d232b}},
    {"quiet", {0x9aa3b0, 0x5b6573}},     {"faint", {0x5f6875, 0xa3abb6}}, {"accent", {0x4fa8f5, 0x1668c4}},
    {"on_accent", {0x0b1622, 0xffffff}}, {"tint", {0x24405c, 0xd6e7fa}},  {"warning", {0xffc857, 0x8a5a00}},
    {"error", {0xff8f85, 0xb3261e}},     {"alarm", {0x57272a, 0xfbdedb}},
};

}  // namespace

void apply_theme(Theme theme) {
  const auto colour = [&](const QString& name) {
    return QColor(theme == Theme::dark ? colours.at(name).first : colours.at(name).second);
  };
  QPalette palette(colour("card"), colour("window"));
  using enum QPalette::ColorRole;
  for (const auto role : {WindowText, Text, ButtonText, ToolTipText}) {
    palette.setColor(role, colour("text"));
    palette.setColor(QPalette::Disabled, role, colour("faint"));
  }
  for (const auto& [role, name] : {std::pair{Base, "base"},
                                   {AlternateBase, "window"},
                                   {ToolTipBase, "card"},
                                   {Highlight, "accent"},
                                   {Accent, "accent"},
                                   {HighlightedText, "on_accent"},
                                   {PlaceholderText, "quiet"},
                                   {Mid, "border"},
                                   {Link, "accent"}}) {
    palette.setColor(role, colour(name));
  }
  QString sheet = resource("style.qss");
  for (const auto& [name, shades] : colours) sheet.replace("@" + name, colour(name).name());

  qApp->setStyleSheet({});
  QApplication::setStyle("Fusion");
  QApplication::styleHints()->setColorScheme(theme == Theme::dark ? Qt::ColorScheme::Dark
                                                                  : Qt::ColorScheme::Light);
  QApplication::setPalette(palette);
  qApp->setStyleSheet(sheet);
}

QByteArray resource(const QString& path) {
  QFile file(":/" + path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

QIcon icon(const QString& name) {
  return QIcon(new ThemedIcon(resource("icons/" + name + ".svg")));
}

}  // namespace voxscope

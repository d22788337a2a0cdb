#include "widgets/lessons/markup.h"

#include <QRegularExpression>

#include "widgets/words.h"

namespace voxscope {
namespace {

QString tagged(const Phrase& phrase) {
  using enum Phrase::Kind;
  static const std::map<Phrase::Kind, QString> tags{
      {bold, "b>"}, {variable, "i>"}, {subscript, "sub>"}, {superscript, "sup>"}};
  QString html = qt(phrase.words).toHtmlEscaped();
  for (const Phrase& part : phrase.parts) html += tagged(part);
  // Qt would break a formula's line beside these signs. The word joiner forbids that, and has no width.
  static const QRegularExpression breaks(R"((?<=\|)|(?<=[^<]/)|(?<=\))(?=[+−(]))");
  if (phrase.kind == formula) return html.replace(breaks, "\u2060");
  const auto tag = tags.find(phrase.kind);
  return tag == tags.end() ? html : '<' + tag->second + html + "</" + tag->second;
}

}  // namespace

QString html_of(const Phrase& phrase) {
  const QString html = tagged(with_fractions_on_one_line(phrase));
  return html.isEmpty() ? html : R"(<span style="white-space: pre-wrap">)" + html + "</span>";
}

}  // namespace voxscope

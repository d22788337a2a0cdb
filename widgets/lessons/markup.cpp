#include "widgets/lessons/markup.h"

#include <QRegularExpression>
#include <functional>
#include <map>

#include "widgets/words.h"

namespace voxscope {
namespace {

using Match = QRegularExpressionMatch;

// Each match goes through `convert`, and all between them is escaped.
QString translated(const QString& words, const QRegularExpression& pattern,
                   const std::function<QString(const Match&)>& convert) {
  QString html;
  qsizetype done = 0;
  for (const Match& match : pattern.globalMatch(words)) {
    html += words.sliced(done, match.capturedStart() - done).toHtmlEscaped() + convert(match);
    done = match.capturedEnd();
  }
  return html + words.sliced(done).toHtmlEscaped();
}

QString formula_html(const QString& formula) {
  static const QRegularExpression parts(
      R"(([_^])(?:\{([^{}]*)\}|([^\s{\\]))|(\\[A-Za-z]+|[-* ])|([A-Za-z]+))");
  static const std::map<QString, QString> signs{
      {"-", "−"},        {"*", "·"},       {" ", "\u00a0"},  {"\\alpha", "α"}, {"\\beta", "β"},
      {"\\gamma", "γ"},  {"\\delta", "δ"}, {"\\Delta", "Δ"}, {"\\theta", "θ"}, {"\\lambda", "λ"},
      {"\\mu", "μ"},     {"\\pi", "π"},    {"\\sigma", "σ"}, {"\\omega", "ω"}, {"\\sum", "Σ"},
      {"\\int", "∫"},    {"\\sqrt", "√"},  {"\\times", "×"}, {"\\cdot", "·"},  {"\\pm", "±"},
      {"\\le", "≤"},     {"\\ge", "≥"},    {"\\ne", "≠"},    {"\\to", "→"},    {"\\infty", "∞"},
      {"\\approx", "≈"}, {"\\sin", "sin"}, {"\\cos", "cos"}, {"\\log", "log"}};
  return translated(formula, parts, [](const Match& match) -> QString {
    if (match.hasCaptured(1)) {
      const QString tag = match.captured(1) == "^" ? "sup>" : "sub>";
      return '<' + tag + formula_html(match.captured(2) + match.captured(3)) + "</" + tag;
    }
    const QString word = match.captured();
    if (signs.contains(word)) return signs.at(word);
    // A lone letter is a variable, and a word is a function's name.
    return word.size() == 1 ? "<i>" + word + "</i>" : word;
  });
}

QString prose_html(const QString& prose) {
  static const QRegularExpression parts(
      R"(\\([\\*$])|\*\*((?:\\.|[^\\])+?)\*\*|\$([^$\s](?:[^$]*[^$\s])?)(?<!\\)\$)");
  return translated(prose, parts, [](const Match& match) -> QString {
    if (match.hasCaptured(1)) return match.captured(1);
    if (match.hasCaptured(2)) return "<b>" + prose_html(match.captured(2)) + "</b>";
    return formula_html(match.captured(3));
  });
}

}  // namespace

QString html_of(const std::string& markup) {
  // A row of numbers or a sum reads best on one line.
  static const QRegularExpression between_numbers(
      R"((?<=[\d,]) (?=[-−\d.,\s]+\])|(?<=\d) (?=[×=])|(?<=[×=]) (?=\d))");
  if (markup.empty()) return {};
  return R"(<span style="white-space: pre-wrap">)" +
         prose_html(qt(markup).replace(between_numbers, "\u00a0")) + "</span>";
}

}  // namespace voxscope

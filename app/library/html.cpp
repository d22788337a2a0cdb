#include "app/library/html.h"

#include <cstdint>

#include "core/base/text.h"

namespace voxscope {

std::string page_start(std::string_view title, std::string_view style) {
  return text(R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{}</title>
<style>
body {{ margin: 0 auto; padding: 24px; max-width: 1360px; background: #17191d; color: #dfe2e7; font: 15px/1.45 system-ui, sans-serif }}
h1 {{ margin: 0; font-size: 22px }} h2 {{ margin: 0 0 8px; font-size: 17px }}{}</style>
)",
              escaped(title), style);
}

std::string escaped(std::string_view words) {
  std::string html;
  for (const char letter : printable(words))
    html += std::string_view("&<>\"'").contains(letter) ? text("&#{};", int{letter}) : std::string(1, letter);
  return html;
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string words;
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    std::uint32_t group = 0;
    for (std::size_t j = i; j < i + 3; ++j)
      group = group << 8 | (j < bytes.size() ? static_cast<std::uint8_t>(bytes[j]) : 0);
    for (std::size_t j = 0; j < 4; ++j)
      words += i + j <= bytes.size() ? digits[group >> (18 - 6 * j) & 63] : '=';
  }
  return words;
}

}  // namespace voxscope

#include "core/io/dicom/character_sets.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/base/text.h"

// The C library's. The <iconv.h> that conda puts first would add GNU's library to every bundle.
extern "C" {
void* iconv_open(const char* to, const char* from);
std::size_t iconv(void* converter, char** in, std::size_t* left, char** out, std::size_t* room);
int iconv_close(void* converter);
}

namespace voxscope::dicom {
namespace {

constexpr char escape = 0x1b;

struct CharacterSet {
  /// The last word of DICOM's term.
  std::string_view term;
  /// What follows an escape to switch to it.
  std::string_view designation;
  const char* encoding;
  /// It takes the place of ASCII, so its decoder must see the escape.
  bool shifts = false;
};

// PS3.3 C.12.1.1.2.
// clang-format off
constexpr auto sets = std::to_array<CharacterSet>({
    {"6", "(B", "ASCII"}, {"14", "(J", "ASCII"}, {"100", "-A", "ISO-8859-1"}, {"101", "-B", "ISO-8859-2"},
    {"109", "-C", "ISO-8859-3"}, {"110", "-D", "ISO-8859-4"}, {"144", "-L", "ISO-8859-5"},
    {"127", "-G", "ISO-8859-6"}, {"126", "-F", "ISO-8859-7"}, {"138", "-H", "ISO-8859-8"},
    {"148", "-M", "ISO-8859-9"}, {"203", "-b", "ISO-8859-15"}, {"166", "-T", "TIS-620"}, {"13", ")I", "SHIFT_JIS"},
    {"87", "$B", "ISO-2022-JP-2", true}, {"159", "$(D", "ISO-2022-JP-2", true}, {"149", "$)C", "EUC-KR"},
    {"58", "$)A", "GB2312"}, {"192", "", "UTF-8"}, {"GB18030", "", "GB18030"}, {"GBK", "", "GBK"}});
// clang-format on

// The first that has letters beyond ASCII. Korean and Chinese writers often leave out the escape to theirs.
const CharacterSet& initial_set(std::string_view character_set) {
  for (const std::string_view term : split(character_set, '\\')) {
    const auto* set = std::ranges::find(sets, term.substr(term.rfind(' ') + 1), &CharacterSet::term);
    if (set != sets.end() && !set->shifts && std::string_view(set->encoding) != "ASCII") return *set;
  }
  return sets[0];
}

std::string converted(std::string bytes, const char* from, const char* to, std::string_view unknown) {
  void* converter = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::string(unknown);
  std::string result(8 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = result.data();
  std::size_t room = result.size();
  for (std::size_t left = bytes.size(); iconv(converter, &in, &left, &out, &room) == SIZE_MAX && left > 0;
       ++in, --left) {
    out += unknown.copy(out, room);
    room = result.data() + result.size() - out;
  }
  iconv_close(converter);
  result.resize(result.size() - room);
  return result;
}

// Through UTF-32, since a decoder may pass on malformed UTF-8.
std::string decoded(std::string_view bytes, const CharacterSet& set) {
  const std::string wide = converted(std::string(bytes), set.encoding, "UTF-32BE", {"\0\0\0?", 4});
  return converted(wide, "UTF-32BE", "UTF-8", "?");
}

}  // namespace

std::string as_utf8(std::string_view bytes, std::string_view character_set) {
  if (std::ranges::all_of(bytes, [](unsigned char letter) { return letter >= ' ' && letter < 0x7f; }))
    return std::string(bytes);
  const CharacterSet& initial = initial_set(character_set);
  std::string result;
  while (!bytes.empty()) {
    const std::string_view run = bytes.substr(0, bytes.find(escape, 1));
    bytes.remove_prefix(run.size());
    const auto* set = std::ranges::find_if(sets, [&](const CharacterSet& one) {
      return run[0] == escape && !one.designation.empty() && run.substr(1).starts_with(one.designation);
    });
    if (set == sets.end() || set->shifts) {
      result += decoded(run, set == sets.end() ? initial : *set);
    } else {
      // A return to ASCII leaves the upper half as it was.
      result += decoded(run.substr(1 + set->designation.size()), set->designation[0] == '(' ? initial : *set);
    }
  }
  // The controls above ASCII take two bytes.
  for (std::size_t i = 0; i < result.size(); ++i) {
    const auto at = [&](std::size_t place) { return static_cast<unsigned char>(result[place]); };
    if (at(i) < ' ' || at(i) == 0x7f) result[i] = '?';
    if (at(i) == 0xc2 && at(i + 1) < 0xa0) result.replace(i, 2, "?");
  }
  return result;
}

}  // namespace voxscope::dicom

// The two functions that the page's script calls, and what a figure borrows here.

#include <emscripten/em_js.h>

#include <unsupported/Eigen/FFT>

#include "app/web/bridge.h"

// clang-format off
EM_JS(double, measure_text, (const char* words, int size, bool bold), { return Module.textWidth(words, size, bold); });
// clang-format on

namespace {

double text_width(const std::string& words, bool bold) {
  return measure_text(words.data(), static_cast<int>(words.size()), bold);
}

void transform_rows(std::span<std::complex<float>> rows, int length) {
  Eigen::FFT<float> fourier;
  std::vector<std::complex<float>> row;
  for (auto* start = rows.data(); start != rows.data() + rows.size(); start += length) {
    row.assign(start, start + length);
    fourier.fwd(start, row.data(), length);
  }
}

std::string inbox;

}  // namespace

/// Room for a request, followed by the bytes that go with it. Null if there is no memory for that.
extern "C" char* page_room(std::size_t size) try {
  inbox = std::string(size, 0);
  return inbox.data();
} catch (const std::exception&) {
  return nullptr;
}

/// The reply ends with a zero, and lasts until the next.
extern "C" const char* page_send(std::size_t request_size) {
  static voxscope::Bridge bridge({text_width, transform_rows});
  static std::string reply;
  const std::string_view all = inbox;
  reply = bridge.send(all.substr(0, request_size), all.substr(request_size));
  return reply.c_str();
}

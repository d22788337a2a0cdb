#pragma once

#include <string>

namespace voxscope {

/// While it lives, collects what this thread prints to C's `stderr`. Other threads print as usual.
///
/// The codecs inside OpenCV and GDCM print their complaints there, and neither library takes a handler for
/// them. For damaged JPEG data that line is the only sign: the call succeeds, with invented pixels.
class Complaints {
 public:
  Complaints();
  ~Complaints();
  Complaints(const Complaints&) = delete;
  Complaints& operator=(const Complaints&) = delete;

  bool mention_damage() const {
    return printed_.contains("Corrupt JPEG") || printed_.contains("Premature end");
  }

 private:
  std::string printed_;
};

}  // namespace voxscope

#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/data/dtype.h"

namespace voxscope {

/// A file's bytes from first to last, inflated if they are gzip, whatever the file is called.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);
  ~InputFile();

  const std::filesystem::path& path() const { return path_; }
  /// The first kilobyte or all that there is, which tells the format. Reading still starts at the first byte.
  std::string_view head() const { return head_; }
  Index position() const { return position_; }

  /// Refuses a claim of `count` more bytes that the file cannot meet. Call it before allocating for them.
  void expect(double count);
  void read(std::span<std::byte> bytes);
  void skip(Index count);
  /// All the remaining bytes, of which there may be at most `limit`.
  std::string read_rest(Index limit);
  /// Inflates to the end, since only the checksum there shows damage.
  void finish();

 private:
  class Stream;

  Index read_some(std::span<std::byte> bytes);
  [[noreturn]] void refuse_truncated(double expected, Index found) const;

  std::filesystem::path path_;
  std::unique_ptr<Stream> stream_;
  std::string head_;
  Index position_ = 0;
  double claimed_end_ = 0;
};

}  // namespace voxscope

#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/data/context.h"
#include "core/io/files/disk_file.h"

namespace voxscope {

/// No deflate stream inflates to more than this many times its size.
constexpr double best_deflate_ratio = 1032;

enum class Packing {
  detect,   ///< gzip if the bytes start as gzip, whatever the file is called, and otherwise none.
  none,     ///< For bare voxels, which can start with any bytes.
  wrapped,  ///< gzip or zlib.
  deflate,  ///< With neither header nor checksum.
  bzip2,
};

/// A file's bytes from `start` to the last, inflated if they are packed.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path, Packing packing = Packing::detect, Index start = 0);
  ~InputFile();

  const std::filesystem::path& path() const { return path_; }
  /// The first kilobyte or all that there is, which tells the format. Reading still starts at the first byte.
  std::string_view head() const { return head_; }
  Index position() const { return position_; }
  bool is_packed() const;
  /// The bytes on disk from `start` on.
  Index stored_size() const;

  /// Refuses a claim of `count` more bytes that the file cannot meet. Call it before allocating for them.
  void expect(double count);
  void read(std::span<std::byte> bytes, const Context& context = {});
  /// Fills `bytes` unless the data end first, and returns how many were read.
  Index read_some(std::span<std::byte> bytes, const Context& context = {});
  std::string read_text(Index count);
  void skip(Index count);
  /// All the remaining bytes, of which there may be at most `limit`.
  std::string read_rest(Index limit);
  /// Inflates to the end, since only the checksum there shows damage, and refuses a file that has changed.
  void finish();
  /// The same file, to read on after this object is gone.
  DiskFilePtr keep_open() const;

 private:
  class Stream;

  [[noreturn]] void refuse_truncated(double expected, Index found) const;

  std::filesystem::path path_;
  std::unique_ptr<Stream> stream_;
  std::string head_;
  Index position_ = 0;
  double claimed_end_ = 0;
};

}  // namespace voxscope

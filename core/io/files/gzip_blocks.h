#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "core/data/context.h"
#include "core/data/tensor.h"
#include "core/io/files/disk_file.h"

namespace voxscope {

/// With no name and no time, which could tell of a patient.
constexpr std::string_view gzip_header{"\x1f\x8b\x08\0\0\0\0\0\0\x03", 10};

/// GzipSink packs blocks of at most this many bytes, and none refers to another.
constexpr Index gzip_block_bytes = Index{1} << 19;

/// Each block starts by storing its first byte as it is, and ends as any flushed deflate stream does.
constexpr std::string_view gzip_block_start{"\0\x01\0\xfe\xff", 5};
constexpr std::string_view gzip_block_end{"\0\0\xff\xff", 4};

/// Inflates such blocks on all threads. It stops before the last one, or before anything that is not one,
/// so that an ordinary inflater can go on from there and judge the rest.
class GzipBlocks {
 public:
  /// The first block starts where `packed`, a stretch of the file, does.
  GzipBlocks(DiskFilePtr file, Span packed) : file_(std::move(file)), rest_(packed) {}

  /// Fills `bytes` unless the blocks end first, and returns how many were read.
  Index read(std::span<std::byte> bytes, const Context& context);

  /// Where the blocks have ended in the file, and gzip's checksum and length of what they held.
  Index offset() const { return rest_.begin; }
  std::uint32_t checksum() const { return checksum_; }
  std::uint32_t length() const { return length_; }

 private:
  std::vector<std::string_view> next_blocks(Index most) const;
  void inflate_ahead(Index count, const Context& context);

  DiskFilePtr file_;
  Span rest_;
  Tensor window_;
  /// The part of `window_` that `rest_` starts with.
  std::string_view unread_;
  std::deque<Tensor> ready_;
  bool has_ended_ = false;
  std::uint32_t checksum_ = 0;
  std::uint32_t length_ = 0;
};

}  // namespace voxscope

#include "core/io/input_file.h"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <vector>

#include "core/data/error.h"

namespace voxscope {
namespace {

constexpr Index chunk_bytes = Index{1} << 18;

Index regular_file_size(const std::filesystem::path& path) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (status.type() == std::filesystem::file_type::not_found) {
    fail(ErrorCode::system, "the file is missing (no such file); check the name and the folder");
  }
  if (error) fail(ErrorCode::system, "cannot be read: {}", error.message());
  if (!is_regular_file(status)) {
    fail(ErrorCode::system, "is {}; name an image file",
         is_directory(status) ? "a folder" : "not a regular file");
  }
  return static_cast<Index>(std::filesystem::file_size(path));
}

}  // namespace

class InputFile::Stream {
 public:
  explicit Stream(const std::filesystem::path& path)
      : size_(regular_file_size(path)), file_(std::fopen(path.c_str(), "rbe")) {
    if (!file_) fail(ErrorCode::system, "cannot be read: {}", std::strerror(errno));
    if (size_ == 0) fail(ErrorCode::bad_file, "the file is empty (0 bytes); copy or download it again");
    gzip_ = start_member();
    if (!gzip_) std::fseek(file_.get(), 0, SEEK_SET);
  }

  bool is_gzip() const { return gzip_; }
  Index stored_size() const { return size_; }

  /// Fills `bytes` unless the data end first, and returns how many were read.
  Index read(std::span<std::byte> bytes) { return gzip_ ? inflate(bytes) : read_stored(bytes); }

 private:
  Index read_stored(std::span<std::byte> bytes) {
    const std::size_t count = std::fread(bytes.data(), 1, bytes.size(), file_.get());
    if (std::ferror(file_.get()) != 0) fail(ErrorCode::system, "cannot be read: {}", std::strerror(errno));
    return static_cast<Index>(count);
  }

  // Keeps the unread input and adds more behind it.
  bool refill() {
    std::copy_n(state_.next_in, state_.avail_in, packed_.data());
    const Index added = read_stored(std::as_writable_bytes(std::span(packed_)).subspan(state_.avail_in));
    state_.next_in = packed_.data();
    state_.avail_in += added;
    return added > 0;
  }

  // A gzip file may hold several members. Anything else after one is padding, as it is to gzip itself.
  bool start_member() {
    if (state_.avail_in < 2) refill();
    if (state_.avail_in < 2 || state_.next_in[0] != 0x1f || state_.next_in[1] != 0x8b) return false;
    std::uint8_t* const next = state_.next_in;
    const std::uint32_t available = state_.avail_in;
    isal_inflate_init(&state_);
    state_.next_in = next;
    state_.avail_in = available;
    state_.crc_flag = ISAL_GZIP;
    // The header may carry a name of any length, so all that the buffer holds is offered at once.
    refill();
    return true;
  }

  Index inflate(std::span<std::byte> bytes) {
    Index done = 0;
    while (done < std::ssize(bytes)) {
      if (state_.block_state == ISAL_BLOCK_FINISH && !start_member()) break;
      const bool starved = state_.avail_in == 0 && !refill();
      const Index wanted = std::min(std::ssize(bytes) - done, Index{1} << 30);
      state_.next_out = reinterpret_cast<std::uint8_t*>(bytes.data() + done);
      state_.avail_out = wanted;
      const int status = isal_inflate(&state_);
      if (status < 0) {
        fail(ErrorCode::bad_file, "the gzip data are corrupt ({}); copy or download the file again",
             status == ISAL_INCORRECT_CHECKSUM ? "wrong checksum" : "they cannot be inflated");
      }
      done += wanted - state_.avail_out;
      if (starved && state_.avail_out == wanted && state_.block_state != ISAL_BLOCK_FINISH) {
        fail(ErrorCode::bad_file,
             "the gzip data are truncated after {} bytes; copy or download the file again", size_);
      }
    }
    return done;
  }

  using Closer = decltype([](std::FILE* file) { std::fclose(file); });

  Index size_;
  std::unique_ptr<std::FILE, Closer> file_;
  bool gzip_ = false;
  std::vector<std::uint8_t> packed_ = std::vector<std::uint8_t>(chunk_bytes);
  inflate_state state_{};
};

InputFile::InputFile(std::filesystem::path path)
    : path_(std::move(path)), stream_(std::make_unique<Stream>(path_)), head_(1024, '\0') {
  head_.resize(stream_->read(std::as_writable_bytes(std::span(head_))));
  if (head_.empty()) fail(ErrorCode::bad_file, "the file is empty once inflated; copy or download it again");
}

InputFile::~InputFile() = default;

void InputFile::expect(double count) {
  claimed_end_ = static_cast<double>(position_) + count;
  const Index stored = stream_->stored_size();
  if (!stream_->is_gzip() && claimed_end_ > static_cast<double>(stored))
    refuse_truncated(claimed_end_, stored);
  constexpr double best_deflate_ratio = 1032;
  if (claimed_end_ > best_deflate_ratio * static_cast<double>(stored)) {
    fail(ErrorCode::bad_file, "the file is truncated or corrupt: its {} of gzip cannot hold the {} expected",
         byte_count(static_cast<double>(stored)), byte_count(claimed_end_));
  }
}

void InputFile::read(std::span<std::byte> bytes) {
  const auto end = static_cast<double>(position_ + std::ssize(bytes));
  if (read_some(bytes) < std::ssize(bytes)) refuse_truncated(std::max(end, claimed_end_), position_);
}

void InputFile::skip(Index count) {
  std::vector<std::byte> discarded(std::min(count, chunk_bytes));
  for (; count > 0; count -= chunk_bytes) read(std::span(discarded).first(std::min(count, chunk_bytes)));
}

std::string InputFile::read_rest(Index limit) {
  std::string rest;
  std::string chunk(chunk_bytes, '\0');
  while (const Index count = read_some(std::as_writable_bytes(std::span(chunk)))) {
    if (std::ssize(rest) + count > limit) {
      fail(ErrorCode::too_large, "is larger than {}, the limit for its format", byte_count(limit));
    }
    rest.append(chunk, 0, count);
  }
  return rest;
}

void InputFile::finish() {
  if (!stream_->is_gzip()) return;
  std::vector<std::byte> discarded(chunk_bytes);
  while (read_some(discarded) > 0) {
  }
}

Index InputFile::read_some(std::span<std::byte> bytes) {
  Index count = std::clamp<Index>(std::ssize(head_) - position_, 0, std::ssize(bytes));
  if (count > 0) std::memcpy(bytes.data(), head_.data() + position_, count);
  count += stream_->read(bytes.subspan(count));
  position_ += count;
  return count;
}

void InputFile::refuse_truncated(double expected, Index found) const {
  fail(ErrorCode::bad_file,
       "the file is truncated: {:.0f} bytes expected, {} found{}; copy or download it again", expected, found,
       stream_->is_gzip() ? " once inflated" : "");
}

}  // namespace voxscope

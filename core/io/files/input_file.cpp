#include "core/io/files/input_file.h"

#include <bzlib.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <vector>

#include "core/data/error.h"
#include "core/io/files/gzip_blocks.h"

namespace voxscope {
namespace {

constexpr Index chunk_bytes = Index{1} << 18;
// One block, of some 30 bytes, can stand for 45 MB.
constexpr double best_bzip2_ratio = 2e6;
constexpr std::string_view gzip_magic = gzip_header.substr(0, 3);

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
  Stream(const std::filesystem::path& path, Packing packing, Index start)
      : size_(regular_file_size(path) - start), file_(platform::open_to_read(path)) {
    if (!file_) fail(ErrorCode::system, "cannot be read: {}", std::strerror(errno));
    version_.emplace(platform::descriptor_of(file_.get()));
    if (size_ <= 0 && start > 0) {
      fail(ErrorCode::bad_file, "the file is truncated: it ends before its data; copy or download it again");
    }
    if (size_ == 0) fail(ErrorCode::bad_file, "the file is empty (0 bytes); copy or download it again");
    std::string first(gzip_header.size() + gzip_block_start.size(), '\0');
    std::fseek(file_.get(), start, SEEK_SET);
    read_stored(std::as_writable_bytes(std::span(first)));
    std::fseek(file_.get(), start, SEEK_SET);

    const bool gzip = first.starts_with(gzip_magic);
    if (packing == Packing::none || (packing == Packing::detect && !gzip)) return;
    packed_.resize(chunk_bytes);
    if (packing == Packing::bzip2) {
      bzip2_.reset(new bz_stream{});
      return;
    }
    state_ = std::make_unique<inflate_state>();
    if (packing == Packing::deflate) {
      start_inflating(ISAL_DEFLATE);
    } else if (first.starts_with(gzip_header) && first.ends_with(gzip_block_start)) {
      blocks_.emplace(keep_open(), Span{start + std::ssize(gzip_header), start + size_});
    } else {
      start_inflating(gzip ? ISAL_GZIP : ISAL_ZLIB);
    }
  }

  bool is_packed() const { return state_ || bzip2_; }
  double best_ratio() const { return bzip2_ ? best_bzip2_ratio : best_deflate_ratio; }
  Index stored_size() const { return size_; }

  Index read(std::span<std::byte> bytes, const Context& context) {
    if (bzip2_) return unpack_bzip2(bytes);
    const Index done = blocks_ ? read_blocks(bytes, context) : 0;
    return state_ ? done + inflate(bytes.subspan(done)) : read_stored(bytes);
  }

  void skip_stored(Index count) { std::fseek(file_.get(), count, SEEK_CUR); }
  void require_unchanged() const { version_->require_current(platform::descriptor_of(file_.get())); }
  DiskFilePtr keep_open() const {
    return std::make_shared<DiskFile>(platform::descriptor_of(file_.get()), *version_);
  }

 private:
  Index read_stored(std::span<std::byte> bytes) {
    const std::size_t count = std::fread(bytes.data(), 1, bytes.size(), file_.get());
    if (std::ferror(file_.get()) != 0) fail(ErrorCode::system, "cannot be read: {}", std::strerror(errno));
    return static_cast<Index>(count);
  }

  // Keeps the unread input and adds more behind it.
  bool refill() {
    if (state_->avail_in > 0) std::memmove(packed_.data(), state_->next_in, state_->avail_in);
    const Index added = read_stored(std::as_writable_bytes(std::span(packed_)).subspan(state_->avail_in));
    state_->next_in = packed_.data();
    state_->avail_in += added;
    return added > 0;
  }

  void start_inflating(std::uint32_t wrapper) {
    std::uint8_t* const next = state_->next_in;
    const std::uint32_t available = state_->avail_in;
    isal_inflate_init(state_.get());
    state_->next_in = next;
    state_->avail_in = available;
    state_->crc_flag = wrapper;
    // A gzip header may carry a name and extra fields, and ISA-L wants it in one piece.
    if (available < chunk_bytes / 2) refill();
  }

  Index read_blocks(std::span<std::byte> bytes, const Context& context) {
    const Index done = blocks_->read(bytes, context);
    if (done == std::ssize(bytes)) return done;
    std::fseek(file_.get(), blocks_->offset(), SEEK_SET);
    start_inflating(ISAL_GZIP_NO_HDR_VER);
    state_->crc = blocks_->checksum();
    state_->total_out = blocks_->length();
    blocks_.reset();
    return done;
  }

  // A gzip file may hold several members. Anything else after one is padding, as it is to gzip itself.
  bool start_next_member() {
    if (state_->avail_in < gzip_magic.size()) refill();
    const std::string_view next(reinterpret_cast<const char*>(state_->next_in), state_->avail_in);
    const bool is_gzip = state_->crc_flag == ISAL_GZIP || state_->crc_flag == ISAL_GZIP_NO_HDR_VER;
    if (!is_gzip || !next.starts_with(gzip_magic)) return false;
    start_inflating(ISAL_GZIP);
    return true;
  }

  Index inflate(std::span<std::byte> bytes) {
    Index done = 0;
    while (done < std::ssize(bytes)) {
      if (state_->block_state == ISAL_BLOCK_FINISH && !start_next_member()) break;
      const bool starved = state_->avail_in == 0 && !refill();
      const Index wanted = std::min(std::ssize(bytes) - done, Index{1} << 30);
      state_->next_out = reinterpret_cast<std::uint8_t*>(bytes.data() + done);
      state_->avail_out = wanted;
      const int status = isal_inflate(state_.get());
      if (status != ISAL_DECOMP_OK && status != ISAL_END_INPUT) {
        fail(ErrorCode::bad_file, "the compressed data are corrupt ({}); copy or download the file again",
             status == ISAL_INCORRECT_CHECKSUM ? "wrong checksum" : "they cannot be inflated");
      }
      done += wanted - state_->avail_out;
      if (starved && state_->avail_out == wanted && state_->block_state != ISAL_BLOCK_FINISH) refuse_cut();
    }
    return done;
  }

  // Parallel compressors write several streams, one after another.
  Index unpack_bzip2(std::span<std::byte> bytes) {
    bz_stream& stream = *bzip2_;
    Index done = 0;
    while (done < std::ssize(bytes)) {
      if (stream.avail_in == 0) {
        stream.next_in = reinterpret_cast<char*>(packed_.data());
        stream.avail_in = read_stored(std::as_writable_bytes(std::span(packed_)));
      }
      const bool starved = stream.avail_in == 0;
      if (stream.state == nullptr) {
        // What follows a whole stream and is not another is padding.
        if (starved || (stream.total_in_lo32 > 0 && *stream.next_in != 'B')) break;
        if (BZ2_bzDecompressInit(&stream, 0, 0) != BZ_OK) throw std::bad_alloc();
      }
      const Index wanted = std::min(std::ssize(bytes) - done, Index{1} << 30);
      stream.next_out = reinterpret_cast<char*>(bytes.data() + done);
      stream.avail_out = wanted;
      const int status = BZ2_bzDecompress(&stream);
      done += wanted - stream.avail_out;
      if (status == BZ_STREAM_END) {
        BZ2_bzDecompressEnd(&stream);
      } else if (status != BZ_OK) {
        fail(ErrorCode::bad_file, "the bzip2 data are corrupt; copy or download the file again");
      } else if (starved && stream.avail_out == wanted) {
        refuse_cut();
      }
    }
    return done;
  }

  [[noreturn]] void refuse_cut() const {
    fail(ErrorCode::bad_file,
         "the compressed data are truncated after {} bytes; copy or download the file again", size_);
  }

  struct EndBzip2 {
    void operator()(bz_stream* stream) const {
      BZ2_bzDecompressEnd(stream);
      delete stream;
    }
  };
  using Closer = decltype([](std::FILE* file) { std::fclose(file); });

  Index size_;
  std::unique_ptr<std::FILE, Closer> file_;
  std::optional<FileVersion> version_;
  std::vector<std::uint8_t> packed_;
  std::optional<GzipBlocks> blocks_;
  std::unique_ptr<inflate_state> state_;
  std::unique_ptr<bz_stream, EndBzip2> bzip2_;
};

InputFile::InputFile(std::filesystem::path path, Packing packing, Index start)
    : path_(std::move(path)), stream_(std::make_unique<Stream>(path_, packing, start)), head_(1024, '\0') {
  head_.resize(stream_->read(std::as_writable_bytes(std::span(head_)), {}));
  if (head_.empty()) fail(ErrorCode::bad_file, "the file is empty once inflated; copy or download it again");
}

InputFile::~InputFile() = default;

bool InputFile::is_packed() const {
  return stream_->is_packed();
}

Index InputFile::stored_size() const {
  return stream_->stored_size();
}

void InputFile::expect(double count) {
  claimed_end_ = static_cast<double>(position_) + count;
  const Index stored = stream_->stored_size();
  if (!is_packed() && claimed_end_ > static_cast<double>(stored)) refuse_truncated(claimed_end_, stored);
  if (claimed_end_ > stream_->best_ratio() * static_cast<double>(stored)) {
    fail(ErrorCode::bad_file, "the file is truncated or corrupt: its {} cannot inflate to the {} expected",
         byte_count(static_cast<double>(stored)), byte_count(claimed_end_));
  }
}

void InputFile::read(std::span<std::byte> bytes, const Context& context) {
  const auto end = static_cast<double>(position_ + std::ssize(bytes));
  if (read_some(bytes, context) < std::ssize(bytes)) refuse_truncated(std::max(end, claimed_end_), position_);
}

std::string InputFile::read_text(Index count) {
  expect(static_cast<double>(count));
  std::string bytes(count, '\0');
  read(std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

void InputFile::skip(Index count) {
  expect(static_cast<double>(count));
  // A seek costs a system call, which is more than reading a few bytes does.
  if (!is_packed() && count > 4096) {
    stream_->skip_stored(position_ + count - std::max(position_, std::ssize(head_)));
    position_ += count;
    return;
  }
  std::vector<std::byte> discarded(std::min(count, chunk_bytes));
  for (; count > 0; count -= chunk_bytes) read(std::span(discarded).first(std::min(count, chunk_bytes)));
}

std::string InputFile::read_rest(Index limit) {
  std::string rest;
  rest.reserve(std::min(stored_size(), limit));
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
  std::vector<std::byte> discarded(is_packed() ? chunk_bytes : 0);
  while (read_some(discarded) > 0) {
  }
  stream_->require_unchanged();
}

DiskFilePtr InputFile::keep_open() const {
  return stream_->keep_open();
}

Index InputFile::read_some(std::span<std::byte> bytes, const Context& context) {
  Index count = std::clamp<Index>(std::ssize(head_) - position_, 0, std::ssize(bytes));
  if (count > 0) std::memcpy(bytes.data(), head_.data() + position_, count);
  count += stream_->read(bytes.subspan(count), context);
  position_ += count;
  return count;
}

void InputFile::refuse_truncated(double expected, Index found) const {
  fail(ErrorCode::bad_file,
       "the file is truncated: {:.0f} bytes expected, {} found{}; copy or download it again", expected, found,
       is_packed() ? " once inflated" : "");
}

}  // namespace voxscope

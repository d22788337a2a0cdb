#include <isa-l/crc.h>
#include <zip.h>

#include <algorithm>
#include <mutex>

#include "core/data/error.h"
#include "core/data/module.h"
#include "core/io/tensors/zip_archive.h"

namespace voxscope {
namespace {

// No deflate stream inflates to more than this many times its size.
constexpr zip_uint64_t best_ratio = 1032;

constexpr Index longest_header = 1 << 17;

using Handle = std::unique_ptr<zip_t, decltype(&zip_discard)>;

[[noreturn]] void refuse(const char* reason) {
  fail(ErrorCode::bad_file, "the zip archive cannot be read ({}); copy or save it again", reason);
}

Handle open_handle(const std::filesystem::path& path) {
  int code = 0;
  Handle handle(zip_open(path.c_str(), ZIP_RDONLY, &code), zip_discard);
  if (handle) return handle;
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string reason = zip_error_strerror(&error);
  zip_error_fini(&error);
  refuse(reason.c_str());
}

void take(zip_file_t* file, std::span<std::byte> bytes) {
  const zip_int64_t count = zip_fread(file, bytes.data(), bytes.size());
  if (count != std::ssize(bytes)) refuse(count < 0 ? zip_file_strerror(file) : "an entry ends early");
}

void take_at(zip_file_t* file, Index offset, std::span<std::byte> bytes) {
  if (zip_fseek(file, offset, SEEK_SET) != 0) refuse(zip_file_strerror(file));
  take(file, bytes);
}

class Archive : public ZipArchive {
 public:
  explicit Archive(std::filesystem::path path) : path_(std::move(path)), handle_(open_handle(path_)) {
    const zip_int64_t count = zip_get_num_entries(handle_.get(), 0);
    if (count > most_entries)
      fail(ErrorCode::too_large, "the archive has {} entries; the limit is {}", count, most_entries);
    std::error_code unreadable;
    const zip_uint64_t stored = file_size(path_, unreadable);
    for (zip_int64_t i = 0; i < count; ++i) {
      zip_stat_t status;
      if (zip_stat_index(handle_.get(), i, 0, &status) != 0) refuse(zip_strerror(handle_.get()));
      if (status.comp_size > stored ||
          status.size > status.comp_size * (status.comp_method == ZIP_CM_STORE ? 1 : best_ratio))
        refuse("an entry claims more bytes than it can hold");
      is_stored_.push_back(status.comp_method == ZIP_CM_STORE);
      checksums_.push_back(status.crc);
      entries_.push_back({status.name, static_cast<Index>(status.size)});
    }
  }

  const std::vector<Entry>& entries() const override { return entries_; }

  void read(Index entry, Index offset, std::span<std::byte> bytes) const override {
    const std::scoped_lock lock(mutex_);
    if (!handle_) handle_ = open_handle(path_);
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(handle_.get(), entry, 0),
                                                                  zip_fclose);
    if (!file) refuse(zip_strerror(handle_.get()));
    if (bytes.empty()) return;
    zip_file_is_seekable(file.get()) == 1 && is_stored_[entry]
        ? read_stored(file.get(), entry, offset, bytes)
        : read_packed(file.get(), entry, offset, bytes);
  }

  void close_if_small() const override {
    const std::scoped_lock lock(mutex_);
    if (entries_.size() <= 64) handle_.reset();
  }

 private:
  // libzip sums only what is read in order from the first byte, and that takes longer than the comparison. So
  // the first byte is read last, and ISA-L does the sum.
  void read_stored(zip_file_t* file, Index entry, Index offset, std::span<std::byte> bytes) const {
    take_at(file, offset + 1, bytes.subspan(1));
    take_at(file, offset, bytes.first(1));
    if (offset > longest_header || offset + std::ssize(bytes) != entries_[entry].bytes) return;
    std::vector<std::byte> header(offset);
    take_at(file, 0, header);
    std::uint32_t sum = 0;
    for (const std::span<std::byte> part : {std::span(header), bytes})
      sum = crc32_gzip_refl(sum, reinterpret_cast<const unsigned char*>(part.data()), part.size());
    // torch.save can be told to write no checksums.
    if (sum != checksums_[entry] && checksums_[entry] != 0) refuse("CRC error");
  }

  void read_packed(zip_file_t* file, Index entry, Index offset, std::span<std::byte> bytes) const {
    std::vector<std::byte> skipped(std::clamp<Index>(offset, 1, 1 << 20));
    for (Index left = offset; left > 0; left -= std::ssize(skipped))
      take(file, std::span(skipped).first(std::min(left, std::ssize(skipped))));
    take(file, bytes);
    // Reading past the end tests the checksum.
    if (offset + std::ssize(bytes) == entries_[entry].bytes && zip_fread(file, skipped.data(), 1) < 0)
      refuse(zip_file_strerror(file));
  }

  std::filesystem::path path_;
  std::vector<bool> is_stored_;
  std::vector<std::uint32_t> checksums_;
  std::vector<Entry> entries_;
  mutable std::mutex mutex_;
  mutable Handle handle_;
};

std::shared_ptr<const ZipArchive> open_archive(const std::filesystem::path& path) {
  return std::make_shared<Archive>(path);
}

}  // namespace
}  // namespace voxscope

const void* voxscope_module() {
  static constexpr voxscope::ZipModule table{voxscope::open_archive};
  return &table;
}

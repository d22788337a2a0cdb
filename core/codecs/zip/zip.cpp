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
    const auto take = [&](std::span<std::byte> into) {
      const zip_int64_t count = zip_fread(file.get(), into.data(), into.size());
      if (count < 0) refuse(zip_file_strerror(file.get()));
      return count == std::ssize(into);
    };
    std::vector<std::byte> skipped(std::clamp<Index>(offset, 1, 1 << 20));
    bool whole = true;
    for (Index left = offset; left > 0 && whole; left -= std::ssize(skipped))
      whole = take(std::span(skipped).first(std::min(left, std::ssize(skipped))));
    if (!whole || !take(bytes)) refuse("an entry ends early");
    if (offset + std::ssize(bytes) == entries_[entry].bytes) take(std::span(skipped).first(1));
  }

  void close_if_small() const override {
    const std::scoped_lock lock(mutex_);
    if (entries_.size() <= 64) handle_.reset();
  }

 private:
  std::filesystem::path path_;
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

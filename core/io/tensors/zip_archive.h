#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/base/index.h"

namespace voxscope {

/// A zip file, which any thread may read.
class ZipArchive {
 public:
  static constexpr Index most_entries = 1 << 20;

  struct Entry {
    std::string name;
    /// Once inflated.
    Index bytes = 0;
  };

  virtual ~ZipArchive() = default;

  virtual const std::vector<Entry>& entries() const = 0;
  /// Fills `bytes` from `offset` of an entry. Its checksum is tested if they reach its end.
  virtual void read(Index entry, Index offset, std::span<std::byte> bytes) const = 0;
  /// Until the next read, since a folder may hold more archives than a process may keep open.
  virtual void close_if_small() const = 0;
};

struct ZipModule {
  static constexpr auto module = "zip";
  std::shared_ptr<const ZipArchive> (*open)(const std::filesystem::path& path);
};

}  // namespace voxscope

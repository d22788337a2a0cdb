#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string_view>

namespace voxscope {

enum class Overwrite { refuse, allow };

/// Somewhere to append bytes.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void write(std::span<const std::byte> bytes) = 0;
  void write_text(std::string_view words) { write(std::as_bytes(std::span(words))); }
};

/// A file that appears whole or not at all. Until `commit`, whatever is at the path stays as it was.
class OutputFile : public Sink {
 public:
  OutputFile(const std::filesystem::path& path, Overwrite overwrite);
  ~OutputFile() override;
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::span<const std::byte> bytes) override;
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path temporary_;
  Overwrite overwrite_;
  int descriptor_ = -1;
};

/// Refuses a path that OutputFile would refuse, so that no work is done for nothing.
void check_writable(const std::filesystem::path& path, Overwrite overwrite);

}  // namespace voxscope

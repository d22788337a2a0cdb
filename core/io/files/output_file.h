#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <list>
#include <span>
#include <string_view>

#include "core/io/image_file.h"

namespace voxscope {

/// Whether the folder of an output must be there, or is made when the output is.
enum class Folders { required, made };

/// Somewhere to append bytes.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void write(std::span<const std::byte> bytes) = 0;
  void write_text(std::string_view words) { write(std::as_bytes(std::span(words))); }
};

struct TextSink : Sink {
  void write(std::span<const std::byte> more) override {
    bytes.append(reinterpret_cast<const char*>(more.data()), more.size());
  }
  std::string bytes;
};

/// A file that appears whole or not at all. Until `commit`, whatever is at the path stays as it was.
class OutputFile : public Sink {
 public:
  OutputFile(const std::filesystem::path& path, Overwrite overwrite, Folders folders = Folders::required);
  ~OutputFile() override;
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::span<const std::byte> bytes) override;
  void commit();

  /// With its links resolved.
  const std::filesystem::path& path() const { return path_; }
  /// Where what has been written so far can be read.
  std::filesystem::path draft() const;

 private:
  std::filesystem::path path_;
  std::filesystem::path temporary_;
  Overwrite overwrite_;
  int descriptor_ = -1;
};

/// Files of which none appears until all are whole.
class OutputGroup {
 public:
  /// Says whether what is at a path may be replaced. It may refuse the path.
  using Rule = std::function<Overwrite(const std::filesystem::path& path)>;

  explicit OutputGroup(Overwrite overwrite);
  OutputGroup(Rule rule, Folders folders) : rule_(std::move(rule)), folders_(folders) {}

  OutputFile& add(const std::filesystem::path& path);
  const std::list<OutputFile>& files() const { return files_; }
  /// The last comes first, so that an image appears after the files beside it. An error names its file.
  void commit();

 private:
  Rule rule_;
  Folders folders_ = Folders::required;
  std::list<OutputFile> files_;
};

/// Refuses a path that OutputFile would refuse, so that no work is done for nothing.
void check_writable(const std::filesystem::path& path, Overwrite overwrite,
                    Folders folders = Folders::required);

}  // namespace voxscope

#pragma once

#include <cstddef>
#include <expected>
#include <filesystem>
#include <memory>
#include <span>
#include <stop_token>
#include <string>

#include "core/base/index.h"

// This folder holds every call that is particular to Linux.
namespace voxscope::platform {

/// In bytes: the machine's memory, or the share of it that a container or a cluster's job has.
Index machine_memory();

/// Uninitialised bytes, aligned for any vector. Null if there are not so many.
std::shared_ptr<std::byte> allocate(Index count);

/// For a program that soon ends: what it frees is used again, and is not given back and faulted in anew.
void keep_freed_memory();

/// Takes the page faults of new memory now, so that the thread that fills it need not. It changes no byte.
void prepare_pages(std::span<std::byte> bytes);

/// Lets the calling thread give way to the others.
void lower_thread_priority();

/// Makes a write beyond a file-size limit fail, as one to a full disk does, where it would end the process.
void survive_file_size_limit();

/// Reading a mapped file beyond its end, or from a failing disk, then prints `message` and exits with `code`,
/// where it would be a crash.
void exit_if_mapped_file_is_cut(const std::string& message, int code);

/// A token that Ctrl+C, a hang-up or a request to terminate stops.
std::stop_token stop_on_signals();

bool errors_go_to_terminal();

std::filesystem::path program_path();

/// Loads a shared library for good, or says why not. With `global`, libraries that come later see its names.
std::expected<void*, std::string> load_library(const std::filesystem::path& file, bool global = false);
/// Null if the library has none of that name.
void* find_symbol(void* library, const std::string& name);

/// For a guest in a program that handles Ctrl+C itself. While this lives on the main thread, Ctrl+C stops the
/// token and then goes on to the program's handler. On another thread, the token never stops.
class Interruption {
 public:
  Interruption();
  ~Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  const std::stop_token& token() const { return token_; }

 private:
  std::stop_token token_;
  bool installed_ = false;
};

}  // namespace voxscope::platform

#pragma once

#include <cstdint>

#include "core/data/context.h"
#include "core/io/files/output_file.h"

namespace voxscope {

enum class Wrapper { gzip, zlib };

/// Compresses on all threads into a single gzip member, since some readers stop after the first.
/// The same writes give the same bytes on any number of threads.
class GzipSink : public Sink {
 public:
  GzipSink(Sink& destination, Context context, Wrapper wrapper = Wrapper::gzip);

  void write(std::span<const std::byte> bytes) override;
  void finish();

 private:
  Sink& destination_;
  Context context_;
  Wrapper wrapper_;
  std::uint32_t checksum_;
  std::uint32_t length_ = 0;  // Modulo 2^32, as gzip stores it.
};

}  // namespace voxscope

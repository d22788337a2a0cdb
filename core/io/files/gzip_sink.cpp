#include "core/io/files/gzip_sink.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "core/data/tensor.h"

namespace voxscope {
namespace {

// Deflate blocks that end on a byte and are not marked final, so that they can be joined. `before`
// comes right before `bytes` and is not empty: without such history, ISA-L's output depends on the address of
// its state.
Tensor deflate(std::span<const std::byte> before, std::span<const std::byte> bytes) {
  const auto pointer = [](std::span<const std::byte> run) {
    return reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(run.data()));
  };
  const Tensor packed(DType::uint8, {std::ssize(bytes) + std::ssize(bytes) / 8 + 1024});
  const auto tables = std::make_unique_for_overwrite<std::uint8_t[]>(ISAL_DEF_LVL2_DEFAULT);
  const auto stream = std::make_unique_for_overwrite<isal_zstream>();
  isal_deflate_init(stream.get());
  stream->level = 2;
  stream->level_buf = tables.get();
  stream->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
  stream->flush = FULL_FLUSH;
  stream->end_of_stream = 0;
  const auto history = before.last(std::min<std::size_t>(before.size(), ISAL_DEF_HIST_SIZE));
  isal_deflate_set_dict(stream.get(), pointer(history), history.size());
  stream->next_in = pointer(bytes);
  stream->avail_in = bytes.size();
  stream->next_out = packed.data<std::uint8_t>();
  stream->avail_out = packed.count();
  if (isal_deflate(stream.get()) != COMP_OK || stream->avail_out == 0)
    throw std::logic_error("the gzip buffer is too small");
  return packed.slice(0, {0, stream->total_out});
}

}  // namespace

GzipSink::GzipSink(Sink& destination, Context context, Wrapper wrapper)
    : destination_(destination),
      context_(std::move(context)),
      wrapper_(wrapper),
      checksum_(wrapper == Wrapper::zlib ? 1 : 0) {
  if (wrapper == Wrapper::zlib) {
    destination_.write_text("\x78\x01");
    return;
  }
  // No name and no time, which could tell of a patient.
  constexpr std::array<std::uint8_t, 10> header{0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 3};
  destination_.write(std::as_bytes(std::span(header)));
}

void GzipSink::write(std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  // The first byte is stored as it is, so that every block has one before it.
  const std::array<std::uint8_t, 6> stored_block{0,    1,    0,
                                                 0xfe, 0xff, std::to_integer<std::uint8_t>(bytes[0])};
  destination_.write(std::as_bytes(std::span(stored_block)));
  const std::vector<Span> blocks = pieces({1, std::ssize(bytes)}, Index{1} << 19);
  std::vector<Tensor> packed(blocks.size());
  parallel_for(std::ssize(blocks), context_, [&](Index i) {
    packed[i] = deflate(bytes.first(blocks[i].begin), bytes.subspan(blocks[i].begin, blocks[i].size()));
  });
  for (const Tensor& block : packed) destination_.write(block.bytes());
  const auto add_to_checksum = wrapper_ == Wrapper::zlib ? isal_adler32 : crc32_gzip_refl;
  checksum_ = add_to_checksum(checksum_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  length_ += bytes.size();
}

void GzipSink::finish() {
  constexpr std::array<std::uint8_t, 2> empty_final_block{3, 0};
  destination_.write(std::as_bytes(std::span(empty_final_block)));
  const auto trailer =
      wrapper_ == Wrapper::zlib ? std::vector{std::byteswap(checksum_)} : std::vector{checksum_, length_};
  destination_.write(std::as_bytes(std::span(trailer)));
}

}  // namespace voxscope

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

#include "core/io/files/gzip_blocks.h"

namespace voxscope {
namespace {

// Deflate blocks that end on a byte and are not marked final, so that they can be joined. The first byte is
// only their history: with none, ISA-L's output depends on the address of its state.
Tensor deflate(std::span<const std::byte> block) {
  const std::span<const std::byte> bytes = block.subspan(1);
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
  isal_deflate_set_dict(stream.get(), pointer(block), 1);
  stream->next_in = pointer(bytes);
  stream->avail_in = bytes.size();
  std::uint8_t* first_byte = std::ranges::copy(gzip_block_start, packed.data<std::uint8_t>()).out;
  *first_byte = *pointer(block);
  stream->next_out = first_byte + 1;
  stream->avail_out = packed.count() - gzip_block_start.size() - 1;
  if (isal_deflate(stream.get()) != COMP_OK || stream->avail_out == 0)
    throw std::logic_error("the gzip buffer is too small");
  return packed.slice(0, {0, packed.count() - stream->avail_out});
}

}  // namespace

GzipSink::GzipSink(Sink& destination, Context context, Wrapper wrapper)
    : destination_(destination),
      context_(std::move(context)),
      wrapper_(wrapper),
      checksum_(wrapper == Wrapper::zlib ? 1 : 0) {
  destination_.write_text(wrapper == Wrapper::zlib ? "\x78\x01" : gzip_header);
}

void GzipSink::write(std::span<const std::byte> bytes) {
  const std::vector<Span> blocks = pieces({0, std::ssize(bytes)}, gzip_block_bytes);
  std::vector<Tensor> packed(blocks.size());
  parallel_for(std::ssize(blocks), context_,
               [&](Index i) { packed[i] = deflate(bytes.subspan(blocks[i].begin, blocks[i].size())); });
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

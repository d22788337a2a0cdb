#include "core/io/files/gzip_blocks.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cstring>

namespace voxscope {
namespace {

// Null unless the block inflates by itself, and ends between two of deflate's own. Stored voxels may look
// like the end of a block.
Tensor inflate_alone(std::string_view packed) {
  const Tensor bytes(DType::uint8, {gzip_block_bytes + 1});
  const auto state = std::make_unique_for_overwrite<inflate_state>();
  isal_inflate_init(state.get());
  state->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(packed.data()));
  state->avail_in = packed.size();
  state->next_out = bytes.data<std::uint8_t>();
  state->avail_out = bytes.count();
  const bool is_whole = isal_inflate(state.get()) == ISAL_DECOMP_OK && state->avail_out > 0 &&
                        state->block_state <= ISAL_BLOCK_HDR && state->avail_in == 0 &&
                        state->tmp_in_size == 0 && state->read_in_length == 0;
  return is_whole ? bytes.slice(0, {0, bytes.count() - state->avail_out}) : Tensor();
}

}  // namespace

std::vector<std::string_view> GzipBlocks::next_blocks(Index most) const {
  static const std::string joint = std::string(gzip_block_end).append(gzip_block_start);
  std::vector<std::string_view> blocks;
  for (std::string_view rest = unread_; std::ssize(blocks) < most; rest.remove_prefix(blocks.back().size())) {
    const std::size_t found = rest.find(joint);
    if (found == std::string_view::npos) break;
    blocks.push_back(rest.substr(0, found + gzip_block_end.size()));
  }
  return blocks;
}

void GzipBlocks::inflate_ahead(Index count, const Context& context) {
  std::vector<std::string_view> packed = next_blocks(count);
  // A header needs only the first few bytes of a file.
  for (const Index bytes : {Index{4096}, (count + 1) * gzip_block_bytes}) {
    if (std::ssize(packed) == count || std::ssize(unread_) >= std::min(bytes, rest_.size())) continue;
    window_ = Tensor(DType::uint8, {std::min(bytes, rest_.size())});
    file_->read(rest_.begin, window_.bytes());
    unread_ = {window_.data<char>(), window_.bytes().size()};
    packed = next_blocks(count);
  }
  std::vector<Tensor> blocks(packed.size());
  parallel_for(std::ssize(packed), context, [&](Index i) { blocks[i] = inflate_alone(packed[i]); });
  std::size_t taken = 0;
  for (; taken < blocks.size() && blocks[taken]; ++taken) {
    ready_.push_back(blocks[taken]);
    unread_.remove_prefix(packed[taken].size());
    rest_.begin += std::ssize(packed[taken]);
  }
  has_ended_ = blocks.empty() || taken < blocks.size();
}

Index GzipBlocks::read(std::span<std::byte> bytes, const Context& context) {
  constexpr Index most_at_once = 32;
  Index done = 0;
  while (done < std::ssize(bytes) && !(ready_.empty() && has_ended_)) {
    if (ready_.empty()) {
      const bool is_long = std::ssize(bytes) > gzip_block_bytes;
      inflate_ahead(is_long ? std::min<Index>(4 * context.threads(), most_at_once) : 1, context);
      continue;
    }
    Tensor& block = ready_.front();
    const Index count = std::min(block.count(), std::ssize(bytes) - done);
    checksum_ = crc32_gzip_refl(checksum_, block.data<std::uint8_t>(), count);
    std::memcpy(bytes.data() + done, block.address(), count);
    done += count;
    block = block.slice(0, {count, block.count()});
    if (block.count() == 0) ready_.pop_front();
  }
  length_ += done;
  return done;
}

}  // namespace voxscope

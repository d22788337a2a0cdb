#include "core/io/text_headers/payload.h"

#include <algorithm>
#include <charconv>

#include "core/data/error.h"
#include "core/io/files/disk_voxels.h"
#include "core/io/text_headers/text_header.h"

namespace voxscope {
namespace {

namespace fs = std::filesystem;

constexpr Index max_text_bytes = Index{1} << 30;

template <class T>
bool parse_element(std::string_view word, T& element) {
  if constexpr (std::is_integral_v<T>) {
    const auto [end, status] = std::from_chars(word.begin(), word.end(), element);
    return status == std::errc{} && end == word.end();
  } else {
    const std::optional<double> number = parse_number(word);
    element = static_cast<T>(number.value_or(0));
    return number.has_value();
  }
}

Tensor read_text_voxels(InputFile& file, DType dtype, Index count) {
  file.expect(2 * static_cast<double>(count) - 1);
  const std::string all = file.read_rest(max_text_bytes);
  const Tensor array(dtype, {count});
  std::string_view rest = all;
  constexpr std::string_view separators = " \t\r\n,";
  visit_real(array.dtype(), [&]<class T>(T) {
    for (Index i = 0; i < count; ++i) {
      const std::string_view word = next_word(rest, separators);
      if (word.empty())
        fail(ErrorCode::bad_file, "the file is truncated: {} values expected, {} found", count, i);
      if (!parse_element(word, array.data<T>()[i])) {
        fail(ErrorCode::bad_file, "the data are corrupt: value {} is not a {}", i + 1, name(array.dtype()));
      }
    }
  });
  // Decimal commas would otherwise pass, as twice the values.
  if (!next_word(rest, separators).empty()) {
    fail(ErrorCode::bad_file, "the data hold more than the {} values that the header describes",
         array.count());
  }
  return array;
}

// Holds all that is needed to read the voxels, and no open file.
struct Reader {
  fs::path header;
  Index header_bytes = 0;
  Payload payload;
  ImageInfo info;
  StoredAxes axes{};

  Index parts() const { return std::max<Index>(1, std::ssize(payload.file_names)); }
  double part_bytes() const { return info.byte_size() / static_cast<double>(parts()); }

  void skip_to_voxels(InputFile& file, Index skipped, Index total) const {
    if (skipped < 0) file.expect(part_bytes());
    file.skip(skipped >= 0 ? skipped
                           : std::max<Index>(0, total - file.position() - static_cast<Index>(part_bytes())));
  }

  // At its first voxel.
  std::unique_ptr<InputFile> open_part(Index part) const {
    const bool attached = payload.file_names.empty();
    auto file = attached ? std::make_unique<InputFile>(header)
                         : std::make_unique<InputFile>(header.parent_path() / payload.file_names[part],
                                                       Packing::none);
    if (attached) file->skip(header_bytes);
    for (Index line = 0; line < payload.skipped_lines && read_header_line(*file); ++line) {
    }
    if (payload.skipped_bytes < 0 &&
        (file->is_packed() || payload.packing != Packing::none || payload.is_text))
      fail(ErrorCode::bad_file, "the header counts from the end of the file, which works only for raw data");
    skip_to_voxels(*file, payload.skipped_bytes, file->stored_size());
    if (payload.packing == Packing::none) return file;
    if (file->is_packed())
      fail(ErrorCode::bad_file, "the file is compressed twice; unpack it with gunzip first");

    auto inflated = std::make_unique<InputFile>(file->path(), payload.packing, file->position());
    Index total = 0;
    if (payload.skipped_inflated_bytes < 0) {
      // Only inflating all of it shows where it ends.
      InputFile whole(file->path(), payload.packing, file->position());
      whole.finish();
      total = whole.position();
    }
    skip_to_voxels(*inflated, payload.skipped_inflated_bytes, total);
    return inflated;
  }

  // Returns how many bytes follow the voxels.
  Index visit_part(Index part, const std::function<void(InputFile&)>& read) const {
    const auto visit = [&] {
      const std::unique_ptr<InputFile> file = open_part(part);
      const Index start = file->position();
      file->expect(payload.is_text ? part_bytes() / static_cast<double>(size_of(info.dtype)) : part_bytes());
      read(*file);
      const Index end = file->is_packed() ? file->position() : file->stored_size();
      return payload.is_text ? 0 : end - start - static_cast<Index>(part_bytes());
    };
    return payload.file_names.empty() ? visit()
                                      : within(text("data file {:?}", payload.file_names[part]), visit);
  }

  // Passes on a part's voxels in order, little-endian.
  void decode_part(InputFile& file, const Context& context,
                   const std::function<void(const Tensor&)>& take) const {
    const Index count = static_cast<Index>(part_bytes()) / size_of(info.dtype);
    if (payload.is_text) return take(read_text_voxels(file, info.dtype, count));
    for (const Span& piece : pieces({0, count}, slab_voxels(info.dtype))) {
      const Tensor values(info.dtype, {piece.size()});
      decode(payload.encoding, values, [&](const Tensor& stored) { file.read(stored.bytes(), context); });
      take(values);
    }
    file.finish();
  }

  // Into memory, or into a scratch file if there is no room to hold them.
  SourcePtr join_parts(Index& spare, const Context& context) const {
    // A false size is refused before any room is made for it.
    visit_part(0, [](InputFile&) {});
    const std::shared_ptr<void> room = context.reserve(info.byte_size());
    const Tensor array = room ? Tensor(info.dtype, stored_shape(info, axes)) : Tensor();
    const DiskFilePtr scratch = room ? nullptr : std::make_shared<DiskFile>(info.byte_size());
    Index done = 0;
    const auto take = [&](const Tensor& values) {
      if (room) std::ranges::copy(values.bytes(), array.address() + done);
      if (scratch) scratch->write(done, values.bytes());
      done += values.byte_size();
      context.report(static_cast<double>(done) / info.byte_size());
    };
    for (Index part = 0; part < parts(); ++part)
      spare = std::max(spare, visit_part(part, [&](InputFile& file) { decode_part(file, context, take); }));
    return room ? array_source({info, as_image_axes(array, axes)}, room)
                : disk_source(info, {scratch, header.string(), 0, {info.dtype}, axes});
  }

  OpenedImage operator()(const Context& context) const {
    OpenedImage image;
    Index spare = 0;
    if (parts() > 1 || payload.is_text) {
      image.source = join_parts(spare, context);
    } else {
      spare = visit_part(
          0, [&](InputFile& file) { image.source = open_raw(file, payload.encoding, info, axes, context); });
    }
    constexpr Index line_end_bytes = 2;
    if (spare > line_end_bytes)
      image.notices.emplace_back(
          NoticeCode::uncertain_values,
          text("{} bytes follow the voxels; the header's size or type may be wrong", spare));
    return image;
  }
};

}  // namespace

ImageFile payload_file(const InputFile& header, const Payload& payload, const ImageInfo& info,
                       const StoredAxes& axes) {
  ImageFile file{.header = info,
                 .files = {header.path()},
                 .read = Reader{header.path(), header.position(), payload, info, axes}};
  for (const std::string& name : payload.file_names) file.files.push_back(header.path().parent_path() / name);
  if (!info.oriented) file.notices.push_back(no_orientation());
  return file;
}

}  // namespace voxscope

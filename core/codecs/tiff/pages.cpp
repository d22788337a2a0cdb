#include "core/io/tiff/pages.h"

#include <tiffio.h>

#include <algorithm>
#include <cstdio>
#include <fstream>

#include "core/data/module.h"
#include "core/io/files/bytes.h"

namespace voxscope::tiff {
namespace {

template <class T>
T field(TIFF* tiff, std::uint32_t tag, T fallback) {
  TIFFGetField(tiff, tag, &fallback);
  return fallback;
}

int short_field(TIFF* tiff, std::uint32_t tag, std::uint16_t fallback) {
  return field(tiff, tag, fallback);
}

DType dtype_of(int format, int bits) {
  const bool is_unsigned = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
  if (is_unsigned && bits >= 1 && bits < 16) return bits <= 8 ? DType::uint8 : DType::uint16;
  const std::string_view family = is_unsigned ? "uint" : (format == SAMPLEFORMAT_INT ? "int" : "float");
  const std::optional<DType> dtype = dtype_named(text("{}{}", family, bits));
  if (!dtype || format > SAMPLEFORMAT_VOID) {
    fail(ErrorCode::bad_file, "the data type is not supported: {} bits in sample format {}", bits, format);
  }
  return *dtype;
}

bool is_ycbcr_jpeg(TIFF* tiff) {
  return short_field(tiff, TIFFTAG_PHOTOMETRIC, 0) == PHOTOMETRIC_YCBCR &&
         short_field(tiff, TIFFTAG_COMPRESSION, 0) == COMPRESSION_JPEG &&
         short_field(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_CONTIG;
}

Page page_of(TIFF* tiff) {
  const int photometric = short_field(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  if (photometric > PHOTOMETRIC_MASK && !is_ycbcr_jpeg(tiff)) {
    fail(ErrorCode::bad_file,
         "colour model {}, such as CMYK or Lab, is not supported; save it as grey or RGB", photometric);
  }
  Page page{.width = field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH, 0),
            .height = field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH, 0),
            .samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
            .bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE, 1),
            .white_is_zero = photometric == PHOTOMETRIC_MINISWHITE};
  check_pixel_count(page.width, page.height);
  page.dtype = dtype_of(short_field(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT), page.bits);
  std::uint16_t extra_count = 0;
  std::uint16_t* extras = nullptr;
  TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
  const bool rgb = photometric == PHOTOMETRIC_RGB || photometric == PHOTOMETRIC_YCBCR;
  page.colour = rgb ? page.samples == 3 || page.samples == 4
                    : page.samples == 2 && extra_count == 1 && extras[0] != EXTRASAMPLE_UNSPECIFIED;
  return page;
}

// Every strip or tile must lie in the file, and together they must be able to fill the page.
void check_blocks(TIFF* tiff, const Page& page, std::uint64_t file_size) {
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const std::uint32_t count = tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
  double stored = 0;
  for (std::uint32_t block = 0; block < count; ++block) {
    const std::uint64_t bytes = TIFFGetStrileByteCount(tiff, block);
    if (bytes == 0 || bytes > file_size || TIFFGetStrileOffset(tiff, block) > file_size - bytes) {
      fail(ErrorCode::bad_file,
           "the file is truncated: part of a page is missing; copy or download it again");
    }
    stored += static_cast<double>(bytes);
  }
  const double needed = tiled ? count * static_cast<double>(TIFFTileSize64(tiff))
                              : static_cast<double>(page.width * page.height) *
                                    static_cast<double>(page.samples * page.bits) / 8;
  // Zstandard, the strongest of the codecs, stores 128 KB of one value in 4 bytes.
  const double best_ratio =
      short_field(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_NONE ? 1 : 32768;
  if (needed > stored * best_ratio) {
    fail(ErrorCode::bad_file, "the file is truncated or corrupt: {} cannot hold a page of {}",
         byte_count(stored), byte_count(needed));
  }
}

Palette palette_of(TIFF* tiff, const Page& page) {
  std::uint16_t* red = nullptr;
  std::uint16_t* green = nullptr;
  std::uint16_t* blue = nullptr;
  Palette palette;
  if (short_field(tiff, TIFFTAG_PHOTOMETRIC, 0) != PHOTOMETRIC_PALETTE || page.dtype != DType::uint8 ||
      page.samples != 1 || TIFFGetField(tiff, TIFFTAG_COLORMAP, &red, &green, &blue) == 0) {
    return palette;
  }
  const auto high_byte = [](std::uint16_t level) { return static_cast<std::uint8_t>(level >> 8); };
  for (int i = 0; i < 1 << page.bits; ++i)
    palette.push_back({high_byte(red[i]), high_byte(green[i]), high_byte(blue[i]), 255});
  return palette;
}

Tags tags_of(TIFF* tiff, const Page& page) {
  const bool plain = TIFFIsTiled(tiff) == 0 && page.bits == 8 * size_of(page.dtype) &&
                     short_field(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE) == COMPRESSION_NONE;
  return {.description = field(tiff, TIFFTAG_IMAGEDESCRIPTION, +""),
          .resolution = {field(tiff, TIFFTAG_XRESOLUTION, 0.0F), field(tiff, TIFFTAG_YRESOLUTION, 0.0F)},
          .orientation = short_field(tiff, TIFFTAG_ORIENTATION, 1),
          .palette = palette_of(tiff, page),
          .byte_order = TIFFIsBigEndian(tiff) != 0 ? std::endian::big : std::endian::little,
          .plain_offset = plain ? static_cast<Index>(TIFFGetStrileOffset(tiff, 0)) : -1};
}

// A strip's or tile's bytes as a (y, x, samples) tensor.
Tensor unpacked(const Tensor& stored, const Page& page, const Shape& shape) {
  if (page.bits == 8 * size_of(page.dtype)) return stored.view(shape, row_major_strides(shape));
  const Tensor block(page.dtype, shape);
  const Index row_count = shape[1] * shape[2];
  std::vector<double> values(row_count);
  for (Index y = 0; y < shape[0]; ++y) {
    const auto* row = stored.data<unsigned char>() + y * divide_up(row_count * page.bits, 8);
    for (Index i = 0; i < row_count; ++i) values[i] = packed_number(row, i, page.bits);
    from_doubles(values, page.dtype, block.address(y * row_count));
  }
  return block;
}

// libtiff reads through this, because it passes over some short reads and prints its complaints.
class File {
 public:
  explicit File(const std::filesystem::path& path) : size(file_size(path)), stream_(path, std::ios::binary) {
    const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                               TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), note_error, this);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), note_warning, this);
    tiff.reset(TIFFClientOpenExt(
        "TIFF", "rm", this, read, [](thandle_t, void*, tmsize_t) { return tmsize_t{0}; }, seek,
        [](thandle_t) { return 0; }, [](thandle_t file) { return static_cast<File*>(file)->size; }, nullptr,
        nullptr, options.get()));
    check(tiff != nullptr);
  }

  /// Call it after anything that reads.
  void check(bool succeeded) const {
    if (cut_)
      fail(ErrorCode::bad_file,
           "the file is truncated: a page lies beyond its end; copy or download it again");
    if (succeeded && !(decoding && !complaint_.empty())) return;
    fail(ErrorCode::bad_file, "the TIFF data are corrupt or not supported ({})", complaint_);
  }

  void start_decoding() {
    complaint_.clear();
    decoding = true;
  }

  toff_t size;
  /// A codec that complains has made pixels up. A complaint about a tag is harmless if the page still opens.
  bool decoding = false;
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff{nullptr, TIFFClose};

 private:
  static tmsize_t read(thandle_t handle, void* bytes, tmsize_t count) {
    auto& file = *static_cast<File*>(handle);
    file.cut_ |= !file.stream_.read(static_cast<char*>(bytes), count);
    return file.stream_.gcount();
  }

  static toff_t seek(thandle_t handle, toff_t offset, int whence) {
    std::ifstream& stream = static_cast<File*>(handle)->stream_;
    const auto from =
        whence == SEEK_SET ? std::ios::beg : (whence == SEEK_CUR ? std::ios::cur : std::ios::end);
    return stream.seekg(static_cast<std::streamoff>(offset), from).tellg();
  }

  static int note_error(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* pattern,
                        va_list arguments) {
    std::array<char, 160> message{};
    std::vsnprintf(message.data(), message.size(), pattern, arguments);
    static_cast<File*>(handle)->complaint_ = message.data();
    return 1;
  }

  static int note_warning(TIFF* tiff, void* handle, const char* module, const char* pattern,
                          va_list arguments) {
    const std::string_view source = module != nullptr ? module : "";
    const bool damage = source == "JPEGLib" || source == "PackBitsDecode" || source.starts_with("Fax");
    return damage ? note_error(tiff, handle, module, pattern, arguments) : 1;
  }

  std::ifstream stream_;
  std::string complaint_;
  bool cut_ = false;
};

class FilePages : public Pages {
 public:
  explicit FilePages(const std::filesystem::path& path);

  const std::vector<Page>& all() const override { return pages_; }
  const Tags& tags() const override { return tags_; }
  void read(Index page, const Tensor& pixels) override;

 private:
  std::unique_ptr<File> file_;
  std::vector<Page> pages_;
  std::vector<std::uint64_t> offsets_;
  Tags tags_;
};

FilePages::FilePages(const std::filesystem::path& path) : file_(std::make_unique<File>(path)) {
  TIFF* const tiff = file_->tiff.get();
  while (true) {
    if ((field<std::uint32_t>(tiff, TIFFTAG_SUBFILETYPE, 0) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) {
      pages_.push_back(page_of(tiff));
      offsets_.push_back(TIFFCurrentDirOffset(tiff));
      check_blocks(tiff, pages_.back(), file_->size);
      if (pages_.size() == 1) tags_ = tags_of(tiff, pages_.back());
    }
    if (TIFFLastDirectory(tiff) != 0) break;
    file_->check(TIFFReadDirectory(tiff) != 0);
  }
  if (pages_.empty()) fail(ErrorCode::bad_file, "it holds only thumbnails, and no image");
}

void FilePages::read(Index page, const Tensor& pixels) {
  TIFF* const tiff = file_->tiff.get();
  const Page& layout = pages_[page];
  file_->decoding = false;
  file_->check(TIFFSetSubDirectory(tiff, offsets_[page]) != 0);
  if (is_ycbcr_jpeg(tiff)) TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  file_->start_decoding();

  const bool tiled = TIFFIsTiled(tiff) != 0;
  const bool planar = short_field(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_SEPARATE;
  const Index strip_rows =
      std::min<Index>(layout.height, field<std::uint32_t>(tiff, TIFFTAG_ROWSPERSTRIP, layout.height));
  const Shape block{tiled ? field<std::uint32_t>(tiff, TIFFTAG_TILELENGTH, 0) : strip_rows,
                    tiled ? field<std::uint32_t>(tiff, TIFFTAG_TILEWIDTH, 0) : layout.width,
                    planar ? 1 : layout.samples};
  file_->check(std::ranges::min(block) > 0);
  const Index row_bytes = divide_up(block[1] * block[2] * layout.bits, 8);
  const Tensor stored(layout.dtype, block);
  std::uint32_t number = 0;
  for (const Span& samples : pieces({0, layout.samples}, block[2])) {
    for (const Span& rows : pieces({0, layout.height}, block[0])) {
      for (const Span& columns : pieces({0, layout.width}, block[1])) {
        const Index wanted = (tiled ? block[0] : rows.size()) * row_bytes;
        file_->check((tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(tiff, number++, stored.address(),
                                                                          wanted) == wanted);
        copy(unpacked(stored, layout, {rows.size(), block[1], block[2]}).slice(1, {0, columns.size()}),
             pixels.slice(0, rows).slice(1, columns).slice(2, samples));
      }
    }
  }
}

std::unique_ptr<Pages> open_pages(const std::filesystem::path& path) {
  return std::make_unique<FilePages>(path);
}

}  // namespace
}  // namespace voxscope::tiff

const void* voxscope_module() {
  static const voxscope::tiff::Codec table{voxscope::tiff::open_pages};
  return &table;
}

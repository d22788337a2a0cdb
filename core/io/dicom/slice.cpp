#include "core/io/dicom/slice.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/error.h"
#include "core/io/dicom/description.h"
#include "core/io/dicom/mosaic.h"
#include "core/io/dicom/objects.h"
#include "core/io/dicom/placement.h"
#include "core/io/pictures/picture.h"

namespace voxscope::dicom {
namespace {

constexpr std::string_view syntax_root = "1.2.840.10008.1.2.";

[[noreturn]] void refuse_syntax(std::string_view uid, std::string_view suffix) {
  if (suffix.starts_with("4.10"))
    fail(ErrorCode::bad_file,
         "MPEG and HEVC video are not supported; turn the frames into pictures with ffmpeg");
  if (suffix.starts_with("4.11"))
    fail(ErrorCode::bad_file,
         "JPEG XL is not supported; export the series uncompressed, or convert it with Weasis");
  fail(ErrorCode::bad_file,
       "the transfer syntax {:?} is not supported; export the series uncompressed, or try gdcmconv --raw",
       uid.substr(0, 64));
}

Codec codec_of(const DataSet& data) {
  if (!data.encapsulated) return Codec::none;
  using Syntax = std::pair<std::string_view, Codec>;
  using enum Codec;
  // clang-format off
  constexpr auto syntaxes = std::to_array<Syntax>({
      {"1.98", plain}, {"8.1", deflate}, {"5", rle},
      {"4.50", jpeg}, {"4.51", jpeg}, {"4.53", jpeg}, {"4.55", jpeg}, {"4.57", jpeg}, {"4.70", jpeg},
      {"4.80", jpeg_ls}, {"4.81", jpeg_ls},
      {"4.90", jpeg_2000}, {"4.91", jpeg_2000}, {"4.201", jpeg_2000}, {"4.202", jpeg_2000}, {"4.203", jpeg_2000}});
  // clang-format on
  const std::string_view uid = data.shared.words(Tag::transfer_syntax);
  const std::string_view suffix = uid.starts_with(syntax_root) ? uid.substr(syntax_root.size()) : "";
  const auto* known = std::ranges::find(syntaxes, suffix, &Syntax::first);
  if (known == syntaxes.end()) refuse_syntax(uid, suffix);
  return known->second;
}

Colours colours_of(const Elements& elements, Index samples) {
  const std::string_view model = elements.words(Tag::photometric);
  if (samples == 1) {
    // A label map's palette only colours its labels.
    if (model == "MONOCHROME2" || model.empty() || is_segmentation(elements)) return Colours::grey;
    if (model == "MONOCHROME1") return Colours::inverted_grey;
    if (model == "PALETTE COLOR") return Colours::palette;
  } else if (samples == 3) {
    // JPEG 2000 undoes its own colour transforms.
    if (model == "RGB" || model == "YBR_RCT" || model == "YBR_ICT") return Colours::rgb;
    if (model == "YBR_FULL") return Colours::ycbcr;
    if (model == "YBR_FULL_422") return Colours::ycbcr_422;
  }
  fail(ErrorCode::bad_file,
       "Photometric Interpretation {:?} with {} samples is not supported; export it as RGB or grey",
       model.substr(0, 16), samples);
}

void read_depth(SliceFile& file) {
  const int bits = file.elements().word(Tag::bits_allocated, 0);
  file.one_bit = bits == 1 && file.samples == 1;
  if (file.one_bit) return;
  const std::string_view integer = file.is_signed() ? "int" : "uint";
  const std::optional<DType> dtype = dtype_named(text("{}{}", file.data->floating ? "float" : integer, bits));
  if (!dtype) {
    fail(ErrorCode::bad_file,
         "the data type is not supported: Bits Allocated (0028,0100) is {}, and not 1, 8, 16, 32 or 64",
         bits);
  }
  const int stored = file.elements().word(Tag::bits_stored, bits);
  if (stored < 1 || stored > bits)
    fail(ErrorCode::bad_file, "the header is corrupt: it stores {} bits in {}", stored, bits);
  file.dtype = *dtype;
}

Index frame_count(const Elements& elements) {
  const double count = elements.has(Tag::frame_count) ? elements.exactly(1, Tag::frame_count)[0] : 1;
  if (count < 1 || count != std::floor(count))
    fail(ErrorCode::bad_file, "the header is corrupt: it claims {} frames", count);
  if (count > max_frames)
    fail(ErrorCode::too_large, "it claims {} frames; a file may have at most {}", count, max_frames);
  const auto described = static_cast<double>(elements.items(Tag::per_frame_groups).size());
  if (described != 0 && described != count) {
    fail(ErrorCode::bad_file,
         "the header is inconsistent: it describes {} frames, and claims {}; export the file again",
         described, count);
  }
  return static_cast<Index>(count);
}

// From one frame to the next. Single bits should run on without a break, but some writers start each frame at
// a byte or a word, which only the length shows.
Index bits_between_frames(const SliceFile& file) {
  const Index found = file.data->fragments[0].bytes.size();
  const Index each = 8 * file.frame_bytes();
  // Some writers pad a little. More than that means that the rows or columns are wrong.
  const Index slack = file.one_bit ? 1 : 256;
  const std::vector<Index> steps = file.one_bit
                                       ? std::vector{file.rows * file.columns, each, 16 * divide_up(each, 16)}
                                       : std::vector{each};
  const auto needed = [&](Index step) { return divide_up(file.frames * step, 8); };
  for (const Index step : steps) {
    if (found >= needed(step) && found <= needed(step) + slack) return step;
  }
  fail(ErrorCode::bad_file, "the pixel data are {}: {} bytes expected, {} found",
       found < needed(steps[0]) ? "truncated" : "inconsistent with the header", needed(steps[0]), found);
}

std::vector<Slice> native_frames(const SliceFile& file) {
  const Index step = bits_between_frames(file);
  const Index begin = file.data->fragments[0].bytes.begin;
  const Index bits = file.one_bit ? file.rows * file.columns : step;
  std::vector<Slice> slices(file.frames);
  for (Index first = 0; Slice& slice : slices) {
    slice.bytes = {{begin + first / 8, begin + divide_up(first + bits, 8)}};
    slice.first_bit = static_cast<int>(first % 8);
    first += step;
  }
  return slices;
}

std::vector<Slice> encapsulated_frames(const SliceFile& file) {
  const std::vector<Fragment>& fragments = file.data->fragments;
  std::vector<std::vector<Span>> frames;
  for (const Fragment& fragment : fragments) {
    if (frames.empty() || std::ssize(fragments) == file.frames || (file.frames > 1 && fragment.starts_stream))
      frames.emplace_back();
    frames.back().push_back(fragment.bytes);
  }
  if (std::ssize(frames) != file.frames) {
    fail(ErrorCode::bad_file, "the pixel data are truncated or corrupt: {} frames expected, {} found",
         file.frames, frames.size());
  }
  std::vector<Slice> slices;
  for (std::vector<Span>& bytes : frames) slices.push_back({.bytes = std::move(bytes)});
  return slices;
}

std::shared_ptr<const SliceFile> image_file(const std::filesystem::path& path,
                                            std::shared_ptr<const DataSet> data) {
  const Elements& elements = data->shared;
  if (elements.has(Tag::slide_columns) || sop_class_of(elements) == "1.2.840.10008.5.1.4.1.1.77.1.6") {
    fail(ErrorCode::bad_file,
         "a whole-slide image, whose frames are tiles, is not supported; convert a region to TIFF with "
         "bfconvert or OpenSlide");
  }
  SliceFile file{.path = path, .data = std::move(data)};
  file.codec = codec_of(*file.data);
  file.rows = elements.word(Tag::rows, 0);
  file.columns = elements.word(Tag::columns, 0);
  file.samples = elements.word(Tag::samples_per_pixel, 1);
  read_depth(file);
  check_pixel_count(file.columns, file.rows);
  file.colours = colours_of(elements, file.samples);
  file.frames = frame_count(elements);
  return std::make_shared<SliceFile>(std::move(file));
}

}  // namespace

std::vector<Slice> slices_of(const std::filesystem::path& path, std::shared_ptr<const DataSet> data) {
  const std::shared_ptr<const SliceFile> file = image_file(path, std::move(data));
  std::vector<Slice> slices = file->codec == Codec::none ? native_frames(*file) : encapsulated_frames(*file);
  const std::span<const Elements> per_frame = file->elements().items(Tag::per_frame_groups);
  for (Index frame = 0; Slice& slice : slices) {
    if (per_frame.empty() && frame > 0) {
      Slice like_first = slices[0];
      like_first.bytes = std::move(slice.bytes);
      like_first.first_bit = slice.first_bit;
      slice = std::move(like_first);
    } else {
      slice.file = file;
      slice.elements = per_frame.empty() ? &file->elements() : &per_frame[frame];
      slice.rows = file->rows;
      slice.columns = file->columns;
      slice.identity = identify(*slice.elements);
      read_placement(slice);
      read_scaling(slice);
    }
    slice.frame = frame++;
  }
  if (per_frame.empty()) place_along_normal(slices);
  if (slices.size() > 1 && file->elements().words(Tag::image_type).contains("MOSAIC") &&
      slices.front().position == slices.back().position) {
    fail(ErrorCode::bad_file,
         "several mosaics in one file are not supported; export the series without mosaics");
  }
  return slices.size() == 1 ? tiles_of(slices[0]) : slices;
}

}  // namespace voxscope::dicom

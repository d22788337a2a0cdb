#include "core/io/dicom/slice.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/data/error.h"
#include "core/io/dicom/description.h"
#include "core/io/pictures/picture.h"

namespace voxscope::dicom {
namespace {

constexpr double max_frames = 200'000;

Codec codec_of(const DataSet& data) {
  if (!data.encapsulated) return Codec::none;
  constexpr std::array<std::pair<std::string_view, Codec>, 9> syntaxes{{
      {"1.2.840.10008.1.2.5", Codec::rle},
      {"1.2.840.10008.1.2.4.50", Codec::jpeg},
      {"1.2.840.10008.1.2.4.51", Codec::jpeg},
      {"1.2.840.10008.1.2.4.57", Codec::jpeg_lossless},
      {"1.2.840.10008.1.2.4.70", Codec::jpeg_lossless},
      {"1.2.840.10008.1.2.4.80", Codec::jpeg_ls},
      {"1.2.840.10008.1.2.4.81", Codec::jpeg_ls},
      {"1.2.840.10008.1.2.4.90", Codec::jpeg_2000},
      {"1.2.840.10008.1.2.4.91", Codec::jpeg_2000},
  }};
  const std::string_view uid = data.shared.words(Tag::transfer_syntax);
  const auto* known = std::ranges::find(syntaxes, uid, &std::pair<std::string_view, Codec>::first);
  if (known == syntaxes.end()) {
    fail(ErrorCode::bad_file, "the transfer syntax {:?} is not supported; export the series uncompressed",
         uid.substr(0, 64));
  }
  return known->second;
}

Colours colours_of(const Elements& elements, Index samples) {
  const std::string_view model = elements.words(Tag::photometric);
  if (samples == 1) {
    if (model == "MONOCHROME2" || model.empty()) return Colours::grey;
    if (model == "MONOCHROME1") return Colours::inverted_grey;
    if (model == "PALETTE COLOR") return Colours::palette;
  } else if (samples == 3) {
    // JPEG 2000 undoes its own colour transforms.
    if (model == "RGB" || model == "YBR_RCT" || model == "YBR_ICT") return Colours::rgb;
    if (model == "YBR_FULL") return Colours::ycbcr;
    if (model == "YBR_FULL_422") return Colours::ycbcr_422;
  }
  fail(ErrorCode::bad_file, "Photometric Interpretation {:?} with {} samples is not supported",
       model.substr(0, 16), samples);
}

DType dtype_of(const DataSet& data) {
  const int bits = data.shared.word(Tag::bits_allocated, 0);
  const std::string_view integer = data.shared.word(Tag::pixel_representation, 0) == 1 ? "int" : "uint";
  const std::optional<DType> dtype = dtype_named(text("{}{}", data.floating ? "float" : integer, bits));
  if (!dtype) {
    fail(ErrorCode::bad_file,
         "the data type is not supported: Bits Allocated (0028,0100) is {}, and not 8, 16, 32 or 64", bits);
  }
  const int stored = data.shared.word(Tag::bits_stored, bits);
  if (stored < 1 || stored > bits)
    fail(ErrorCode::bad_file, "the header is corrupt: it stores {} bits in {}", stored, bits);
  return *dtype;
}

// None if the element is missing.
std::vector<double> numbers_of(const Elements& elements, Tag tag, Index count) {
  std::vector<double> numbers = elements.numbers(tag);
  if (elements.has(tag) && std::ssize(numbers) != count) {
    const std::uint32_t code = std::to_underlying(tag);
    fail(ErrorCode::bad_file, "the element ({:04X},{:04X}) is corrupt: it should be {} number{}", code >> 16,
         code & 0xffff, count, count == 1 ? "" : "s");
  }
  return numbers;
}

double number_of(const Elements& elements, Tag tag, double fallback) {
  return elements.has(tag) ? numbers_of(elements, tag, 1)[0] : fallback;
}

// For values that only order or describe, where a malformed one is no reason to refuse the image.
double first_number(const Elements& elements, Tag tag, double fallback) {
  const std::vector<double> numbers = elements.numbers(tag);
  return numbers.empty() ? fallback : numbers[0];
}

std::vector<std::vector<Span>> bytes_of_frames(const SliceFile& file) {
  const double count = number_of(file.data.shared, Tag::frame_count, 1);
  if (count < 1 || count != std::floor(count))
    fail(ErrorCode::bad_file, "the header is corrupt: it claims {} frames", count);
  if (count > max_frames)
    fail(ErrorCode::too_large, "it claims {} frames; a file may have at most {}", count, max_frames);
  const std::vector<Fragment>& fragments = file.data.fragments;
  std::vector<std::vector<Span>> frames;
  if (file.codec == Codec::none) {
    const Index each = file.rows * file.columns * (file.colours == Colours::ycbcr_422 ? 2 : file.samples) *
                       size_of(file.dtype);
    const double needed = count * static_cast<double>(each);
    const Span all = fragments[0].bytes;
    // Some writers pad a little. More than that means that the rows or columns are wrong.
    const auto found = static_cast<double>(all.size());
    if (found < needed || found > needed + 256) {
      fail(ErrorCode::bad_file, "the pixel data are {}: {:.0f} bytes expected, {} found",
           found < needed ? "truncated" : "inconsistent with the header", needed, all.size());
    }
    for (const Span& span : pieces({all.begin, all.begin + static_cast<Index>(needed)}, each))
      frames.push_back({span});
    return frames;
  }
  for (const Fragment& fragment : fragments) {
    if (frames.empty() || (count > 1 && (fragment.starts_stream || file.codec == Codec::rle)))
      frames.emplace_back();
    frames.back().push_back(fragment.bytes);
  }
  if (static_cast<double>(frames.size()) != count) {
    fail(ErrorCode::bad_file, "the pixel data are truncated or corrupt: {} frames expected, {} found", count,
         frames.size());
  }
  return frames;
}

void read_geometry(const Elements& elements, Slice& slice) {
  if (const auto p = numbers_of(elements, Tag::position, 3); !p.empty())
    slice.position = Vec3{p[0], p[1], p[2]};
  if (const auto o = numbers_of(elements, Tag::orientation, 6); std::ranges::count(o, 0) != std::ssize(o)) {
    slice.orientation = {normalized({o[0], o[1], o[2]}), normalized({o[3], o[4], o[5]})};
    if (!(std::abs(dot(slice.orientation->front(), slice.orientation->back())) < 0.05)) {
      fail(ErrorCode::bad_file,
           "Image Orientation (0020,0037) is corrupt: its two axes are not at right angles");
    }
  }
  // The distance between rows comes first. Zeros stand for a spacing that is not known.
  const auto s = numbers_of(
      elements, elements.has(Tag::pixel_spacing) ? Tag::pixel_spacing : Tag::imager_pixel_spacing, 2);
  if (std::ranges::count(s, 0) != std::ssize(s)) {
    if (s[0] <= 0 || s[1] <= 0)
      fail(ErrorCode::bad_file, "the pixel spacing is {}; it must be above 0", join(s, ", "));
    slice.pixel_spacing = {s[1], s[0]};
  }
  for (const Tag tag : {Tag::slice_thickness, Tag::spacing_between_slices}) {
    if (const double step = std::abs(first_number(elements, tag, 0)); step > 0) slice.thickness = step;
  }
}

// Dose grids and nuclear medicine give the first frame's position alone, and the others as distances from it.
// Frames with no such distances are a film.
void place_along_normal(const Elements& elements, std::vector<Slice>& slices) {
  if (slices.size() == 1 || !slices[0].position || !slices[0].orientation) return;
  // In nuclear medicine the frames may also be angles, energies or phases of the heart.
  if (elements.words(Tag::modality) == "NM" && !elements.words(Tag::image_type).contains("RECON TOMO"))
    return;
  const std::vector<double> offsets = numbers_of(elements, Tag::frame_offsets, std::ssize(slices));
  const double step = elements.has(Tag::frame_time) ? 0 : number_of(elements, Tag::spacing_between_slices, 0);
  const Vec3 normal = cross(slices[0].orientation->front(), slices[0].orientation->back());
  for (Slice& slice : slices) {
    const double distance =
        offsets.empty() ? step * static_cast<double>(slice.frame) : offsets[slice.frame] - offsets[0];
    slice.position = *slice.position + distance * normal;
  }
}

Slice slice_from(const Elements& elements, Index frame) {
  Slice slice{.frame = frame,
              .slope = number_of(elements, Tag::dose_scaling, number_of(elements, Tag::rescale_slope, 1)),
              .intercept = number_of(elements, Tag::rescale_intercept, 0)};
  if (slice.slope == 0)
    fail(ErrorCode::bad_file, "Rescale Slope (0028,1053) is 0, which would erase the image");
  read_geometry(elements, slice);
  // PET numbers its images through time, even where Instance Number does not.
  const int time = elements.word(Tag::temporal_index, elements.word(Tag::image_index, 0));
  slice.sequence = {first_number(elements, Tag::temporal_position, time),
                    first_number(elements, Tag::echo_number, 0),
                    first_number(elements, Tag::instance_number, 0), static_cast<double>(frame)};
  return slice;
}

}  // namespace

std::vector<Slice> slices_of(const std::filesystem::path& path, DataSet data) {
  if (data.shared.words(Tag::image_type).contains("MOSAIC")) {
    fail(
        ErrorCode::bad_file,
        "a Siemens mosaic, with its slices tiled in one picture, is not supported; convert it with dcm2niix");
  }
  if (data.shared.words(Tag::image_type).contains("RECON GATED TOMO")) {
    fail(ErrorCode::bad_file,
         "gated SPECT, with slices and phases in one file, is not supported; export one phase");
  }
  const std::vector<Elements> per_frame = std::exchange(data.per_frame, {});
  const auto file =
      std::make_shared<SliceFile>(SliceFile{.path = path,
                                            .codec = codec_of(data),
                                            .rows = data.shared.word(Tag::rows, 0),
                                            .columns = data.shared.word(Tag::columns, 0),
                                            .samples = data.shared.word(Tag::samples_per_pixel, 1),
                                            .dtype = dtype_of(data)});
  check_pixel_count(file->columns, file->rows);
  file->colours = colours_of(data.shared, file->samples);
  file->data = std::move(data);

  std::vector<std::vector<Span>> frames = bytes_of_frames(*file);
  if (!per_frame.empty() && per_frame.size() != frames.size()) {
    fail(ErrorCode::bad_file, "the header is inconsistent: it describes {} frames, and claims {}",
         per_frame.size(), frames.size());
  }
  std::vector<Slice> slices;
  for (Index frame = 0; frame < std::ssize(frames); ++frame) {
    Elements elements = per_frame.empty() ? Elements{} : per_frame[frame];
    elements.values.insert(file->data.shared.values.begin(), file->data.shared.values.end());
    if (file->has_modality_lut()) {
      elements.values.erase(Tag::rescale_slope);
      elements.values.erase(Tag::rescale_intercept);
    }
    slices.push_back(slice_from(elements, frame));
    slices.back().file = file;
    slices.back().padding = padding_of(slices.back());
    slices.back().unit = unit_of(elements);
    slices.back().bytes = std::move(frames[frame]);
  }
  if (per_frame.empty()) place_along_normal(file->data.shared, slices);
  return slices;
}

}  // namespace voxscope::dicom

#include "core/io/dicom/tags.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/text.h"

namespace voxscope::dicom {
namespace {

using enum Tag;

constexpr auto lifted_sequences = std::to_array<std::uint32_t>({
    0x0018'9076,  // Diffusion Gradient Direction
    0x0018'9112,  // MR Timing and Related Parameters
    0x0018'9114,  // MR Echo
    0x0018'9117,  // MR Diffusion
    0x0018'9118,  // Cardiac Synchronization
    0x0018'9226,  // MR Image Frame Type
    0x0018'9329,  // CT Image Frame Type
    0x0020'9111,  // Frame Content
    0x0020'9113,  // Plane Position
    0x0020'9116,  // Plane Orientation
    0x0020'9170,  // Unassigned Shared Converted Attributes
    0x0020'9171,  // Unassigned Per-Frame Converted Attributes
    0x0020'930e,  // Plane Position (Volume)
    0x0020'930f,  // Plane Orientation (Volume)
    0x0028'3000,  // Modality LUT
    0x0028'9110,  // Pixel Statistics
    0x0028'9132,  // Frame VOI LUT
    0x0028'9145,  // Pixel Value Transformation
    0x0054'0022,  // Detector Information, where nuclear medicine has its position
    0x0062'000a,  // Segment Identification
    0x5200'9229,  // Shared Functional Groups
});

// In lower case, since Philips has used both.
constexpr auto creators = std::to_array<std::pair<Tag, std::string_view>>({
    {ge_scan_date_time, "gems_petd_01"},
    {ge_sequence, "gems_acqu_01"},
    {ge_polarity, "gems_acqu_01"},
    {ge_gradient_x, "gems_acqu_01"},
    {ge_gradient_y, "gems_acqu_01"},
    {ge_gradient_z, "gems_acqu_01"},
    {ge_component, "gems_parm_01"},
    {ge_b_value, "gems_parm_01"},
    {ge_group_delay, "gems_parm_01"},
    {philips_suv_factor, "philips pet private group"},
    {philips_activity_factor, "philips pet private group"},
    {philips_b_value, "philips imaging dd 001"},
    {philips_phase, "philips imaging dd 001"},
    {philips_gradient_x, "philips mr imaging dd 001"},
    {philips_gradient_y, "philips mr imaging dd 001"},
    {philips_gradient_z, "philips mr imaging dd 001"},
    {philips_b_number, "philips mr imaging dd 005"},
    {philips_gradient_number, "philips mr imaging dd 005"},
    {philips_spin_label, "philips mr imaging dd 005"},
    {philips_diffusion_order, "philips mr imaging dd 006"},
    {siemens_tile_count, "siemens mr header"},
    {siemens_b_value, "siemens mr header"},
    {siemens_gradient, "siemens mr header"},
    {siemens_image_header, "siemens csa header"},
    {siemens_coil, "siemens mr header"},
    {uih_b_value, "image private header"},
    {uih_gradient, "image private header"},
    {uih_tile_count, "image private header"},
    {uih_tiles, "image private header"},
});

}  // namespace

// With no default, so that the compiler notices a Tag that is left out.
std::string_view usual_type(Tag tag) {
  // clang-format off
  switch (tag) {
    case stored_sop_class: case transfer_syntax: case implementation: case character_set: case image_type:
    case sop_class: case sop_instance: case acquisition_date: case acquisition_time: case modality:
    case code_value: case code_scheme: case code_meaning: case series_description: case frame_type:
    case complex_component: case scanning_sequence: case slice_thickness: case repetition_time: case echo_time:
    case inversion_time: case echo_number: case spacing_between_slices: case trigger_time: case frame_time:
    case imager_pixel_spacing: case scanned_pixel_spacing: case echo_planar: case frame_date_time:
    case series_uid: case series_number: case acquisition_number: case instance_number: case position:
    case orientation: case temporal_position: case stack_id: case concatenation: case photometric:
    case frame_count: case pixel_spacing: case aspect_ratio: case rescale_intercept: case rescale_slope:
    case rescale_type: case pet_units: case frame_reference_time: case segmentation_type: case segment_label:
    case rt_image_spacing: case dose_units: case frame_offsets: case dose_scaling: case ge_gradient_x:
    case ge_gradient_y: case ge_gradient_z: case ge_b_value: case philips_phase: case philips_b_number:
    case philips_gradient_number: case philips_spin_label: case philips_diffusion_order: case siemens_b_value:
    case siemens_coil: case uih_tile_count:
    case series_date: case series_time: case sex: case height: case weight: case injection_time:
    case injected_dose: case half_life: case injection_date_time: case frame_duration: case frame_of_reference:
    case window_centre: case window_width: case suv_type: case decay_correction: case roi_number:
    case roi_frame: case roi_name: case roi_colour: case contour_type: case contour_thickness:
    case contour_data: case referenced_roi: case ge_scan_date_time: case ge_sequence: case ge_polarity:
    case philips_suv_factor: case philips_activity_factor:
      return "LO";
    case region_x_unit: case region_y_unit: case samples_per_pixel: case planar_configuration: case rows:
    case columns: case bits_allocated: case bits_stored: case high_bit: case pixel_representation:
    case padding_value: case padding_limit: case palette_descriptor: case lut_descriptor: case mapping_first:
    case time_slot_vector: case slice_vector: case image_index: case segment_number: case referenced_segment:
    case segment_colour: case largest_fraction: case ge_component: case siemens_tile_count:
      return "US";
    case region_right: case region_bottom: case temporal_index: case dimension_indices: case slide_columns:
      return "UL";
    case float_padding_value: case float_padding_limit: case philips_b_value: case philips_gradient_x:
    case philips_gradient_y: case philips_gradient_z: case ge_group_delay:
      return "FL";
    case region_x_step: case region_y_step: case effective_echo_time: case b_value: case gradient:
    case trigger_delay: case position_in_volume: case orientation_in_volume: case double_padding_value:
    case double_padding_limit: case mapping_table: case mapping_intercept: case mapping_slope:
    case siemens_gradient: case uih_b_value: case uih_gradient:
      return "FD";
    case palette_red: case palette_green: case palette_blue: case segmented_red: case segmented_green:
    case segmented_blue: case lut_data:
      return "OW";
    case siemens_image_header:
      return "OB";
    case anatomic_region: case anatomic_modifier: case ultrasound_regions: case mapping_unit:
    case value_mappings: case segments: case segment_category: case segment_type: case segment_modifier:
    case per_frame_groups: case uih_tiles:
    case tracers: case cited_frames: case cited_studies: case cited_series: case rois: case roi_contours:
    case contours:
      return "SQ";
  }
  // clang-format on
  return {};
}

bool is_lifted_sequence(std::uint32_t code) {
  return std::ranges::binary_search(lifted_sequences, code);
}

std::optional<Tag> private_tag(std::uint32_t code, std::string_view creator) {
  constexpr std::uint32_t all_but_block = 0xffff'00ff;
  for (const auto& [tag, maker] : creators) {
    if (((std::to_underlying(tag) ^ code) & all_but_block) != 0) continue;
    if (creator.empty() ? tag == Tag{code} : lowercase(creator) == maker) return tag;
  }
  return std::nullopt;
}

}  // namespace voxscope::dicom

#pragma once

#include "app/library/command.h"
#include "app/library/open.h"
#include "app/library/run.h"

// Each command, and what several of them share.
namespace voxscope {

Command filter_command(const FilterSpec& filter);
Command info_command();
Command run_command();
Command batch_command();
Command snapshot_command();
Command compare_command();
Command score_command();
Command identify_command();
Command adjoint_command();
Command explain_command();
Command methods_command();
Command lesson_command();
Command op_command();
Command devices_command();
Command selftest_command();

/// An image that is an argument. `shown` is what help calls it: "IN".
Parameter image_argument(const std::string& name, const std::string& shown, const std::string& help);
/// The same for any other file, or for a word.
Parameter argument(const std::string& name, const std::string& shown, const std::string& help);
Parameter text_option(const std::string& name, const std::string& shown, const std::string& help);
/// One that may be given several times.
Parameter repeated_option(const std::string& name, const std::string& shown, const std::string& help);
Parameter flag_option(const std::string& name, const std::string& help);
/// Whole numbers for x, y and z, which must be given.
Parameter triple_option(const std::string& name, const std::string& help, double least, double most);
Parameter force_option();
Parameter json_option();

/// Adds those for reading the input, or with `of` another image: --like-axes for "like".
void add_reading(std::vector<Parameter>& parameters, const std::string& of = "");
/// What was given for that image, or else `otherwise`.
ReadOptions chosen_reading(const Settings& given, const ReadOptions& otherwise, const std::string& of = "");

Overwrite chosen_overwrite(const Settings& given);
Device chosen_device(const Settings& given);
/// One number stands for all three; two are a picture, whose z is `flat`.
Index3 chosen_triple(const Settings& given, const std::string& name, Index flat);
/// Empty if it was not given.
Words all_given(const Settings& given, const std::string& name);
/// Each is ROLE=VALUE, or VALUE alone, which is then under "".
std::map<std::string, std::string> by_role(const Settings& given, const std::string& name);
/// The argument `pipeline`, on the chosen device.
Recipe chosen_recipe(const Settings& given);

/// Opens the image of a parameter, and tells its notices. With `steps`, it must be run with them, and used
/// for nothing else.
OpenedImage open_input(const Value& image, const ReadOptions& reading, Console& console,
                       const Pipeline& steps = {});

/// What `info` says of an image without looking at its voxels.
std::vector<std::pair<std::string, std::string>> header_fields(const ImageInfo& info);

void reply_with(const Table& table, Console& console);

}  // namespace voxscope

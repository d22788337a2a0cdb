#include "app/library/case_record.h"

#include <isa-l/crc64.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "core/base/paths.h"
#include "core/data/error.h"
#include "core/document/label_names.h"

namespace voxscope {
namespace {

std::uint64_t continued(std::uint64_t sum, std::string_view bytes) {
  return crc64_ecma_refl(sum, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

}  // namespace

std::string checksum_of(const std::vector<std::filesystem::path>& files, const Context& context) {
  std::string chunk(std::size_t{1} << 17, '\0');
  // The files' own order may be that of a folder, which differs between copies.
  std::uint64_t total = 0;
  for (const std::filesystem::path& path : files) {
    std::ifstream file(path, std::ios::binary);
    std::uint64_t sum = 0;
    while (file.read(chunk.data(), std::ssize(chunk)).gcount() > 0) {
      context.check_stop();
      sum = continued(sum, std::string_view(chunk).substr(0, file.gcount()));
    }
    total += sum;
  }
  return text("{:016x}", total);
}

std::string checksum_of_text(std::string_view words) {
  return text("{:016x}", continued(0, words));
}

std::vector<std::filesystem::path> files_of(const ImageFile& image, const std::filesystem::path& path) {
  std::vector<std::filesystem::path> files = image.files;
  if (const auto table = label_table_beside(path)) files.push_back(*table);
  return files;
}

std::string name_in_folder(const BatchPlan& plan, const std::filesystem::path& output) {
  return absolute_name(output).lexically_relative(absolute_name(plan.folder));
}

std::filesystem::path hidden_file(const BatchPlan& plan, const std::filesystem::path& output,
                                  const std::string& ending) {
  return plan.folder / ".voxscope" / (checksum_of_text(name_in_folder(plan, output)) + ending);
}

std::filesystem::path case_file(const BatchPlan& plan, const Case& one, const std::string& ending) {
  return hidden_file(plan, one.outputs.front(), ending);
}

std::optional<Json> read_record(const BatchPlan& plan, const Case& one) {
  Json record = Json::parse(std::ifstream(case_file(plan, one, ".json")), nullptr, false);
  const bool whole = record.is_object() && record.contains("made_from") && record.contains("files");
  return whole ? std::optional(std::move(record)) : std::nullopt;
}

std::optional<Json> read_record(const BatchPlan& plan, const Case& one, const CaseResult& result) {
  std::optional<Json> record = result.status == CaseStatus::failed ? std::nullopt : read_record(plan, one);
  return record && record->at("made_from") == result.made_from ? record : std::nullopt;
}

// It is not synchronised: after a power cut, a damaged record only means that its case is not trusted.
void write_record(const std::filesystem::path& path, const Json& record) {
  if (!(std::ofstream(path) << record.dump(-1, ' ', false, Json::error_handler_t::replace) << std::flush))
    fail(ErrorCode::system, "{} cannot be written; check that its disk has room", path.string());
}

}  // namespace voxscope

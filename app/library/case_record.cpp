#include "app/library/case_record.h"

#include <isa-l/crc64.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "core/base/paths.h"
#include "core/data/error.h"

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

std::filesystem::path case_file(const BatchPlan& plan, const Case& one, const std::string& ending) {
  const std::string name = absolute_name(one.outputs.front()).lexically_relative(absolute_name(plan.folder));
  return plan.folder / ".voxscope" / (checksum_of_text(name) + ending);
}

std::optional<Json> read_record(const BatchPlan& plan, const Case& one) {
  Json record = Json::parse(std::ifstream(case_file(plan, one, ".json")), nullptr, false);
  const bool whole = record.is_object() && record.contains("made_from") && record.contains("roles");
  return whole ? std::optional(std::move(record)) : std::nullopt;
}

// It is not synchronised: after a power cut, a damaged record only means that its case is not trusted.
void write_record(const BatchPlan& plan, const Case& one, const Json& record) {
  const std::filesystem::path path = case_file(plan, one, ".json");
  if (!(std::ofstream(path) << record.dump(-1, ' ', false, Json::error_handler_t::replace) << std::flush))
    fail(ErrorCode::system, "{} cannot be written; check that its disk has room", path.string());
}

}  // namespace voxscope

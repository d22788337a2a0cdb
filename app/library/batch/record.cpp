#include "app/library/batch/record.h"

#include <isa-l/crc64.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "core/base/paths.h"
#include "core/data/error.h"
#include "core/io/label_tables/label_names.h"

namespace voxscope {

// Codes are stored by name, since a later release may have more.
static void to_json(Json& json, const Notice& notice) {
  json = {notice.kind().name, notice.text};
}

static void from_json(const Json& json, Notice& notice) {
  const auto kind = std::ranges::find(notice_kinds(), json.at(0).get<std::string>(), &NoticeKind::name);
  if (kind == notice_kinds().end()) throw Json::other_error::create(501, "unknown code", &json);
  notice = {static_cast<NoticeCode>(kind - notice_kinds().begin()), json.at(1)};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RoleRecord, kind, input_grid, grid, input_mm3, voxel_mm3, notices, result,
                                   tables)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseMeasure, name, value, slack)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseRecord, made_from, files, roles, measures, has_empty_labels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CohortRecord, checksum, cases)

namespace {

template <class Record>
std::optional<Record> read(const std::filesystem::path& path) {
  std::ifstream file(path);
  try {
    return file ? std::optional(Json::parse(file).get<Record>()) : std::nullopt;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

// It is not synchronised: after a power cut, a damaged record only means that its outputs are not trusted.
void write(const std::filesystem::path& path, const Json& record) {
  if (!(std::ofstream(path) << record.dump(-1, ' ', false, Json::error_handler_t::replace) << std::flush))
    fail(ErrorCode::system, "{} cannot be written; check that its disk has room", path.string());
}

std::uint64_t continued(std::uint64_t sum, std::string_view bytes) {
  return crc64_ecma_refl(sum, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

}  // namespace

std::string checksum_of(const std::vector<std::filesystem::path>& files, const Context& context) {
  std::string chunk(std::size_t{1} << 17, '\0');
  // By name, which orders slices. A folder's own order differs between copies.
  std::uint64_t sum = 0;
  for (const std::filesystem::path& path : std::set(files.begin(), files.end())) {
    std::ifstream file(path, std::ios::binary);
    while (file.read(chunk.data(), std::ssize(chunk)).gcount() > 0) {
      context.check_stop();
      sum = continued(sum, std::string_view(chunk).substr(0, file.gcount()));
    }
  }
  return text("{:016x}", sum);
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
  return absolute_name(output).lexically_relative(absolute_name(plan.request.folder));
}

std::filesystem::path hidden_file(const BatchPlan& plan, const std::filesystem::path& output,
                                  const std::string& ending) {
  return plan.request.folder / ".voxscope" / (checksum_of_text(name_in_folder(plan, output)) + ending);
}

std::filesystem::path case_file(const BatchPlan& plan, const CaseFiles& one, const std::string& ending) {
  return hidden_file(plan, one.outputs.front(), ending);
}

std::optional<CaseRecord> read_record(const BatchPlan& plan, const CaseFiles& one) {
  return read<CaseRecord>(case_file(plan, one, ".json"));
}

std::optional<CohortRecord> read_record(const BatchPlan& plan, const std::filesystem::path& output) {
  return read<CohortRecord>(hidden_file(plan, output, ".json"));
}

void write_record(const BatchPlan& plan, const CaseFiles& one, const CaseRecord& record) {
  write(case_file(plan, one, ".json"), record);
}

void write_record(const BatchPlan& plan, const std::filesystem::path& output, const CohortRecord& record) {
  write(hidden_file(plan, output, ".json"), record);
}

CaseState state_of(const BatchPlan& plan, std::size_t index, CaseResult result) {
  if (result.status == CaseStatus::failed) return {std::move(result)};
  std::optional<CaseRecord> record = read_record(plan, plan.cases[index]);
  if (record && record->made_from == result.made_from) return {std::move(result), std::move(*record)};
  return {{.status = CaseStatus::failed, .error = "another batch has replaced its outputs since"}};
}

}  // namespace voxscope

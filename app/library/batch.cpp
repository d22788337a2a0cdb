#include "app/library/batch.h"

#include <algorithm>
#include <future>
#include <mutex>
#include <nlohmann/json.hpp>
#include <ranges>
#include <shared_mutex>

#include "app/library/batch_summary.h"
#include "app/library/case_record.h"
#include "app/library/open.h"
#include "core/data/error.h"

namespace voxscope {
namespace {

// The first few cases vote, so that an empty mask or a flat scan among them decides nothing.
Kind kind_of_role(const Batch& batch, std::size_t role, const Context& context) {
  constexpr std::size_t most_tried = 20;
  const ReadOptions reading = role == 0 ? batch.reading : ReadOptions{.axes = batch.reading.axes};
  int lead_of_labels = 0;
  bool unsure = false;
  for (const Case& one : batch.plan.cases | std::views::take(most_tried)) {
    try {
      const ImageInfo info = open_image(one.inputs[role], reading, context).source->info();
      unsure |= !info.kind_certain;
      if (info.kind_certain) lead_of_labels += info.kind == Kind::labels ? 1 : -1;
    } catch (const Error&) {
      // That case will fail by itself.
      context.check_stop();
    }
    if (std::abs(lead_of_labels) == 2) break;
  }
  if (lead_of_labels != 0) return lead_of_labels > 0 ? Kind::labels : Kind::image;
  const std::string& name = batch.plan.roles[role];
  fail(ErrorCode::missing_argument,
       "the column {} could be labels or intensities, since its first files {}; say which with {} or {}",
       name, unsure ? "fit both" : "disagree or cannot be read", option("kind", name + "=labels"),
       option("kind", name + "=image"));
}

void require_role(const BatchPlan& plan, const std::string& role, const std::string& use) {
  if (!std::ranges::contains(plan.roles, role))
    fail(ErrorCode::bad_argument, "{} {:?}, which is no column of the table; use {}", use, role,
         either(plan.roles));
}

// A case holds its input, a step's result and slabs, and inputs may take only half of the limit.
bool is_small(const Batch& batch, const Case& one, const Context& share) {
  try {
    double bytes = 0;
    for (const std::filesystem::path& input : one.inputs)
      bytes += batch.plan.index->open(input, batch.reading, share).header.byte_size();
    return 8 * bytes + 4.0 * slab_bytes <= static_cast<double>(share.memory_limit());
  } catch (const Error&) {
    return true;
  }
}

}  // namespace

std::string name(CaseStatus status) {
  return std::array{"done", "skipped", "failed"}.at(std::to_underlying(status));
}

std::vector<std::string> prepare(Batch& batch, const Context& context) {
  BatchPlan& plan = batch.plan;
  const bool has_roles = !plan.roles.front().empty();
  std::vector<Pipeline*> pipelines{&batch.recipe.steps};
  for (Follower& follower : batch.recipe.followers) pipelines.push_back(&follower.steps);
  std::vector<std::string> warnings = plan.warnings;
  std::string facts;
  for (Pipeline* steps : pipelines) {
    warnings.append_range(open_arguments(*steps, context, has_roles));
    // A file counts by its content, so that a study may be moved.
    Pipeline described = *steps;
    std::map<std::string*, std::vector<std::filesystem::path>> files;
    for (std::string* path : paths_in(described)) files[path] = {*path};
    for (ImageArgument* image : image_arguments(described)) {
      if (image->role().empty()) {
        files[&image->path] = files_of(open_file(image->path, image->read, context), image->path);
      } else {
        require_role(plan, image->role(), "a step names");
        files.erase(&image->path);
      }
    }
    for (const auto& [path, parts] : files) *path = '/' + checksum_of(parts, context);
    plan.files.reads(*steps);
    facts += to_text(to_json(described, {}));
  }
  batch.steps_checksum = checksum_of_text(facts);
  for (const Case& one : plan.cases) {
    for (const std::filesystem::path& input : one.inputs) plan.files.reads(input);
  }
  for (const Case& one : plan.cases) {
    for (const std::filesystem::path& output : one.outputs) plan.files.writes(output);
  }

  for (const auto& [role, kind] : batch.kinds) require_role(plan, role, "a kind is given for");
  if (batch.reading.kind) batch.kinds.emplace(plan.roles.front(), *batch.reading.kind);
  for (std::size_t role = 0; role < plan.roles.size() && has_roles; ++role) {
    if (!batch.kinds.contains(plan.roles[role]))
      batch.kinds[plan.roles[role]] = kind_of_role(batch, role, context);
  }
  // Only now, so that all shards agree.
  if (!batch.shard.empty()) plan.cases = shard_of(plan.cases, batch.shard);
  plan_cohort_files(batch);
  std::error_code error;
  create_directories(plan.folder / ".voxscope", error);
  if (error)
    fail(ErrorCode::system, "the folder {} cannot be made: {}", plan.folder.string(), error.message());
  return warnings;
}

std::vector<CaseResult> run_batch(const Batch& batch,
                                  const std::function<void(const Case&, const CaseResult&)>& on_result,
                                  const Context& context) {
  const std::vector<Case>& cases = batch.plan.cases;
  std::vector<CaseResult> results(cases.size());
  const int lanes = std::ssize(cases) < 2 * Index{context.threads()} ? 1 : context.threads();
  std::atomic<std::size_t> next = 0;
  std::mutex reporting;
  // Small cases share the machine, and a large one has it to itself.
  std::shared_mutex machine;
  const auto run_one = [&](const Case& one, const Context& share) {
    if (lanes > 1 && is_small(batch, one, share)) {
      const std::shared_lock beside_others(machine);
      return run_case(batch, one, share);
    }
    const std::scoped_lock alone(machine);
    return run_case(batch, one, lanes > 1 ? context.silent() : context);
  };
  const auto work = [&] {
    const Context share{.stop = context.stop,
                        .resources = make_resources({std::max<Index>(1, context.memory_limit() / lanes), 1})};
    for (std::size_t i = 0; (i = next++) < cases.size();) {
      results[i] = run_one(cases[i], share);
      const std::scoped_lock lock(reporting);
      if (on_result) on_result(cases[i], results[i]);
    }
  };
  std::vector<std::future<void>> others;
  for (int lane = 1; lane < lanes; ++lane) others.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& lane : others) lane.get();
  for (auto result = results.begin(); const Case& one : cases) {
    if (result->status != CaseStatus::failed && !read_record(batch.plan, one, *result))
      *result = {.status = CaseStatus::failed, .error = "another batch has replaced its outputs since"};
    ++result;
  }
  return results;
}

}  // namespace voxscope

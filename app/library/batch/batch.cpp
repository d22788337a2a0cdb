#include <algorithm>
#include <future>
#include <mutex>
#include <shared_mutex>

#include "app/library/batch/cohort_files.h"
#include "app/library/batch/record.h"

namespace voxscope {
namespace {

std::vector<CaseFiles> shard_of(const std::vector<CaseFiles>& cases, const std::string& shard) {
  const std::vector<std::string_view> parts = split(shard, '/');
  const double count = parts.size() == 2 ? parse_number(parts[1]).value_or(0) : 0;
  const double number = parts.size() == 2 ? parse_number(parts[0]).value_or(-1) : -1;
  if (!Range::counting(1, 1e9).contains(count) || !Range::counting(0, count).contains(number))
    fail(ErrorCode::bad_argument, "shard is {}; use I/N with I from 1 to N, such as 3/10", shard);
  const auto step = static_cast<std::size_t>(count);
  std::vector<CaseFiles> mine;
  for (std::size_t i = (static_cast<std::size_t>(number) + step - 1) % step; i < cases.size(); i += step)
    mine.push_back(cases[i]);
  return mine;
}

void plan_files(BatchPlan& plan) {
  for (const std::filesystem::path& file : {plan.request.table, plan.request.recipe_file}) {
    if (!file.empty()) plan.files.reads(file);
  }
  plan.files.reads(plan.steps);
  for (const CaseFiles& one : plan.cases) {
    for (const std::filesystem::path& input : one.inputs) plan.files.reads(input);
    for (const auto& [role, transform] : one.transforms) plan.files.reads(transform);
  }
  for (const CaseFiles& one : plan.cases) {
    for (const std::filesystem::path& output : one.outputs) plan.files.writes(output);
  }
}

// A case holds its input, a step's result and slabs, and inputs may take only half of the limit.
bool is_small(const BatchPlan& plan, const CaseFiles& one, const Context& share) {
  try {
    double bytes = 0;
    for (std::size_t role = 0; role < one.inputs.size(); ++role)
      bytes += open_file(one.inputs[role], plan.reading_of(role), share, plan.index.get()).header.byte_size();
    return 8 * bytes + 4.0 * slab_bytes <= static_cast<double>(share.memory_limit());
  } catch (const Error&) {
    return true;
  }
}

}  // namespace

std::string name(CaseStatus status) {
  return std::array{"done", "skipped", "failed"}.at(std::to_underlying(status));
}

Batch::Batch(BatchRequest request, const Context& context) {
  BatchPlan plan{std::move(request)};
  list_cases(plan, context);
  fit_steps(plan, context);
  plan_files(plan);
  // Only now, so that all shards agree.
  if (!plan.request.shard.empty()) plan.cases = shard_of(plan.cases, plan.request.shard);
  plan_cohort_files(plan);
  std::error_code error;
  create_directories(plan.request.folder / ".voxscope", error);
  if (error)
    fail(ErrorCode::system, "the folder {} cannot be made: {}", plan.request.folder.string(),
         error.message());
  plan_ = std::make_shared<BatchPlan>(std::move(plan));
}

const Notices& Batch::notices() const {
  return plan_->notices;
}

std::size_t Batch::size() const {
  return plan_->cases.size();
}

std::vector<CaseResult> Batch::run(const std::function<void(std::size_t, const CaseResult&)>& on_result,
                                   const Context& context) const {
  const std::vector<CaseFiles>& cases = plan_->cases;
  std::vector<CaseResult> results(cases.size());
  const int lanes = std::ssize(cases) < 2 * Index{context.threads()} ? 1 : context.threads();
  std::atomic<std::size_t> next = 0;
  std::mutex reporting;
  // Small cases share the machine, and a large one has it to itself.
  std::shared_mutex machine;
  const auto run_one = [&](std::size_t index, const Context& share) {
    if (lanes > 1 && is_small(*plan_, cases[index], share)) {
      const std::shared_lock beside_others(machine);
      return run_case(index, share);
    }
    const std::scoped_lock alone(machine);
    return run_case(index, lanes > 1 ? context.silent() : context);
  };
  const auto work = [&] {
    const Context share{.stop = context.stop,
                        .resources = make_resources({std::max<Index>(1, context.memory_limit() / lanes), 1})};
    for (std::size_t i = 0; (i = next++) < cases.size();) {
      results[i] = run_one(i, share);
      const std::scoped_lock lock(reporting);
      if (on_result) on_result(i, results[i]);
    }
  };
  std::vector<std::future<void>> others;
  for (int lane = 1; lane < lanes; ++lane) others.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& lane : others) lane.get();
  return results;
}

}  // namespace voxscope

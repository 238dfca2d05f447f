#include "actors/job/job_handle.hpp"

#include "actors/job/files.hpp"
#include "base/crypto.hpp"
#include "base/os/sockets.hpp"
#include "base/text/utf8.hpp"

namespace deskhand {
namespace {

constexpr size_t max_title_bytes = 1000;

Result<std::shared_ptr<const os::Spool>> make_spool(const Call& call, const JobOrder& order,
                                                    const std::string& path) {
  const bool is_listed = !order.title.empty();
  os::Fd file = TRY(is_listed ? os::open_private(path) : os::memory_file());
  const uint64_t most =
      is_listed ? static_cast<uint64_t>(call.settings().jobs.max_spool_bytes) : order.most_output_bytes;
  return std::make_shared<const os::Spool>(
      TRY(os::Spool::create(std::move(file), most, order.program.input_kind != os::Program::Input::fixed)));
}

/// The job starts only once its record is in the journal, so no running job is ever unknown.
void record_and_adopt(Post post, AdoptJob job) {
  if (!job.is_listed) return post.send(std::move(job));
  storage::Changes changes = {{storage::Table::jobs, job.record.id, json::to_text(job.record)}};
  post.send(Write{std::move(changes), Sync::logged,
                  Reply<>([post, job = std::move(job)](const Result<>& recorded) mutable {
                    if (!recorded) return job.reply(std::unexpected(recorded.error()));
                    post.send(std::move(job));
                  })});
}

}  // namespace

std::string new_job_id() {
  return crypto::random_hex(6);
}

Task<JobHandle> JobHandle::start(Call& call, JobOrder order) {
  if (os::inspect(order.program.folder).value_or(os::FileInfo{}).kind != os::Kind::directory) {
    co_return fail(codes::invalid, "{} is not a directory.", order.program.folder);
  }
  const bool is_listed = !order.title.empty();
  JobHandle job;
  job.record_ = {order.id,
                 text::abridge(call.redactor()->apply(order.title), max_title_bytes),
                 order.program.folder,
                 call.request->caller.conversation(),
                 epoch_ms(),
                 order.program.input_kind == os::Program::Input::terminal,
                 order.errors_apart};
  job.record_.agent = order.agent;
  if (is_listed && order.cover != Cover::none) CO_TRY(co_await call.coverage.cover_job(job.record_));
  if (order.cover == Cover::required && call.coverage.has_gap())
    co_return fail(codes::too_large, "Nothing ran. {}", call.coverage.warning());
  const JobPaths paths(call.context.home, job.record_.id);
  const auto launch = [&]() -> Result<os::Fd> {
    job.output_ = TRY(make_spool(call, order, paths.output));
    if (order.errors_apart) job.errors_ = TRY(make_spool(call, order, paths.errors));
    order.program.may_linger = order.program.may_linger && is_listed;
    return call.context.programs->launch(
        call, std::move(order.program),
        {job.output_.get(), job.errors_.get(), is_listed ? paths.socket : "", std::move(order.streams)},
        order.confinement);
  };
  auto keeper = launch();
  Result<bool> adopted;
  if (keeper) {
    AdoptJob message{job.record_, job.output_, std::make_shared<os::Fd>(std::move(*keeper)), is_listed};
    adopted = co_await call.await<bool>([&](Reply<bool> reply) {
      message.reply = std::move(reply);
      record_and_adopt(call.context.post, std::move(message));
    });
  } else {
    adopted = std::unexpected(keeper.error());
  }
  job.was_admitted_ = adopted.value_or(false);
  call.job_folder = job.record_.folder;
  if (adopted) {
    call.coverage.follow(job.record_, job.output_);
    co_return job;
  }
  paths.remove();
  co_return std::unexpected(adopted.error());
}

Task<JobHandle> JobHandle::find(Call& call, std::string id) {
  auto records = CO_TRY(co_await call.ask(ListJobs{id}));
  if (id.empty() || records.empty() || !call.request->caller.may_see_job_of(records[0].conversation)) {
    co_return fail(
        codes::job_not_found,
        "There is no job \"{}\"; it may have been dropped as old. List the jobs to see those kept.",
        text::abridge(id, 100));
  }
  call.job_folder = records[0].folder;
  call.context.policy->learn_dotenv({call.job_folder});
  JobHandle job = CO_TRY(open(call.context.home, std::move(records[0])));
  call.coverage.follow(job.record_, job.output_);
  co_return job;
}

Result<JobHandle> JobHandle::open(const Home& home, storage::JobRecord record) {
  const JobPaths paths(home, record.id);
  JobHandle job;
  job.output_ = std::make_shared<os::Spool>(TRY(os::open_file(paths.output)).fd);
  if (record.has_errors_apart) job.errors_ = std::make_shared<os::Spool>(TRY(os::open_file(paths.errors)).fd);
  job.record_ = std::move(record);
  return job;
}

os::SpoolHeader JobHandle::state() const {
  os::SpoolHeader header = output_->header();
  if (was_admitted_ && header.status == os::JobStatus::queued)
    header.status = os::JobStatus::running;  // or about to be
  return header;
}

Task<> JobHandle::await(Call& call, AwaitJob condition) const {
  condition.id = record_.id;
  const Result<> woken = co_await call.wait(std::move(condition));
  co_return call.should_stop() ? Result<>() : woken;
}

Task<> JobHandle::await_end(Call& call, Instant until) const {
  return await(call, {.until = until});
}

Task<> JobHandle::await_program_exit(Call& call, Instant until, uint64_t or_output_past) const {
  return await(call, {.until = until, .output_past = or_output_past, .or_program_exit = true});
}

Task<> JobHandle::await_output(Call& call, Instant until, uint64_t past) const {
  return await(call, {.until = until, .output_past = past});
}

Task<> JobHandle::tell(Call& call, os::Order order, std::string argument) const {
  co_return co_await call.ask(OrderJob{record_.id, order, std::move(argument)});
}

Task<> JobHandle::give_input(Call& call, std::string bytes) const {
  constexpr size_t step = os::max_packet_bytes - 1;
  for (size_t at = 0; at < bytes.size(); at += step)
    CO_TRY(co_await tell(call, os::Order::input, bytes.substr(at, step)));
  co_return {};
}

Task<> JobHandle::cancel(Call& call) const {
  CO_TRY(co_await tell(call, os::Order::cancel));
  co_return co_await call.ask(AwaitJob{record_.id, call.deadline});
}

}  // namespace deskhand

#include <spdlog/spdlog.h>

#include "actors/actor.hpp"
#include "actors/job/files.hpp"
#include "base/os/sockets.hpp"

namespace deskhand {
namespace {

using storage::JobRecord;

constexpr size_t max_queued = 512;

/// All jobs: it finds them again after a restart, lets them start in a fair order, and drops old ones.
class JobTable {
 public:
  JobTable(Self<JobTableActor>& self, Context& context) : self_(self), context_(context) {}

  void start() {
    auto records = context_.database().all<JobRecord>(storage::Table::jobs);
    if (!records) return spdlog::error("cannot read the jobs: {}", records.error().message);
    std::ranges::sort(*records, {}, &JobRecord::created_ms);
    for (JobRecord& record : *records) recover(std::move(record));
    std::ranges::sort(ended_, {}, [&](const std::string& id) { return jobs_.at(id).ended_ms; });
    // The gateway died between making these and recording them; their jobs never started.
    for (const os::Entry& entry : os::list_folder(context_.home.jobs())) {
      const std::string id = entry.name.substr(0, entry.name.find('.'));
      if (!jobs_.contains(id)) JobPaths(context_.home, id).remove();
    }
    wake();
  }

  void on(AdoptJob& job) {
    if (job.is_listed && queue_.size() >= max_queued) {
      forget(job.record.id);
      return job.reply(fail(codes::queue_full,
                            "{} jobs are waiting to start. Stop some with shell_stop, or wait.", max_queued));
    }
    const Entry& entry = adopt(job);
    if (job.is_listed) {
      queue_.push_back(job.record.id);
      admit();
      context_.news->tell(Topic::jobs);
    } else {
      self_.send(*entry.actor, OrderJob{job.record.id, os::Order::start});
    }
    job.reply(std::ranges::count(queue_, job.record.id) == 0);
  }

  void on(AwaitJob& waiter) { pass_on(waiter); }
  void on(OrderJob& order) { pass_on(order); }

  void on(const ListJobs& query) {
    std::vector<const Entry*> found;
    const auto [begin, end] =
        query.id.empty() ? std::pair(jobs_.begin(), jobs_.end()) : jobs_.equal_range(query.id);
    for (auto job = begin; job != end; ++job) {
      if (job->second.is_listed) found.push_back(&job->second);
    }
    std::ranges::sort(found, std::greater(), &Entry::number);
    std::vector<JobRecord> records(found.size());
    std::ranges::transform(found, records.begin(), &Entry::record);
    query.reply(std::move(records));
  }

  void on(const JobEnded& ended) {
    const auto found = jobs_.find(ended.id);
    if (found == jobs_.end()) return;
    Entry& job = found->second;
    job.actor = {};
    if (!job.is_listed) {
      jobs_.erase(found);
      return;
    }
    if (std::erase(queue_, ended.id) == 0) running_.erase(running_.find(job.record.conversation));
    // What changes from now on is not the job's.
    for (const std::string& root : job.record.project_roots())
      context_.post.send(SyncProject{{root},
                                     SyncProject::Event::job_ended,
                                     storage::checkpoint_id(job.record.checkpoint),
                                     {.job = ended.id},
                                     {},
                                     ended.was_awaited});
    keep(job, ended.kept_bytes, epoch_ms());
    wake();
    context_.news->tell(Topic::jobs);
  }

  void wake() {
    admit();
    const Settings::Jobs limits = context_.policy->latest()->settings.jobs;
    for (; !ended_.empty(); ended_.pop_front()) {
      const Entry& oldest = jobs_.at(ended_.front());
      const Millis life_left(oldest.ended_ms + (limits.keep_days * 86'400'000) - epoch_ms());
      // The newest stays whatever its size, or its result could never be read.
      const bool is_over = std::cmp_greater(ended_.size(), limits.keep_count) ||
                           (ended_.size() > 1 && std::cmp_greater(kept_bytes_, limits.keep_bytes));
      if (!is_over && life_left.count() > 0) return self_.wake_at(self_.now() + life_left);
      kept_bytes_ -= oldest.kept_bytes;
      forget(ended_.front());
    }
  }

  /// The table starts afresh, and finds the keepers as it does after a crash.
  void lost(const caf::actor_addr&) { self_.quit(caf::exit_reason::unknown); }

 private:
  struct Entry {
    JobRecord record;
    uint64_t number = 0;
    bool is_listed = true;
    /// Null once it has ended.
    Owned<JobActor> actor;
    uint64_t kept_bytes = 0;
    int64_t ended_ms = 0;
  };

  Entry& adopt(const AdoptJob& job) {
    return jobs_[job.record.id] = {
               job.record, ++last_number_, job.is_listed,
               job.keeper ? self_.own(spawn_job(self_.system(), context_, job)) : Owned<JobActor>()};
  }

  void recover(JobRecord record) {
    const JobPaths paths(context_.home, record.id);
    auto file = os::open_private(paths.output);
    if (!file) return spdlog::error("{}", file.error().message);
    AdoptJob job{std::move(record), std::make_shared<os::Spool>(std::move(*file))};
    if (!job.spool->header().has_ended()) {
      if (auto keeper = os::connect_to(paths.socket, os::Framing::packets))
        job.keeper = std::make_shared<os::Fd>(std::move(*keeper));
    }
    Entry& entry = adopt(job);
    if (!job.keeper) {
      const os::SpoolHeader state = settle(*job.spool);
      keep(entry, state.kept_bytes(), state.finished_ms > 0 ? state.finished_ms : entry.record.created_ms);
    } else if (job.spool->header().status == os::JobStatus::queued) {
      queue_.push_back(entry.record.id);
    } else {
      running_.insert(entry.record.conversation);
    }
  }

  /// The conversation with the fewest jobs running goes first, and within it the oldest job.
  void admit() {
    while (!queue_.empty() &&
           std::cmp_less(running_.size(), context_.policy->latest()->settings.jobs.max_concurrent)) {
      const auto next = std::ranges::min_element(queue_, {}, [&](const std::string& id) {
        return running_.count(jobs_.at(id).record.conversation);
      });
      const Entry& job = jobs_.at(*next);
      queue_.erase(next);
      running_.insert(job.record.conversation);
      self_.send(*job.actor, OrderJob{job.record.id, os::Order::start});
    }
  }

  void keep(Entry& job, uint64_t bytes, int64_t ended_ms) {
    job.kept_bytes = bytes;
    job.ended_ms = ended_ms;
    kept_bytes_ += bytes;
    ended_.push_back(job.record.id);
  }

  void forget(const std::string& id) {
    context_.post.send(Write{{{storage::Table::jobs, id, std::nullopt}}});
    cleaner_.post([paths = JobPaths(context_.home, id)] { paths.remove(); });
    jobs_.erase(id);
  }

  /// For a job that has ended there is nothing to wait for or to tell.
  void pass_on(auto& message) {
    const auto job = jobs_.find(message.id);
    if (job == jobs_.end() || !*job->second.actor) return message.reply({});
    self_.send(*job->second.actor, std::move(message));
  }

  Self<JobTableActor>& self_;
  Context& context_;
  std::map<std::string, Entry> jobs_;
  uint64_t last_number_ = 0;
  std::deque<std::string> queue_;
  /// The conversation of each running job.
  std::multiset<std::string> running_;
  /// Oldest first.
  std::deque<std::string> ended_;
  uint64_t kept_bytes_ = 0;
  Workers cleaner_{1};
};

}  // namespace

JobTableActor spawn_job_table(caf::actor_system& system, Context& context) {
  return system.spawn<Actor<JobTable, JobTableActor>>(context);
}

}  // namespace deskhand

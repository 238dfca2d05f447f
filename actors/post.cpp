#include "actors/post.hpp"

#include <caf/scheduler/abstract_coordinator.hpp>

#include "actors/actor.hpp"

namespace deskhand {
namespace {

template <class Handle, class Message>
constexpr bool takes = caf::detail::tl_contains<typename Handle::signatures, caf::reacts_to<Message>>::value;

class ThisThread : public caf::execution_unit {
 public:
  using execution_unit::execution_unit;

  void exec_later(caf::resumable* actor) override { ready_.push_back(actor); }

  /// What is left after a little goes to the scheduler, so that a busy actor cannot keep this thread.
  void run() {
    constexpr size_t most_runs = 16;
    constexpr size_t most_messages = 8;
    for (size_t i = 0; i < ready_.size(); ++i) {
      caf::resumable* actor = ready_[i];
      if (i >= most_runs || actor->resume(this, most_messages) == caf::resumable::resume_later) {
        system().scheduler().enqueue(actor);
      } else {
        intrusive_ptr_release(actor);
      }
    }
  }

 private:
  std::vector<caf::resumable*> ready_;
};

}  // namespace

void Post::run_here(const std::function<void()>& sending) const {
  if (running_here != nullptr) return sending();
  ThisThread unit(&system_);
  running_here = &unit;
  const auto sent = caught([&] { return sending(), Result<>(); });
  unit.run();
  running_here = nullptr;
  if (!sent) throw std::runtime_error(sent.error().message);
}

template <class Message>
void Post::send(Message message) const {
  if constexpr (takes<StoreActor, Message>) {
    send_to<StoreActor>(system_, names::store, std::move(message));
  } else if constexpr (takes<JobTableActor, Message>) {
    send_to<JobTableActor>(system_, names::job_table, std::move(message));
  } else if constexpr (takes<ApprovalDeskActor, Message>) {
    send_to<ApprovalDeskActor>(system_, names::approval_desk, std::move(message));
  } else if constexpr (takes<WorkspaceTableActor, Message>) {
    send_to<WorkspaceTableActor>(system_, names::workspace_table, std::move(message));
  } else if constexpr (takes<RunTableActor, Message>) {
    send_to<RunTableActor>(system_, names::run_table, std::move(message));
  } else if constexpr (takes<ServerTableActor, Message>) {
    send_to<ServerTableActor>(system_, names::server_table, std::move(message));
  } else if constexpr (takes<BrowserActor, Message>) {
    send_to<BrowserActor>(system_, names::browser, std::move(message));
  } else if constexpr (takes<DeviceTableActor, Message>) {
    send_to<DeviceTableActor>(system_, names::device_table, std::move(message));
  } else {
    send_to<SupervisorActor>(system_, names::supervisor, std::move(message));
  }
}

template void Post::send(AddGrant) const;
template void Post::send(AdoptJob) const;
template void Post::send(ApprovalClosed) const;
template void Post::send(AwaitJob) const;
template void Post::send(AwaitRun) const;
template void Post::send(AwaitVisit) const;
template void Post::send(BeginVisit) const;
template void Post::send(DecideApproval) const;
template void Post::send(DescribeServer) const;
template void Post::send(DevToolsCommand) const;
template void Post::send(EndVisit) const;
template void Post::send(ForgetProject) const;
template void Post::send(JobEnded) const;
template void Post::send(ListJobs) const;
template void Post::send(ListProject) const;
template void Post::send(ListRuns) const;
template void Post::send(OrderJob) const;
template void Post::send(PutRun) const;
template void Post::send(ReadBrowserLog) const;
template void Post::send(Relay) const;
template void Post::send(ReviewServers) const;
template void Post::send(RunMoved) const;
template void Post::send(SeekApproval) const;
template void Post::send(ServerRuns) const;
template void Post::send(Submit) const;
template void Post::send(SyncProject) const;
template void Post::send(TakeDevice) const;
template void Post::send(TidyHistory) const;
template void Post::send(WarmProject) const;
template void Post::send(WatchResources) const;
template void Post::send(Write) const;

}  // namespace deskhand

#pragma once

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/replies_to.hpp>
#include <caf/typed_actor.hpp>

#include "actors/messages.hpp"

/// The whole conversation of the program. A message that wants an answer carries a Reply.
namespace deskhand {

/// Every actor also takes Wake, from its own alarm, and Dismiss, on which it ends.
template <class... Messages>
using Takes = caf::typed_actor<caf::reacts_to<Wake>, caf::reacts_to<Dismiss>, caf::reacts_to<Messages>...>;

using SupervisorActor = Takes<Submit,     // a call, for its conversation's session
                              AddGrant>;  // likewise

using SessionActor = Takes<Submit,     // give it the grants and a deadline, and pass it to its family
                           CallEnded,  // forget it
                           AddGrant>;  // hold this until it expires

using FamilyActor = Takes<RunCall>;  // take it down the road, on this family's workers

using StoreActor = Takes<Write,     // journal it now, and commit it with its group
                         Flushed>;  // the worker has synced or committed

using JobTableActor = Takes<AdoptJob,   // a keeper is ready: queue it
                            AwaitJob,   // for the job, if it has not ended
                            OrderJob,   // likewise
                            ListJobs,   // those running and those kept
                            JobEnded>;  // start the next, and drop old ones

using JobActor = Takes<AwaitJob,      // answer on output, exit or time
                       OrderJob,      // tell the keeper
                       KeeperSpoke>;  // look at the spool again

using ApprovalDeskActor = Takes<SeekApproval,     // for the open request, or open one
                                DecideApproval,   // the owner's word, for the request
                                ApprovalClosed>;  // forget it

using ApprovalActor = Takes<SeekApproval,     // spend it, or wait for the decision
                            DecideApproval>;  // confirm or deny

using WorkspaceTableActor = Takes<ListProject,    // for the project's actor, started if need be
                                  WarmProject,    // likewise
                                  SyncProject,    // likewise
                                  ForgetProject,  // likewise
                                  TidyHistory,    // drop old checkpoints
                                  WorkDone>;      // the worker has

using WorkspaceActor = Takes<ListProject,    // the files as they are now
                             WarmProject,    // get ready for the next search
                             SyncProject,    // turn changes into checkpoints
                             ForgetProject,  // drop the baseline
                             WorkDone>;      // the worker has done one of the last two

using RunTableActor = Takes<PutRun,     // store it, and start its agent job
                            RunMoved,   // note it, and pass it on
                            AwaitRun,   // for the agent job, if it has not ended
                            ListRuns>;  // newest first

using AgentJobActor = Takes<AwaitRun,   // answer on news, the end or time; or cancel first
                            RunMoved,   // the driver has got further
                            WorkDone>;  // the driver has returned

using ServerTableActor = Takes<Relay,           // for the server's actor, started if need be
                               DescribeServer,  // likewise
                               WatchResources,  // likewise
                               ReviewServers,   // for each of them
                               ServerRuns>;     // note it

using DownstreamActor = Takes<Relay,             // send it once the server is ready, or go on with it
                              DescribeServer,    // its capabilities and tools
                              WatchResources,    // subscribe
                              ReviewServers,     // stop if the settings have changed
                              ServerSpoke,       // a message or a failure from the channel
                              ClientAnswered,    // for the server's question
                              ClientCancelled>;  // tell the server

using BrowserActor =
    Takes<BeginVisit,       // start Chromium if need be, and give the conversation its own context
          DevToolsCommand,  // pass it on, and answer with the response
          AwaitVisit,       // its tabs, once they have loaded
          ReadBrowserLog,   // what its pages have logged or asked for
          EndVisit,         // close its tabs
          BrowserSpoke>;    // a response, an event, or the end

using DeviceTableActor = Takes<TakeDevice>;  // for the device's actor, started if need be

using DeviceActor = Takes<TakeDevice,    // lend the screen, in turn
                          DeviceFreed>;  // keep it, or lend it on

struct Context;

SupervisorActor spawn_supervisor(caf::actor_system& system, Context& context);
SessionActor spawn_session(caf::actor_system& system, Context& context);
FamilyActor spawn_family(caf::actor_system& system, Context& context, size_t threads);
StoreActor spawn_store(caf::actor_system& system, Context& context);
JobTableActor spawn_job_table(caf::actor_system& system, Context& context);
JobActor spawn_job(caf::actor_system& system, Context& context, const AdoptJob& job);
WorkspaceTableActor spawn_workspace_table(caf::actor_system& system, Context& context);
WorkspaceActor spawn_workspace(caf::actor_system& system, Context& context, const std::string& root);
RunTableActor spawn_run_table(caf::actor_system& system, Context& context);
/// A driver outlives a failure of its actor.
enum class Driver : bool { to_start, running };
AgentJobActor spawn_agent_job(caf::actor_system& system, Context& context, const storage::RunRecord& run,
                              const std::stop_source& cancel, Driver driver);
ServerTableActor spawn_server_table(caf::actor_system& system, Context& context);
DownstreamActor spawn_downstream(caf::actor_system& system, Context& context, const std::string& name);
BrowserActor spawn_browser(caf::actor_system& system, Context& context);
DeviceTableActor spawn_device_table(caf::actor_system& system, Context& context);
ApprovalDeskActor spawn_approval_desk(caf::actor_system& system, Context& context);
ApprovalActor spawn_approval(caf::actor_system& system, Context& context,
                             const storage::ApprovalRecord& record);

}  // namespace deskhand

// Messages never leave the process.
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::AddGrant)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::AdoptJob)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::ApprovalClosed)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::AwaitJob)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::AwaitRun)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::AwaitVisit)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::BeginVisit)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::BrowserSpoke)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::CallEnded)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::ClientAnswered)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::ClientCancelled)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::DecideApproval)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::DescribeServer)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::DevToolsCommand)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::DeviceFreed)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::Dismiss)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::EndVisit)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::Flushed)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::ForgetProject)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::JobEnded)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::KeeperSpoke)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::ListJobs)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::ListProject)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::ListRuns)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::OrderJob)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::PutRun)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::ReadBrowserLog)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::Relay)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::ReviewServers)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::RunCall)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::RunMoved)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::SeekApproval)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::ServerRuns)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::ServerSpoke)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::Submit)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::SyncProject)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::TakeDevice)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::TidyHistory)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::Wake)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::WarmProject)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::WatchResources)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::WorkDone)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(deskhand::Write)

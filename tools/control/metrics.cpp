#include "actors/access/admission.hpp"
#include "actors/job/job_handle.hpp"
#include "actors/road/tally.hpp"
#include "base/os/memory.hpp"
#include "base/version.hpp"
#include "tools/control/approvals.hpp"
#include "tools/control/operations.hpp"

namespace deskhand::tools {
namespace {

/// Prometheus's text format. No label holds anything that a caller wrote.
struct Exposition {
  std::string text;

  void head(std::string_view name, std::string_view type, std::string_view help) {
    text += fmt::format("# HELP {0} {2}\n# TYPE {0} {1}\n", name, type, help);
  }
  void sample(std::string_view name, std::string_view labels, auto value) {
    text += labels.empty() ? fmt::format("{} {}\n", name, value)
                           : fmt::format("{}{{{}}} {}\n", name, labels, value);
  }
  void gauge(std::string_view name, std::string_view help, int64_t value, std::string_view labels = {}) {
    head(name, "gauge", help);
    sample(name, labels, value);
  }
  void describe(json::Fields& fields) { fields.required("text", text); }
};

void add_calls(Exposition& out, const Tally::ByTool& tools) {
  out.head("deskhand_calls_total", "counter", "Calls by MCP clients since the start.");
  for (const auto& [tool, counts] : tools) {
    for (const auto& [outcome, count] : counts.outcomes)
      out.sample("deskhand_calls_total", fmt::format(R"(tool="{}",outcome="{}")", tool, name_of(outcome)),
                 count);
  }
  out.head("deskhand_call_duration_seconds", "histogram", "How long they took, waiting included.");
  for (const auto& [tool, counts] : tools) {
    const std::string label = fmt::format(R"(tool="{}")", tool);
    int64_t total = 0;
    for (const auto& [outcome, count] : counts.outcomes) total += count;
    for (size_t i = 0; i < Tally::bounds_us.size(); ++i) {
      out.sample("deskhand_call_duration_seconds_bucket",
                 fmt::format(R"({},le="{}")", label, static_cast<double>(Tally::bounds_us[i]) / 1e6),
                 counts.within[i]);
    }
    out.sample("deskhand_call_duration_seconds_bucket", label + R"(,le="+Inf")", total);
    out.sample("deskhand_call_duration_seconds_sum", label, static_cast<double>(counts.total_us) / 1e6);
    out.sample("deskhand_call_duration_seconds_count", label, total);
  }
}

struct Metrics {
  static constexpr ToolInfo info{"metrics", Risk::read, Profile::minimal, "What /metrics serves."};

  void describe(json::Fields&) {}

  static Task<Exposition> run(Call& call) {
    Exposition out;
    out.gauge("deskhand_build_info", "The version.", 1, fmt::format(R"(version="{}")", version()));
    add_calls(out, call.context.tally->read());
    std::map<os::JobStatus, int64_t> jobs = {{os::JobStatus::queued, 0}, {os::JobStatus::running, 0}};
    for (const storage::JobRecord& record : CO_TRY(co_await call.ask(ListJobs{}))) {
      if (const auto job = JobHandle::open(call.context.home, record)) ++jobs[job->state().status];
    }
    out.head("deskhand_jobs", "gauge", "Jobs that run, wait or are kept.");
    for (const auto& [status, count] : jobs)
      out.sample("deskhand_jobs", fmt::format(R"(status="{}")", name_of(status)), count);
    out.gauge("deskhand_approvals_pending", "Requests that wait for the owner.",
              std::ranges::count(CO_TRY(co_await approval_requests(call, false)),
                                 storage::ApprovalStatus::pending, &storage::ApprovalRecord::status));
    out.gauge("deskhand_credentials", "The token and the OAuth clients.",
              std::ssize(call.context.admission->credentials->list()));
    out.gauge("deskhand_tunnel_up", "Whether the gateway is public.",
              call.context.tunnel.load()->stage == TunnelState::Stage::up ? 1 : 0);
    out.gauge("deskhand_paused", "Whether all callers are paused.", call.settings().gateway.paused ? 1 : 0);
    out.gauge("process_resident_memory_bytes", "The gateway's resident memory.", os::resident_bytes());
    co_return out;
  }
};

}  // namespace

Tool metrics_operation() {
  return declare<Metrics>();
}

}  // namespace deskhand::tools

#include "actors/agent/confinement.hpp"

#include <re2/re2.h>

#include "base/os/saving.hpp"
#include "config/protected_paths.hpp"

namespace deskhand::agent {
namespace {

using os::Access;

/// By a rule other than the one with this reason.
const os::PathRule* guard_on(const Call& call, std::string_view real, std::string_view except = {}) {
  const auto& guards = call.paths().guards();
  const auto found = std::ranges::find_if(guards, [&](const os::PathRule& guard) {
    return os::is_within(real, guard.path) && guard.why != except;
  });
  return found == guards.end() ? nullptr : &*found;
}

/// Returns the real paths, which are made if absent: the agent could not add them to the home folder.
std::vector<std::string> show_logins(Call& call, const Agent& agent) {
  std::vector<std::string> reals;
  std::vector<os::PathRule> grants;
  for (const std::string& login : login_paths(agent, call.context.home.user, os::own_environment())) {
    std::vector<std::string> links;
    const std::string& real = reals.emplace_back(os::real_path(login, &links).value_or(login));
    if (!os::inspect(real)) {
      if (real.ends_with(".json")) {
        std::ignore = os::create_file(real, "{}\n", os::private_file);
      } else {
        std::ignore = os::make_folders(real, os::private_folder);
      }
    }
    grants.push_back({real, Access::writable});
    for (std::string& link : links) grants.push_back({std::move(link), Access::read_only});
  }
  // Files that a dotfile manager links in. The agent can make such links too, so they open nothing else.
  for (const os::PathRule& guard : call.paths().guards()) {
    if (guard.why == agent.login_rule() && call.settings().security.mode != Mode::strict &&
        guard_on(call, guard.path, guard.why) == nullptr) {
      grants.push_back({guard.path, Access::read_only});
    }
  }
  call.set_paths(call.paths().with(std::move(grants)));
  return reals;
}

/// Strict mode hides most of the home folder, where agents are often installed.
void show_program(Call& call, const std::string& program) {
  constexpr std::string_view packages = "/node_modules/";
  std::vector<std::string> links;
  const std::string real = os::real_path(program, &links).value_or(program);
  const size_t at = real.find(packages);
  links.push_back(at == std::string::npos ? real : real.substr(0, at + packages.size() - 1));
  std::vector<os::PathRule> grants;
  for (std::string& path : links) {
    if (call.paths().rule_for(path).access == Access::hidden && guard_on(call, path) == nullptr)
      grants.push_back({std::move(path), Access::read_only});
  }
  call.set_paths(call.paths().with(std::move(grants)));
}

Result<> add_variables(const Call& call, const Agent& agent, os::Program& program) {
  static const RE2 secret_name(".*(KEY|TOKEN|SECRET|PASSWORD)");
  constexpr size_t shortest_secret = 8;
  const RE2 inherited(agent.inherited);
  program.environment = agent.environment;
  program.environment.emplace("HOME", call.context.home.user);
  for (const auto& [name, value] : os::own_environment()) {
    if (RE2::FullMatch(name, inherited)) program.environment.emplace(name, value);
  }
  for (const auto& [name, value] : program.environment) {
    if (value.size() >= shortest_secret && RE2::FullMatch(name, secret_name))
      program.secrets.push_back({name, value});
  }
  for (const std::string& name : agent.secrets) {
    const auto entry = call.snapshot().vault.find(name);
    if (entry == call.snapshot().vault.end()) {
      return fail(codes::secret_denied,
                  "The secret {0} is not in the vault. The owner can run `deskhand secrets set {0}`.", name);
    }
    program.environment[name] = entry->second.value;
    program.secrets.push_back({name, entry->second.value});
  }
  return {};
}

}  // namespace

Result<> check_can_confine(const Call& call, const storage::RunRecord& run) {
  if (!run.only_reads() || call.settings().security.sandbox == Switch::on) return {};
  return fail(codes::no_sandbox, "With security.sandbox off, nothing could keep this run read-only.");
}

std::string program_of(const Call& call, const Agent& agent) {
  const bool is_path = agent.command.contains('/');
  return os::find_program(
      is_path ? os::absolute(agent.command, call.context.home.user, call.context.home.user) : agent.command,
      call.snapshot().program_environment.at("PATH"));
}

int64_t resting_until(const Context& context, const std::string& id) {
  const auto rest =
      context.database().find<storage::RestRecord>(storage::Table::rests, id).value_or(std::nullopt);
  return rest && rest->until_ms > epoch_ms() ? rest->until_ms : 0;
}

Result<std::string> make_own_folder(const Call& call, std::string_view path) {
  const std::string given = os::absolute(path, "/", call.context.home.user);
  std::string real = os::join(TRY(os::real_path(os::parent_of(given))), os::name_in(given));
  if (const os::PathRule* guard = guard_on(call, real))
    return fail(codes::path_denied, "Autopilot needs {}, but {} is {}.", given, guard->path, guard->why);
  TRY(os::make_folders(real, os::private_folder));
  return real;
}

void open_own_folder(Call& call, const std::string& real) {
  if (guard_on(call, real) == nullptr && call.paths().rule_for(real).access < Access::writable)
    call.set_paths(call.paths().with({{real, Access::writable}}));
}

void confine(Call& call, const Bounds& bounds, const std::vector<std::string>& besides) {
  const std::string& home = call.context.home.user;
  std::vector<os::PathRule> limits = {
      {"/", Access::read_only}, {"/tmp", Access::writable}, {home, Access::read_only}};
  const auto add = [&](const std::string& path, Access access) {
    limits.push_back({os::real_path(path).value_or(path), access, "outside the run's own folder"});
  };
  if (!bounds.writable.empty()) {
    for (const ToolchainFolder& folder : toolchain_folders()) {
      if (folder.is_cache) add(os::join(home, folder.path), Access::writable);
    }
    if (const std::string cache = os::variable("XDG_CACHE_HOME"); cache.starts_with('/'))
      add(cache, Access::writable);
  }
  for (const std::string& path : bounds.read_only) add(path, Access::read_only);
  for (const std::string& path : besides) limits.push_back({path, Access::writable});
  if (!bounds.writable.empty()) limits.push_back({bounds.writable, Access::writable});
  call.set_paths(call.paths().capped(std::move(limits)));
}

Result<JobOrder> agent_order(Call& call, const Agent& agent, const Bounds& bounds) {
  const std::string program = program_of(call, agent);
  if (program.empty()) return fail(codes::not_found, "`{}` is not installed.", agent.command);
  std::vector<std::string> own = show_logins(call, agent);
  for (const std::string& folder : agent.state_folders) {
    for (const std::string& path : with_moved_places(folder, call.context.home.user, os::own_environment()))
      open_own_folder(call, own.emplace_back(TRY(make_own_folder(call, path))));
  }
  show_program(call, program);
  confine(call, bounds, own);
  JobOrder order{
      .program = {.arguments = {program}, .may_linger = false}, .errors_apart = true, .agent = agent.id};
  TRY(add_variables(call, agent, order.program));
  return order;
}

}  // namespace deskhand::agent

#include "actors/job/programs.hpp"

#include "actors/road/call.hpp"
#include "base/os/saving.hpp"
#include "config/protected_paths.hpp"

namespace deskhand {
namespace {

std::unexpected<Error> no_sandbox(const Error& cause) {
  if (cause.code != codes::no_sandbox) return std::unexpected(cause);
  return fail(
      codes::no_sandbox,
      "Nothing ran, because the sandbox cannot start ({}). File tools still work. The owner can fix it: "
      "install bubblewrap, and allow user namespaces (Ubuntu: install Deskhand's .deb, whose AppArmor "
      "profile does, or `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`; "
      "elsewhere: `sudo sysctl user.max_user_namespaces=15000`; Docker: `--security-opt seccomp=unconfined "
      "--security-opt apparmor=unconfined --security-opt systempaths=unconfined`). Or, to run programs with "
      "no protection: `deskhand config set security.sandbox off`.",
      cause.message);
}

os::PathRules with_logins(const Call& call, const std::vector<std::string>& logins) {
  std::vector<os::PathRule> grants;
  const auto grant = [&](const std::string& path) {
    std::vector<std::string> names;
    names.push_back(os::real_path(path, &names).value_or(path));
    for (std::string& name : names) grants.push_back({std::move(name), os::Access::read_only});
  };
  for (const std::string& login : logins) {
    const std::string path = os::absolute(login, "/", call.context.home.user);
    grant(path);
    for (const os::Entry& entry : os::list_folder(os::real_path(path).value_or(path))) {
      if (entry.kind == os::Kind::symlink) grant(os::join(path, entry.name));
    }
  }
  return call.snapshot().paths->with(std::move(grants));
}

}  // namespace

std::string network_of(const Call& call, const std::string& folder) {
  std::string outermost;
  for (const std::string& allowed : call.settings().security.allowed_directories) {
    const std::string real =
        os::real_path(os::absolute(allowed, "/", call.context.home.user)).value_or(allowed);
    if (os::is_within(folder, real) && (outermost.empty() || real.size() < outermost.size()))
      outermost = real;
  }
  return outermost;
}

void Programs::make_toolchain_folders(const Call& call) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(prepared_, call.snapshot().paths) == call.snapshot().paths) return;
  for (const ToolchainFolder& folder : toolchain_folders()) {
    if (folder.program.empty() ||
        !os::find_program(folder.program, call.snapshot().program_environment.at("PATH")).empty()) {
      std::ignore = os::make_folders(os::join(call.context.home.user, folder.path));
    }
  }
}

Result<std::shared_ptr<const os::PrivateNetwork>> Programs::network_for(const Call& call,
                                                                        os::Program& program,
                                                                        const Confinement& confinement) {
  const auto& only_hosts = confinement.only_hosts;
  const std::lock_guard lock(mutex_);
  if (!proxy_) proxy_ = std::make_unique<net::Proxy>();
  proxy_->allow(call.settings().security.allowed_hosts);
  auto& network = networks_[only_hosts ? "by pass alone" : network_of(call, program.folder)];
  if (!network) {
    os::PrivateNetwork made = TRY(os::make_private_network());
    proxy_->serve(std::move(made.proxy_listener), only_hosts.has_value());
    network = std::make_shared<os::PrivateNetwork>(std::move(made));
  }
  std::vector<std::string> granted;
  for (const Grant& grant : call.grants) {
    if (grant.kind == Grant::Kind::host) granted.push_back(grant.subject);
  }
  if (only_hosts) granted = *only_hosts;
  const std::string login = granted.empty() ? "" : fmt::format("grant:{}@", proxy_->pass_for(granted));
  for (const char* name : {"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"}) {
    program.environment[name] = fmt::format("http://{}127.0.0.1:{}", login, os::proxy_port);
  }
  program.environment["no_proxy"] = program.environment["NO_PROXY"] =
      only_hosts ? "" : "localhost,127.0.0.1,::1";
  program.environment["NODE_USE_ENV_PROXY"] = "1";
  return network;
}

Result<os::Fd> Programs::launch(const Call& call, os::Program program, const os::JobFiles& files,
                                const Confinement& confinement) {
  const auto& [logins, wants_apart, is_exempt, only_hosts] = confinement;
  const bool is_apart = wants_apart || !logins.empty();
  const auto& only_folder = call.request->caller.limits->folder;
  if (only_folder && (call.settings().security.sandbox == Switch::off || is_exempt || is_apart)) {
    return fail(codes::command_denied,
                "This client is limited to a folder, so it can run nothing outside the sandbox or with the "
                "owner's logins.");
  }
  program.environment.emplace("HOME", only_folder ? call.context.home.user : call.base_folder());
  program.environment.insert(call.snapshot().program_environment.begin(),
                             call.snapshot().program_environment.end());
  os::Enclosure enclosure;
  if (call.settings().security.sandbox == Switch::on && !is_exempt) {
    make_toolchain_folders(call);
    enclosure.rules = logins.empty() ? call.paths() : with_logins(call, logins);
    if (only_folder)
      enclosure.rules = enclosure.rules->capped(
          folder_caps(*only_folder, call.settings(), call.context.home, os::own_environment()));
    enclosure.is_apart = is_apart;
    // Root's files show another owner in the sandbox, and git would read every one again to see why.
    if (os::own_uid() == 0) program.environment["GIT_CONFIG_PARAMETERS"] = "'core.checkStat=minimal'";
  }
  const bool is_strict = call.settings().security.mode == Mode::strict && !call.context.workspace;
  if (enclosure.rules && (only_hosts || (is_strict && !is_apart))) {
    auto network = network_for(call, program, confinement);
    if (!network) return no_sandbox(network.error());
    enclosure.network = std::move(*network);
  }
  auto keeper = launcher_.launch(program, enclosure, files);
  if (!keeper) return no_sandbox(keeper.error());
  return keeper;
}

}  // namespace deskhand

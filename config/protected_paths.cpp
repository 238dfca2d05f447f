#include "config/protected_paths.hpp"

#include <re2/re2.h>

#include <array>

#include "base/text/spellings.hpp"
#include "base/text/strings.hpp"

namespace deskhand {
namespace {

using os::Access;

// Each list is separated by spaces.
constexpr std::string_view logins =
    "~/.ssh ~/.gnupg ~/.aws ~/.azure ~/.oci ~/.kube ~/.docker ~/.netrc ~/.npmrc ~/.pypirc ~/.pgpass "
    "~/.my.cnf "
    "~/.git-credentials ~/.vault-token ~/.password-store ~/.pki ~/.Xauthority ~/.ICEauthority ~/.localant "
    "~/.ngrok2 ~/.cloudflare-warp ~/cloudflare-warp ~/.config/tunnel-client ~/.cloudflared ~/.terraform.d "
    "~/.s3cfg ~/.boto ~/.cargo/credentials ~/.cargo/credentials.toml "
    "~/.config/gcloud ~/.config/gh ~/.config/hub ~/.config/glab-cli ~/.config/doctl ~/.config/rclone "
    "~/.config/op ~/.config/ngrok ~/.config/sops ~/.config/git/credentials ~/.config/containers/auth.json "
    "~/.local/share/keyrings ~/.local/share/kwalletd ~/.local/share/pki ~/.git-credential-cache "
    "~/.bash_history ~/.zsh_history ~/.local/share/fish/fish_history";
constexpr std::string_view browser_profiles =
    "~/.mozilla ~/.thunderbird ~/.config/mozilla ~/.config/google-chrome ~/.config/google-chrome-beta "
    "~/.config/chromium ~/.config/BraveSoftware ~/.config/microsoft-edge ~/.config/vivaldi ~/.config/opera "
    "~/snap/firefox ~/snap/chromium ~/.var/app";
constexpr std::string_view other_agents_logins = "~/.config/Claude ~/.copilot ~/.config/github-copilot";
constexpr std::string_view system_secrets =
    "/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssl/private";
constexpr std::string_view start_up_files =
    "~/.profile ~/.bashrc ~/.bash_profile ~/.bash_login ~/.bash_logout ~/.bash_aliases ~/.bash_completion "
    "~/.bashrc.d ~/.zshrc ~/.zshenv ~/.zprofile ~/.zlogin ~/.zlogout ~/.oh-my-zsh ~/.cshrc ~/.tcshrc "
    "~/.kshrc "
    "~/.inputrc ~/.pam_environment ~/.xprofile ~/.xinitrc ~/.xsession ~/.xsessionrc ~/.tmux.conf ~/.vimrc "
    "~/.gitconfig ~/.cargo/env ~/.config/git ~/.config/fish ~/.config/autostart ~/.config/systemd "
    "~/.config/environment.d ~/.config/plasma-workspace ~/.local/share/systemd ~/.local/share/applications "
    "~/.local/share/dbus-1 ~/.local/share/bash-completion ~/.local/bin ~/bin "
    "~/.nvm/nvm.sh ~/.nvm/bash_completion ~/.vim ~/.config/nvim ~/.emacs ~/.emacs.d ~/.config/tmux";
constexpr std::string_view login_variables =
    "GNUPGHOME KUBECONFIG GH_CONFIG_DIR DOCKER_CONFIG AWS_SHARED_CREDENTIALS_FILE "
    "GOOGLE_APPLICATION_CREDENTIALS PASSWORD_STORE_DIR LOCALANT_HOME";
constexpr std::string_view start_up_variables = "ZDOTDIR BASH_ENV GIT_CONFIG_GLOBAL";

constexpr std::string_view system_programs = "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /opt /snap /nix";
constexpr std::string_view sockets =
    "/run /var/run /var/lib/docker /var/lib/lxd /var/lib/incus /var/snap/lxd";
constexpr std::string_view toolchains =
    "~/.nvm ~/.volta ~/.bun ~/.deno ~/.cargo ~/.rustup ~/.pyenv ~/.rbenv ~/.asdf ~/.sdkman ~/go ~/.local/bin "
    "~/.local/lib ~/.local/share/uv ~/.local/share/mise ~/.local/share/pnpm ~/.local/share/fnm ~/miniconda3 "
    "~/miniforge3 ~/.gitconfig ~/.config/git";

constexpr auto folders = std::to_array<ToolchainFolder>({
    {"", ".cache"},
    {"", ".local/state", false},
    {"", ".local/share", false},
    {"npm", ".npm"},
    {"npm", ".config/configstore", false},
    {"pnpm", ".local/share/pnpm/store"},
    {"yarn", ".yarn/berry"},
    {"bun", ".bun/install/cache"},
    {"uv", ".local/share/uv", false},
    {"cargo", ".cargo/registry"},
    {"cargo", ".cargo/git"},
    {"go", "go/pkg"},
    {"java", ".gradle/caches"},
    {"java", ".m2/repository"},
    {"dotnet", ".nuget/packages"},
    {"dotnet", ".dotnet", false},
    {"conda", ".conda", false},
});

class Collector {
 public:
  Collector(const Home& home, const os::Environment& environment)
      : policy{home.user}, environment_(environment) {}

  void add(std::vector<os::PathRule>& rules, std::string_view path, Access access, std::string_view why,
           bool liftable = true) const {
    for (std::string& place : with_moved_places(path, policy.home, environment_))
      rules.push_back({std::move(place), access, std::string(why), liftable});
  }

  void add_all(std::vector<os::PathRule>& rules, std::string_view list, Access access, std::string_view why,
               bool liftable = true) const {
    for (const std::string_view path : text::split(list, ' ')) add(rules, path, access, why, liftable);
  }

  std::string_view variable(const std::string& name) const {
    const auto found = environment_.find(name);
    return found == environment_.end() ? std::string_view() : found->second;
  }

  /// Values such as unix:path=/x,guid=1 and /x,123,0 hold a path.
  void guard_named(std::string_view names, Access access, std::string_view why) {
    for (const std::string_view name : text::split(names, ' ')) {
      std::string_view value = variable(std::string(name));
      for (const std::string_view scheme : {"unix://", "unix:path="}) {
        if (value.starts_with(scheme)) value.remove_prefix(scheme.size());
      }
      const std::string_view path = value.substr(0, value.find_first_of(",;:"));
      const bool is_shared = path == "/tmp" || path == "/dev/null" || os::is_within(policy.home, path);
      if (path.starts_with('/') && !is_shared) add(policy.guards, path, access, why);
    }
  }

  os::PathPolicy policy;

 private:
  const os::Environment& environment_;
};

void add_areas(Collector& all, const Settings& settings) {
  auto& areas = all.policy.areas;
  const bool is_strict = settings.security.mode == Mode::strict;
  constexpr std::string_view outside = outside_allowed_directories;
  all.add(areas, "/", is_strict ? Access::read_only : Access::writable, outside);
  all.add_all(areas, system_programs, Access::read_only, "a system folder");
  all.add_all(areas, "/etc /var /boot", Access::system, "a system folder");
  all.add_all(areas, sockets, Access::hidden, "a folder of sockets that run things outside the sandbox");
  all.add(areas, "/etc/resolv.conf", Access::system, "a system file");  // often a link into /run
  all.add(areas, "/run/media", is_strict ? Access::read_only : Access::writable, outside);
  all.add(areas, "/tmp", Access::writable, "");
  all.add(areas, "~", is_strict ? Access::hidden : Access::writable, outside);
  if (is_strict) {
    all.add_all(areas, toolchains, Access::read_only, outside);
    const std::string_view path = settings.shell.path.empty() ? all.variable("PATH") : settings.shell.path;
    for (const std::string_view folder : text::split(path, ':')) {
      if (os::is_within(folder, all.policy.home) && os::name_in(folder) == "bin")
        all.add(areas, folder, Access::read_only, outside);
    }
    for (const ToolchainFolder& folder : folders) {
      if (folder.is_cache) all.add(areas, os::join("~", folder.path), Access::writable, "");
    }
  } else {
    all.add(areas, "/var/tmp", Access::writable, "");
  }
  for (const std::string& folder : settings.security.allowed_directories)
    all.add(areas, folder, Access::writable, "");
}

}  // namespace

bool is_beyond_callers(std::string_view path, const os::PathRules& rules) {
  std::vector<std::string> names;
  const auto real = os::real_path(path, &names);
  if (!path.starts_with('/') || !real) return false;
  names.push_back(*real);
  return std::ranges::none_of(
      names, [&](const std::string& name) { return rules.rule_for(name).access == Access::writable; });
}

std::vector<os::PathRule> bare_caps(const Settings& settings, const Home& home,
                                    const os::Environment& environment, std::string_view why) {
  Collector all(home, environment);
  auto& caps = all.policy.areas;
  all.add_all(caps, "/ /var/tmp", Access::hidden, why);
  all.add_all(caps, "/etc /etc/resolv.conf /var /proc /sys /dev", Access::system, why);
  all.add_all(caps, system_programs, Access::read_only, why);
  all.add_all(caps, toolchains, Access::read_only, why);
  for (const std::string_view folder :
       text::split(settings.shell.path.empty() ? all.variable("PATH") : settings.shell.path, ':')) {
    if (folder.starts_with('/') && os::name_in(folder) == "bin")
      all.add(caps, folder, Access::read_only, why);
  }
  for (os::PathRule cap : std::vector(caps)) {
    cap.path = os::real_path(cap.path).value_or(cap.path);
    if (!os::is_within(home.user, cap.path)) caps.push_back(std::move(cap));
  }
  return std::move(caps);
}

std::vector<os::PathRule> folder_caps(const std::string& folder, const Settings& settings, const Home& home,
                                      const os::Environment& environment) {
  std::vector<os::PathRule> caps = bare_caps(settings, home, environment, outside_allowed_directories);
  for (const ToolchainFolder& each : folders) {
    if (each.is_cache) caps.push_back({os::join(home.user, each.path), Access::writable});
  }
  caps.push_back({folder, Access::writable});
  return caps;
}

std::string trusted_search_path(std::string_view search_path, const os::PathRules& rules) {
  auto trusted = text::split(search_path, ':');
  std::erase_if(trusted, [&](std::string_view folder) { return !is_beyond_callers(folder, rules); });
  return fmt::to_string(fmt::join(trusted, ":"));
}

std::string trusted_program(std::string_view name, std::string_view search_path, const os::PathRules& rules) {
  std::string path = os::find_program(name, trusted_search_path(search_path, rules));
  return is_beyond_callers(path, rules) ? path : "";
}

Result<std::string> pinned_or_trusted(const std::string& pinned, std::string_view setting,
                                      const std::vector<std::string_view>& names, std::string_view install,
                                      std::string_view search_path, const os::PathRules& rules) {
  if (!pinned.empty()) {
    if (os::find_program(pinned.substr(1), "/").empty())
      return fail(codes::not_found, "{} names {}, which is no program.", setting, pinned);
    return pinned;
  }
  std::string other;
  for (const std::string_view name : names) {
    if (std::string path = trusted_program(name, search_path, rules); !path.empty()) return path;
    if (other.empty()) other = os::find_program(name, search_path);
  }
  if (other.empty()) return fail(codes::not_found, "`{}` is not installed. {}", names[0], install);
  return fail(
      codes::path_denied,
      "Callers can change {}, and it would have more rights than they do. Move it to ~/.local/bin{}.", other,
      setting.empty() ? "" : fmt::format(", or trust it with `deskhand config set {} {}`", setting, other));
}

std::set<std::string> path_variables(const Settings& settings) {
  std::set<std::string> names = {"PATH",          "DOCKER_HOST",    "XDG_CONFIG_HOME",
                                 "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"};
  for (const std::string_view list : {login_variables, start_up_variables}) {
    for (const std::string_view name : text::split(list, ' ')) names.emplace(name);
  }
  for (const Agent& agent : known_agents(settings)) {
    for (const std::string& login : agent.logins) {
      if (login.starts_with('$')) names.insert(login.substr(1));
    }
  }
  return names;
}

std::span<const ToolchainFolder> toolchain_folders() {
  return folders;
}

std::vector<std::string> with_moved_places(std::string_view path, const std::string& home,
                                           const os::Environment& environment) {
  std::vector<std::string> places = {os::absolute(path, "/", home)};
  for (const auto& [usual, name] : {std::pair{"~/.config/", "XDG_CONFIG_HOME"},
                                    {"~/.local/share/", "XDG_DATA_HOME"},
                                    {"~/.local/state/", "XDG_STATE_HOME"},
                                    {"~/.cache/", "XDG_CACHE_HOME"}}) {
    const auto moved = environment.find(name);
    if (path.starts_with(usual) && moved != environment.end() && moved->second.starts_with('/'))
      places.push_back(os::join(moved->second, path.substr(std::strlen(usual))));
  }
  return places;
}

std::vector<std::string> login_paths(const Agent& agent, const std::string& home,
                                     const os::Environment& environment) {
  std::vector<std::string> paths;
  for (const std::string& login : agent.logins) {
    if (!login.starts_with('$')) {
      std::ranges::move(with_moved_places(login, home, environment), std::back_inserter(paths));
    } else if (const auto named = environment.find(login.substr(1)); named != environment.end() &&
                                                                     named->second.starts_with('/') &&
                                                                     !os::is_within(home, named->second)) {
      paths.push_back(named->second);
    }
  }
  return paths;
}

os::PathPolicy path_policy(const Settings& settings, const Home& home, const os::Environment& environment,
                           const std::string& own_program) {
  Collector all(home, environment);
  add_areas(all, settings);
  auto& guards = all.policy.guards;
  all.add(guards, home.given_root, Access::hidden, "Deskhand's own folder", false);
  all.add(guards, "~/.deskhand", Access::hidden, "Deskhand's own folder", false);
  all.add_all(guards, "/proc /sys /dev", Access::system, "a system folder", false);
  all.add_all(guards, logins, Access::hidden, "a place for keys and logins");
  all.add_all(guards, system_secrets, Access::hidden, "a place for keys and logins");
  all.add_all(guards, browser_profiles, Access::hidden, "a browser profile");
  all.add_all(guards, other_agents_logins, Access::hidden, "a coding agent's login");
  for (const Agent& agent : known_agents(settings)) {
    for (const std::string& login : login_paths(agent, home.user, environment))
      all.add(guards, login, Access::hidden, agent.login_rule());
  }
  all.guard_named(login_variables, Access::hidden, "a place for keys and logins");
  all.guard_named("XAUTHORITY", Access::hidden, "a place for keys and logins");
  all.guard_named("SSH_AUTH_SOCK XDG_RUNTIME_DIR DOCKER_HOST DBUS_SESSION_BUS_ADDRESS TMUX WAYLAND_DISPLAY",
                  Access::hidden, "a socket that runs things outside the sandbox");
  constexpr std::string_view runs_later = "something that runs later without the owner asking";
  all.add_all(guards, start_up_files, Access::read_only, runs_later);
  all.guard_named(start_up_variables, Access::read_only, runs_later);
  all.add(guards, own_program, Access::read_only, "the deskhand program", false);
  constexpr std::string_view unconfined = "a program that runs outside the sandbox";
  for (const auto& [provider, program] : settings.tunnel.programs) {
    all.add(guards, program, Access::read_only, unconfined);
    // One from npm is also its modules, and the Node beside it.
    constexpr std::string_view modules = "/node_modules";
    const std::string real = os::real_path(program).value_or(program);
    if (!real.contains(modules)) continue;
    all.add(guards, real.substr(0, real.find(modules) + modules.size()), Access::read_only, unconfined);
    all.add(guards, os::parent_of(program), Access::read_only, unconfined);
  }
  if (!settings.adb.program.empty()) all.add(guards, settings.adb.program, Access::read_only, unconfined);
  if (const std::string& program = settings.browser.program; !program.empty())
    all.add(guards, program, Access::read_only, "a program that sees the browser's logins");
  for (const auto& [name, server] : settings.mcp_servers) {
    if (server.sandbox == Switch::on || server.command.empty()) continue;
    static const RE2 script(R"([^-].*\.([cm]?[jt]s|py|sh|rb|jar))");
    if (server.command.contains('/'))
      all.add(guards, os::absolute(server.command, home.user, home.user), Access::read_only, unconfined);
    for (const std::string& word : server.args) {
      if (RE2::FullMatch(word, script))
        all.add(guards, os::absolute(word, os::absolute(server.folder, home.user, home.user), home.user),
                Access::read_only, unconfined);
    }
  }
  const auto add_owners = [&](const std::vector<std::string>& paths, Access access, std::string_view why) {
    for (const std::string& typed : paths) {
      for (const std::string& path : text::spellings_of(typed)) all.add(guards, path, access, why);
    }
  };
  add_owners(settings.security.hidden_paths, Access::hidden, "in security.hiddenPaths");
  add_owners(settings.security.read_only_paths, Access::read_only, "in security.readOnlyPaths");
  return std::move(all.policy);
}

}  // namespace deskhand

#include "base/os/sandbox/layout.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "base/crypto.hpp"
#include "base/os/paths.hpp"
#include "base/os/process.hpp"
#include "base/os/sandbox/namespaces.hpp"
#include "base/os/sandbox/other_names.hpp"
#include "base/os/saving.hpp"
#include "base/text/strings.hpp"

namespace deskhand::os {
namespace {

/// Every program must be able to make files here, so these are never read-only. A hidden /tmp is replaced by
/// an empty one.
bool is_temporary(std::string_view folder) {
  return folder == "/tmp" || folder == "/var/tmp";
}

bool holds_desktop_sockets(const Entry& entry) {
  static const RE2 names(
      R"(\.(X11|ICE|XIM|font)-unix|ssh-[[:alnum:]]{10,12}|tmux-\d+|(u?screens)|dbus-[[:alnum:]]{8,10}|)"
      R"(runtime-\w+|emacs\d+|nvim\.\w+|zellij-\d+|vscode-(ipc|git|ssh)-.*\.sock|kitty-\d+)");
  return RE2::FullMatch(entry.name, names);
}

/// npm needs its registry settings, but not its logins.
std::string without_logins(std::string_view npmrc) {
  static const RE2 harmless(
      R"(\s*((@[\w.-]+:)?registry|prefix|cache|cafile|strict-ssl|save-\w+|ignore-scripts|fund|audit)\s*=[^@]*)");
  std::string kept;
  for (const std::string_view line : text::split(npmrc, '\n')) {
    if (RE2::FullMatch({line.data(), line.size()}, harmless)) kept.append(line).append("\n");
  }
  return kept;
}

class Builder {
 public:
  Builder(const PathRules& rules, int first_fd, bool is_apart)
      : rules_(rules), first_fd_(first_fd), is_apart_(is_apart) {}

  Result<Layout> build() {
    // A socket folder that appears after a job has started could not be covered.
    std::ignore = make_folders(fmt::format("/tmp/tmux-{}", own_uid()), private_folder);
    add({"--bind", "/proc", "/proc", "--dev", "/dev", "--tmpfs", "/dev/shm"});
    if (is_apart_) add({"--dev-bind-try", "/dev/bus/usb", "/dev/bus/usb"});
    add({"--remount-ro", "/dev"});
    TRY(fill_skeleton("/"));
    for (const PathRule& link : other_names_of_protected_files(rules_, layout_.witnesses)) {
      layout_.witnesses.add(link.path);
      if (link.access == Access::hidden) {
        cover(link.path, Kind::file);
      } else {
        add_by_fd("--ro-bind-fd", TRY(open_handle(link.path)).fd, link.path);
      }
    }
    if (own_uid() == 0) {
      const std::string entry = fmt::format("root:x:{0}:{0}::{1}:/bin/bash\n", root_stand_in, rules_.home());
      TRY(stand_in("/etc/passwd", entry + read_trusted("/etc/passwd").value_or("")));
      TRY(stand_in("/etc/group",
                   fmt::format("root:x:{}:\n", root_stand_in) + read_trusted("/etc/group").value_or("")));
    }
    constexpr size_t most_bubblewrap_arguments = 8900;
    if (layout_.arguments.size() > most_bubblewrap_arguments) {
      return fail(codes::io,
                  "Nothing ran: the sandbox can show about 2,900 entries directly in {} and beside protected "
                  "files, and there are more. Move some into a folder.",
                  rules_.home());
    }
    layout_.signature = crypto::digest({layout_.signature});
    return std::move(layout_);
  }

 private:
  Access access(std::string_view path) const { return rules_.rule_for(path).access; }

  void add(std::initializer_list<std::string_view> arguments) {
    for (const std::string_view argument : arguments) {
      layout_.arguments.emplace_back(argument);
      layout_.signature.append(argument).push_back('\0');
    }
  }

  void add_by_fd(std::string_view option, Fd fd, const std::string& path) {
    add({option, std::to_string(first_fd_ + layout_.fds.size()), path});
    layout_.fds.push_back(std::move(fd));
  }

  Result<> stand_in(const std::string& path, const std::string& content) {
    add_by_fd("--ro-bind-data", TRY(memory_file(content)), path);
    layout_.signature += content;
    return {};
  }

  /// The entries of `folder` that lead to something with other access than its own.
  std::set<std::string> entries_that_differ(const std::string& folder) const {
    std::set<std::string> names;
    for (const PathRule* rule : rules_.below(folder)) {
      std::string_view rest = relative_to(rule->path, folder);
      if (access(rule->path) != access(folder)) names.emplace(text::take_until(rest, '/'));
    }
    return names;
  }

  bool holds_settings(std::string_view folder) const {
    return is_within(folder, rules_.home()) && relative_to(folder, rules_.home()).starts_with('.');
  }

  bool needs_skeleton(const std::string& folder, const std::set<std::string>& names) const {
    if (access(folder) == Access::hidden || folder == rules_.home()) return true;
    if (access(folder) == Access::system || is_temporary(folder)) return false;

    return std::ranges::any_of(rules_.below(folder), [&](const PathRule* rule) {
      std::string_view rest = relative_to(rule->path, folder);
      const std::string name(text::take_until(rest, '/'));
      const Access inner = access(rule->path);
      if (!names.contains(name) || inner > access(folder) ||
          (access(folder) != Access::writable && inner != Access::hidden)) {
        return false;
      }
      return holds_settings(folder) ||
             inspect(join(folder, name)).value_or(FileInfo{}).kind != Kind::directory;
    });
  }

  Result<> fill_skeleton(const std::string& folder) {
    layout_.witnesses.add(folder);
    std::set<std::string> names = entries_that_differ(folder);
    if (folder == "/") names.insert("tmp");
    if (access(folder) != Access::hidden) {
      for (Entry& entry : list_folder(folder)) names.insert(std::move(entry.name));
    }
    for (const std::string& name : names) {
      const std::string path = join(folder, name);
      if (path != "/proc" && path != "/dev") TRY(place(path, true));
    }
    if (folder == rules_.home()) TRY(add_npm_settings());
    if (folder != "/tmp") add({"--remount-ro", folder});
    return {};
  }

  Result<> add_npm_settings() {
    const std::string path = join(rules_.home(), ".npmrc");
    layout_.witnesses.add(path);
    if (inspect(path).value_or(FileInfo{}).kind != Kind::file || access(path) != Access::hidden) return {};
    const std::string kept = without_logins(read_trusted(path).value_or(""));
    return kept.empty() ? Result<>() : stand_in(path, kept);
  }

  void cover(const std::string& path, Kind kind) {
    if (kind == Kind::directory) {
      add({"--tmpfs", path, "--remount-ro", path});
    } else if (kind != Kind::symlink) {
      add({"--ro-bind", "/dev/null", path});
    }
  }

  /// In a skeleton, what is not placed is absent; elsewhere it shows through from the parent.
  Result<> place(const std::string& path, bool in_skeleton) {
    auto handle = open_handle(path);
    if (!handle) return {};
    const FileInfo info = handle->info;
    layout_.signature += fmt::format("{}:{}", info.id.device, info.id.inode);
    const auto names = info.kind == Kind::directory ? entries_that_differ(path) : std::set<std::string>();
    if (info.kind == Kind::symlink) {
      if (in_skeleton) add({"--symlink", link_target(path), path});
    } else if ((access(path) == Access::hidden && names.empty() && path != rules_.home() && path != "/tmp") ||
               (info.kind == Kind::other && !(is_apart_ && rules_.rule_for(path).path == path))) {
      if (!in_skeleton) cover(path, info.kind);
      // In a project, git would record an absent file as deleted.
      const std::string_view folder = parent_of(path);
      if (in_skeleton && info.kind == Kind::file && access(folder) != Access::hidden &&
          folder != rules_.home() && !holds_settings(folder)) {
        add({"--perms", "0000"});
        add_by_fd("--file", TRY(memory_file()), path);
      }
    } else if (info.kind == Kind::directory && needs_skeleton(path, names)) {
      add({"--tmpfs", path});
      return fill_skeleton(path);
    } else {
      add_by_fd(access(path) == Access::writable ? "--bind-fd" : "--ro-bind-fd", std::move(handle->fd), path);
      return place_within(path, names);
    }
    return {};
  }

  Result<> place_within(const std::string& folder, const std::set<std::string>& names) {
    if (!names.empty() || is_temporary(folder)) layout_.witnesses.add(folder);
    for (const std::string& name : names) TRY(place(join(folder, name), false));
    if (!is_temporary(folder)) return {};
    for (const Entry& entry : list_folder(folder)) {
      if (!holds_desktop_sockets(entry) || names.contains(entry.name)) continue;
      layout_.signature += std::to_string(inspect(join(folder, entry.name)).value_or(FileInfo{}).id.inode);
      cover(join(folder, entry.name), entry.kind);
    }
    return {};
  }

  const PathRules& rules_;
  int first_fd_;
  bool is_apart_;
  Layout layout_;
};

}  // namespace

Result<Layout> lay_out(const PathRules& rules, int first_fd, bool is_apart) {
  return Builder(rules, first_fd, is_apart).build();
}

}  // namespace deskhand::os

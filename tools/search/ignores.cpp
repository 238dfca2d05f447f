#include "tools/search/ignores.hpp"

#include <re2/re2.h>

#include "base/text/encoding.hpp"
#include "base/text/strings.hpp"

namespace deskhand::tools {
namespace {

constexpr size_t max_file_bytes = 4 << 20;

/// Empty if it is absent or hidden.
std::string read_small(const Call& call, const std::string& path) {
  const std::string real = os::real_path(path).value_or(path);
  const auto file = os::open_file(real);
  if (!file || call.paths().rule_for(real).access < os::Access::read_only) return {};
  std::string bytes = os::read_at(file->fd.get(), 0, std::min(file->info.size, max_file_bytes)).value_or("");
  const text::Encoding encoding = text::marked_encoding(bytes);
  return text::decode(std::move(bytes), encoding).value_or("");
}

/// A linked worktree's `.git` is a file that leads to the main one.
std::string git_folder(const Call& call, const std::string& top) {
  const std::string usual = os::join(top, ".git");
  const std::string pointer = read_small(call, usual);
  constexpr std::string_view start = "gitdir: ";
  if (!pointer.starts_with(start)) return usual;
  const std::string own = os::absolute(text::trim(std::string_view(pointer).substr(start.size())), top, "");
  return os::absolute(text::trim(read_small(call, os::join(own, "commondir"))), own, "");
}

std::string global_ignore_file(const Call& call, const std::string& git) {
  static const RE2 setting(R"re((?im)^\s*excludesfile\s*=\s*"?([^"\r\n]*[^"\s]))re");
  const std::string& home = call.context.home.user;
  const std::string moved = os::variable("XDG_CONFIG_HOME");
  const std::string settings = moved.empty() ? os::join(home, ".config") : moved;
  std::string path = os::join(settings, "git/ignore");
  for (const std::string& file :
       {os::join(settings, "git/config"), os::join(home, ".gitconfig"), os::join(git, "config")}) {
    RE2::PartialMatch(read_small(call, file), setting, &path);
  }
  return os::absolute(path, home, home);
}

}  // namespace

std::optional<std::string> repository_of(std::string folder) {
  for (; !os::inspect(os::join(folder, ".git")); folder.resize(os::parent_of(folder).size())) {
    if (folder == "/") return std::nullopt;
  }
  return folder;
}

Ignores::Chain Ignores::with_file(const Call& call, Chain outer, const std::string& folder,
                                  const std::string& file) {
  auto added = std::make_shared<Ignores>();
  const std::string content = read_small(call, file);
  for (std::string_view line : text::split(content, '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    while (line.ends_with(' ') && !line.ends_with("\\ ")) line.remove_suffix(1);
    if (line.starts_with('#')) continue;
    const bool is_exception = line.starts_with('!');
    if (is_exception) line.remove_prefix(1);
    const bool only_folders = line.ends_with('/');
    if (only_folders) line.remove_suffix(1);
    if (!line.empty() && line != "/") added->rules_.push_back({Wildcard(line), is_exception, only_folders});
  }
  if (added->rules_.empty()) return outer;
  added->outer_ = std::move(outer);
  added->folder_ = folder;
  return added;
}

Ignores::Chain Ignores::within(const Call& call, Chain outer, const std::string& folder, bool is_repository,
                               bool has_ignore_file) {
  if (is_repository) {
    const std::string git = git_folder(call, folder);
    outer = with_file(call, with_file(call, nullptr, folder, global_ignore_file(call, git)), folder,
                      os::join(git, "info/exclude"));
  }
  return has_ignore_file ? with_file(call, std::move(outer), folder, os::join(folder, ".gitignore")) : outer;
}

Ignores::Chain Ignores::above(const Call& call, const std::string& folder) {
  const auto top = repository_of(folder);
  if (!top) return nullptr;
  Chain chain;
  std::string at = *top;
  for (std::string_view rest = os::relative_to(folder, *top); !rest.empty();
       at = os::join(at, text::take_until(rest, '/'))) {
    chain = within(call, std::move(chain), at, at == *top, true);
  }
  return chain;
}

bool Ignores::ignores(std::string_view real, std::string_view name, bool is_folder) const {
  const std::string_view path = os::relative_to(real, folder_);
  for (auto rule = rules_.rbegin(); rule != rules_.rend(); ++rule) {
    if ((is_folder || !rule->only_folders) && rule->wildcard.matches(path, name)) return !rule->is_exception;
  }
  return outer_ && outer_->ignores(real, name, is_folder);
}

}  // namespace deskhand::tools

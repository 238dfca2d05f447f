#include "tools/search/ignores.hpp"

#include <re2/re2.h>

#include "base/text/encoding.hpp"
#include "base/text/strings.hpp"
#include "tools/search/tracked.hpp"

namespace deskhand::tools {
namespace {

constexpr size_t max_file_bytes = 4 << 20;
constexpr size_t max_index_bytes = 1 << 28;

/// Empty if it is absent or hidden.
std::string read_visible(const Call& call, const std::string& path, size_t most) {
  const std::string real = os::real_path(path).value_or(path);
  const auto file = os::open_file(real);
  if (!file || call.paths().rule_for(real).access < os::Access::read_only) return {};
  return os::read_at(file->fd.get(), 0, std::min(file->info.size, most)).value_or("");
}

std::string read_small(const Call& call, const std::string& path) {
  std::string bytes = read_visible(call, path, max_file_bytes);
  const text::Encoding encoding = text::marked_encoding(bytes);
  return text::decode(std::move(bytes), encoding).value_or("");
}

/// A linked worktree's `.git` is a file that leads to the main one.
std::string own_git_folder(const Call& call, const std::string& top) {
  const std::string usual = os::join(top, ".git");
  const std::string pointer = read_small(call, usual);
  constexpr std::string_view start = "gitdir: ";
  if (!pointer.starts_with(start)) return usual;
  return os::absolute(text::trim(std::string_view(pointer).substr(start.size())), top, "");
}

std::string git_folder(const Call& call, const std::string& top) {
  const std::string own = own_git_folder(call, top);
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
    const size_t open = line.rfind('[');
    const bool is_broken = open != std::string_view::npos && !line.substr(open).contains(']') &&
                           !line.substr(0, open).ends_with('\\');
    if (line.empty() || line == "/" || is_broken) continue;
    added->rules_.push_back({Wildcard(line, Wildcard::Unit::byte), is_exception, only_folders});
  }
  if (added->rules_.empty()) return outer;
  added->index_ = outer ? outer->index_ : nullptr;
  added->outer_ = std::move(outer);
  added->folder_ = folder;
  return added;
}

Ignores::Chain Ignores::within(const Call& call, Chain outer, const std::string& folder, bool is_repository,
                               bool has_ignore_file) {
  if (is_repository) {
    const std::string git = git_folder(call, folder);
    auto top = std::make_shared<Ignores>();
    top->index_ = std::make_shared<Index>(folder);
    outer = with_file(call, with_file(call, std::move(top), folder, global_ignore_file(call, git)), folder,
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

bool Ignores::is_tracked(const Call& call, std::string_view real, bool is_folder) const {
  if (!index_) return false;
  std::call_once(index_->loaded, [&] {
    const bool is_sha256 =
        read_small(call, os::join(git_folder(call, index_->top), "config")).contains("objectformat = sha256");
    index_->paths = paths_in_index(
        read_visible(call, os::join(own_git_folder(call, index_->top), "index"), max_index_bytes),
        is_sha256 ? 32 : 20);
  });
  const std::string path = fmt::format("{}{}", os::relative_to(real, index_->top), is_folder ? "/" : "");
  const auto next = std::ranges::lower_bound(index_->paths, path);
  return next != index_->paths.end() && (is_folder ? next->starts_with(path) : *next == path);
}

bool Ignores::ignores(std::string_view real, std::string_view name, bool is_folder) const {
  const std::string_view path = os::relative_to(real, folder_);
  for (auto rule = rules_.rbegin(); rule != rules_.rend(); ++rule) {
    if ((is_folder || !rule->only_folders) && rule->wildcard.matches(path, name)) return !rule->is_exception;
  }
  return outer_ && outer_->ignores(real, name, is_folder);
}

}  // namespace deskhand::tools

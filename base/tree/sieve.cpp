#include "base/tree/sieve.hpp"

#include <re2/re2.h>

#include <mutex>
#include <ranges>

#include "base/os/paths.hpp"
#include "base/os/process.hpp"
#include "base/text/encoding.hpp"
#include "base/text/strings.hpp"
#include "base/tree/project.hpp"
#include "base/tree/tracked.hpp"
#include "base/tree/wildcard.hpp"

namespace deskhand::tree {
namespace {

constexpr size_t max_file_bytes = 4 << 20;
constexpr size_t max_index_bytes = 1 << 28;

/// A file that is absent or hidden reads as empty.
struct Reader {
  const os::PathRules& paths;
  os::Witnesses* sources = nullptr;

  std::string bytes(const std::string& path, size_t most) const {
    if (sources != nullptr) sources->add(path);
    const std::string real = os::real_path(path).value_or(path);
    const auto file = os::open_file(real);
    if (!file || paths.rule_for(real).access < os::Access::read_only) return {};
    return os::read_at(file->fd.get(), 0, std::min(file->info.size, most)).value_or("");
  }

  std::string text(const std::string& path) const {
    std::string content = bytes(path, max_file_bytes);
    const text::Encoding encoding = text::marked_encoding(content);
    return text::decode(std::move(content), encoding).value_or("");
  }
};

/// A linked worktree's `.git` is a file that leads to the main one.
std::string own_git_folder(const Reader& reader, const std::string& top) {
  std::string usual = os::join(top, ".git");
  const std::string pointer = reader.text(usual);
  constexpr std::string_view start = "gitdir: ";
  if (!pointer.starts_with(start)) return usual;
  return os::absolute(text::trim(std::string_view(pointer).substr(start.size())), top, "");
}

std::string global_ignore_file(const Reader& reader, const std::string& local_config) {
  static const RE2 setting(R"re((?im)^\s*excludesfile\s*=\s*"?([^"\r\n]*[^"\s]))re");
  const std::string& home = reader.paths.home();
  const std::string moved = os::variable("XDG_CONFIG_HOME");
  const std::string settings = moved.empty() ? os::join(home, ".config") : moved;
  std::string path = os::join(settings, "git/ignore");
  for (const std::string& config : {reader.text(os::join(settings, "git/config")),
                                    reader.text(os::join(home, ".gitconfig")), local_config}) {
    RE2::PartialMatch(config, setting, &path);
  }
  return os::absolute(path, home, home);
}

}  // namespace

struct Sieve::Rules {
  struct Rule {
    Wildcard wildcard;
    bool is_exception;
    bool only_folders;
  };

  std::shared_ptr<const Rules> outer;
  std::string folder;
  std::vector<Rule> rules;

  bool ignore(std::string_view real, std::string_view name, bool is_folder) const {
    const std::string_view path = os::relative_to(real, folder);
    for (auto rule = rules.rbegin(); rule != rules.rend(); ++rule) {
      if ((is_folder || !rule->only_folders) && rule->wildcard.matches(path, name))
        return !rule->is_exception;
    }
    return outer && outer->ignore(real, name, is_folder);
  }
};

/// git's index, read when first needed.
struct Sieve::Index {
  Index(std::string folder, std::string index_file, size_t bytes_of_hash)
      : top(std::move(folder)), file(std::move(index_file)), hash_bytes(bytes_of_hash) {
    witness.add(file);
  }

  std::string top;
  std::string file;
  size_t hash_bytes;
  os::Witnesses witness;
  std::once_flag loaded;
  std::vector<std::string> paths;
};

Sieve Sieve::without_ignores(const os::PathRules& paths) {
  Sieve sieve(paths);
  sieve.uses_ignores_ = false;
  return sieve;
}

Sieve Sieve::at(const os::PathRules& paths, const std::string& folder) {
  Sieve sieve(paths);
  auto top = repository_of(folder);
  if (!top) top = marked_project_of(folder, paths.home());
  std::string at = top.value_or(folder);
  for (std::string_view rest = os::relative_to(folder, at); !rest.empty();
       at = os::join(at, text::take_until(rest, '/'))) {
    if (os::inspect(os::join(at, ".git"))) sieve.enter_repository(at, nullptr);
    sieve.add_rules(at, Reader{paths}.text(os::join(at, ".gitignore")));
  }
  return sieve.below(false);
}

void Sieve::add_rules(const std::string& folder, const std::string& content) {
  Rules added{rules_, folder};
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
    added.rules.push_back({Wildcard(line, Wildcard::Unit::byte), is_exception, only_folders});
  }
  if (!added.rules.empty()) rules_ = std::make_shared<Rules>(std::move(added));
}

void Sieve::enter_repository(const std::string& top, os::Witnesses* sources) {
  const std::string own = own_git_folder({*paths_}, top);
  const Reader reader{*paths_, sources};
  const std::string git = os::absolute(text::trim(Reader{*paths_}.text(os::join(own, "commondir"))), own, "");
  const std::string config = reader.text(os::join(git, "config"));
  is_repository_ = true;
  rules_ = nullptr;
  index_ = std::make_shared<Index>(top, os::join(own, "index"),
                                   config.contains("objectformat = sha256") ? 32 : 20);
  add_rules(top, reader.text(global_ignore_file(reader, config)));
  add_rules(top, reader.text(os::join(git, "info/exclude")));
}

void Sieve::enter(const std::string& folder, const std::vector<os::Entry>& entries, os::Witnesses* sources) {
  may_have_path_rules_ = may_have_path_rules_ && !paths_->below(folder).empty();
  if (!uses_ignores_) return;
  if (std::ranges::count(entries, ".git", &os::Entry::name) > 0) enter_repository(folder, sources);
  const auto own = std::ranges::find(entries, ".gitignore", &os::Entry::name);
  if (own == entries.end()) return;
  const std::string path = os::join(folder, own->name);
  // A write under another name raises no event here.
  const bool is_shared = sources != nullptr && (own->kind == os::Kind::symlink ||
                                                os::inspect(path).value_or(os::FileInfo{}).has_other_names());
  add_rules(folder, Reader{*paths_, is_shared ? sources : nullptr}.text(path));
}

void Sieve::enter_as(const Sieve& earlier) {
  rules_ = earlier.rules_;
  may_have_path_rules_ = earlier.may_have_path_rules_;
  is_repository_ = earlier.is_repository_;
  if (is_repository_) index_ = earlier.index_;
}

bool Sieve::has_stale_index() const {
  return is_repository_ && index_->witness.changed();
}

void Sieve::renew_index() {
  index_ = std::make_shared<Index>(index_->top, index_->file, index_->hash_bytes);
}

Sieve Sieve::below(bool matches_rule) const {
  Sieve inner = *this;
  inner.is_ignored_ = matches_rule;
  inner.is_repository_ = false;
  return inner;
}

Sieve::Verdict Sieve::judge(std::string_view real, const os::Entry& entry) const {
  if (may_have_path_rules_ && paths_->rule_for(real).access < os::Access::read_only)
    return {Standing::hidden};
  const bool is_folder = entry.kind == os::Kind::directory;
  if (!is_ignored_ && (!rules_ || !rules_->ignore(real, entry.name, is_folder))) return {Standing::listed};
  return {is_tracked(real, is_folder) ? Standing::listed : Standing::ignored, true};
}

bool Sieve::is_tracked(std::string_view real, bool is_folder) const {
  if (!index_) return false;
  std::call_once(index_->loaded, [&] {
    index_->paths = paths_in_index(Reader{*paths_}.bytes(index_->file, max_index_bytes), index_->hash_bytes);
  });
  const std::string path = fmt::format("{}{}", os::relative_to(real, index_->top), is_folder ? "/" : "");
  const auto next = std::ranges::lower_bound(index_->paths, path);
  return next != index_->paths.end() && (is_folder ? next->starts_with(path) : *next == path);
}

}  // namespace deskhand::tree

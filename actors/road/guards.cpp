#include "actors/road/guards.hpp"

#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "config/command_screen.hpp"

namespace deskhand {
namespace {

using os::Access;

Result<> check_rule(const Call& call, const os::PathRule& rule, const std::string& subject,
                    const std::string& real, Access needed) {
  if (rule.access >= needed) return {};
  const std::string lift =
      rule.liftable && !call.context.workspace
          ? fmt::format("To ask the owner: approval_request with path {}{}.", json::quote(real),
                        needed == Access::writable ? " and write true" : "")
          : "No grant lifts this rule.";
  return fail(codes::path_denied, "{} is {}, because {} is {}. {}", subject,
              rule.access == Access::read_only ? "read-only" : "hidden",
              rule.path == real || rule.path == "/" || rule.path == call.context.home.user ? "it" : rule.path,
              rule.why, lift);
}

/// The one existing path that looks like a missing one. It is checked like any other.
Result<std::optional<std::string>> look_alike(const Call& call, const std::string& missing) {
  if (os::inspect(missing)) return missing;
  const auto folder = TRY(look_alike(call, std::string(os::parent_of(missing))));
  if (!folder || call.paths().rule_for(*folder).access < Access::read_only) return std::nullopt;
  const std::string_view name = os::name_in(missing);
  if (os::inspect(os::join(*folder, name))) return os::join(*folder, name);
  const std::string key = text::look_alike_key(name);
  std::vector<std::string> found;
  for (const os::Entry& entry : os::list_folder(*folder)) {
    if (text::look_alike_key(entry.name) == key) found.push_back(os::join(*folder, entry.name));
  }
  if (found.size() > 1) {
    return fail(codes::not_found, "{} does not exist, and several names look like it: {}. Pass one exactly.",
                missing, text::make_visible(fmt::to_string(fmt::join(found, ", "))));
  }
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

Result<> resolve(Call& call, Path& path, Access needed, bool must_exist, Clearance& clearance) {
  if (path.text.empty()) return fail(codes::invalid, "A path must not be empty.");
  const auto& workspace = call.context.workspace;
  path.real =
      TRY(workspace ? resolve_in_workspace(path.text, workspace->root)
                    : os::real_path(os::absolute(path.text, call.base_folder(), call.context.home.user)));
  TRY(check_access(call, path.real, needed));
  auto info = os::inspect(path.real);
  if (!info && must_exist) {
    const int cause = errno;
    const auto other = workspace || cause != ENOENT ? std::nullopt : TRY(look_alike(call, path.real));
    if (!other) return os::fail_errno("find", path.real, cause);
    path.real = TRY(os::real_path(*other));
    TRY(check_access(call, path.real, needed));
    call.notes.push_back(fmt::format("Nothing has exactly that name; this is its look-alike, {}", *other));
    info = os::inspect(path.real);
  }
  const os::FileInfo file = info.value_or(os::FileInfo{});
  if (const auto guard = call.paths().guard_of_other_name(file)) {
    TRY(check_rule(call, *guard, path.real + ", a hard link,", guard->path, needed));
  }
  clearance.paths.push_back(path.real);
  if (needed == Access::writable) {
    clearance.turns.insert(file.has_other_names() ? fmt::format("{}:{}", file.id.device, file.id.inode)
                                                  : path.real);
    // A folder is named for a program to work in; what is new may become a tree.
    if (file.kind != os::Kind::directory) clearance.targets.emplace(path.real, !info);
  }
  return {};
}

Result<> resolve_entry(const Call& call, Path& path, Clearance& clearance) {
  std::string given = os::absolute(path.text, call.base_folder(), call.context.home.user);
  given.erase(given.find_last_not_of('/') + 1);
  const std::string_view name = os::name_in(given);
  if (path.text.empty() || name.empty() || name == "." || name == ".." || name.contains('\0')) {
    return fail(codes::invalid, "{} must end in the name of a file or directory.", json::quote(path.text));
  }
  path.real = os::join(TRY(os::real_path(os::parent_of(given))), name);
  TRY(check_access(call, path.real, Access::writable));
  // Moving or replacing it would carry that path away from its rule, or bring another under it.
  const auto& rules = *call.snapshot().paths;
  const auto below = rules.below(path.real);
  if (!below.empty() || rules.rule_for(path.real).path == path.real) {
    return fail(
        codes::path_denied,
        "{} cannot be moved, removed or replaced, because a path rule names {}. Act on what is in it.",
        path.real, below.empty() ? "it" : below[0]->path);
  }
  clearance.paths.push_back(path.real);
  clearance.turns.insert(path.real);
  clearance.targets[path.real] = true;
  return {};
}

bool has_grant(const Call& call, Grant::Kind kind, std::string_view subject) {
  return std::ranges::count(call.grants, Grant{kind, std::string(subject)}) > 0;
}

Result<> check_secrets(const Call& call, const SecretNames& names, const std::string& command) {
  for (const SecretName& name : names) {
    const auto entry = call.snapshot().vault.find(name.text);
    const auto covers = [&](const std::string& start) {
      return start == "*" || command_starts_with(command, start);
    };
    if (entry == call.snapshot().vault.end() || std::ranges::none_of(entry->second.released_to, covers)) {
      return fail(
          codes::secret_denied,
          "The secret {0} is not in the vault, or not released to this command. The owner can run `deskhand "
          "secrets "
          "release {0} 'FIRST WORDS'`; the command must then be one plain command that starts with them.",
          text::abridge(name.text, 100));
    }
  }
  return {};
}

/// A command's words may name the project that it works in, whose .env values must not come back.
void note_named_paths(const Call& call, const std::vector<std::string>& words, Clearance& clearance) {
  constexpr size_t most_words = 64;
  if (clearance.paths.empty()) clearance.paths.push_back(call.default_folder());
  std::string folder = clearance.paths[0];
  for (size_t i = 0; i < std::min(words.size(), most_words); ++i) {
    const std::string path = os::absolute(words[i], folder, call.context.home.user);
    if (!os::inspect(path)) continue;
    const std::string real = os::real_path(path).value_or("/");
    if (call.paths().rule_for(real).access >= Access::read_only) clearance.paths.push_back(real);
    const bool is_entered =
        i > 0 && (words[i - 1] == "cd" || words[i - 1] == "pushd" || words[i - 1] == "-C");
    if (!is_entered || os::inspect(real).value_or(os::FileInfo{}).kind != os::Kind::directory) continue;
    clearance.entered_folders.push_back(real);
    if (words[i - 1] != "-C") folder = real;
  }
}

Result<> check_command(const Call& call, const std::string& command, Clearance& clearance) {
  const auto& security = call.settings().security;
  const Screening screening = TRY(screen_command(command, security.blocked_command_tokens));
  const bool is_granted = has_grant(call, Grant::Kind::command, command);
  if (!screening.blocked.empty() && !is_granted) {
    return fail(codes::command_denied,
                "`{}` is in security.blockedCommandTokens. To ask the owner: approval_request with this "
                "exact command.",
                screening.blocked);
  }
  TRY(call.redactor()->check_no_new_marks("", command));
  const auto allows = [&](const std::string& start) { return command_starts_with(command, start); };
  if (security.mode == Mode::strict && std::ranges::any_of(security.allowed_commands, allows))
    clearance.risk = Risk::draft;
  clearance.circumstances.is_unbounded = screening.is_unresolved && security.sandbox == Switch::off;
  clearance.circumstances.has_tool_grant = clearance.circumstances.has_tool_grant || is_granted;
  note_named_paths(call, screening.words, clearance);
  return {};
}

}  // namespace

Result<> check_access(const Call& call, const std::string& real, Access needed) {
  return check_rule(call, call.paths().rule_for(real), real, real, needed);
}

Result<> check_command(const Call& call, const std::string& command) {
  Clearance unused;
  return check_command(call, command, unused);
}

Result<Clearance> pass_guards(Call& call, const ToolInfo& tool, const json::Fields& arguments) {
  Clearance clearance{
      tool.risk,
      {.asks_for_grant = tool.asks_owner, .has_tool_grant = has_grant(call, Grant::Kind::tool, tool.name)}};
  for (Path* path : arguments.all<ReadablePath>())
    TRY(resolve(call, *path, Access::read_only, true, clearance));
  for (Path* path : arguments.all<EditablePath>())
    TRY(resolve(call, *path, Access::writable, true, clearance));
  for (Path* path : arguments.all<WritablePath>())
    TRY(resolve(call, *path, Access::writable, false, clearance));
  for (Path* path : arguments.all<EntryPath>()) TRY(resolve_entry(call, *path, clearance));
  for (const ShellCommand* command : arguments.all<ShellCommand>()) {
    TRY(check_command(call, command->text, clearance));
    for (const SecretNames* names : arguments.all<SecretNames>())
      TRY(check_secrets(call, *names, command->text));
  }
  return clearance;
}

}  // namespace deskhand

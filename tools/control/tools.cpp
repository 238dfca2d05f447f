#include "actors/road/guards.hpp"
#include "base/text/utf8.hpp"
#include "base/tree/project.hpp"
#include "config/command_screen.hpp"
#include "config/protected_paths.hpp"
#include "tools/control/operations.hpp"
#include "tools/families.hpp"
#include "tools/files/text_file.hpp"

namespace deskhand::tools {
namespace {

constexpr size_t max_instruction_bytes = 24'000;

struct WorkspaceInfo {
  static constexpr ToolInfo info{"workspace_info", Risk::read, Profile::minimal,
                                 "The mode and limits in force, and a project's own instructions (AGENTS.md "
                                 "or CLAUDE.md). Call it before working in a project."};
  std::optional<ReadablePath> path;

  struct Instructions {
    std::string path;
    std::string text;
    void describe(json::Fields& fields) {
      fields.required("path", path);
      fields.required("text", text);
    }
  };

  struct Facts {
    Settings settings;
    std::string home;
    std::string folder;
    std::vector<Instructions> instructions;
    void describe(json::Fields& fields) {
      fields.required("mode", settings.security.mode);
      fields.required("sandbox", settings.security.sandbox);
      fields.required("profile", settings.tools.profile);
      fields.required("home", home);
      fields.required("defaultCwd", folder);
      if (settings.security.mode == Mode::strict) {
        fields.required("allowedDirectories", settings.security.allowed_directories);
        fields.required("allowedHosts", settings.security.allowed_hosts);
      }
      fields.required("maxOutputBytes", settings.security.max_output_bytes);
      fields.required("maxFileSizeBytes", settings.security.max_file_size_bytes);
      fields.required("commandTimeoutMs", settings.security.command_timeout_ms);
      fields.required("replyDeadlineMs", settings.gateway.reply_deadline_ms);
      fields.required("instructions", instructions);
    }
  };

  void describe(json::Fields& fields) { fields.optional("path", path, "In the project."); }

  /// A folder's first instruction file. Its name is the caller's to point anywhere, so the rules apply.
  static std::optional<Instructions> instructions_in(Call& call, const std::string& folder) {
    for (const char* name : {"AGENTS.md", "CLAUDE.md"}) {
      const std::string file = os::join(folder, name);
      if (!os::inspect(file)) continue;
      const auto real = guarded<ReadablePath>(call, file);
      if (!real) continue;
      const auto loaded = TextFile::load(call, *real, {});
      return Instructions{file, loaded ? call.redactor()->apply(loaded->text) : loaded.error().message};
    }
    return std::nullopt;
  }

  Result<Facts> run(Call& call) const {
    Facts facts{call.settings(), call.context.home.user, call.default_folder()};
    std::string folder = path ? path->real : facts.folder;
    if (os::inspect(folder).value_or(os::FileInfo{}).kind != os::Kind::directory)
      folder.resize(os::parent_of(folder).size());
    const std::string top = tree::repository_of(folder).value_or(folder);
    // The innermost matter most, so they get the room; they are shown last.
    for (size_t room = max_instruction_bytes;; folder.resize(os::parent_of(folder).size())) {
      if (auto found = instructions_in(call, folder)) {
        if (found->text.size() > room)
          call.notes.push_back(fmt::format("{} is cut; read it for the rest.", found->path));
        found->text.resize(text::head(found->text, room).size());
        room -= found->text.size();
        facts.instructions.insert(facts.instructions.begin(), std::move(*found));
      }
      if (folder == top) return facts;
    }
  }
};

struct ApprovalRequest {
  static constexpr ToolInfo info{
      .name = "approval_request",
      .risk = Risk::draft,
      .profile = Profile::coding,
      .description =
          "Ask the owner for one exception for this conversation: a path, a host, a command, or the "
          "tool named in action. Repeat the call to wait for the answer.",
      .asks_owner = true};
  std::string action;
  std::string reason;
  std::string path;
  bool write = false;
  std::string host;
  std::string command;
  std::optional<int64_t> claimed_risk;

  struct Granted {
    bool granted = true;
    void describe(json::Fields& fields) { fields.required("granted", granted); }
  };

  void describe(json::Fields& fields) {
    fields.required("action", action, "The tool that needs it.").within(1, 200);
    fields.optional("reason", reason).within(0, 2000);
    fields.optional("path", path, "A file or directory to read.");
    fields.optional("write", write, "And to change.");
    fields.optional("host", host, "To reach in strict mode, as host or host:port.").within(0, 300);
    fields.optional("command", command, "An exact command.").within(0, ShellCommand::max_bytes);
    fields.optional("risk", claimed_risk, "Ignored.");
  }

  struct Wish {
    Grant grant;
    Risk risk;
    std::string words;
  };

  Result<Wish> wish_for_path(const Call& call) const {
    const std::string real =
        TRY(os::real_path(os::absolute(path, call.base_folder(), call.context.home.user)));
    if (const auto& folder = call.request->caller.limits->folder; folder && !os::is_within(real, *folder))
      return fail(codes::path_denied, "This client is limited to {}, and no grant lifts that.", *folder);
    const os::Access access = write ? os::Access::writable : os::Access::read_only;
    const os::PathRule& rule = call.snapshot().paths->rule_for(real);
    if (call.snapshot().paths->with({{real, access}}).rule_for(real).access < access) {
      return fail(codes::path_denied, "{} cannot be granted: it is {}, and no grant lifts that.", real,
                  rule.why);
    }
    const bool is_protected = rule.access < access && rule.why != outside_allowed_directories;
    return Wish{{write ? Grant::Kind::write_path : Grant::Kind::read_path, real},
                is_protected ? Risk::destroy : (write ? Risk::execute : Risk::change),
                fmt::format("{} {}{}", write ? "read and change" : "read", real,
                            rule.access < access ? ", which is " + rule.why : "")};
  }

  Result<Wish> wish(const Call& call) const {
    if (std::ranges::count(std::array{path.empty(), host.empty(), command.empty()}, false) > 1) {
      return fail(codes::invalid, "Ask for one of path, host and command at a time.");
    }
    if (!path.empty()) return wish_for_path(call);
    if (!host.empty()) {
      if (!is_host_pattern(host) || host.starts_with('*'))
        return fail(codes::invalid, "\"host\" must be one host or host:port, such as example.com.");
      return Wish{{Grant::Kind::host, host}, Risk::execute, "connect to " + host};
    }
    if (!command.empty()) {
      TRY(screen_command(command, {}));
      return Wish{{Grant::Kind::command, command}, Risk::execute, "run, in any directory:\n$ " + command};
    }
    const ToolInfo& tool =
        TRY(call.context.catalog.callable(action, call.request->caller, call.settings()))->info;
    if (tool.risk == Risk::destroy || tool.asks_owner)
      return fail(codes::invalid, "No grant covers {}. Call it, and the owner is asked each time.", action);
    return Wish{{Grant::Kind::tool, action},
                tool.risk,
                fmt::format("use {} with any arguments, without asking", action)};
  }

  std::string summary_of(const Wish& wanted) const {
    return fmt::format("The caller's reason: {}\nLet this conversation {}", json::quote(reason),
                       wanted.words);
  }

  Result<Review> review(const Call& call) const {
    const Wish wanted = TRY(wish(call));
    return Review{summary_of(wanted), wanted.risk};
  }

  Result<Granted> run(const Call& call) const {
    const Wish wanted = TRY(wish(call));
    // A link swapped in since the owner looked must not move the grant.
    if (summary_of(wanted) != call.approved_summary)
      return fail(codes::conflict, "What this would grant has changed. Ask again.");
    call.context.post.send(AddGrant{call.request->caller.conversation(), wanted.grant});
    return Granted{};
  }
};

}  // namespace

Family control_family() {
  Family family{"control",
                2,
                {declare<WorkspaceInfo>(), declare<ApprovalRequest>(), doctor_tool()},
                {doctor_tool(), metrics_operation(), localant_operation()},
                Reach::by_path_rules};
  std::ranges::copy(panel_tools(), std::back_inserter(family.tools));
  for (const auto& more : {gateway_operations(), settings_operations(), approval_operations(),
                           client_operations(), tunnel_operations()})
    std::ranges::copy(more, std::back_inserter(family.owner_operations));
  return family;
}

}  // namespace deskhand::tools

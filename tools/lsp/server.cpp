#include "tools/lsp/server.hpp"

#include "actors/road/guards.hpp"
#include "base/text/strings.hpp"
#include "base/tree/project.hpp"
#include "tools/files/text_file.hpp"
#include "tools/lsp/positions.hpp"
#include "tools/search/walk.hpp"

namespace deskhand::tools::lsp {
namespace {

using json::object_of;
using json::Raw;

constexpr size_t max_servers = 8;
/// More changes than this, as from a checkout, are quicker taken in by a new server.
constexpr size_t max_open_files = 200;

constexpr std::string_view capabilities = R"({
  "general": {"positionEncodings": ["utf-16"]}, "window": {"workDoneProgress": true},
  "experimental": {"serverStatusNotification": true},
  "workspace": {"configuration": true, "symbol": {}, "didChangeWatchedFiles": {}, "workspaceEdit": {"documentChanges": true}},
  "textDocument": {"publishDiagnostics": {"versionSupport": true}, "diagnostic": {"dynamicRegistration": true},
    "hover": {"contentFormat": ["plaintext", "markdown"]}, "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
    "definition": {}, "references": {}, "rename": {}}})";

/// Its quick syntax-only helper would answer before the project is loaded, and it must install nothing.
constexpr std::string_view typescript_options =
    R"({"disableAutomaticTypingAcquisition":true,"tsserver":{"useSyntaxServer":"never"}})";

std::string ending_of(std::string_view path) {
  const std::string_view name = os::name_in(path);
  return std::string(name.substr(std::min(name.rfind('.'), name.size())));
}

std::string root_for(const Call& call, const Kind& kind, const std::string& file) {
  std::string folder(os::parent_of(file));
  const auto repository = tree::repository_of(folder);
  for (std::string at = folder;
       at != "/" && at != call.context.home.user && check_access(call, at, os::Access::read_only);
       at.resize(os::parent_of(at).size())) {
    if (at == repository || std::ranges::any_of(kind.markers, [&](const std::string& name) {
          return os::inspect(os::join(at, name)).has_value();
        }))
      return at;
  }
  return folder;
}

Raw document_named(const std::string& path) {
  return {object_of("uri", uri_of(path))};
}

}  // namespace

std::vector<Kind> server_kinds(const Settings& settings) {
  std::vector<Kind> kinds = settings.language_servers;
  kinds.insert(kinds.end(),
               {{"clangd",
                 {"clangd", "--log=error", "--limit-results=0"},
                 {{".c", "c"},
                  {".h", "cpp"},
                  {".cc", "cpp"},
                  {".cpp", "cpp"},
                  {".cxx", "cpp"},
                  {".hh", "cpp"},
                  {".hpp", "cpp"}},
                 {"compile_commands.json", "build/compile_commands.json", "compile_flags.txt", ".clangd"}},
                {"typescript",
                 {"typescript-language-server", "--stdio"},
                 {{".ts", "typescript"},
                  {".mts", "typescript"},
                  {".cts", "typescript"},
                  {".tsx", "typescriptreact"},
                  {".js", "javascript"},
                  {".mjs", "javascript"},
                  {".cjs", "javascript"},
                  {".jsx", "javascriptreact"}},
                 {"tsconfig.json", "jsconfig.json", "package.json"}},
                {"pyright",
                 {"pyright-langserver", "--stdio"},
                 {{".py", "python"}, {".pyi", "python"}},
                 {"pyrightconfig.json", "pyproject.toml", "setup.py"}},
                {"gopls", {"gopls"}, {{".go", "go"}}, {"go.work", "go.mod"}},
                {"rust-analyzer", {"rust-analyzer"}, {{".rs", "rust"}}, {"Cargo.lock"}}});
  return kinds;
}

bool is_installed(const Call& call, const Kind& kind) {
  const std::string& program = kind.command[0];
  return !os::find_program(program,
                           program.starts_with('/') ? "/" : call.snapshot().program_environment.at("PATH"))
              .empty();
}

Task<std::string> source_file_at(Call& call, std::string real) {
  WalkFilter filter{{}, CO_TRY(WildcardSet::of({"node_modules", ".venv"}))};
  const Tree tree = CO_TRY(co_await walk(call, real, std::move(filter)));
  std::vector<std::string> most;
  for (const Kind& kind : server_kinds(call.settings())) {
    std::vector<std::string> files;
    for (const Tree::File& file : tree.files) {
      if (file.entry->kind == os::Kind::file && kind.languages.contains(ending_of(file.entry->name)))
        files.push_back(file.real());
    }
    if (files.size() > most.size()) most = std::move(files);
  }
  if (most.empty())
    co_return fail(codes::not_found, "{} holds no file that a language server is set up for. See lsp_status.",
                   real);
  co_return most[most.size() / 2];  // the first is often a build script outside the project proper
}

Task<Server::Lease> Server::for_file(Call& call, std::string real) {
  const auto kinds = server_kinds(call.settings());
  const auto kind =
      std::ranges::find_if(kinds, [&](const Kind& each) { return each.languages.contains(ending_of(real)); });
  if (kind == kinds.end())
    co_return fail(codes::not_found, "No language server is set up for {}. See lsp_status.", real);
  if (!is_installed(call, *kind))
    co_return fail(codes::not_found, "{} is not on the PATH. The owner can install it.", kind->command[0]);
  const std::string root = root_for(call, *kind, real);
  // A server sees what the rules of its first call showed it, so other rules get another.
  std::string key =
      fmt::format("lsp {} {} {} {}", root, json::to_text(*kind), json::to_text(call.settings().security),
                  call.request->caller.limits->folder.value_or(""));
  for (const Grant& grant : call.grants)
    key += grant.kind == Grant::Kind::tool
               ? ""
               : fmt::format(" {}{}", std::to_underlying(grant.kind), grant.subject);

  Lease lease{CO_TRY(co_await call.take_turn(key))};
  static std::mutex mutex;
  static LruMap<std::shared_ptr<Server>> running(max_servers);
  {
    const std::lock_guard lock(mutex);
    if (const auto* known = running.find(key)) lease.server = *known;
  }
  if (lease.server && lease->is_ready_ && CO_TRY(co_await lease->connection_.keep_alive(call))) {
    const Result<> caught_up = co_await lease->catch_up(call, real);
    if (caught_up) co_return lease;
    if (caught_up.error().code != codes::conflict) co_return std::unexpected(caught_up.error());
  }
  if (lease.server) CO_TRY(co_await lease->connection_.stop(call));
  lease.server = std::make_shared<Server>();
  lease->kind_ = *kind;
  lease->root_ = root;
  lease->connection_ = CO_TRY(co_await Connection::start(call, kind->command, root));
  {
    // One that this evicts stops when it has been idle for long enough.
    const std::lock_guard lock(mutex);
    running.put(key, lease.server);
  }
  CO_TRY(co_await lease->start(call));
  CO_TRY(co_await lease->catch_up(call, real));
  co_return lease;
}

Task<> Server::start(Call& call) {
  connection_.listener = [this](std::string_view method, json::View params) { hear(method, params); };
  const Raw folders{fmt::format("[{}]", object_of("uri", uri_of(root_), "name", os::name_in(root_)))};
  const std::string params =
      object_of("processId", Raw{}, "rootUri", uri_of(root_), "workspaceFolders", folders, "capabilities",
                Raw{std::string(capabilities)}, "initializationOptions",
                Raw{std::string(kind_.name == "typescript" ? typescript_options : "{}")});
  const json::Document answer = CO_TRY(co_await connection_.request(call, "initialize", params));
  has_tsserver_ = answer.root()["result"]["capabilities"]["executeCommandProvider"].dump().contains(
      "typescript.tsserverRequest");
  if (answer.root()["result"]["serverInfo"]["name"].text() == "rust-analyzer") busy_with_.insert("status");
  CO_TRY(co_await connection_.notify(call, "initialized", "{}"));
  is_ready_ = true;
  co_return {};
}

void Server::hear(std::string_view method, json::View params) {
  const auto set_busy = [&](const std::string& token, bool is_busy) {
    if (is_busy) {
      busy_with_.insert(token);
    } else {
      busy_with_.erase(token);
    }
  };
  if (method == "window/workDoneProgress/create") set_busy(params["token"].dump(), true);
  if (method == "$/progress") set_busy(params["token"].dump(), params["value"]["kind"].text() != "end");
  if (method == "experimental/serverStatus") {
    set_busy("status", params["quiescent"].boolean() != true);
    trouble_ = params["health"].text() == "error" ? params["message"].dump() : "";
  }
  if (method != "textDocument/publishDiagnostics" || path_of(params["uri"].text()) != file_ ||
      !open_.contains(file_))
    return;
  const int64_t version = open_.at(file_).version;
  if (params["version"].integer().value_or(version) == version)
    published_ = json::Document().with({"items"}, params["diagnostics"]);
}

/// Fails with codes::conflict if a new server is needed.
Task<> Server::catch_up(Call& call, std::string file) {
  std::vector<std::string> patterns;
  patterns.reserve(kind_.languages.size());
  for (const auto& [ending, language] : kind_.languages) patterns.push_back("*" + ending);
  // A home folder is no project, and far too large to look through.
  if (root_ == call.context.home.user || root_ == "/tmp")
    std::ranges::for_each(patterns, [](std::string& pattern) { pattern.insert(0, "/"); });
  WalkFilter filter{CO_TRY(WildcardSet::of(patterns)), CO_TRY(WildcardSet::of({"node_modules", ".venv"}))};
  const Tree tree = CO_TRY(co_await walk(call, root_, std::move(filter)));
  std::map<std::string, os::FileInfo> now;
  const auto note = [&](const std::string& path) {
    if (const auto info = os::inspect(path); info && info->kind == os::Kind::file) now[path] = *info;
  };
  for (const Tree::File& source : tree.files) note(source.real());
  for (const auto& [path, unused] : open_) note(path);
  for (const std::string& marker : kind_.markers) note(os::join(root_, marker));
  note(file);

  // Servers that watch files do so with a delay, but what they are shown counts at once.
  std::vector<std::string> changed;
  bool needs_restart = false;
  for (const auto& [path, info] : on_disk_.value_or(now))
    needs_restart = needs_restart || !now.contains(path);
  for (const auto& [path, info] : now) {
    if (!on_disk_ || (on_disk_->contains(path) && on_disk_->at(path) == info)) continue;
    needs_restart = needs_restart || !on_disk_->contains(path) || !kind_.languages.contains(ending_of(path));
    changed.push_back(path);
  }
  if (needs_restart || changed.size() + open_.size() > max_open_files)
    co_return fail(codes::conflict, "The project's files have come or gone.");
  CO_TRY(co_await connection_.listen_until(call, [] { return true; }));
  for (const std::string& path : changed) {
    const std::string event = object_of("uri", uri_of(path), "type", int64_t{2});
    CO_TRY(co_await connection_.notify(call, "workspace/didChangeWatchedFiles",
                                       object_of("changes", Raw{"[" + event + "]"})));
    if (path != file)
      std::ignore = co_await show(call, path, false);  // one that is no text is the server's to read
  }
  on_disk_ = std::move(now);
  file_ = file;
  co_return co_await show(call, std::move(file), !changed.empty());
}

Task<> Server::show(Call& call, std::string path, bool again) {
  std::string text = CO_TRY(TextFile::load(call, CO_TRY(guarded<ReadablePath>(call, path)), {})).text;
  const bool is_open = open_.contains(path);
  if (is_open && !again && open_.at(path).text == text) co_return {};
  const OpenFile& shown = open_[path] = {std::move(text), ++last_version_};
  published_.reset();
  if (!is_open) {
    const Raw document{object_of("uri", uri_of(path), "languageId", kind_.languages.at(ending_of(path)),
                                 "version", shown.version, "text", shown.text)};
    co_return co_await connection_.notify(call, "textDocument/didOpen", object_of("textDocument", document));
  }
  // The last two are clangd's: it would otherwise skip a file whose own text is the same.
  co_return co_await connection_.notify(
      call, "textDocument/didChange",
      object_of("textDocument", Raw{object_of("uri", uri_of(path), "version", shown.version)},
                "contentChanges", Raw{"[" + object_of("text", shown.text) + "]"}, "wantDiagnostics", true,
                "forceRebuild", true));
}

Task<> Server::show_mentions(Call& call, std::string name) {
  const bool has_index = os::inspect(os::join(root_, "compile_commands.json")) ||
                         os::inspect(os::join(root_, "build/compile_commands.json"));
  std::vector<std::string> wanted;
  std::vector<std::string> plain;
  for (const auto& [path, info] : *on_disk_) {
    if (name.empty() || open_.contains(path) || !kind_.languages.contains(ending_of(path))) continue;
    const auto file = TextFile::load(call, path, {});
    if (!file || text::find(file->text, name) == std::string::npos) continue;
    (file->encoding.is_utf8() && file->encoding.bom.empty() ? plain : wanted).push_back(path);
  }
  // With an index, having clangd parse them all would only cost minutes.
  if (!has_index && plain.size() <= max_open_files / 2) std::ranges::move(plain, std::back_inserter(wanted));
  const std::string leased = file_;
  for (const std::string& path : wanted) {
    if (!co_await show(call, path, false) || has_tsserver_) continue;
    file_ = path;
    const auto parsed = co_await diagnostics(call);
    file_ = leased;
    if (!parsed) co_return std::unexpected(parsed.error());
  }
  co_return {};
}

bool Server::is_current(const std::string& real) const {
  return !on_disk_ || !on_disk_->contains(real) || os::inspect(real) == on_disk_->at(real);
}

Task<> Server::await_quiet(Call& call) {
  CO_TRY(co_await connection_.listen_until(call, [this] { return busy_with_.empty(); }));
  if (trouble_.empty()) co_return {};
  co_return fail(codes::not_ready, "{} could not load the project: {}", kind_.name, trouble_);
}

Task<json::Document> Server::ask(Call& call, std::string method, std::string params) {
  // A server starts to load and index only when it first checks a file.
  const bool is_about_project = method != "textDocument/documentSymbol" && method != "textDocument/hover";
  if (is_about_project) {
    CO_TRY(co_await diagnostics(call));
    CO_TRY(co_await await_quiet(call));
  }
  auto answer = co_await connection_.request(call, std::move(method), std::move(params));
  if (!answer)
    answer.error().code =
        answer.error().code == codes::unknown_tool ? codes::language_server : answer.error().code;
  co_return answer;
}

Task<json::Document> Server::diagnostics(Call& call) {
  if (busy_with_.contains("status") || !trouble_.empty()) CO_TRY(co_await await_quiet(call));
  if (has_tsserver_) co_return co_await tsserver_diagnostics(call);
  const auto pulled = co_await connection_.request(call, "textDocument/diagnostic",
                                                   object_of("textDocument", document_named(file_)));
  if (pulled && pulled->root()["result"]["items"].is_array())
    co_return json::Document().with({"items"}, pulled->root()["result"]["items"]);
  if (!pulled && pulled.error().code != codes::unknown_tool) co_return pulled;
  // Silence does not mean clean, so it is made to publish for a version that only now exists.
  CO_TRY(co_await show(call, file_, true));
  CO_TRY(co_await connection_.listen_until(call, [this] { return published_.has_value(); }));
  co_return *published_;
}

/// That server's own diagnostics come late and without a version, but it passes requests on to tsserver.
Task<json::Document> Server::tsserver_diagnostics(Call& call) {
  std::vector<std::string> items;
  for (const char* request : {"syntacticDiagnosticsSync", "semanticDiagnosticsSync"}) {
    const Raw arguments{fmt::format(R"(["{}",{}])", request, object_of("file", uri_of(file_)))};
    const json::Document answer = CO_TRY(co_await connection_.request(
        call, "workspace/executeCommand",
        object_of("command", "typescript.tsserverRequest", "arguments", arguments)));
    const json::View body = answer.root()["result"]["body"];
    if (!body.is_array())
      co_return fail(codes::not_ready, "tsserver gave no diagnostics for {}. Repeat the call.", file_);
    for (const json::View found : body.items()) {
      const Raw start{object_of("line", found["start"]["line"].integer().value_or(1) - 1, "character",
                                found["start"]["offset"].integer().value_or(1) - 1)};
      items.push_back(object_of("range", Raw{object_of("start", start)}, "severity",
                                int64_t{found["category"].text() == "error" ? 1 : 2}, "message",
                                found["text"].text()));
    }
  }
  co_return json::Document::parse(fmt::format(R"({{"items":[{}]}})", fmt::join(items, ",")));
}

}  // namespace deskhand::tools::lsp

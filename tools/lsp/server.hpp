#pragma once

#include "tools/lsp/connection.hpp"

namespace deskhand::tools::lsp {

using Kind = Settings::LanguageServer;

/// The owner's, then the built-in ones.
std::vector<Kind> server_kinds(const Settings& settings);
bool is_installed(const Call& call, const Kind& kind);

/// The file itself; for a folder, one in the language that it has most files of.
Task<std::string> source_file_at(Call& call, std::string real);

/// One running language server, and what it has been told of the project's files.
class Server {
 public:
  /// A server that is the call's alone until this goes, and knows the files as they are now.
  struct Lease {
    Turns::Turn turn;
    std::shared_ptr<Server> server;
    Server* operator->() const { return server.get(); }
  };

  /// Starts one for the file's project and language if none is running.
  static Task<Lease> for_file(Call& call, std::string real);

  /// The server's view of the file that it was leased for.
  const std::string& text() const { return open_.at(file_).text; }

  /// Whether the server's positions in this file refer to what is on disk now.
  bool is_current(const std::string& real) const;

  /// Shows it the other files that hold this name. Without a project file it knows only what it is shown,
  /// and in a file that it reads by itself it may count a byte order mark as a column.
  Task<> show_mentions(Call& call, std::string name);

  /// Waits until the server has loaded and indexed what it is working on, then asks. The response's `result`
  /// is the answer.
  Task<json::Document> ask(Call& call, std::string method, std::string params);

  /// LSP diagnostics for the file as it is now, under `items`.
  Task<json::Document> diagnostics(Call& call);

 private:
  struct OpenFile {
    std::string text;
    int64_t version = 0;
  };

  Task<> start(Call& call);
  Task<> catch_up(Call& call, std::string file);
  Task<> show(Call& call, std::string path, bool again);
  Task<json::Document> tsserver_diagnostics(Call& call);
  Task<> await_quiet(Call& call);
  void hear(std::string_view method, json::View params);

  Kind kind_;
  std::string root_;
  Connection connection_;
  bool is_ready_ = false;
  bool has_tsserver_ = false;
  std::string file_;
  std::map<std::string, OpenFile> open_;
  std::optional<std::map<std::string, os::FileInfo>> on_disk_;
  int64_t last_version_ = 0;
  /// The tokens of the work that it says it is doing.
  std::set<std::string> busy_with_;
  std::string trouble_;
  std::optional<json::Document> published_;
};

}  // namespace deskhand::tools::lsp

#pragma once

#include "actors/road/call.hpp"

/// Changing the list of servers in config.json.
namespace deskhand::tools {

/// Tokens that stand in it as text go to the vault. Returns their names there. A name that is taken fails.
Task<std::vector<std::string>> add_server(Call& call, std::string name, Settings::McpServer server);
Task<> enable_server(Call& call, std::string name, bool is_enabled);
/// Its secrets stay in the vault.
Task<> remove_server(Call& call, std::string name);

struct Imported {
  std::string source;
  std::string name;
  bool was_added = false;
  std::string note;

  void describe(json::Fields& fields) {
    fields.required("source", source);
    fields.required("name", name);
    fields.required("added", was_added);
    fields.required("note", note);
  }
};

struct ImportReport {
  std::vector<Imported> servers;
  void describe(json::Fields& fields) { fields.required("servers", servers); }
};

/// Adds, disabled, the servers in other clients' settings: their usual files, and those in `folder`.
Task<ImportReport> import_servers(Call& call, std::string folder);

}  // namespace deskhand::tools

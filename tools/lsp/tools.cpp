#include "actors/road/guards.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "tools/families.hpp"
#include "tools/files/draft_tree.hpp"
#include "tools/lsp/positions.hpp"
#include "tools/lsp/server.hpp"

namespace deskhand::tools {
namespace {

using json::object_of;
using json::Raw;
using lsp::Server;

constexpr size_t max_items = 250;

/// A position as callers count it, from 1.
struct Spot {
  int64_t line = 1;
  int64_t character = 1;

  static Spot of(json::View range) {
    return {range["start"]["line"].integer().value_or(0) + 1,
            range["start"]["character"].integer().value_or(0) + 1};
  }

  void describe(json::Fields& fields) {
    fields.required("line", line);
    fields.required("character", character);
  }
};

template <class Item>
struct Listing {
  std::vector<Item> items;

  void describe(json::Fields& fields) { fields.required(Item::plural, items); }

  Listing bounded(Call& call) && {
    if (items.size() > max_items)
      call.notes.push_back(fmt::format("{} more are left out.", items.size() - max_items));
    items.resize(std::min(items.size(), max_items));
    return std::move(*this);
  }
};

std::string_view nth_word(std::string_view words, json::View number) {
  const auto all = text::split(words, ' ');
  return all[static_cast<size_t>(std::clamp<int64_t>(number.integer().value_or(1), 1, std::ssize(all)) - 1)];
}

std::string about(const Path& file) {
  return object_of("textDocument", Raw{object_of("uri", lsp::uri_of(file.real))});
}

struct Status {
  static constexpr ToolInfo info{
      "lsp_status", Risk::read, Profile::coding,
      "The language servers that are set up, their file endings, and whether each is installed."};

  struct Item {
    static constexpr std::string_view plural = "servers";
    std::string name;
    bool installed = false;
    std::vector<std::string> endings;
    void describe(json::Fields& fields) {
      fields.required("name", name);
      fields.required("installed", installed);
      fields.required("endings", endings);
    }
  };

  void describe(json::Fields&) {}

  static Result<Listing<Item>> run(const Call& call) {
    Listing<Item> listing;
    for (const lsp::Kind& kind : lsp::server_kinds(call.settings())) {
      Item& item = listing.items.emplace_back(kind.name, lsp::is_installed(call, kind));
      for (const auto& [ending, language] : kind.languages) item.endings.push_back(ending);
    }
    return listing;
  }
};

struct Diagnostics {
  static constexpr ToolInfo info{
      "lsp_diagnostics", Risk::read, Profile::coding,
      "Errors and warnings in one source file as it is now. An empty list means that it is clean."};
  ReadablePath path;

  struct Item {
    static constexpr std::string_view plural = "diagnostics";
    Spot spot;
    std::string severity;
    std::string message;
    void describe(json::Fields& fields) {
      spot.describe(fields);
      fields.required("severity", severity);
      fields.required("message", message);
    }
  };

  void describe(json::Fields& fields) { fields.required("path", path); }

  Task<Listing<Item>> run(Call& call) const {
    const auto server = CO_TRY(co_await Server::for_file(call, path.real));
    const json::Document found = CO_TRY(co_await server->diagnostics(call));
    Listing<Item> listing;
    for (const json::View item : found.root()["items"].items()) {
      const std::string_view severity = nth_word("error warning information hint", item["severity"]);
      if (severity != "hint")
        listing.items.push_back(
            {Spot::of(item["range"]), std::string(severity),
             text::abridge(call.redactor()->apply(std::string(item["message"].text())), 1000)});
    }
    co_return std::move(listing).bounded(call);
  }
};

struct Symbol {
  static constexpr std::string_view plural = "symbols";
  std::string name;
  std::string kind;
  std::string path;
  Spot spot;
  std::optional<std::string> container;

  void describe(json::Fields& fields) {
    fields.required("name", name);
    fields.required("kind", kind);
    fields.required("path", path);
    spot.describe(fields);
    fields.optional("container", container);
  }
};

void add_symbols(json::View found, const std::string& file, const std::optional<std::string>& container,
                 Listing<Symbol>& listing) {
  constexpr std::string_view kinds =
      "file module namespace package class method property field constructor enum interface function "
      "variable constant string number "
      "boolean array object key null enum-member struct event operator type-parameter";
  for (const json::View symbol : found.items()) {
    const std::string name(symbol["name"].text());
    listing.items.push_back(
        {name, std::string(nth_word(kinds, symbol["kind"])),
         lsp::path_of(symbol["location"]["uri"].text()).value_or(file),
         Spot::of(symbol["location"].exists() ? symbol["location"]["range"] : symbol["selectionRange"]),
         container});
    add_symbols(symbol["children"], file, name, listing);
  }
}

Task<Listing<Symbol>> symbols(Call& call, std::string file, std::string method, std::string params) {
  const auto server = CO_TRY(co_await Server::for_file(call, file));
  const json::Document answer = CO_TRY(co_await server->ask(call, std::move(method), std::move(params)));
  Listing<Symbol> listing;
  add_symbols(answer.root()["result"], file, std::nullopt, listing);
  co_return std::move(listing).bounded(call);
}

struct DocumentSymbols {
  static constexpr ToolInfo info{"lsp_document_symbols", Risk::read, Profile::coding,
                                 "The classes, functions and variables that one source file declares."};
  ReadablePath path;

  void describe(json::Fields& fields) { fields.required("path", path); }
  auto run(Call& call) const { return symbols(call, path.real, "textDocument/documentSymbol", about(path)); }
};

struct WorkspaceSymbols {
  static constexpr ToolInfo info{"lsp_workspace_symbols", Risk::read, Profile::coding,
                                 "Find declarations by name in a whole project."};
  ReadablePath path;
  std::string query;

  void describe(json::Fields& fields) {
    fields.required("path", path, "The project's directory, or a source file in it.");
    fields.required("query", query).within(1, 500);
  }

  Task<Listing<Symbol>> run(Call& call) const {
    const std::string source = CO_TRY(co_await lsp::source_file_at(call, path.real));
    co_return co_await symbols(call, source, "workspace/symbol", object_of("query", query));
  }
};

bool is_word(std::string_view text, size_t at) {
  return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_' ||
                              (text[at] & 0x80) != 0);
}

std::string word_at(std::string_view text, size_t at) {
  size_t end = at;
  while (is_word(text, at - 1)) --at;
  while (is_word(text, end)) ++end;
  return std::string(text.substr(at, end - at));
}

/// The tools that ask about one place in a file.
struct AtPosition {
  ReadablePath path;
  int64_t line = 1;
  std::string symbol;
  std::optional<int64_t> character;

  void describe(json::Fields& fields) {
    fields.required("path", path);
    fields.required("line", line, "From 1.").within(1, INT32_MAX);
    fields.optional("symbol", symbol, "Its name, in place of character.");
    fields.optional("character", character, "From 1.").within(1, INT32_MAX);
  }

  Result<int64_t> column_in(std::string_view text) const {
    if (symbol.empty() && !character) return fail(codes::invalid, "Give \"symbol\" or \"character\".");
    if (symbol.empty()) return *character - 1;
    std::vector<int64_t> columns;
    for (size_t at = 0;
         (at = text::find(text, symbol, at)) != std::string_view::npos && columns.size() < max_items; ++at) {
      // Of a qualified name, the last part is meant.
      if (!is_word(text, at - 1) && !is_word(text, at + symbol.size()))
        columns.push_back(lsp::utf16_length(text.substr(0, at + symbol.find_last_of(".:>") + 1)));
    }
    if (columns.empty())
      return fail(codes::no_match, "\"{}\" is not on line {}, which is: {}", symbol, line,
                  text.size() > 1000 ? "long" : text);
    return std::ranges::min(columns, {},
                            [&](int64_t column) { return std::abs(column - character.value_or(0)); });
  }

  /// `more` are further members of the request, each after a comma.
  Task<json::Document> ask(Call& call, const Server::Lease& server, std::string method,
                           std::string more = {}) const {
    const lsp::LineIndex lines(server->text());
    if (std::cmp_greater(line, lines.count()))
      co_return fail(codes::invalid, "Line {} is past the end of {}.", line, path.real);
    const int64_t column = CO_TRY(column_in(lines.line(static_cast<size_t>(line) - 1)));
    if (method == "textDocument/references" || method == "textDocument/rename") {
      CO_TRY(
          co_await server->show_mentions(call, word_at(server->text(), lines.offset_of(line - 1, column))));
    }
    std::string params = about(path);
    params.insert(params.size() - 1,
                  fmt::format(R"(,"position":{}{})", object_of("line", line - 1, "character", column), more));
    co_return co_await server->ask(call, std::move(method), std::move(params));
  }

  struct Location {
    static constexpr std::string_view plural = "locations";
    std::string path;
    Spot spot;
    std::string text;
    void describe(json::Fields& fields) {
      fields.required("path", path);
      spot.describe(fields);
      fields.required("text", text);
    }
  };

  Task<Listing<Location>> locate(Call& call, std::string method, std::string more = {}) const {
    const auto server = CO_TRY(co_await Server::for_file(call, path.real));
    const json::Document answer = CO_TRY(co_await ask(call, server, std::move(method), std::move(more)));
    const json::View result = answer.root()["result"];
    Listing<Location> listing;
    for (const json::View found : result.is_object() ? std::vector{result} : result.items()) {
      listing.items.push_back({lsp::path_of(found["uri"].text()).value_or(""), Spot::of(found["range"])});
    }
    std::ranges::sort(listing.items, {}, [](const Location& item) {
      return std::tie(item.path, item.spot.line, item.spot.character);
    });
    listing = std::move(listing).bounded(call);
    // The server names these files, and a caller can steer a server.
    for (auto first = listing.items.begin(); first != listing.items.end();) {
      const auto real = guarded<ReadablePath>(call, first->path);
      const auto file = real ? TextFile::load(call, *real, {}) : std::unexpected(real.error());
      const lsp::LineIndex lines(file ? std::string_view(file->text) : "");
      for (const std::string name = first->path; first != listing.items.end() && first->path == name;
           ++first) {
        const std::string_view text = text::trim(lines.line(static_cast<size_t>(first->spot.line) - 1));
        first->text = call.redactor()->apply(text, 0, text::head(text, 160).size());
      }
    }
    co_return listing;
  }
};

struct Definition : AtPosition {
  static constexpr ToolInfo info{"lsp_go_to_definition", Risk::read, Profile::coding,
                                 "Where a symbol is defined."};
  auto run(Call& call) const { return locate(call, "textDocument/definition"); }
};

struct References : AtPosition {
  static constexpr ToolInfo info{"lsp_find_references", Risk::read, Profile::coding,
                                 "Every use of a symbol in the project, and its declaration."};
  auto run(Call& call) const {
    return locate(call, "textDocument/references", R"(,"context":{"includeDeclaration":true})");
  }
};

struct Hover : AtPosition {
  static constexpr ToolInfo info{"lsp_hover", Risk::read, Profile::coding,
                                 "A symbol's type and documentation."};

  Task<Text<>> run(Call& call) const {
    const auto server = CO_TRY(co_await Server::for_file(call, path.real));
    const json::Document answer = CO_TRY(co_await ask(call, server, "textDocument/hover"));
    const json::View contents = answer.root()["result"]["contents"];
    std::string words;
    for (const json::View part : contents.is_array() ? contents.items() : std::vector{contents})
      words.append(part.string().value_or(part["value"].text())).append("\n");
    co_return Text<>{text::trim(words).empty()
                         ? "[The server knows nothing about that place.]"
                         : text::abridge(call.redactor()->apply(std::string(text::trim(words))), 16'000)};
  }
};

struct Rename : AtPosition {
  static constexpr ToolInfo info{"lsp_rename_symbol", Risk::change, Profile::coding,
                                 "Rename a symbol everywhere in the project: in all its files or none."};
  std::string new_name;

  struct Plan {
    DraftTree tree;
    std::vector<Turns::Turn> turns;
  };

  void describe(json::Fields& fields) {
    AtPosition::describe(fields);
    fields.required("newName", new_name).within(1, 500);
  }

  Task<Plan> plan(Call& call) const {
    const auto server = CO_TRY(co_await Server::for_file(call, path.real));
    const json::Document answer =
        CO_TRY(co_await ask(call, server, "textDocument/rename", R"(,"newName":)" + json::quote(new_name)));
    const json::View result = answer.root()["result"];
    auto by_uri =
        result["documentChanges"].exists() ? decltype(result.members())() : result["changes"].members();
    for (const json::View change : result["documentChanges"].items())
      by_uri.emplace_back(change["textDocument"]["uri"].text(), change["edits"]);
    std::map<std::string, std::vector<json::View>> edits;
    std::set<std::string> keys;
    for (const auto& [uri, found] : by_uri) {
      const auto file = lsp::path_of(uri);
      if (!file)
        co_return fail(codes::language_server,
                       "This rename would also move or create files. Nothing was changed.");
      std::ranges::copy(found.items(),
                        std::back_inserter(edits[CO_TRY(guarded<EditablePath>(call, *file, &keys))]));
    }
    if (edits.empty()) co_return fail(codes::no_match, "The language server finds nothing to rename there.");
    const lsp::LineIndex lines(server->text());
    const std::string old_name =
        word_at(server->text(),
                lines.offset_of(line - 1, CO_TRY(column_in(lines.line(static_cast<size_t>(line) - 1)))));
    Plan made{DraftTree(call), CO_TRY(co_await call.take_turns(std::move(keys)))};
    for (const auto& [real, changes] : edits) {
      os::FileChange& file = *CO_TRY(made.tree.at(real));
      if (!server->is_current(real))
        co_return fail(codes::conflict, "{} changed during the call. Nothing was changed; repeat it.", real);
      file.after.bytes =
          CO_TRY(made.tree.rewritten(real, file.before.bytes, {}, false, [&](const std::string& text) {
            return lsp::apply_edits(text, changes, old_name);
          }));
    }
    co_return made;
  }

  Task<Review> review(Call& call) const { co_return Review{CO_TRY(co_await plan(call)).tree.summary()}; }

  Task<Changed> run(Call& call) const {
    Plan made = CO_TRY(co_await plan(call));
    co_return co_await made.tree.commit({});
  }
};

}  // namespace

Family lsp_family() {
  return {"lsp",
          2,
          {declare<Status>(), declare<Diagnostics>(), declare<DocumentSymbols>(), declare<WorkspaceSymbols>(),
           declare<Definition>(), declare<References>(), declare<Hover>(), declare<Rename>()},
          {},
          Reach::by_path_rules};
}

}  // namespace deskhand::tools

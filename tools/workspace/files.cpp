#include "base/crypto.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "tools/files/listing.hpp"
#include "tools/files/text_file.hpp"
#include "tools/search/grep.hpp"
#include "tools/workspace/tools.hpp"

namespace deskhand::tools {
namespace {

struct Info {
  static constexpr ToolInfo info{"workspace_info", Risk::read, Profile::minimal,
                                 "The workspace's root, what is allowed in it, and the limits."};

  struct Facts {
    Workspace flags;
    bool is_sandboxed = false;
    bool keeps_results = true;
    std::string warning;
    void describe(json::Fields& fields) {
      fields.required("workspace", flags.root);
      fields.required("readOnly", flags.read_only);
      fields.required("hostExecution", flags.allow_host_exec);
      fields.required("sandboxed", is_sandboxed);
      fields.required("codexEnabled", flags.allow_codex);
      fields.required("textFileLimitBytes", flags.max_file_bytes);
      fields.required("commandOutputLimitBytes", flags.max_output_bytes);
      fields.required("maxConcurrentCommands", flags.max_concurrent);
      fields.required("maxCommandSeconds", flags.max_seconds);
      fields.required("commandResultsPersisted", keeps_results);
      fields.required("warning", warning);
    }
  };

  void describe(json::Fields&) {}

  static Result<Facts> run(const Call& call) {
    const bool is_sandboxed = call.settings().security.sandbox == Switch::on;
    return Facts{.flags = call.context.workspace.value_or(Workspace{}),
                 .is_sandboxed = is_sandboxed,
                 .warning = is_sandboxed ? "Commands can change only the workspace, /tmp and package caches, "
                                           "but they can use the network."
                                         : "The sandbox is off: commands run with all the owner's rights."};
  }
};

struct ListFiles {
  static constexpr ToolInfo info{"list_files", Risk::read, Profile::minimal,
                                 "List one directory of the workspace."};
  ReadablePath directory{{{"."}}};
  int64_t limit = 200;

  struct Item {
    os::Entry entry;
    void describe(json::Fields& fields) {
      fields.required("name", entry.name);
      fields.required("type", entry.kind);
    }
  };

  struct Listing {
    std::vector<Item> entries;
    bool truncated = false;
    void describe(json::Fields& fields) {
      fields.required("entries", entries);
      fields.required("truncated", truncated);
    }
  };

  void describe(json::Fields& fields) {
    fields.optional("directory", directory);
    fields.optional("limit", limit).within(1, 500);
  }

  Result<Listing> run(const Call& call) const {
    Listing listing;
    for (os::Entry& entry :
         TRY(visible_entries(call, directory.real, TRY(os::open_folder(directory.real))))) {
      listing.truncated = std::ssize(listing.entries) == limit;
      if (listing.truncated) break;
      if (entry.kind == os::Kind::symlink) entry.kind = os::Kind::other;
      listing.entries.push_back({std::move(entry)});
    }
    return listing;
  }
};

/// A file as these tools report it. A byte order mark is part of its content.
struct Content {
  std::string path;
  std::optional<std::string> text;
  std::string sha256;
  int64_t bytes = 0;

  static Content of(const Path& file, std::string_view content) {
    return {file.text, std::nullopt, crypto::sha256_hex(content), std::ssize(content)};
  }

  void describe(json::Fields& fields) {
    fields.required("path", path);
    fields.optional("content", text);
    fields.required("sha256", sha256);
    fields.required("bytes", bytes);
  }
};

Result<TextFile> load_utf8(const Call& call, const Path& path) {
  TextFile file = TRY(TextFile::load(call, path.real, "UTF-8"));
  if (!file.encoding.is_utf8() || !text::is_utf8(file.text) || file.text.contains('\0'))
    return fail(codes::not_text, "{} is not UTF-8 text.", path.text);
  file.text.insert(0, std::exchange(file.encoding.bom, ""));
  return file;
}

Result<TextFile> load_expected(const Call& call, const Path& path, const std::string& sha256) {
  if (!os::inspect(path.real))
    return fail(codes::conflict, "{} does not exist. To create it, use write_file with expectedSha256 null.",
                path.text);
  TextFile file = TRY(load_utf8(call, path));
  if (crypto::sha256_hex(file.text) == text::ascii_lower(sha256)) return file;
  return fail(codes::conflict, "{} has changed since that hash. Read it again.", path.text);
}

struct ReadFile {
  static constexpr ToolInfo info{"read_file", Risk::read, Profile::minimal,
                                 "Read a UTF-8 file, with the hash that changing it takes."};
  ReadablePath path;

  void describe(json::Fields& fields) { fields.required("path", path); }

  Result<Content> run(const Call& call) const {
    TextFile file = TRY(load_utf8(call, path));
    Content content = Content::of(path, file.text);
    content.text = std::move(file.text);
    return content;
  }
};

struct SearchText {
  static constexpr ToolInfo info{"search_text", Risk::read, Profile::minimal,
                                 "Find literal text. Skips node_modules, vendor, dist and coverage."};
  GrepQuery query{.most_matches = 50};
  ReadablePath directory{{{"."}}};

  struct Hit {
    GrepLine line;
    void describe(json::Fields& fields) {
      fields.required("path", line.path);
      fields.required("line", line.number);
      fields.required("text", line.text);
    }
  };

  struct Skip {
    Skipped file;
    void describe(json::Fields& fields) {
      fields.required("path", file.path);
      fields.required("code", file.code);
    }
  };

  struct Hits {
    std::vector<Hit> hits;
    int64_t examined = 0;
    bool truncated = false;
    std::vector<Skip> skipped;
    int64_t skipped_count = 0;
    void describe(json::Fields& fields) {
      fields.required("hits", hits);
      fields.required("examined", examined);
      fields.required("truncated", truncated);
      fields.required("skipped", skipped);
      fields.required("skippedCount", skipped_count);
    }
  };

  void describe(json::Fields& fields) {
    fields.required("query", query.text).within(1, 4000);
    fields.optional("directory", directory);
    fields.optional("limit", query.most_matches).within(1, 100);
  }

  Task<Hits> run(Call& call) const {
    constexpr size_t most_skipped = 20;
    WalkFilter filter{{}, CO_TRY(WildcardSet::of({"{node_modules,vendor,dist,coverage}"})), true};
    GrepResult found =
        CO_TRY(co_await grep(call, directory.real, std::move(filter), query, call.base_folder()));
    Hits result{{},
                static_cast<int64_t>(found.files_searched),
                found.has_more || found.tree.is_partial,
                {},
                std::ssize(found.skipped)};
    for (GrepLine& line : found.lines) result.hits.push_back({std::move(line)});
    found.skipped.resize(std::min(found.skipped.size(), most_skipped));
    for (Skipped& file : found.skipped) result.skipped.push_back({std::move(file)});
    co_return result;
  }
};

struct WriteFile {
  static constexpr ToolInfo info{"write_file", Risk::change, Profile::minimal,
                                 "Create a file, or replace one that still has the hash you read."};
  WritablePath path;
  std::string content;
  std::optional<std::string> expected;

  void describe(json::Fields& fields) {
    fields.required("path", path);
    fields.required("content", content);
    fields.required("expectedSha256", expected, "From read_file; null only creates.");
  }

  Result<Content> run(const Call& call) const {
    if (content.contains('\0')) return fail(codes::not_text, "The content holds a NUL character.");
    if (!expected && os::inspect(path.real))
      return fail(codes::conflict, "{} exists. Read it, and pass its sha256.", path.text);
    TRY(expected ? TRY(load_expected(call, path, *expected)).save(call, content)
                 : create_text_file(call, path.real, content));
    return Content::of(path, content);
  }
};

struct PatchFile {
  static constexpr ToolInfo info{"patch_file", Risk::change, Profile::minimal,
                                 "Replace passages of a file that still has the hash you read. Each must "
                                 "occur once in it, and none may overlap."};
  struct Edit {
    std::string old_text;
    std::string new_text;
    void describe(json::Fields& fields) {
      fields.required("oldText", old_text).within(1, INT32_MAX);
      fields.required("newText", new_text);
    }
  };

  EditablePath path;
  std::string expected;
  std::vector<Edit> edits;

  void describe(json::Fields& fields) {
    fields.required("path", path);
    fields.required("expectedSha256", expected);
    fields.required("edits", edits).within(1, 100);
  }

  Result<Content> run(const Call& call) const {
    const TextFile file = TRY(load_expected(call, path, expected));
    std::multimap<size_t, const Edit*> places;
    for (const Edit& edit : edits) {
      const size_t at = text::find(file.text, edit.old_text);
      if (at == std::string::npos || text::find(file.text, edit.old_text, at + 1) != std::string::npos) {
        return fail(codes::no_match, "edits[{}].oldText must occur exactly once. Nothing was changed.",
                    places.size());
      }
      places.emplace(at, &edit);
    }
    std::string changed;
    size_t done = 0;
    for (const auto& [at, edit] : places) {
      if (at < done)
        return fail("PATCH_OVERLAP", "Two edits overlap. Nothing was changed; join them into one.");
      changed.append(file.text, done, at - done).append(edit->new_text);
      done = at + edit->old_text.size();
    }
    changed.append(file.text, done);
    TRY(file.save(call, changed));
    return Content::of(path, changed);
  }
};

}  // namespace

std::vector<Tool> workspace_reading_tools() {
  return {declare<Info>(), declare<ListFiles>(), declare<ReadFile>(), declare<SearchText>()};
}
std::vector<Tool> workspace_writing_tools() {
  return {declare<WriteFile>(), declare<PatchFile>()};
}

}  // namespace deskhand::tools

#include "actors/road/guards.hpp"
#include "base/text/utf8.hpp"
#include "base/tree/sieve.hpp"
#include "tools/families.hpp"
#include "tools/files/documents.hpp"
#include "tools/files/listing.hpp"
#include "tools/files/page.hpp"
#include "tools/files/text_file.hpp"
#include "tools/files/tools.hpp"

namespace deskhand::tools {
namespace {

constexpr int64_t max_line = int64_t{1} << 48;

Result<std::optional<std::string>> hash_within_limit(const Call& call, const std::string& real) {
  const auto file = os::open_file(real);
  if (!file || !check_file_size(call, real, file->info.size)) return std::nullopt;
  return TRY(sha256_of(*file));
}

struct Read {
  static constexpr ToolInfo info{"read", Risk::read, Profile::minimal,
                                 "Read a text, PDF, DOCX or XLSX file as numbered lines, a page at a time, "
                                 "or see a picture. Relative paths start at the home folder."};
  ReadablePath path;
  PageRequest page;
  bool with_hash = false;

  void describe(json::Fields& fields) {
    fields.required("path", path);
    fields.optional("offset", page.offset, "The first line; negative counts from the end.")
        .within(-max_line, max_line);
    fields.optional("limit", page.limit, "At most this many lines.").within(1, max_line);
    fields.optional("column", page.column, "Continues a cut line.").within(1, max_line);
    fields.optional("maxBytes", page.max_bytes, "Bound of the reply; 64 KB unless set.")
        .within(64, 10'000'000);
    fields.optional("encoding", page.encoding, encoding_doc);
    fields.optional("withSha256", with_hash, "For expectedSha256.");
  }

  Task<Text<PageFacts>> run(Call& call) const {
    // The hash comes first: if the file changes in between, a write that expects it is refused.
    const auto hash = with_hash ? CO_TRY(hash_within_limit(call, path.real)) : std::nullopt;
    auto reply = CO_TRY(is_document(path.real) ? co_await read_document(call, path.real, page)
                                               : read_page(call, path.real, page));
    reply.meta.sha256 = hash;
    if (with_hash) call.notes.push_back(hash ? "sha256 " + *hash : "The file is too large to hash.");
    co_return reply;
  }
};

struct ReadFiles {
  static constexpr ToolInfo info{
      "read_files", Risk::read, Profile::minimal,
      "Read the starts of several text files in one call, each under a line ==> path <==."};
  std::vector<std::string> paths;

  void describe(json::Fields& fields) { fields.required("paths", paths).within(1, 50); }

  Result<Text<>> run(Call& call) const {
    constexpr int64_t least_room = 400;
    Text<> all;
    for (size_t i = 0; i < paths.size(); ++i) {
      // What a short file leaves of its share goes to those after it.
      const int64_t room = (call.settings().security.max_output_bytes - std::ssize(all.text)) /
                           static_cast<int64_t>(paths.size() - i);
      const auto real = is_document(paths[i]) ? fail(codes::not_text, "Use read for a document.")
                                              : guarded<ReadablePath>(call, paths[i]);
      const auto page =
          real ? read_page(call, *real, {.max_bytes = std::max(room - std::ssize(paths[i]) - 16, least_room)})
               : std::unexpected(real.error());
      all.text += fmt::format("==> {} <==\n", text::abridge(paths[i], 1000));
      all.text += page ? page->text : fmt::format("[{}: {}]", page.error().code, page.error().message);
      if (!all.text.ends_with('\n')) all.text += '\n';
      for (const std::string& note : std::exchange(call.notes, {})) all.text += fmt::format("[{}]\n", note);
    }
    return all;
  }
};

struct ReadFileRange {
  static constexpr ToolInfo info{"read_file_range", Risk::read, Profile::minimal,
                                 "Read the lines from startLine to endLine, counted from 1."};
  ReadablePath path;
  int64_t start_line = 1;
  int64_t end_line = 1;
  std::string encoding;

  void describe(json::Fields& fields) {
    fields.required("path", path);
    fields.required("startLine", start_line).within(1, max_line);
    fields.required("endLine", end_line).within(1, max_line);
    fields.optional("encoding", encoding, encoding_doc);
  }

  Result<Text<PageFacts>> run(Call& call) const {
    if (end_line < start_line)
      return fail(codes::invalid, "\"endLine\" ({}) is before \"startLine\" ({}).", end_line, start_line);
    return read_page(call, path.real,
                     {.offset = start_line, .limit = end_line - start_line + 1, .encoding = encoding});
  }
};

struct ListFiles {
  static constexpr ToolInfo info{"list_files", Risk::read, Profile::minimal,
                                 "List a directory's entries by name, with their types and sizes."};
  ReadablePath path;
  int64_t offset = 0;
  int64_t limit = 500;
  int64_t depth = 1;

  struct Item {
    std::string name;
    os::Kind kind = os::Kind::other;
    std::optional<int64_t> size;
    void describe(json::Fields& fields) {
      fields.required("name", name);
      fields.required("type", kind);
      fields.optional("size", size);
    }
  };

  struct Listing {
    std::vector<Item> entries;
    std::optional<int64_t> next_offset;
    void describe(json::Fields& fields) {
      fields.required("entries", entries);
      fields.optional("nextOffset", next_offset);
    }
  };

  void describe(json::Fields& fields) {
    fields.required("path", path);
    fields
        .optional("depth", depth, "Levels to list, as a tree. It does not enter .git or ignored directories.")
        .within(1, 20);
    fields.optional("offset", offset, "Entries to skip.").within(0, INT32_MAX);
    fields.optional("limit", limit).within(1, 5000);
  }

  /// Returns whether all fitted. `next_offset` counts the entries passed.
  Result<bool> add(Call& call, const std::string& real, tree::Sieve sieve, int64_t levels, Listing& listing,
                   int64_t& room) const {
    constexpr size_t most_notes = 10;
    const os::Fd folder = TRY(os::open_folder(real));
    const auto entries = TRY(visible_entries(call, real, folder));
    if (levels > 1) sieve.enter(real, entries);
    for (const os::Entry& entry : entries) {
      const std::string inner = os::join(real, entry.name);
      if (std::ssize(listing.entries) == limit || room < 512 || call.should_stop()) return false;
      if (++*listing.next_offset > offset) {
        Item& item = listing.entries.emplace_back(std::string(os::relative_to(inner, path.real)), entry.kind);
        if (entry.kind == os::Kind::file)
          item.size = os::inspect(entry.name, folder).value_or(os::FileInfo{}).size;
        room -= std::ssize(item.name) + 48;
      }
      const bool enters = levels > 1 && entry.kind == os::Kind::directory && entry.name != ".git" &&
                          !sieve.judge(inner, entry).matches_rule;
      const auto fitted = enters ? add(call, inner, sieve.below(false), levels - 1, listing, room) : true;
      if (!fitted && call.notes.size() < most_notes)
        call.notes.push_back(fmt::format("{} could not be read.", os::relative_to(inner, path.real)));
      if (!fitted.value_or(true)) return false;
    }
    return true;
  }

  Result<Listing> run(Call& call) const {
    Listing listing{.next_offset = 0};
    int64_t room = call.settings().security.max_output_bytes;
    const auto sieve =
        depth > 1 ? tree::Sieve::at(call.paths(), path.real) : tree::Sieve::without_ignores(call.paths());
    if (TRY(add(call, path.real, sieve, depth, listing, room))) {
      listing.next_offset.reset();
    } else {
      call.notes.push_back(
          fmt::format("There are more entries. Continue with offset {}.", *listing.next_offset));
    }
    return listing;
  }
};

struct GetFileInfo {
  static constexpr ToolInfo info{"get_file_info", Risk::read, Profile::minimal,
                                 "Size, type, mode and modification time of a file or directory."};
  ReadablePath path;

  struct Facts {
    std::string path;
    int64_t size = 0;
    bool is_directory = false;
    bool is_link = false;
    std::string modified;
    std::string mode;
    std::optional<std::string> sha256;
    void describe(json::Fields& fields) {
      fields.required("path", path);
      fields.required("size", size);
      fields.required("isDirectory", is_directory);
      fields.required("isSymbolicLink", is_link);
      fields.required("modified", modified);
      fields.required("mode", mode);
      fields.optional("sha256", sha256);
    }
  };

  void describe(json::Fields& fields) { fields.required("path", path); }

  Result<Facts> run(Call& call) const {
    const os::FileInfo file = TRY(os::open_handle(path.real)).info;
    const bool is_link =
        !os::link_target(os::absolute(path.text, call.base_folder(), call.context.home.user)).empty();
    return Facts{path.real,
                 static_cast<int64_t>(file.size),
                 file.kind == os::Kind::directory,
                 is_link,
                 iso_time(file.modified_ns / 1'000'000),
                 fmt::format("{:04o}", file.mode),
                 TRY(hash_within_limit(call, path.real))};
  }
};

}  // namespace

Family files_family() {
  // Writers wait on the disk, so there are more threads than cores.
  Family family{"files",
                4 + (2 * core_count()),
                {declare<Read>(), declare<ReadFiles>(), declare<ReadFileRange>(), declare<ListFiles>(),
                 declare<GetFileInfo>()},
                {},
                Reach::by_path_rules};
  for (const auto& more : {writing_tools(), patch_tools(), entry_tools()})
    std::ranges::copy(more, std::back_inserter(family.tools));
  return family;
}

}  // namespace deskhand::tools

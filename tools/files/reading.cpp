#include "tools/families.hpp"
#include "tools/files/listing.hpp"
#include "tools/files/page.hpp"
#include "tools/files/text_file.hpp"
#include "tools/files/tools.hpp"

namespace deskhand::tools {
namespace {

constexpr int64_t max_line = int64_t{1} << 48;

struct Read {
  static constexpr ToolInfo info{
      "read", Risk::read, Profile::minimal,
      "Read a text file as numbered lines, a page at a time, or a PNG, JPEG, GIF or WebP picture. Relative "
      "paths start at the home folder."};
  ReadablePath path;
  PageRequest page;

  void describe(json::Fields& fields) {
    fields.required("path", path);
    fields.optional("offset", page.offset, "The first line; negative counts from the end.")
        .within(-max_line, max_line);
    fields.optional("limit", page.limit, "At most this many lines.").within(1, max_line);
    fields.optional("column", page.column, "Continues a cut line.").within(1, max_line);
    fields.optional("maxBytes", page.max_bytes, "Bound of the reply; 64 KB unless set.")
        .within(64, 10'000'000);
    fields.optional("encoding", page.encoding, encoding_doc);
  }

  auto run(Call& call) const { return read_page(call, path.real, page); }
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
    fields.optional("offset", offset, "Entries to skip.").within(0, INT32_MAX);
    fields.optional("limit", limit).within(1, 5000);
  }

  Result<Listing> run(Call& call) const {
    const os::Fd folder = TRY(os::open_folder(path.real));
    const auto entries = TRY(visible_entries(call, path.real, folder));
    Listing listing;
    int64_t room = call.settings().security.max_output_bytes;
    int64_t next = offset;
    for (; next < std::min(std::ssize(entries), offset + limit) && room > 512; ++next) {
      Item& item = listing.entries.emplace_back(entries[next].name, entries[next].kind);
      if (item.kind == os::Kind::file)
        item.size = os::inspect(item.name, folder).value_or(os::FileInfo{}).size;
      room -= std::ssize(item.name) + 48;
    }
    if (next < std::ssize(entries)) {
      listing.next_offset = next;
      call.notes.push_back(
          fmt::format("{} more entries. Continue with offset {}.", std::ssize(entries) - next, next));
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
    void describe(json::Fields& fields) {
      fields.required("path", path);
      fields.required("size", size);
      fields.required("isDirectory", is_directory);
      fields.required("isSymbolicLink", is_link);
      fields.required("modified", modified);
      fields.required("mode", mode);
    }
  };

  void describe(json::Fields& fields) { fields.required("path", path); }

  Result<Facts> run(Call& call) const {
    const os::FileInfo file = TRY(os::open_handle(path.real)).info;
    const bool is_link =
        !os::link_target(os::absolute(path.text, call.base_folder(), call.context.home.user)).empty();
    return Facts{path.real, static_cast<int64_t>(file.size),        file.kind == os::Kind::directory,
                 is_link,   iso_time(file.modified_ns / 1'000'000), fmt::format("{:04o}", file.mode)};
  }
};

}  // namespace

Family files_family() {
  // Writers wait on the disk, so there are more threads than cores.
  Family family{"files",
                4 + (2 * core_count()),
                {declare<Read>(), declare<ReadFileRange>(), declare<ListFiles>(), declare<GetFileInfo>()}};
  std::ranges::copy(writing_tools(), std::back_inserter(family.tools));
  return family;
}

}  // namespace deskhand::tools

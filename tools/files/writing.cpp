#include "base/crypto.hpp"
#include "base/os/saving.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "tools/files/diff.hpp"
#include "tools/files/replace.hpp"
#include "tools/files/text_file.hpp"
#include "tools/files/tools.hpp"

namespace deskhand::tools {
namespace {

constexpr size_t max_diff_bytes = 8192;

constexpr std::string_view expected_doc = "Refuse unless the file still has this hash.";

Result<> check_hash(const Call& call, const os::OpenFile* file, const std::string& path,
                    const std::string& expected) {
  if (expected.empty()) return {};
  if (file != nullptr) TRY(check_file_size(call, path, file->info.size));
  if (file != nullptr && TRY(sha256_of(*file)) == text::ascii_lower(expected)) return {};
  return fail(codes::conflict, "{} has changed since it had that hash, so it was left alone. Read it again.",
              path);
}

Review review_of(std::string_view verb, const std::string& path, std::string_view before,
                 std::string_view after) {
  return {fmt::format("{} {}\n{}", verb, path, unified_diff(before, after))};
}

/// One file and replacements in it, all or none.
struct Editing {
  EditablePath path;
  std::vector<Replacement> edits;
  std::string encoding;
  std::string expected;

  void describe_options(json::Fields& fields) {
    fields.optional("encoding", encoding, encoding_doc);
    fields.optional("expectedSha256", expected, expected_doc);
  }

  struct Plan {
    TextFile file;
    std::string changed;
    int64_t replacements = 0;
    bool forgave_space = false;
  };

  Result<Plan> plan(const Call& call) const {
    Plan made{TRY(TextFile::load(call, path.real, encoding))};
    TRY(check_hash(call, &made.file.file, path.real, expected));
    made.changed = made.file.text;
    for (size_t i = 0; i < edits.size(); ++i) {
      if (call.should_stop())
        return fail(codes::deadline, "{} is unchanged: the edits took too long. Send fewer at once.",
                    path.real);
      const auto count = replace(made.changed, edits[i], call.settings().security.max_file_size_bytes);
      if (!count) {
        return fail(count.error().code, "{} is unchanged. {}{}", path.real,
                    edits.size() > 1 ? fmt::format("In edits[{}]: ", i) : "", count.error().message);
      }
      made.replacements += count->places;
      made.forgave_space = made.forgave_space || count->forgave_space;
      TRY(check_file_size(call, path.real, made.changed.size()));
    }
    return made;
  }

  Result<Review> review(const Call& call) const {
    const Plan made = TRY(plan(call));
    return review_of("Edit", path.real, made.file.text, made.changed);
  }

  Result<Text<Changed>> run(Call& call) const {
    Plan made = TRY(plan(call));
    const std::string diff = text::replace_all(unified_diff(made.file.text, made.changed), "\r\n", "\n");
    const std::string hash = TRY(made.file.save(call, std::move(made.changed)));
    if (made.forgave_space)
      call.notes.emplace_back(
          "oldString matched only after allowing for trailing whitespace or indentation.");
    if (!expected.empty()) call.notes.push_back("The new sha256 is " + hash);
    const size_t shown = text::head(diff, max_diff_bytes).size();
    return Text<Changed>{
        fmt::format(
            "Edited {}: {} replacement{}.\n{}{}", path.real, made.replacements,
            made.replacements == 1 ? "" : "s", call.redactor()->apply(diff, 0, shown),
            shown < diff.size() ? "\n[The rest of the diff is left out; read the file to see it.]" : ""),
        {{path.real}, made.replacements, hash}};
  }
};

struct Edit : Editing {
  static constexpr ToolInfo info{
      "edit", Risk::change, Profile::coding,
      "Replace exact text in a file, and get the diff. Line endings, encoding and mode stay as they are."};

  Edit() { edits.resize(1); }

  void describe(json::Fields& fields) {
    fields.required("path", path);
    edits[0].describe(fields);
    describe_options(fields);
  }
};

struct MultiEdit : Editing {
  static constexpr ToolInfo info{"multi_edit", Risk::change, Profile::coding,
                                 "Make several edits to one file, in order: all of them or none."};

  void describe(json::Fields& fields) {
    fields.required("path", path);
    fields.required("edits", edits).within(1, 1000);
    describe_options(fields);
  }
};

struct WriteFile {
  static constexpr ToolInfo info{
      "write", Risk::change, Profile::coding,
      "Create a file and its parent directories. With overwrite, replace a file's content, keeping its "
      "mode, encoding and line endings."};
  WritablePath path;
  std::string content;
  bool overwrite = false;
  std::string encoding;
  std::string expected;

  void describe(json::Fields& fields) {
    fields.required("path", path);
    fields.required("content", content);
    fields.optional("overwrite", overwrite);
    fields.optional("encoding", encoding, "To store it in, if not the file's own or UTF-8.");
    fields.optional("expectedSha256", expected, expected_doc);
  }

  /// Nothing for a new file. What is not text is replaced as if it were empty UTF-8.
  Result<std::optional<TextFile>> old_file(const Call& call) const {
    if (path.text.ends_with('/'))
      return fail(codes::invalid, "{} names a directory. Use create_directory.", path.text);
    if (!os::inspect(path.real)) {
      TRY(check_hash(call, nullptr, path.real, expected));
      return std::nullopt;
    }
    os::OpenFile file = TRY(os::open_file(path.real));
    TRY(check_hash(call, &file, path.real, expected));
    if (!overwrite && expected.empty())
      return fail(codes::exists, "{} exists. Pass overwrite true to replace it, or use edit.", path.real);
    auto loaded = TextFile::load(call, path.real, {});
    if (!loaded && !encoding.empty()) loaded = TextFile::load(call, path.real, encoding);
    if (loaded) return std::move(*loaded);
    if (loaded.error().code == codes::encoding) return std::unexpected(loaded.error());
    return TextFile{path.real, std::move(file)};
  }

  Result<Review> review(const Call& call) const {
    const auto old = TRY(old_file(call));
    if (!old) return review_of("Create", path.real, "", content);
    if (old->text.empty())
      return review_of(fmt::format("Overwrite all {} bytes, which cannot be shown, of", old->file.info.size),
                       path.real, "", content);
    return review_of("Overwrite", path.real, old->text, with_line_ends_of(old->text, content));
  }

  Result<Changed> run(const Call& call) {
    const auto old = TRY(old_file(call));
    const text::Encoding chosen =
        encoding.empty() && old ? old->encoding : TRY(text::detect_encoding("", encoding));
    if (!old)
      return Changed{{path.real}, {}, TRY(create_text_file(call, path.real, std::move(content), chosen))};
    TRY(call.redactor()->check_no_new_marks(old->text, content));
    if (!chosen.bom.empty() && content.starts_with("\uFEFF")) content.erase(0, 3);
    const std::string bytes = TRY(text::encode(with_line_ends_of(old->text, std::move(content)), chosen));
    TRY(check_file_size(call, path.real, bytes.size()));
    TRY(store(call, path.real, old->file, bytes));
    return Changed{{path.real}, {}, crypto::sha256_hex(bytes)};
  }
};

struct CreateDirectory {
  static constexpr ToolInfo info{
      "create_directory", Risk::change, Profile::coding,
      "Create a directory and its parents. Commands cannot do so directly in the home folder; this can."};
  WritablePath path;

  void describe(json::Fields& fields) { fields.required("path", path); }

  Result<Changed> run(const Call&) const {
    const bool existed = os::inspect(path.real).has_value();
    TRY(os::make_folders(path.real));
    return existed ? Changed{} : Changed{{path.real}};
  }
};

}  // namespace

std::vector<Tool> writing_tools() {
  return {declare<WriteFile>(), declare<Edit>(), declare<MultiEdit>(), declare<CreateDirectory>()};
}

}  // namespace deskhand::tools

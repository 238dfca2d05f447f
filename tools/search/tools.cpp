#include "tools/families.hpp"
#include "tools/search/grep.hpp"

namespace deskhand::tools {
namespace {

constexpr std::string_view ignored_doc = "Despite .gitignore.";
constexpr size_t room_for_notes = 512;

struct Found {
  int64_t count = 0;
  bool truncated = false;
  void describe(json::Fields& fields) {
    fields.required("count", count);
    fields.required("truncated", truncated);
  }
};

/// Lines up to the reply's bound, then what was left out.
class Report {
 public:
  explicit Report(const Call& call)
      : room_(static_cast<size_t>(call.settings().security.max_output_bytes) - room_for_notes) {}

  /// Returns whether it fitted.
  bool add(std::string_view line, bool counts) {
    result_.meta.truncated = result_.text.size() + line.size() >= room_;
    if (result_.meta.truncated) return false;
    result_.text.append(line).push_back('\n');
    result_.meta.count += counts ? 1 : 0;
    return true;
  }

  int64_t count() const { return result_.meta.count; }

  Text<Found> finish(const Tree& tree, bool has_more) {
    if (result_.meta.truncated || has_more) {
      result_.text += fmt::format("[There are more than these {}. Narrow the search{}.]\n", count(),
                                  result_.meta.truncated ? "" : ", or raise maxResults");
    } else if (count() == 0) {
      result_.text += "[No matches.]\n";
    }
    result_.text += tree.omissions();
    result_.meta.truncated = result_.meta.truncated || has_more || tree.is_partial;
    return std::move(result_);
  }

 private:
  size_t room_;
  Text<Found> result_;
};

struct Grep {
  static constexpr ToolInfo info{
      "grep", Risk::read, Profile::minimal,
      "Search the text files under a directory, or one file. Gives path:line:text. Honours .gitignore."};
  ReadablePath path;
  GrepQuery query;
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  bool include_ignored = false;

  void describe(json::Fields& fields) {
    fields.required("path", path);
    fields.required("query", query.text).within(1, 10'000);
    fields.optional("regex", query.is_regex, "Take the query as an RE2 regex.");
    fields.optional("caseInsensitive", query.ignore_case);
    fields.optional("include", include, "Only files that match one of these globs.");
    fields.optional("exclude", exclude, "Globs of files and directories to skip.");
    fields.optional("contextBefore", query.context_before).within(0, 20);
    fields.optional("contextAfter", query.context_after).within(0, 20);
    fields.optional("maxResults", query.most_matches).within(1, 2000);
    fields.optional("includeIgnored", include_ignored, ignored_doc);
    fields.optional("encoding", query.encoding, "Of the files that are not UTF-8, if it is ambiguous.");
  }

  Task<Text<Found>> run(Call& call) const {
    WalkFilter filter{CO_TRY(WildcardSet::of(include)), CO_TRY(WildcardSet::of(exclude)), include_ignored};
    GrepResult found = CO_TRY(co_await grep(call, path.real, std::move(filter), query));
    Tree& tree = found.tree;
    Report report(call);
    for (const GrepLine& line : found.lines) {
      if (!report.add(
              fmt::format("{1}{0}{2}{0}{3}", line.is_match ? ':' : '-', line.path, line.number, line.text),
              line.is_match))
        break;
    }
    tree.unreadable += std::ranges::count(found.skipped, codes::io, &Skipped::code);
    if (const auto unsure = std::ranges::find(found.skipped, codes::encoding, &Skipped::code);
        unsure != found.skipped.end()) {
      call.notes.push_back(
          fmt::format("Some files, such as {}, are not UTF-8 and their encoding is ambiguous. Pass encoding "
                      "to search them.",
                      unsure->path));
    }
    if (tree.root != path.real && !found.skipped.empty() && found.skipped[0].code == codes::not_text) {
      call.notes.push_back(fmt::format("{} is binary, and was not searched.", found.skipped[0].path));
    }
    co_return report.finish(tree, found.has_more);
  }
};

struct Glob {
  static constexpr ToolInfo info{
      "glob", Risk::read, Profile::minimal,
      "Find files by a pattern such as src/**/*.{ts,tsx}. One without a slash matches names at any depth. "
      "Honours .gitignore."};
  ReadablePath path;
  std::string pattern;
  int64_t most = 500;
  bool include_ignored = false;

  void describe(json::Fields& fields) {
    fields.required("path", path);
    fields.required("pattern", pattern).within(1, 4096);
    fields.optional("maxResults", most).within(1, 10'000);
    fields.optional("includeIgnored", include_ignored, ignored_doc);
  }

  Task<Text<Found>> run(Call& call) const {
    CO_TRY(os::open_folder(path.real));
    std::string relative =
        pattern.starts_with("~/") ? os::absolute(pattern, "/", call.context.home.user) : pattern;
    if (os::is_within(relative, path.real)) {
      relative = os::join("/", os::relative_to(relative, path.real));
    } else if (pattern.starts_with("~/") || pattern.starts_with("../") ||
               (pattern.starts_with('/') && os::is_within(pattern, call.context.home.user))) {
      co_return fail(codes::invalid, "The pattern leads outside {}. Put that directory in path.", path.real);
    }
    WalkFilter filter{.include = CO_TRY(WildcardSet::of({relative})),
                      .include_ignored = include_ignored,
                      .enough = static_cast<size_t>(most) + 1};
    const Tree tree = CO_TRY(co_await walk(call, path.real, std::move(filter)));
    Report report(call);
    for (const Tree::File& file : tree.files) {
      if (report.count() == most || !report.add(tree.shown(file), true)) co_return report.finish(tree, true);
    }
    co_return report.finish(tree, false);
  }
};

}  // namespace

Family search_family() {
  return {"search", 4, {declare<Grep>(), declare<Glob>()}, {}, Reach::by_path_rules};
}

}  // namespace deskhand::tools

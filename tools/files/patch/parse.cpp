#include <re2/re2.h>

#include <charconv>

#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "tools/files/patch/patch.hpp"

namespace deskhand::tools {
namespace {

constexpr size_t npos = std::string_view::npos;

bool take(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

/// Takes a name in git's C quotes off the front of `text`.
std::string take_quoted(std::string_view& text) {
  std::string name;
  for (text.remove_prefix(1); !text.empty() && !take(text, "\"");) {
    unsigned code = 0;
    if (!take(text, "\\") || text.empty()) {
      name += text.substr(0, 1);
    } else if (text.size() >= 3 &&
               std::from_chars(text.data(), text.data() + 3, code, 8).ptr == text.data() + 3) {
      name += static_cast<char>(code);
      text.remove_prefix(2);
    } else {
      const size_t escape = std::string_view("abtnvfr").find(text[0]);
      name += escape == npos ? text[0] : static_cast<char>('\a' + escape);
    }
    text.remove_prefix(std::min<size_t>(text.size(), 1));
  }
  return name;
}

/// A time may follow a tab.
std::string name_in(std::string_view text) {
  return text.starts_with('"') ? take_quoted(text) : std::string(text.substr(0, text.find('\t')));
}

/// Drops a/ and b/, or git's other one-letter prefixes, when the two names show that they are prefixes.
void drop_prefixes(std::string& from, std::string& to) {
  const auto has_prefix = [](const std::string& name, std::string_view letters) {
    return name.size() > 2 && name[1] == '/' && letters.contains(name[0]);
  };
  const bool are_both = has_prefix(from, "aciow") && has_prefix(to, "biw") && from[0] != to[0];
  if (!are_both && !(from.empty() && has_prefix(to, "b")) && !(to.empty() && has_prefix(from, "a"))) return;
  from.erase(0, 2);
  to.erase(0, 2);
}

class Parser {
 public:
  explicit Parser(std::string_view patch) : lines_(text::split(patch, '\n')) {
    // If the headers end in CRLF, the patch itself was saved so.
    const auto header = std::ranges::find_if(lines_, [](std::string_view line) {
      return line.starts_with("*** ") || line.starts_with("--- ") || line.starts_with("diff ");
    });
    if (header == lines_.end() || !header->ends_with('\r')) return;
    for (std::string_view& line : lines_) line.remove_suffix(line.ends_with('\r') ? 1 : 0);
  }

  Result<std::vector<FilePatch>> parse() {
    while (at_ < lines_.size()) {
      const std::string_view line = lines_[at_];
      if (text::trim(line) == "*** Begin Patch" || line.starts_with("*** Update File: ") ||
          line.starts_with("*** Add File: ")) {
        TRY(envelope());
      } else if (line.starts_with("diff --git ") || starts_file(at_)) {
        TRY(unified());
      } else if (line.starts_with("@@") || (!files_.empty() && line.starts_with('+')) ||
                 line.starts_with("Binary files ")) {
        return bad(
            "belongs to no file's hunks. Start each file with --- and +++ lines, and each line of a hunk "
            "with a space, - or +");
      } else {
        ++at_;
      }
    }
    if (files_.empty())
      return fail(
          codes::invalid,
          "The patch names no file. Send a unified diff, or *** Begin Patch with *** Update File: lines.");
    return std::move(files_);
  }

 private:
  std::unexpected<Error> bad(std::string_view why) const {
    const size_t at = std::min(at_, lines_.size() - 1);
    return fail(codes::invalid, "Line {} of the patch, \"{}\", {}. Nothing was changed.", at + 1,
                text::abridge(lines_[at], 200), why);
  }

  bool starts_file(size_t at) const {
    return at + 1 < lines_.size() && lines_[at].starts_with("--- ") && lines_[at + 1].starts_with("+++ ");
  }
  bool is_body(size_t at) const {
    return at < lines_.size() && (lines_[at].empty() || std::string_view(" +-\\").contains(lines_[at][0]));
  }

  void skip_empty_lines() {
    while (at_ < lines_.size() && lines_[at_].empty()) ++at_;
  }

  /// Takes the lines up to `end`. An empty one is context that has lost its space.
  void body(Hunk& hunk, size_t end) {
    for (; at_ < end; ++at_) {
      const std::string_view line = lines_[at_];
      if (!line.starts_with('\\')) {
        hunk.lines.push_back(
            {line.empty() ? ' ' : line[0], fmt::format("{}\n", line.substr(line.empty() ? 0 : 1))});
      } else if (!hunk.lines.empty() && hunk.lines.back().text.ends_with('\n')) {
        hunk.lines.back().text.pop_back();
      }
    }
  }

  size_t end_by_look(bool is_unified) const {
    size_t end = at_;
    while (is_body(end) && !(is_unified && starts_file(end))) ++end;
    while (end > at_ && lines_[end - 1].empty()) --end;
    return end;
  }

  /// Where the counts say that the hunk ends, if something else does start there.
  std::optional<size_t> end_by_counts(long old_lines, long new_lines) const {
    size_t end = at_;
    for (; is_body(end) && (old_lines > 0 || new_lines > 0 || lines_[end].starts_with('\\')); ++end) {
      const char sign = lines_[end].empty() ? ' ' : lines_[end][0];
      old_lines -= sign == ' ' || sign == '-' ? 1 : 0;
      new_lines -= sign == ' ' || sign == '+' ? 1 : 0;
    }
    const bool is_signature = end + 1 < lines_.size() && lines_[end] == "-- " && !is_body(end + 1) &&
                              !lines_[end + 1].starts_with("@@");
    const bool fits = old_lines == 0 && new_lines == 0 && (!is_body(end) || starts_file(end) || is_signature);
    return fits ? std::optional(end) : std::nullopt;
  }

  Result<> git_header(FilePatch& file, bool& is_moved) {
    std::string_view names = lines_[at_].substr(std::strlen("diff --git "));
    // Unless the file is renamed, which later lines spell out, the two names are equally long.
    file.from = name_in(names.substr(0, names.size() / 2));
    file.to = name_in(names.substr(std::min(names.size(), (names.size() / 2) + 1)));
    drop_prefixes(file.from, file.to);
    file.reads_original = true;
    const auto read_mode = [&](std::string_view digits) {
      std::from_chars(digits.begin(), digits.end(), file.mode, 8);
    };
    for (++at_; at_ < lines_.size(); ++at_) {
      std::string_view line = lines_[at_];
      if (line.starts_with("GIT binary patch") || line.starts_with("Binary files "))
        return bad("is for a binary file. Use git_apply_patch for that");
      if (take(line, "new file mode ")) {
        read_mode(line);
        file.from.clear();
      } else if (take(line, "deleted file mode ")) {
        read_mode(line);
        file.to.clear();
      } else if (take(line, "new mode ") || (line.starts_with("index ") && line.ends_with(" 120000"))) {
        read_mode(line.substr(line.size() - std::min<size_t>(line.size(), 6)));
      } else if (take(line, "rename from ") || take(line, "copy from ")) {
        file.from = name_in(line);
        file.keeps_source = lines_[at_].starts_with("copy");
      } else if (take(line, "rename to ") || take(line, "copy to ")) {
        file.to = name_in(line);
        is_moved = true;
      } else if (!line.starts_with("index ") && !line.starts_with("old mode ") &&
                 !line.contains("similarity index ")) {
        break;
      }
    }
    return {};
  }

  Result<> unified() {
    static const RE2 header(R"(@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@)", RE2::Latin1);
    FilePatch& file = files_.emplace_back();
    bool is_moved = false;
    if (!starts_file(at_)) TRY(git_header(file, is_moved));
    if (starts_file(at_) && !is_moved) {
      // diff -N marks an absent file by the time of the epoch.
      const auto side = [](std::string_view line) {
        return line.contains("\t1970-01-01 00:00:00") ? "/dev/null" : name_in(line.substr(4));
      };
      file.from = side(lines_[at_]);
      file.to = side(lines_[at_ + 1]);
      for (std::string* name : {&file.from, &file.to}) name->resize(*name == "/dev/null" ? 0 : name->size());
      drop_prefixes(file.from, file.to);
      if (!file.from.empty() && !file.to.empty()) file.from = file.to;  // as in x.orig and x
    }
    if (starts_file(at_)) at_ += 2;
    if (file.from.empty() && file.to.empty()) return bad("follows a header without a file name");
    while (at_ < lines_.size() && lines_[at_].starts_with("@@")) {
      Hunk& hunk = file.hunks.emplace_back();
      hunk.is_from_git = file.reads_original;
      size_t first = 0;
      std::string old_count, new_count;
      const bool is_numbered =
          RE2::PartialMatch(std::string(lines_[at_++]), header, &first, &old_count, &new_count);
      const auto count = [](const std::string& digits) { return digits.empty() ? 1 : std::stol(digits); };
      if (is_numbered) hunk.line = count(old_count) == 0 ? first : std::max<size_t>(first, 1) - 1;
      const auto counted = is_numbered ? end_by_counts(count(old_count), count(new_count)) : std::nullopt;
      body(hunk, counted ? *counted : end_by_look(true));
      skip_empty_lines();
      // A line without its sign would otherwise end the hunk early, and the rest be lost.
      if (!counted && at_ < lines_.size() && is_body(at_ + 1) && !lines_[at_ + 1].empty() &&
          !starts_file(at_) && !starts_file(at_ + 1) && !lines_[at_].starts_with("@@")) {
        return bad("is in a hunk, but does not start with a space, - or +");
      }
    }
    return {};
  }

  Result<> envelope() {
    const size_t first_file = files_.size();
    while (at_ < lines_.size() && !lines_[at_].starts_with("*** End Patch")) {
      std::string_view line = lines_[at_];
      FilePatch* file = files_.size() > first_file ? &files_.back() : nullptr;
      const bool is_update = file != nullptr && !file->from.empty() && !file->to.empty();
      if (take(line, "*** Add File: ")) {
        files_.push_back({"", std::string(text::trim(line))});
      } else if (take(line, "*** Delete File: ")) {
        files_.push_back({std::string(text::trim(line))});
      } else if (take(line, "*** Update File: ")) {
        files_.push_back({std::string(text::trim(line)), std::string(text::trim(line))});
      } else if (is_update && take(line, "*** Move to: ")) {
        file->to = text::trim(line);
      } else if (is_update && !file->hunks.empty() && line.starts_with("*** End of File")) {
        file->hunks.back().is_at_end = true;
      } else if (is_update && take(line, "@@")) {
        if (file->hunks.empty() || !file->hunks.back().lines.empty()) file->hunks.emplace_back();
        if (!text::trim(line).empty() && !line.starts_with(" -"))
          file->hunks.back().anchors.emplace_back(text::trim(line));
      } else if (file != nullptr && !file->to.empty() && end_by_look(false) > at_) {
        if (file->hunks.empty()) file->hunks.emplace_back();
        body(file->hunks.back(), end_by_look(false));
        skip_empty_lines();
        continue;
      } else if (!text::trim(line).empty() && text::trim(line) != "*** Begin Patch") {
        return bad("is no *** header, and does not start with @@, a space, - or +");
      }
      ++at_;
      if (line.empty() && lines_[at_ - 1].empty()) skip_empty_lines();
    }
    if (at_++ < lines_.size()) return {};
    return fail(codes::invalid,
                "The patch has no *** End Patch line, so it may be cut short. Nothing was changed.");
  }

  std::vector<std::string_view> lines_;
  size_t at_ = 0;
  std::vector<FilePatch> files_;
};

}  // namespace

Result<std::vector<FilePatch>> parse_patch(std::string_view patch) {
  take(patch, "\uFEFF");
  return Parser(patch).parse();
}

}  // namespace deskhand::tools

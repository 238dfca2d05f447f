#include "config/shell_syntax.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "base/text/strings.hpp"

namespace deskhand::shell {
namespace {

constexpr std::string_view word_ends = " \t\n;&|()<>";

struct TooDeep {};

class Parser {
 public:
  Parser(std::string_view text, Script& script, int depth) : rest_(text), script_(script), depth_(depth) {}

  /// Reads commands up to an unmatched ")" if `in_parentheses`, else to the end.
  void commands(bool in_parentheses) {
    const Level level(depth_);
    Line line;
    while (!rest_.empty()) {
      if (skip_blanks() || redirection(line)) continue;
      if (!word_ends.contains(rest_[0]) || rest_.starts_with("<(") || rest_.starts_with(">(")) {
        next_word(line);
      } else if (separator(line) && in_parentheses) {
        return;
      }
    }
  }

 private:
  struct Level {
    explicit Level(int& counter) : depth(counter) {
      if (++depth > max_nesting) throw TooDeep{};
    }
    ~Level() { --depth; }
    int& depth;
  };

  /// What the next words are.
  enum class Expect : uint8_t {
    command,
    arguments,
    data,
    keyword,
    function_name,
    loop_name,
    case_subject,
    patterns,
    test
  };

  struct Line {
    Expect expect = Expect::command;
    std::optional<size_t> index;
  };

  struct HereDocument {
    std::string end;
    bool expands;
    bool strips_tabs;
    size_t command;
  };

  bool take(std::string_view start) {
    if (!rest_.starts_with(start)) return false;
    rest_.remove_prefix(start.size());
    return true;
  }

  char take_one() {
    const char letter = rest_[0];
    rest_.remove_prefix(1);
    return letter;
  }

  Command& current(Line& line) {
    if (!line.index) {
      line.index = script_.commands.size();
      script_.commands.emplace_back();
    }
    return script_.commands[line.index.value_or(0)];
  }

  bool skip_blanks() {
    if (!rest_.starts_with('#')) return take(" ") || take("\t") || take("\\\n");
    rest_.remove_prefix(std::min(rest_.size(), rest_.find('\n')));
    return true;
  }

  /// Returns whether it was a closing parenthesis.
  bool separator(Line& line) {
    script_.is_plain = false;
    const bool ends_case_item = take(";;&") || take(";;") || take(";&");
    const char letter = ends_case_item ? ';' : take_one();
    if (letter == '\n') here_documents();
    if (line.expect == Expect::patterns || line.expect == Expect::case_subject ||
        line.expect == Expect::test) {
      if (letter == ')' && line.expect == Expect::patterns) line = {};
      return false;
    }
    if (letter == '(') {
      Word ignored;
      if (text::trim(rest_).starts_with(')') && line.index) current(line).words.clear();  // a function's name
      if (!arithmetic(ignored)) commands(true);
    }
    line = {ends_case_item ? Expect::patterns : Expect::command};
    return letter == ')';
  }

  bool redirection(Line& line) {
    static const RE2 form(R"((?:\d+|\{\w+\})?(<<<|<<-|<<|&>>|&>|>>|>\||>&|<&|<>|<|>)[ \t]*)");
    re2::StringPiece ahead(rest_.data(), rest_.size());
    std::string sign;
    if (line.expect == Expect::test || rest_.starts_with("<(") || rest_.starts_with(">(") ||
        !RE2::Consume(&ahead, form, &sign)) {
      return false;
    }
    rest_ = {ahead.data(), ahead.size()};
    script_.is_plain = false;
    const std::string_view before = rest_;
    Word target = word();
    if (sign == "<<<") {
      current(line).input = std::move(target);
    } else if (sign.starts_with("<<")) {
      const bool quoted =
          before.substr(0, before.size() - rest_.size()).find_first_of("'\"\\") != std::string_view::npos;
      current(line);
      pending_.push_back({std::move(target.text), !quoted, sign == "<<-", line.index.value_or(0)});
    }
    return true;
  }

  void here_documents() {
    for (const HereDocument& document : std::exchange(pending_, {})) {
      Word body;
      while (!rest_.empty()) {
        std::string_view line = text::take_until(rest_, '\n');
        while (document.strips_tabs && line.starts_with('\t')) line.remove_prefix(1);
        if (line == document.end) break;
        body.text.append(line).append("\n");
      }
      if (document.expands) Parser(std::exchange(body, {}).text, script_, depth_).expanding_text(body, "");
      script_.commands[document.command].input = std::move(body);
    }
  }

  void next_word(Line& line) {
    static const RE2 assignment(R"(^[A-Za-z_]\w*(\[[^\]]*\])?\+?=)");
    static const std::set<std::string_view> before_command = {"if",    "then", "else", "elif", "while",
                                                              "until", "do",   "!",    "{",    "coproc"};
    static const std::map<std::string_view, Expect> before_data = {
        {"for", Expect::loop_name},          {"select", Expect::loop_name}, {"case", Expect::case_subject},
        {"function", Expect::function_name}, {"[[", Expect::test},          {"fi", Expect::keyword},
        {"done", Expect::keyword},           {"esac", Expect::keyword},     {"}", Expect::keyword}};
    const std::string_view before = rest_;
    Word next = word();
    const std::string_view raw = before.substr(0, before.size() - rest_.size());
    const bool assigns = RE2::PartialMatch({raw.data(), raw.size()}, assignment);
    if (assigns && take("(")) array_items();
    if (line.expect == Expect::command) {
      // bash's own `time` may stand before a compound command.
      const bool is_prefix = assigns || before_command.contains(raw) || raw == "time" || raw == "-p";
      const auto keyword = before_data.find(raw);
      if (!is_prefix) line.expect = keyword == before_data.end() ? Expect::arguments : keyword->second;
      if (line.expect != Expect::arguments) {
        script_.is_plain = false;
        return;
      }
    }
    if (line.expect == Expect::arguments) {
      script_.is_plain = script_.is_plain && next.is_literal;
      current(line).words.push_back(std::move(next));
    } else if (line.expect == Expect::case_subject && raw == "in") {
      line.expect = Expect::patterns;
    } else if ((line.expect == Expect::patterns && raw == "esac") ||
               (line.expect == Expect::test && raw == "]]")) {
      line.expect = Expect::keyword;
    } else if (line.expect == Expect::loop_name && raw == "in") {
      line.expect = Expect::data;
    } else if (line.expect == Expect::function_name || (line.expect == Expect::loop_name && raw == "do") ||
               (line.expect == Expect::keyword && before_command.contains(raw))) {
      line.expect = Expect::command;
    }
  }

  void array_items() {
    while (!rest_.empty() && !take(")")) {
      if (skip_blanks()) continue;
      if (word_ends.contains(rest_[0])) {
        take_one();
      } else {
        word();
      }
    }
  }

  Word word() {
    Word word;
    if (take("<(") || take(">(")) {
      word.is_literal = false;
      commands(true);
    }
    while (!rest_.empty() && !word_ends.contains(rest_[0])) {
      if (take("'")) {
        word.text += text::take_until(rest_, '\'');
      } else if (take("$'")) {
        c_string(word);
      } else if (take("\"") || take("$\"")) {
        expanding_text(word, "\"");
      } else if (take("\\")) {
        if (!take("\n") && !rest_.empty()) word.text += take_one();
      } else if (!expansion(word)) {
        const char letter = take_one();
        const bool closes = (letter == ']' && word.text.contains('[')) ||
                            (letter == '}' && word.text.contains('{') &&
                             (word.text.contains(',') || word.text.contains("..")));
        if (word.is_literal && (letter == '*' || letter == '?' || closes)) word.is_literal = false;
        word.text += letter;
      }
    }
    return word;
  }

  void c_string(Word& word) {
    while (!rest_.empty() && !take("'")) {
      if (!take("\\")) {
        word.text += take_one();
        continue;
      }
      const size_t hex_digits = take("x") ? 2 : (take("u") ? 4 : (take("U") ? 8 : 0));
      const std::string_view digits = rest_.substr(0, hex_digits == 0 ? 3 : hex_digits);
      unsigned code = 0;
      const auto used = static_cast<size_t>(
          std::from_chars(digits.begin(), digits.end(), code, hex_digits == 0 ? 8 : 16).ptr - digits.begin());
      rest_.remove_prefix(used);
      if (used > 0) {
        word.text += static_cast<char>(std::min(code, 0xFFU));
      } else if (!rest_.empty()) {
        const char letter = take_one();
        word.text += letter == 'n' ? '\n' : (letter == 't' ? '\t' : letter);
      }
    }
  }

  /// Text in which only substitutions count, up to `end` or, if that is empty, to the end.
  void expanding_text(Word& word, std::string_view end) {
    const Level level(depth_);
    while (!rest_.empty() && (end.empty() || !take(end))) {
      if (take("\\")) {
        if (rest_.empty() || take("\n")) continue;
        if (!std::string_view("$`\"\\}").contains(rest_[0])) word.text += '\\';
        word.text += take_one();
      } else if (!expansion(word)) {
        word.text += take_one();
      }
    }
  }

  /// After one "(". `((a); b)` is two subshells, which only its end shows.
  bool arithmetic(Word& word) {
    if (!rest_.starts_with('(')) return false;
    size_t open = 0;
    size_t at = 0;
    for (; at < rest_.size(); ++at) {
      if (rest_[at] == '(') ++open;
      if (rest_[at] == ')' && --open == 0) break;
    }
    if (at >= rest_.size() || !rest_.substr(at).starts_with("))")) return false;
    Parser(rest_.substr(0, at), script_, depth_).expanding_text(word, "");
    rest_.remove_prefix(at + 2);
    return true;
  }

  bool expansion(Word& word) {
    Word inner;
    if (take("$(")) {
      if (!arithmetic(inner)) commands(true);
    } else if (take("${")) {
      expanding_text(inner, "}");
    } else if (take("`")) {
      while (!rest_.empty() && !take("`")) {
        if (rest_.starts_with("\\`") || rest_.starts_with("\\\\") || rest_.starts_with("\\$")) take_one();
        inner.text += take_one();
      }
      Parser(inner.text, script_, depth_).commands(false);
    } else if (!take("$")) {
      return false;
    }
    // The sign stays, so that the word is still not literal when a nested shell reads it.
    word.text += '$';
    word.is_literal = false;
    return true;
  }

  std::string_view rest_;
  Script& script_;
  int depth_;
  std::vector<HereDocument> pending_;
};

}  // namespace

Result<Script> parse(std::string_view text) {
  Script script;
  try {
    Parser(text::trim(text), script, 0).commands(false);
  } catch (const TooDeep&) {
    return fail(codes::command_denied, "The command nests deeper than {} levels. Put it in a script file.",
                max_nesting);
  }
  script.is_plain = script.is_plain && script.commands.size() == 1;
  return script;
}

}  // namespace deskhand::shell

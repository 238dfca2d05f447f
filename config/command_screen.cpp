#include "config/command_screen.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "base/os/paths.hpp"
#include "base/text/strings.hpp"

namespace deskhand {
namespace {

using shell::Word;
using Words = std::span<const Word>;

/// A program that runs the command in its arguments.
struct Wrapper {
  /// Its options that take a value, each between spaces.
  std::string_view valued;
  /// Its own operands before the command.
  size_t operands = 0;
};

const Wrapper* wrapper_named(const std::string& name) {
  static const std::map<std::string_view, Wrapper> wrappers = {
      {"builtin", {}},
      {"busybox", {}},
      {"chrt", {"", 1}},
      {"command", {}},
      {"env", {" -u -C --unset --chdir "}},
      {"exec", {" -a "}},
      {"flock", {" -w -E --timeout ", 1}},
      {"ionice", {" -c -n --class "}},
      {"nice", {" -n --adjustment "}},
      {"nohup", {}},
      {"setsid", {}},
      {"stdbuf", {" -i -o -e "}},
      {"strace", {" -o -e -p -s "}},
      {"taskset", {"", 1}},
      {"time", {" -f -o --format --output "}},
      {"timeout", {" -s -k --signal --kill-after ", 1}},
      {"unshare", {}},
      {"watch", {" -n --interval "}},
      {"xargs", {" -a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars "}}};
  const auto found = wrappers.find(name);
  return found == wrappers.end() ? nullptr : &found->second;
}

bool is_short_option(std::string_view word, std::string_view letters) {
  return word.starts_with('-') && !word.starts_with("--") &&
         word.find_first_of(letters) != std::string_view::npos;
}

bool removes_by_force(Words arguments) {
  const auto end = std::ranges::find(arguments, "--", &Word::text);
  const auto has = [&](std::string_view letters, std::string_view long_name) {
    return std::any_of(arguments.begin(), end, [&](const Word& word) {
      return is_short_option(word.text, letters) ||
             (word.text.size() > 2 && long_name.starts_with(word.text));
    });
  };
  return has("rR", "--recursive") && has("f", "--force");
}

/// The permission bits that a symbolic mode is sure to leave set.
unsigned symbolic_bits(std::string_view mode) {
  const auto classes = [](char letter) -> unsigned {
    return letter == 'u' ? 0100 : (letter == 'g' ? 010 : (letter == 'o' ? 01 : 0111));
  };
  unsigned bits = 0;
  for (const std::string_view clause : text::split(mode, ',')) {
    unsigned who = 0;
    char sign = 0;
    for (const char letter : clause) {
      if (letter == '+' || letter == '-' || letter == '=') {
        sign = letter;
        if (sign == '=') bits &= ~(who * 7);
      } else if (sign == 0) {
        who |= classes(letter);
      } else {
        const size_t place = std::string_view("xwr").find(letter);
        const unsigned copied = std::string_view("ugo").contains(letter) ? (bits / classes(letter)) & 7 : 0;
        const unsigned named = who * (place == std::string_view::npos ? copied : 1U << place);
        bits = sign == '-' ? bits & ~named : bits | named;
      }
    }
  }
  return bits;
}

bool opens_to_all(Words arguments) {
  static const RE2 numeric("[+=]?[0-7]*777");
  static const RE2 symbolic("([ugoa]*([-+=][rwxXstugo]*)+,?)+");
  const auto mode =
      std::ranges::find_if(arguments, [](const Word& word) { return !word.text.starts_with('-'); });
  return mode != arguments.end() &&
         (RE2::FullMatch(mode->text, numeric) ||
          (RE2::FullMatch(mode->text, symbolic) && symbolic_bits(mode->text) == 0777));
}

std::string joined(Words words) {
  std::string text;
  for (const Word& word : words) text.append(word.text).append(" ");
  return text;
}

class Screen {
 public:
  explicit Screen(std::span<const std::string> blocked) : blocked_(blocked) {}

  Result<> script(std::string_view text, int depth) {
    const shell::Script parsed = TRY(shell::parse(text));
    for (const shell::Command& found : parsed.commands) {
      for (const Word& word : found.words) {
        if (word.is_literal) screening.words.push_back(word.text);
      }
      TRY(command(found.words, found.input, depth));
    }
    return {};
  }

  Screening screening;

 private:
  Result<> command(Words words, const std::optional<Word>& input, int depth) {
    static const std::set<std::string_view> shells = {"sh", "bash", "dash", "zsh", "ksh", "ash"};
    if (words.empty()) return {};
    if (++depth > shell::max_nesting)
      return fail(codes::command_denied, "The command nests deeper than {} levels.", shell::max_nesting);
    const std::string name = text::ascii_lower(os::name_in(words[0].text));
    const Words arguments = words.subspan(1);
    screening.is_unresolved = screening.is_unresolved || !words[0].is_literal;
    constexpr std::string_view always = "is refused in every mode, and no grant lifts that";
    if (std::ranges::count(core_blocked_programs, name) > 0 || name.starts_with("mkfs.")) {
      return fail(codes::command_denied, "`{}` is on the core block list: it {}. Ask the owner to run it.",
                  name, always);
    }
    if (name == "rm" && removes_by_force(arguments))
      return fail(codes::command_denied, "`rm -rf` {}. Use `rm -r`.", always);
    if (name == "chmod" && opens_to_all(arguments)) {
      return fail(codes::command_denied, "`chmod 777` {}. Use a narrower mode, such as 755.", always);
    }
    if (std::ranges::any_of(blocked_,
                            [&](const std::string& word) { return text::ascii_lower(word) == name; }))
      screening.blocked = name;
    if (name == "eval") return script(joined(arguments), depth);
    if (name == "trap" && !arguments.empty())
      return script(arguments[arguments[0].text == "--" && arguments.size() > 1 ? 1 : 0].text, depth);
    if (name == "find") return find_actions(arguments, depth);
    if (shells.contains(name)) return nested_shell(arguments, input, depth);
    if (const Wrapper* wrapper = wrapper_named(name)) return wrapped(name, *wrapper, arguments, input, depth);
    return {};
  }

  Result<> find_actions(Words arguments, int depth) {
    for (auto word = arguments.begin(); word != arguments.end();) {
      const bool runs = word->text.starts_with("-exec") || word->text.starts_with("-ok");
      const auto begin = ++word;
      if (!runs) continue;
      word = std::find_if(begin, arguments.end(),
                          [](const Word& end) { return end.text == ";" || end.text == "+"; });
      TRY(command({begin, word}, std::nullopt, depth));
    }
    return {};
  }

  Result<> nested_shell(Words arguments, const std::optional<Word>& input, int depth) {
    bool takes_text = false;
    bool reads_input = false;
    while (!arguments.empty() && (arguments[0].text.starts_with('-') || arguments[0].text.starts_with('+'))) {
      const std::string& option = arguments[0].text;
      takes_text = takes_text || is_short_option(option, "c");
      reads_input = reads_input || is_short_option(option, "s");
      const bool valued = !option.starts_with("--") && (option.ends_with('o') || option.ends_with('O'));
      arguments = arguments.subspan(std::min<size_t>(valued ? 2 : 1, arguments.size()));
    }
    if (takes_text && !arguments.empty()) return script(arguments[0].text, depth);
    if (input && (arguments.empty() || reads_input)) return script(input->text, depth);
    screening.is_unresolved =
        screening.is_unresolved || arguments.empty() || reads_input || !arguments[0].is_literal;
    return {};
  }

  Result<> wrapped(const std::string& name, const Wrapper& wrapper, Words arguments,
                   const std::optional<Word>& input, int depth) {
    size_t operands = wrapper.operands;
    while (!arguments.empty()) {
      const std::string& word = arguments[0].text;
      if (name == "command" && is_short_option(word, "vV")) return {};
      if ((name == "env" && word.starts_with("-S")) || (name == "flock" && word == "-c")) {
        return script(word.substr(2) + " " + joined(arguments.subspan(1)), depth);
      }
      size_t skipped = 1;
      if (word.starts_with('-')) {
        skipped = wrapper.valued.contains(" " + word + " ") ? 2 : 1;
      } else if (operands > 0) {
        --operands;
      } else if (name != "env" || !word.contains('=')) {
        break;
      }
      arguments = arguments.subspan(std::min(skipped, arguments.size()));
    }
    return name == "watch" ? script(joined(arguments), depth) : command(arguments, input, depth);
  }

  std::span<const std::string> blocked_;
};

}  // namespace

Result<Screening> screen_command(std::string_view command, std::span<const std::string> blocked) {
  if (command.contains('\0')) return fail(codes::invalid, "A command cannot hold a NUL character.");
  Screen screen(blocked);
  TRY(screen.script(command, 0));
  return std::move(screen.screening);
}

bool command_starts_with(std::string_view command, std::string_view start) {
  const auto whole = shell::parse(command);
  const auto prefix = shell::parse(start);
  if (!whole || !prefix || !whole->is_plain || !prefix->is_plain) return false;
  const auto& wanted = prefix->commands[0].words;
  return std::ranges::mismatch(wanted, whole->commands[0].words, {}, &Word::text, &Word::text).in1 ==
         wanted.end();
}

}  // namespace deskhand

#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"

/// As much of bash's grammar as it takes to tell commands from data.
namespace deskhand::shell {

struct Word {
  /// Without its quotes and escapes.
  std::string text;
  /// False if a part is only known when it runs: a variable, a substitution or a pattern.
  bool is_literal = true;
};

struct Command {
  /// Without assignments and redirections.
  std::vector<Word> words;
  /// Its here-document or here-string.
  std::optional<Word> input;
};

struct Script {
  /// Every simple command, those in substitutions too.
  std::vector<Command> commands;
  /// One command of literal words, with no assignment, operator or redirection.
  bool is_plain = true;
};

inline constexpr int max_nesting = 64;

/// Bad syntax is left for the shell to report; only nesting beyond `max_nesting` fails.
Result<Script> parse(std::string_view text);

}  // namespace deskhand::shell

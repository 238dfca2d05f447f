#include "transport/cli/manual.hpp"

#include "base/text/strings.hpp"
#include "base/version.hpp"
#include "transport/cli/printing.hpp"

namespace deskhand::transport::cli {
namespace {

void each_command(const CommandDoc& command, const std::function<void(const CommandDoc&)>& visit) {
  visit(command);
  for (const CommandDoc& inner : command.commands) each_command(inner, visit);
}

std::string usage_of(const CommandDoc& command) {
  return fmt::format("{}{}{}{}", command.path, command.commands.empty() ? "" : " COMMAND",
                     command.arguments.empty() ? "" : " " + command.arguments,
                     command.flags.empty() ? "" : " [FLAGS]");
}

std::string spelling_of(const CommandDoc::Flag& flag) {
  return fmt::format("{}{}", fmt::join(flag.names, ", "), flag.value.empty() ? "" : " " + flag.value);
}

/// What may follow a command.
std::vector<std::string_view> words_after(const CommandDoc& command) {
  std::vector<std::string_view> words;
  words.reserve(command.commands.size() + command.flags.size() + 1);
  for (const CommandDoc& inner : command.commands) words.emplace_back(inner.name);
  for (const CommandDoc::Flag& flag : command.flags) words.emplace_back(flag.names.back());
  words.emplace_back("--help");
  return words;
}

/// Where `*` starts a pattern's tail, both shells read the same `case`.
std::string cases_of(const CommandDoc& command) {
  std::string cases;
  for (const CommandDoc& inner : command.commands) cases += cases_of(inner);
  return cases +
         fmt::format("    '{} '*) offers='{}' ;;\n", command.path, fmt::join(words_after(command), " "));
}

std::string fish_script(const CommandDoc& root) {
  std::string script = R"(function __deskhand_at
    set -l words (commandline -opc)
    string match -q -- $argv[1] (string join ' ' deskhand $words[2..])' '
end
)";
  const auto offer = [&](const std::string& pattern, const std::string& what, const std::string& help) {
    script += fmt::format("complete -c deskhand -n '__deskhand_at \"{}\"' {} -d '{}'\n", pattern, what,
                          text::replace_all(help, "'", "\\'"));
  };
  each_command(root, [&](const CommandDoc& command) {
    for (const CommandDoc& inner : command.commands)
      offer(command.path + " ", "-f -a " + inner.name, inner.summary);
    for (const CommandDoc::Flag& flag : command.flags)
      offer(command.path + (command.commands.empty() ? " *" : " "), "-l " + flag.names.back().substr(2),
            flag.help);
  });
  return script;
}

}  // namespace

std::string help_text(const CommandDoc& command) {
  std::string help = command.summary;
  const auto section = [&](std::string_view title, const std::vector<Row>& rows) {
    if (!rows.empty()) help += fmt::format("\n\n{}\n{}", styled(Style::bold, title), aligned(rows, "  "));
  };
  section("Usage", {{usage_of(command)}});
  std::vector<Row> rows;
  for (auto inner = command.commands.begin(); inner != command.commands.end(); ++inner) {
    rows.push_back(
        {command.path.contains(' ') ? inner->name + " " + inner->arguments : inner->name, inner->summary});
    if (inner + 1 == command.commands.end() || inner[1].group != inner->group)
      section(inner->group, std::exchange(rows, {}));
  }
  for (const CommandDoc::Flag& flag : command.flags) rows.push_back({spelling_of(flag), flag.help});
  section("Flags", std::exchange(rows, {}));
  const auto add_examples = [&](const CommandDoc& of) {
    for (const std::string_view example : text::split(of.examples, '\n'))
      rows.push_back({fmt::format("$ deskhand {}", example)});
  };
  add_examples(command);
  if (rows.empty()) std::ranges::for_each(command.commands, add_examples);
  section("Examples", rows);
  return help;
}

std::string man_page(const CommandDoc& root) {
  const auto roff = [](std::string_view words) {
    return "\\&" + text::replace_all(text::replace_all(text::replace_all(words, "\\", "\\e"), "-", "\\-"),
                                     "'", "\\(aq");
  };
  std::string page = fmt::format(
      ".TH DESKHAND 1 \"\" \"Deskhand {}\"\n.SH NAME\ndeskhand \\- MCP gateway to this computer\n.SH "
      "SYNOPSIS\n{}\n.SH "
      "DESCRIPTION\n{}\n.SH COMMANDS\n",
      version(), roff(usage_of(root)), roff(root.summary));
  each_command(root, [&](const CommandDoc& command) {
    if (!command.commands.empty()) return;
    page += fmt::format(".SS {}\n{}.\n", roff(usage_of(command)), roff(command.summary));
    for (const CommandDoc::Flag& flag : command.flags)
      page += fmt::format(".TP\n.B {}\n{}\n", roff(spelling_of(flag)), roff(flag.help));
    for (const std::string_view example : text::split(command.examples, '\n'))
      page += fmt::format(".PP\n.EX\n$ deskhand {}\n.EE\n", roff(example));
  });
  return page + R"(.SH ENVIRONMENT
.TP
.B DESKHAND_HOME
The folder of settings and state; ~/.deskhand by default.
.TP
.B NO_COLOR
Turns colour off.
.SH EXIT STATUS
0 on success; otherwise 1, with one line on standard error.
.SH SEE ALSO
The manual in share/doc/deskhand.)";
}

std::string completion_script(const CommandDoc& root, std::string_view shell) {
  if (shell == "fish") return fish_script(root);
  if (shell == "zsh") {
    return fmt::format(R"(#compdef deskhand
_deskhand() {{
  local offers
  case "deskhand ${{words[2,CURRENT-1]}} " in
{}  esac
  compadd -- ${{=offers}} || _files
}}
if [[ $funcstack[1] == _deskhand ]]; then _deskhand; else compdef _deskhand deskhand; fi)",
                       cases_of(root));
  }
  return fmt::format(R"(_deskhand() {{
  local offers
  case "deskhand ${{COMP_WORDS[*]:1:COMP_CWORD-1}} " in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$offers" -- "${{COMP_WORDS[COMP_CWORD]}}")
}}
complete -o default -F _deskhand deskhand)",
                     cases_of(root));
}

std::string complaint_about(const CommandDoc& command, const std::string& word) {
  const char* kind = word.starts_with('-') ? "flag" : command.commands.empty() ? "argument" : "command";
  return fmt::format("Unknown {} \"{}\".{}", kind, word, text::did_you_mean(word, words_after(command)));
}

}  // namespace deskhand::transport::cli

#pragma once

#include <string>
#include <vector>

/// Help, the man page and shell completion, all from one description of the commands.
namespace deskhand::transport::cli {

struct CommandDoc {
  struct Flag {
    /// With their dashes; the long one is last.
    std::vector<std::string> names;
    /// What it takes, or empty.
    std::string value;
    std::string help;
  };

  /// As in `deskhand tunnel start`.
  std::string path;
  std::string name;
  std::string summary;
  std::string group;
  /// As in `ID [JSON]`.
  std::string arguments;
  /// One on each line, without the program's name.
  std::string examples;
  std::vector<Flag> flags;
  std::vector<CommandDoc> commands;
};

std::string help_text(const CommandDoc& command);

/// In roff.
std::string man_page(const CommandDoc& root);

/// `shell` is bash, zsh or fish.
std::string completion_script(const CommandDoc& root, std::string_view shell);

/// What to say of a word that `command` does not know.
std::string complaint_about(const CommandDoc& command, const std::string& word);

}  // namespace deskhand::transport::cli

#pragma once

#include <array>
#include <span>

#include "config/shell_syntax.hpp"

/// An early, clear refusal of commands that the owner does not want. The sandbox is the boundary; this is
/// not.
namespace deskhand {

struct Screening {
  /// A blocked program that the owner could still allow. Empty if there is none.
  std::string blocked;
  /// Whether some program's name is only known when the command runs.
  bool is_unresolved = false;
  /// The literal arguments, which may name the folders that the command works in.
  std::vector<std::string> words;
};

inline constexpr auto core_blocked_programs = std::to_array<std::string_view>(
    {"sudo", "su", "doas", "pkexec", "mkfs", "dd", "fdisk", "diskutil", "shutdown", "reboot"});

/// Fails for what no mode and no grant allows: the core list, `rm -rf` and `chmod 777`.
Result<Screening> screen_command(std::string_view command, std::span<const std::string> blocked);

/// Whether `command` is one plain command whose first words are those of `start`.
bool command_starts_with(std::string_view command, std::string_view start);

}  // namespace deskhand

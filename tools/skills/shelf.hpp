#pragma once

#include "actors/road/call.hpp"
#include "tools/skills/manifest.hpp"
#include "tools/skills/runtime.hpp"

/// The skills that are installed. Their folders are hidden from callers, and are only ever replaced whole.
namespace deskhand::tools::skills {

enum class State : uint8_t { disabled, enabled, changed };
DESKHAND_ENUM_NAMES(State, "disabled", "enabled", "changed");

struct Skill {
  Manifest manifest;
  std::string folder;
  bool is_bundled = false;
  std::vector<std::string> files;
  /// Of every file's name and content.
  std::string digest;
  State state = State::disabled;

  /// Fails, with why, unless the folder holds a whole skill.
  static Result<Skill> in_folder(const std::string& folder);
  static Result<Skill> named(const Call& call, const std::string& name);
};

Result<std::set<std::string>> skill_names(const Call& call);

/// Held from looking at a skill to acting on what was seen.
inline Answer<Turns::Turn> take_skill(Call& call, const std::string& name) {
  return call.take_turn("skill " + name);
}

/// Lets exactly this content run; an empty digest disables the skill.
Task<> pin(Call& call, std::string name, std::string digest);

/// Puts the staged skill in place. It starts disabled, or as changed if it replaces one. Hold the skill's
/// turn.
Task<Skill> shelve(Call& call, const Staging& staged, bool replaces);

/// The skill and its data are kept in the folder that this returns.
Task<std::string> unshelve(Call& call, std::string name);

}  // namespace deskhand::tools::skills

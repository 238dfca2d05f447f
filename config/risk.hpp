#pragma once

#include "config/settings.hpp"

namespace deskhand {

enum class Risk : uint8_t { read, draft, change, execute, destroy };

/// How many confirmations by the owner a call takes.
enum class Requirement : uint8_t { none, single, twice };
DESKHAND_ENUM_NAMES(Requirement, "none", "single", "double");

/// What bears on a call besides its risk and the mode.
struct Circumstances {
  /// It asks for a wider rule, which only the owner can give, in any mode.
  bool asks_for_grant = false;
  /// It runs something that cannot be known beforehand, and no sandbox would hold it.
  bool is_unbounded = false;
  /// The owner has freed this tool for the conversation.
  bool has_tool_grant = false;
};

inline Requirement requirement_for(const Settings::Security& security, Risk risk,
                                   Circumstances circumstances = {}) {
  const Requirement by_risk = risk == Risk::destroy ? Requirement::twice : Requirement::single;
  if (circumstances.asks_for_grant) return by_risk;
  if (security.mode == Mode::yolo) return Requirement::none;
  if (risk == Risk::destroy) return by_risk;
  if (circumstances.has_tool_grant) return Requirement::none;
  const Risk first_asked = security.approve_risk1 ? Risk::draft : Risk::change;
  const bool asks = circumstances.is_unbounded || (security.mode == Mode::strict && risk >= first_asked);
  return asks ? by_risk : Requirement::none;
}

}  // namespace deskhand

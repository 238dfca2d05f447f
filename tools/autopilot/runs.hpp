#pragma once

#include "actors/road/call.hpp"

/// Starting and finishing runs, for callers and the owner alike.
namespace deskhand::tools {

struct RunOrder {
  std::string task;
  ReadablePath folder;
  storage::RunMode mode = storage::RunMode::plan;
  std::string constraints;
  std::optional<int64_t> time_limit_ms;

  void describe(json::Fields& fields);
  /// For the owner's approval.
  std::string summary() const;
};

/// An empty `chain` is the owner's.
Task<storage::RunRecord> start_run(Call& call, const RunOrder& order, std::vector<std::string> chain = {});

Task<storage::RunRecord> continue_run(Call& call, std::string id, std::string follow_up);

/// The run as it stands.
Task<storage::RunRecord> find_run(Call& call, std::string id);

enum class Ending : uint8_t { apply, discard, cancel };
DESKHAND_ENUM_NAMES(Ending, "apply", "discard", "cancel");

Task<storage::RunRecord> finish_run(Call& call, std::string id, Ending ending);

}  // namespace deskhand::tools

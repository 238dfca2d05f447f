#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace deskhand::storage {

/// The numbers are stored in the journal: add at the end only.
enum class Table : uint8_t {
  meta,
  audit,
  started,
  jobs,
  approvals,
  vault,
  tasks,
  replays,
  checkpoints,
  projects,
  baselines,
  runs,
  rests,
  catalogs,
  credentials,
  skills
};
inline constexpr auto table_names = std::to_array<const char*>(
    {"meta", "audit", "started", "jobs", "approvals", "vault", "tasks", "replays", "checkpoints", "projects",
     "baselines", "runs", "rests", "catalogs", "credentials", "skills"});

/// A change to `audit` appends its value to the chain, and its key is ignored.
struct Change {
  Table table;
  std::string key;
  /// Nothing removes the key.
  std::optional<std::string> value;
};

using Changes = std::vector<Change>;

}  // namespace deskhand::storage

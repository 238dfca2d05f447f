#pragma once

#include <set>

#include "storage/checkpoints.hpp"
#include "storage/contents.hpp"

namespace deskhand {

/// What all who keep checkpoints share. Safe on any thread.
class History {
 public:
  static Result<std::unique_ptr<History>> open(const storage::Database& database, std::string contents_folder,
                                               std::string_view key);

  storage::Contents contents;

  storage::Position next_position();

  /// The projects with a baseline that hold `path` or lie below it, outermost first.
  std::vector<std::string> projects_at(std::string_view path) const;
  void set_has_baseline(const std::string& root, bool has_one);

  /// The project that a program in this real folder works in. Nothing in the home folder and the like.
  std::optional<std::string> project_of(const std::string& folder, std::string_view home) const;

  /// Counts a stored record. Returns true, once, when it is time to drop old checkpoints.
  bool is_tidying_due(size_t record_bytes, int64_t keep_bytes);

 private:
  History(std::string contents_folder, std::string_view key) : contents(std::move(contents_folder), key) {}

  mutable std::mutex mutex_;
  storage::Position last_position_ = 0;
  std::set<std::string> roots_;
  uint64_t record_bytes_ = 0;
  int64_t tidied_ms_ = 0;
};

}  // namespace deskhand

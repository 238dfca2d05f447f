#include "actors/workspace/history.hpp"

#include "base/os/paths.hpp"
#include "base/os/saving.hpp"
#include "base/time.hpp"
#include "base/tree/project.hpp"

namespace deskhand {
namespace {

/// A gateway that died while saving a file has left its draft beside it, and one of the last checkpoints
/// open.
void remove_stale_drafts(const storage::Transaction& view) {
  std::set<std::string> folders;
  storage::scan_checkpoints(view, std::nullopt,
                            [&, left = 64](const storage::StoredCheckpoint& stored) mutable {
                              if (!stored.head.origin.job.empty()) return --left > 0;
                              for (const storage::Step& step : stored.steps()) {
                                if (step.after.form == storage::Version::Form::unknown)
                                  folders.emplace(os::parent_of(step.path));
                              }
                              return --left > 0;
                            });
  for (const std::string& folder : folders) {
    for (const os::Entry& entry : os::list_folder(folder)) {
      if (os::is_draft_name(entry.name)) os::remove_file(os::join(folder, entry.name));
    }
  }
}

}  // namespace

Result<std::unique_ptr<History>> History::open(const storage::Database& database, std::string contents_folder,
                                               std::string_view key) {
  std::unique_ptr<History> history(new History(std::move(contents_folder), key));
  // The clock may have been set back.
  storage::Position& last = history->last_position_;
  TRY(database.read([&](const storage::Transaction& view) {
    remove_stale_drafts(view);
    last = storage::horizon_of(view);
    for (storage::ProjectRecord& project : storage::projects_in(view)) {
      last = std::max(last, project.next);
      history->roots_.insert(std::move(project.root));
    }
    storage::scan_checkpoints(view, std::nullopt, [&](const storage::StoredCheckpoint& newest) {
      last = std::max(last, newest.position);
      return false;
    });
  }));
  return history;
}

storage::Position History::next_position() {
  const std::lock_guard lock(mutex_);
  return last_position_ = std::max(last_position_ + 1, static_cast<uint64_t>(epoch_ms()) * 1000);
}

std::vector<std::string> History::projects_at(std::string_view path) const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> found;
  std::ranges::copy_if(roots_, std::back_inserter(found), [&](const std::string& root) {
    return os::is_within(path, root) || os::is_within(root, path);
  });
  return found;
}

void History::set_has_baseline(const std::string& root, bool has_one) {
  const std::lock_guard lock(mutex_);
  if (has_one) {
    roots_.insert(root);
  } else {
    roots_.erase(root);
  }
}

std::optional<std::string> History::project_of(const std::string& folder, std::string_view home) const {
  if (!tree::can_be_project(folder, home)) return std::nullopt;
  if (auto marked = tree::marked_project_of(folder, home)) return marked;
  const auto known = projects_at(folder);
  return !known.empty() && os::is_within(folder, known[0]) ? known[0] : folder;
}

bool History::is_tidying_due(size_t record_bytes, int64_t keep_bytes) {
  constexpr int64_t longest_gap_ms = 3'600'000;
  const std::lock_guard lock(mutex_);
  record_bytes_ += record_bytes;
  const int64_t now = epoch_ms();
  if (std::cmp_less(record_bytes_ + contents.new_bytes(), keep_bytes / 8) &&
      now < tidied_ms_ + longest_gap_ms)
    return false;
  record_bytes_ = 0;
  tidied_ms_ = now;
  return true;
}

}  // namespace deskhand

#include "actors/workspace/capture.hpp"

#include "base/async/workers.hpp"
#include "base/os/paths.hpp"
#include "base/tree/folder.hpp"

namespace deskhand {

using Entry = storage::BaselineEntry;
using Form = storage::Version::Form;

/// Of the gateway or the machine, and not of the file.
static bool is_shortage() {
  return errno == EMFILE || errno == ENFILE || errno == ENOMEM;
}

Result<Entry> Capturer::capture(const std::string& real) const {
  if (paths.rule_for(real).access < os::Access::read_only) return Entry{{Form::unknown}};
  const auto handle = os::open_handle(real);
  if (!handle && is_shortage()) return std::unexpected(handle.error());
  if (!handle) return Entry{{handle.error().code == codes::io ? Form::unknown : Form::absent}};
  const os::FileInfo& info = handle->info;
  const uint64_t stamp = tree::State::stamp_of(info);
  if (info.kind == os::Kind::other) return Entry();
  if (info.kind == os::Kind::directory) return Entry{{Form::folder, info.mode}, stamp};
  if (info.kind == os::Kind::symlink) return Entry{{Form::link, 0, os::link_target(real)}, stamp};
  if (const auto guard = paths.guard_of_other_name(info); guard && guard->access < os::Access::read_only)
    return Entry{{Form::unknown}};
  // Restoring a set-id bit could lend the gateway's identity to another's program.
  storage::Version version{Form::unkept, info.mode & 0777, fmt::format("{} {}", info.size, info.modified_ns),
                           info.has_other_names() ? info.id.inode : 0};
  if (std::cmp_greater(info.size, max_file_bytes)) return Entry{std::move(version)};
  errno = 0;
  const auto file = os::open_file(real);
  if (!file && is_shortage()) return std::unexpected(file.error());
  if (file && file->info.id != info.id) return capture(real);
  const auto bytes = file ? os::read_at(file->fd.get(), 0, info.size) : std::unexpected(file.error());
  if (!bytes) return Entry{std::move(version)};
  version.form = Form::file;
  version.content = TRY(lease.put(*bytes));
  return Entry{std::move(version), stamp};
}

Result<std::vector<storage::BaselineEntry>> Capturer::capture_all(
    const std::vector<std::string>& reals, const std::function<bool()>& should_stop) const {
  constexpr size_t done_alone = 16;
  std::vector<storage::BaselineEntry> entries(reals.size());
  std::atomic<size_t> next = 0;
  std::atomic<bool> has_failed = false;
  Error failure;
  const auto work = [&] {
    for (size_t i = 0; !has_failed && !should_stop() && (i = next++) < reals.size();) {
      auto entry = capture(reals[i]);
      if (entry) {
        entries[i] = std::move(*entry);
      } else if (!has_failed.exchange(true)) {
        failure = std::move(entry).error();
      }
    }
  };
  if (reals.size() > done_alone) {
    on_all_cores(work);
  } else {
    work();
  }
  if (has_failed) return fail(failure.code, "the files could not be copied ({})", failure.message);
  if (next < reals.size()) return fail(codes::deadline, "there was no time to copy the files");
  return entries;
}

}  // namespace deskhand

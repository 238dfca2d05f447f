#include "actors/workspace/capture.hpp"

#include "base/async/workers.hpp"
#include "base/os/paths.hpp"
#include "base/tree/folder.hpp"

namespace deskhand {

using Form = storage::Version::Form;

storage::BaselineEntry Capturer::capture(const std::string& real) const {
  if (paths.rule_for(real).access < os::Access::read_only) return {{Form::unknown}};
  const auto handle = os::open_handle(real);
  if (!handle) return {{handle.error().code == codes::io ? Form::unknown : Form::absent}};
  const os::FileInfo& info = handle->info;
  const uint64_t stamp = tree::State::stamp_of(info);
  if (info.kind == os::Kind::other) return {};
  if (info.kind == os::Kind::directory) return {{Form::folder, info.mode}, stamp};
  if (info.kind == os::Kind::symlink) return {{Form::link, 0, os::link_target(real)}, stamp};
  if (const auto guard = paths.guard_of_other_name(info); guard && guard->access < os::Access::read_only)
    return {{Form::unknown}};
  // Restoring a set-id bit could lend the gateway's identity to another's program.
  storage::Version version{Form::file, info.mode & 0777, {}, info.has_other_names() ? info.id.inode : 0};
  const auto keep = [&]() -> Result<std::string> {
    if (std::cmp_greater(info.size, max_file_bytes)) return fail(codes::too_large, "");
    const os::OpenFile file = TRY(os::open_file(real));
    if (file.info.id != info.id) return fail(codes::conflict, "");
    return lease.put(TRY(os::read_at(file.fd.get(), 0, info.size)));
  };
  auto hash = keep();
  if (!hash && hash.error().code == codes::conflict) return capture(real);
  version.form = hash ? Form::file : Form::unkept;
  version.content = hash ? std::move(*hash) : fmt::format("{} {}", info.size, info.modified_ns);
  return {std::move(version), hash ? stamp : 0};
}

Result<std::vector<storage::BaselineEntry>> Capturer::capture_all(
    const std::vector<std::string>& reals, const std::function<bool()>& should_stop) const {
  constexpr size_t done_alone = 16;
  std::vector<storage::BaselineEntry> entries(reals.size());
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = 0; !should_stop() && (i = next++) < reals.size();) entries[i] = capture(reals[i]);
  };
  if (reals.size() > done_alone) {
    on_all_cores(work);
  } else {
    work();
  }
  if (next < reals.size()) return fail(codes::deadline, "there was no time to copy the files");
  return entries;
}

}  // namespace deskhand

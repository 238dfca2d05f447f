#include "base/tree/folder.hpp"

#include <algorithm>
#include <span>

#include "base/os/paths.hpp"
#include "base/text/strings.hpp"
#include "base/time.hpp"

namespace deskhand::tree {

uint64_t State::stamp_of(const os::FileInfo& info) {
  constexpr int64_t coarsest_tick_ms = 2100;  // FAT's
  if (std::abs(epoch_ms() - (info.changed_ns / 1'000'000)) < coarsest_tick_ms) return 0;
  uint64_t stamp = 0;
  for (const uint64_t part : {info.id.inode, info.size, static_cast<uint64_t>(info.modified_ns),
                              static_cast<uint64_t>(info.changed_ns)}) {
    stamp = (std::rotl(stamp, 27) ^ part) * 0x9E3779B97F4A7C15;
  }
  return stamp;
}

void Folder::sift(std::vector<os::Entry> found, const Wanted& wanted) {
  entries.clear();
  if (!wanted) entries.reserve(found.size());
  std::string path = os::join(real, "-");
  const size_t name_start = path.size() - 1;
  for (os::Entry& entry : found) {
    path.replace(name_start, std::string::npos, entry.name);
    if (entry.name == ".git" || entry.kind == os::Kind::other || (wanted && !wanted(path, entry))) continue;
    const Sieve::Verdict verdict = sieve.judge(path, entry);
    entries.push_back({std::move(entry.name), entry.kind, verdict});
  }
  std::ranges::sort(entries, {}, &Entry::name);
}

const Entry* Folder::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(entries, name, {}, &Entry::name);
  return found != entries.end() && found->name == name ? &*found : nullptr;
}

const Folder* Folder::descend(std::string_view path) const {
  const Folder* at = this;
  for (std::string_view rest = os::relative_to(path, real); at != nullptr && !rest.empty();) {
    const Entry* entry = at->find(text::take_until(rest, '/'));
    at = entry == nullptr ? nullptr : entry->folder.get();
  }
  return at;
}

void visit_differences(const Folder* before, const Folder* after, const Difference& visit) {
  if (before == after) return;
  const std::string& real = (after == nullptr ? before : after)->real;
  const auto entries_of = [](const Folder* folder) {
    return folder == nullptr ? std::span<const Entry>() : folder->entries;
  };
  const auto take = [](std::span<const Entry>& entries) {
    return std::exchange(entries, entries.subspan(1)).data();
  };
  for (auto older = entries_of(before), newer = entries_of(after); !older.empty() || !newer.empty();) {
    const int order = older.empty() ? 1 : newer.empty() ? -1 : older[0].name.compare(newer[0].name);
    const Entry* was = order <= 0 ? take(older) : nullptr;
    const Entry* now = order >= 0 ? take(newer) : nullptr;
    if (order != 0 || was->state != now->state || (was->folder == nullptr) != (now->folder == nullptr))
      visit(os::join(real, (now == nullptr ? was : now)->name), now);
    visit_differences(was == nullptr ? nullptr : was->folder.get(),
                      now == nullptr ? nullptr : now->folder.get(), visit);
  }
}

}  // namespace deskhand::tree

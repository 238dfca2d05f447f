#include "base/os/changeset.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/crypto.hpp"
#include "base/os/entries.hpp"
#include "base/os/paths.hpp"
#include "base/os/saving.hpp"
#include "base/packing.hpp"

namespace deskhand::os {
namespace {

using Form = Content::Form;

std::string pack(const std::vector<FileChange>& changes, const std::string& top) {
  Packer out;
  out.bytes(top);
  for (const FileChange& change : changes) {
    out.bytes(change.path);
    for (const Content* side : {&change.before, &change.after}) {
      out.number(std::to_underlying(side->form))
          .bytes(side->bytes)
          .number(side->is_executable ? 1 : 0)
          .number(side->mode);
    }
  }
  return std::move(out.packed);
}

void remove_empty_parents(std::string path, const std::string& top) {
  if (top.empty()) return;
  for (path.resize(parent_of(path).size()); path != top && is_within(path, top);
       path.resize(parent_of(path).size())) {
    const auto parent = open_folder(std::string(parent_of(path)));
    if (!parent ||
        (unlinkat(parent->get(), std::string(name_in(path)).c_str(), AT_REMOVEDIR) != 0 && errno != ENOENT))
      return;
  }
}

Result<> set_content(const std::string& path, const Content& from, const Content& to,
                     const std::string& top) {
  if (from.form == Form::file && to.form == Form::file) {
    if (from.bytes != to.bytes) TRY(replace_file(path, TRY(open_file(path)), to.bytes));
    if (from.is_executable == to.is_executable) return {};
    const OpenFile file = TRY(open_file(path));
    const uint32_t mode = file.info.mode;
    return check(fchmod(file.fd.get(), to.is_executable ? mode | ((mode & 0444) >> 2) : mode & ~0111U),
                 "change the mode of", path);
  }
  if (from.form != Form::absent) TRY(remove_entry(path, false));
  if (to.form == Form::absent) {
    remove_empty_parents(path, top);
    return {};
  }
  if (to.form == Form::link) return put_link(path, to.bytes);
  const uint32_t mode = to.mode == 0 ? 0666 : to.mode & ~0111U;
  return create_file(path, to.bytes, to.is_executable ? mode | ((mode & 0444) >> 2) : mode);
}

Result<> take_back(const std::vector<FileChange>& changes, const std::string& top) {
  Result<> outcome;
  for (auto change = changes.rbegin(); change != changes.rend(); ++change) {
    const Content now = Content::of(change->path).value_or(Content{});
    const bool is_ours =
        now.form == Form::absent || (now.form == change->after.form && now.bytes == change->after.bytes);
    if (now == change->before && now.form == Form::absent) remove_empty_parents(change->path, top);
    if (!is_ours || now == change->before) continue;
    if (auto undone = set_content(change->path, now, change->before, top); !undone) outcome = undone;
  }
  return outcome;
}

}  // namespace

Result<Content> Content::of(const std::string& path) {
  const auto folder = open_folder(std::string(parent_of(path)));
  const auto info = folder ? inspect(std::string(name_in(path)), *folder) : std::nullopt;
  if (!info || info->kind == Kind::directory) return Content{};
  if (info->kind == Kind::symlink) return Content{Form::link, link_target(path)};
  const OpenFile file = TRY(open_file(path));
  return Content{Form::file, TRY(file.read_all()), (file.info.mode & 0100) != 0, file.info.mode & 0777};
}

Result<> apply_changes(std::vector<FileChange> changes, const std::string& top,
                       const std::string& journal_folder) {
  // Removals first, so that a folder can take a file's name or the other way round.
  std::ranges::partition(changes, [](const FileChange& change) { return change.after.form == Form::absent; });
  const bool is_atomic_anyway = changes.size() == 1 && changes[0].before.form == changes[0].after.form;
  const std::string journal = join(journal_folder, crypto::random_hex(8));
  if (!is_atomic_anyway) TRY(create_file(journal, pack(changes, top), private_file));
  Result<> outcome;
  for (const FileChange& change : changes) {
    const bool is_current = Content::of(change.path).value_or(Content{}) == change.before;
    outcome = is_current ? set_content(change.path, change.before, change.after, top)
                         : fail(codes::conflict, "Another program changed {} during the call.", change.path);
    if (outcome) continue;
    changes.resize(static_cast<size_t>(&change - changes.data()) + (is_current ? 1 : 0));
    if (const auto undone = take_back(changes, top); !undone) {
      return fail(outcome.error().code, "{} Some files are changed, and are put back at the next start: {}",
                  outcome.error().message, undone.error().message);
    }
    outcome.error().message += " Nothing was changed.";
    break;
  }
  if (!is_atomic_anyway) TRY(remove_entry(journal, false));
  return outcome;
}

Result<> roll_back_unfinished(const std::string& journal_folder) {
  for (const Entry& entry : list_folder(journal_folder)) {
    const std::string journal = join(journal_folder, entry.name);
    const std::string packed = is_draft_name(entry.name) ? "" : TRY(read_trusted(journal));
    Unpacker in{packed};
    const std::string top(in.bytes());
    std::vector<FileChange> changes;
    std::set<std::string> folders;
    while (!in.rest.empty()) {
      FileChange& change = changes.emplace_back(std::string(in.bytes()));
      for (Content* side : {&change.before, &change.after}) {
        *side = {static_cast<Form>(in.number()), std::string(in.bytes()), in.number() != 0,
                 static_cast<uint32_t>(in.number())};
      }
      folders.emplace(parent_of(change.path));
    }
    for (const std::string& folder : folders) {
      for (const Entry& left : list_folder(folder)) {
        if (is_draft_name(left.name)) std::ignore = remove_entry(join(folder, left.name), false);
      }
    }
    TRY(take_back(changes, top));
    TRY(remove_entry(journal, false));
  }
  return {};
}

}  // namespace deskhand::os

#include "tools/undo/restore.hpp"

#include "base/os/entries.hpp"
#include "base/os/saving.hpp"
#include "tools/files/text_file.hpp"

namespace deskhand::tools {
namespace {

using storage::Step;
using storage::Version;
using Form = Version::Form;

constexpr uint32_t owner_may_change = 0700;

bool is_file(const Version& version) {
  return version.form == Form::file || version.form == Form::unkept;
}

Result<> put(const Call& call, const Step& step) {
  const Version& wanted = step.after;
  if (wanted.form == Form::link) return os::put_link(step.path, wanted.content);
  if (wanted.form == Form::folder) TRY(os::make_folders(step.path));
  if (wanted.form != Form::file) return {};
  // Changing a file in place changes it under its other names too, which is right only if it had them then.
  const bool has_same_names = step.before.shared_inode == wanted.shared_inode;
  if (has_same_names && step.before.form == Form::file && step.before.content == wanted.content)
    return os::set_mode(step.path, wanted.mode);
  const auto bytes = call.context.history->contents.get(wanted.content);
  if (!bytes) return fail(bytes.error().code, "{} cannot be restored. {}", step.path, bytes.error().message);
  return os::put_file(step.path, *bytes, wanted.mode,
                      has_same_names && (wanted.shared_inode != 0 || is_mounted_in_jobs(call, step.path)));
}

/// `reached` marks the steps that have been begun.
Result<> apply(const Call& call, const std::vector<Step>& steps, std::vector<bool>& reached, bool goes_on) {
  Result<> outcome;
  const auto each = [&](bool is_forward, const auto& act) {
    for (size_t n = 0; n < steps.size() && (outcome || goes_on); ++n) {
      const size_t i = is_forward ? n : steps.size() - 1 - n;
      const std::optional<Result<>> done = act(steps[i]);
      if (done && *done) reached[i] = true;
      if (done && !*done && outcome) outcome = *done;
    }
  };
  using Done = std::optional<Result<>>;
  each(true, [](const Step& step) -> Done {
    if (step.before.form != Form::folder || (step.before.mode & owner_may_change) == owner_may_change)
      return {};
    return os::set_mode(step.path, step.before.mode | owner_may_change);
  });
  each(false, [](const Step& step) -> Done {
    const bool stays = (is_file(step.before) && is_file(step.after)) ||
                       (step.before.form == Form::folder && step.after.form == Form::folder);
    if (stays || step.before.form == Form::absent) return {};
    if (step.before.form == Form::folder && step.after.form == Form::absent &&
        !os::list_folder(step.path).empty())
      return {};
    return os::remove_name(step.path);
  });
  each(true, [&](const Step& step) -> Done { return put(call, step); });
  each(false, [](const Step& step) -> Done {
    return step.after.form == Form::folder ? os::set_mode(step.path, step.after.mode) : Done();
  });
  return outcome;
}

/// A read-only folder has to be opened for a moment, though it ends as it is.
void add_read_only_parents(const Call& call, std::vector<Step>& steps) {
  std::set<std::string> parents;
  for (const Step& step : steps) parents.emplace(os::parent_of(step.path));
  for (const Step& step : steps) parents.erase(step.path);
  for (const std::string& parent : parents) {
    const auto info = os::inspect(parent);
    if (!info || info->kind != os::Kind::directory || (info->mode & owner_may_change) == owner_may_change ||
        call.paths().rule_for(parent).access < os::Access::writable)
      continue;
    steps.push_back({parent, {Form::folder, info->mode}, {Form::folder, info->mode}});
  }
  std::ranges::sort(steps, {}, &Step::path);
}

}  // namespace

Result<> restore(const Call& call, std::vector<Step> steps) {
  add_read_only_parents(call, steps);
  std::vector<bool> reached(steps.size());
  Result<> outcome = apply(call, steps, reached, false);
  if (!outcome) {
    std::vector<Step> back;
    for (size_t i = 0; i < steps.size(); ++i) {
      if (!reached[i] || !steps[i].before.can_be_restored()) continue;
      // A step may have got as far as the removal.
      const bool is_there = os::inspect(steps[i].path).has_value();
      back.push_back({steps[i].path, is_there ? steps[i].after : Version(), steps[i].before});
    }
    outcome.error().message +=
        apply(call, back, reached, true) ? " Nothing was changed." : " Some files are restored.";
  }
  std::set<uint64_t> synced;
  for (const Step& step : steps) {
    const std::string folder(os::parent_of(step.path));
    if (const auto info = os::inspect(folder); info && synced.insert(info->id.device).second)
      os::sync_file_system(folder);
  }
  return outcome;
}

}  // namespace deskhand::tools

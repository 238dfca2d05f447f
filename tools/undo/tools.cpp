#include "actors/road/guards.hpp"
#include "tools/families.hpp"
#include "tools/files/text_file.hpp"
#include "tools/undo/listing.hpp"
#include "tools/undo/plan.hpp"
#include "tools/undo/restore.hpp"

namespace deskhand::tools {
namespace {

using storage::Version;
using Form = Version::Form;

constexpr size_t max_listed = 500;

/// The owner may take back what a grant once allowed.
Result<> check_rules(Call& call, const UndoPlan& plan) {
  std::vector<Grant> grants;
  for (const auto& [path, aim] : plan.aims) {
    const bool is_refused = call.paths().rule_for(path).access < os::Access::writable;
    if (is_refused && call.request->caller.is_owner) grants.push_back({Grant::Kind::write_path, path});
  }
  if (!grants.empty()) call.lift_rules(grants);
  for (const auto& [path, aim] : plan.aims) {
    TRY(check_access(call, path, os::Access::writable));
    if (aim.target.form == Form::link && !call.snapshot().paths->below(path).empty())
      return fail(codes::path_denied, "{} cannot become a link, because a path rule lies below it.", path);
    const auto guard = call.paths().guard_of_other_name(os::inspect(path).value_or(os::FileInfo{}));
    if (guard && guard->access < os::Access::writable)
      return fail(codes::path_denied, "{} is a hard link to a protected file, which is {}.", path,
                  guard->why);
  }
  return {};
}

struct Undo {
  static constexpr ToolInfo info{
      "undo", Risk::change, Profile::coding,
      "Take back the changes to files that a call made, a command's too. Commits are not undone. The reply's "
      "checkpointId takes back the undo."};
  std::string name;
  bool since = false;
  bool force = false;

  void describe(json::Fields& fields) {
    fields.required("checkpointId", name).within(1, 40);
    fields.optional("since", since, "All later calls too.");
    fields.optional("force", force, "Also overwrite what was changed since by others.");
  }

  Task<Review> review(Call& call) const {
    const UndoPlan plan = CO_TRY(co_await plan_undo(call, name, since, force));
    CO_TRY(check_rules(call, plan));
    std::string summary = fmt::format("Undo {}{}", plan.subject, force ? ", overwriting later changes" : "");
    for (const auto& [path, aim] : plan.aims)
      summary += fmt::format("\n{} {}", aim.target.form == Form::absent ? "Remove" : "Restore", path);
    co_return Review{std::move(summary)};
  }

  Result<std::vector<storage::Step>> steps_of(const Call& call, const UndoPlan& plan) const {
    std::vector<storage::Step> steps;
    std::set<std::string> disputed;
    std::set<std::string> unkept;
    std::set<std::string> removed;
    for (const auto& [path, aim] : plan.aims) {
      const Version now = call.coverage.before(path);
      if (now == aim.target) continue;
      if (now != aim.expected || aim.is_disputed) disputed.insert(path);
      if (!now.can_be_restored()) unkept.insert(path);
      if (now.form == Form::file && aim.target.form == Form::absent) removed.insert(path);
      // What is there now is needed too, to go back if a step fails.
      for (const Version* version : {&aim.target, &now}) {
        if (version->form != Form::file) continue;
        const auto copy = call.context.history->contents.get(version->content);
        if (!copy)
          return fail(copy.error().code, "Nothing was changed, as {} cannot be restored. {}", path,
                      copy.error().message);
      }
      steps.push_back({path, now, aim.target});
    }
    if (!force && disputed.empty() && !plan.vanished.empty() && !removed.empty()) {
      return fail(codes::conflict,
                  "Nothing was changed, as {} cannot be restored, and may now be among these: {}. Use force "
                  "to remove them.",
                  few_paths(plan.vanished, ""), few_paths(removed, ""));
    }
    if (force || (disputed.empty() && unkept.empty())) return steps;
    const std::string besides =
        plan.others.empty()
            ? ""
            : fmt::format(", and to take back what others changed in {}", few_paths(plan.others, ""));
    if (disputed.empty()) {
      return fail(codes::conflict,
                  "Nothing was changed, as no copy can be kept of: {}. Use force to lose them for good{}.",
                  few_paths(unkept, ""), besides);
    }
    return fail(codes::conflict, "Nothing was changed, as {}: {}. Use force to overwrite them{}.",
                plan.is_unsure ? "the job ran for so long that these may hold the owner's work"
                               : "these have changed since",
                few_paths(disputed, ""), besides);
  }

  Task<Changed> run(Call& call) const {
    const UndoPlan plan = CO_TRY(co_await plan_undo(call, name, since, force));
    CO_TRY(check_rules(call, plan));
    std::set<std::string> keys;
    Coverage::Targets targets;
    for (const auto& [path, aim] : plan.aims) {
      keys.insert(keys.end(), path);
      targets.emplace_hint(targets.end(), path, false);
    }
    const auto turns = CO_TRY(co_await call.take_turns(std::move(keys)));
    CO_TRY(co_await call.coverage.cover_files(std::move(targets), plan.subject));
    const auto steps = steps_of(call, plan);
    const Result<> restored = steps ? restore(call, *steps) : std::unexpected(steps.error());
    CO_TRY(co_await call.coverage.seal_files());
    CO_TRY(restored);
    co_return report(call, plan);
  }

  static Changed report(Call& call, const UndoPlan& plan) {
    const std::set<std::string>& changed = call.coverage.changed();
    if (changed.empty()) call.notes.emplace_back("Nothing needed to change.");
    if (changed.size() > max_listed)
      call.notes.push_back(fmt::format("{} more files changed.", changed.size() - max_listed));
    if (!plan.lost.empty())
      call.notes.push_back(fmt::format("Not restored, as no copy was kept: {}.", few_paths(plan.lost, "")));
    if (!plan.others.empty()) {
      call.notes.push_back(fmt::format("Left alone, as no call is known to have changed them: {}.",
                                       few_paths(plan.others, "")));
    }
    return {{changed.begin(),
             std::next(changed.begin(), static_cast<ptrdiff_t>(std::min(changed.size(), max_listed)))}};
  }
};

}  // namespace

Family undo_family() {
  return {"undo",
          2,
          {declare<Undo>(), checkpoint_list_tool()},
          {declare<Undo>(), checkpoint_list_operation()},
          Reach::by_path_rules};
}

}  // namespace deskhand::tools

#include "tools/undo/listing.hpp"

#include "base/text/encoding.hpp"
#include "base/text/utf8.hpp"
#include "tools/files/diff.hpp"
#include "tools/undo/plan.hpp"

namespace deskhand::tools {
namespace {

using storage::Step;
using storage::Version;
using Form = Version::Form;

constexpr size_t max_listed_paths = 20;
constexpr size_t max_diffed_bytes = 4 << 20;

struct Item {
  std::string id;
  std::string time;
  std::optional<std::string> tool;
  std::string title;
  std::string folder;
  std::vector<std::string> changed;
  int64_t count = 0;

  void describe(json::Fields& fields) {
    fields.required("checkpointId", id);
    fields.required("time", time);
    fields.required("tool", tool);
    fields.required("title", title);
    fields.required("folder", folder);
    fields.required("changed", changed);
    fields.required("changedCount", count);
  }
};

struct Listing {
  std::vector<Item> checkpoints;
  void describe(json::Fields& fields) { fields.required("checkpoints", checkpoints); }
};

std::string form_of(const Version& version) {
  switch (version.form) {
    case Form::absent:
      return "absent";
    case Form::file:
      return fmt::format("file {:o}", version.mode);
    case Form::link:
      return "link to " + text::make_visible(version.content);
    case Form::folder:
      return fmt::format("directory {:o}", version.mode);
    case Form::unkept:
      return "file without a copy";
    case Form::unknown:
      break;
  }
  return "not known";
}

/// Redacted whole, as a secret may span lines.
Result<std::string> text_of(const Call& call, const Version& version) {
  if (version.form != Form::file) return std::string();
  std::string bytes = TRY(call.context.history->contents.get(version.content));
  if (bytes.size() > max_diffed_bytes) return fail(codes::too_large, "It is too large to compare.");
  if (text::looks_binary(bytes)) return fail(codes::not_text, "It is binary.");
  const text::Encoding encoding = text::detect_encoding(bytes).value_or(text::Encoding{});
  return call.redactor()->apply(TRY(text::decode(std::move(bytes), encoding)));
}

using Hashes = std::set<std::string>;

/// Of all that .env files have held, under whatever name it turns up later.
Hashes dotenv_contents(const storage::Transaction& view) {
  Hashes hashes;
  storage::scan_checkpoints(view, std::nullopt, [&](const storage::StoredCheckpoint& stored) {
    for (const Step& step : stored.steps()) {
      if (is_dotenv_name(os::name_in(step.path))) hashes.insert({step.before.content, step.after.content});
    }
    return true;
  });
  hashes.erase("");
  return hashes;
}

Result<std::string> hunks_of(const Call& call, const Step& step, const Hashes& secret) {
  // Values that have left such a file may be unknown to the redactor.
  if (secret.contains(step.before.content) || secret.contains(step.after.content))
    return fail(codes::secret_denied, "It holds secrets.");
  if (!step.before.can_be_restored() || !step.after.can_be_restored()) return std::string();
  call.context.policy->learn_dotenv({step.path}, call.request->arrived);
  return unified_diff(TRY(text_of(call, step.before)), TRY(text_of(call, step.after)));
}

std::string diff_of(const Call& call, const Step& step, const Hashes& secret) {
  const std::string path = text::make_visible(step.path);
  const std::string before = form_of(step.before);
  const std::string after = form_of(step.after);
  const std::string heading = before == after ? "" : fmt::format("{}: was {}, now {}\n", path, before, after);
  const auto hunks = hunks_of(call, step, secret);
  if (!hunks)
    return fmt::format("{}[The content of {} is not shown. {}]\n", heading, path, hunks.error().message);
  return hunks->empty() ? heading : fmt::format("{0}--- {1}\n+++ {1}\n{2}", heading, path, *hunks);
}

struct CheckpointList {
  static constexpr ToolInfo info{"checkpoint_list", Risk::read, Profile::coding,
                                 "List what calls changed in files, newest first, for undo."};
  std::optional<ReadablePath> path;
  std::string name;
  bool shows_diff = false;
  int64_t limit = 20;
  bool only_calls = false;

  void describe(json::Fields& fields) {
    fields.optional("path", path, "Only changes at or below it.");
    fields.optional("checkpointId", name, "Only this one.").within(0, 40);
    fields.optional("diff", shows_diff);
    fields.optional("limit", limit).within(1, 200);
  }

  /// Each call's checkpoints as one, from the first `before` of each path to its last `after`.
  struct Merged {
    storage::Checkpoint head;
    std::map<std::string, Step> steps;
  };

  bool is_shown(const Call& call, const Step& step) const {
    return step.before != step.after && step.before.form != Form::unknown &&
           (!path || os::is_within(step.path, path->real)) &&
           call.paths().rule_for(step.path).access >= os::Access::read_only;
  }

  Result<std::vector<Merged>> gather(const Call& call, const storage::Transaction& view) const {
    const storage::Position only = name.empty() ? 0 : TRY(kept_checkpoint(view, name));
    std::vector<Merged> found;
    storage::Position oldest = only == 0 ? UINT64_MAX : only;
    const storage::Position horizon = storage::horizon_of(view);
    storage::scan_checkpoints(view, std::nullopt, [&](storage::StoredCheckpoint& stored) {
      const storage::Origin& origin = stored.head.origin;
      const bool is_full = only != 0 || std::ssize(found) == limit;
      if (is_full && stored.position < oldest) return false;
      auto merged =
          std::ranges::find(found, origin.id, [](const Merged& each) { return each.head.origin.id; });
      const bool is_wanted = only != 0 ? origin.id == only : !is_full || merged != found.end();
      if (!is_wanted || origin.id <= horizon || (only_calls && origin.tool.empty())) return true;
      for (Step& step : stored.steps()) {
        if (!is_shown(call, step)) continue;
        if (merged == found.end()) merged = found.insert(merged, {stored.head});
        oldest = std::min(oldest, origin.id);
        merged->steps.try_emplace(step.path, step).first->second.before = step.before;
      }
      return true;
    });
    return found;
  }

  static Item item_of(const Call& call, Merged& merged, std::string& text) {
    const storage::Origin& origin = merged.head.origin;
    for (const auto& [real, step] : merged.steps) merged.head.steps.push_back(step);
    ChangeReport report;
    report.add(merged.head);
    Item item{storage::checkpoint_name(origin.id),
              iso_time(merged.head.time_ms),
              origin.tool.empty() ? std::nullopt : std::optional(origin.tool),
              origin.title,
              merged.head.folder,
              {report.changed.begin(),
               std::next(report.changed.begin(),
                         static_cast<ptrdiff_t>(std::min(report.changed.size(), max_listed_paths)))},
              std::ssize(report.changed)};
    const bool is_cut_short = std::ranges::any_of(
        merged.head.steps, [](const Step& step) { return step.after.form == Form::unknown; });
    text += call.redactor()->apply(fmt::format(
        "{}  {}  {}{}{}\n  in {}: {}\n", item.id, item.time, item.tool.value_or("from outside"),
        item.title.empty() ? "" : " " + json::quote(item.title), is_cut_short ? ", interrupted" : "",
        text::make_visible(item.folder), few_paths(report.changed, item.folder, 10)));
    return item;
  }

  Task<Text<Listing>> run(Call& call) const {
    std::set<std::string> roots;
    if (path) {
      for (std::string& root : call.context.history->projects_at(path->real)) {
        if (os::is_within(path->real, root)) roots.insert(std::move(root));
      }
    }
    CO_TRY(co_await catch_up(call, std::move(roots)));
    Result<std::vector<Merged>> found;
    Hashes secret;
    CO_TRY(call.context.database().read([&](const storage::Transaction& view) {
      found = gather(call, view);
      if (shows_diff) secret = dotenv_contents(view);
    }));
    const auto room = static_cast<size_t>(call.settings().security.max_output_bytes) - 256;
    Text<Listing> reply;
    for (Merged& merged : CO_TRY(std::move(found))) {
      if (reply.text.size() <= room) reply.meta.checkpoints.push_back(item_of(call, merged, reply.text));
      for (const Step& step : merged.head.steps) {
        if (shows_diff && reply.text.size() <= room && !call.should_stop())
          reply.text += diff_of(call, step, secret);
      }
    }
    if (reply.text.size() > room || call.should_stop()) {
      reply.text.resize(text::head(reply.text, room).size());
      call.notes.emplace_back("The rest is left out. Narrow it by checkpointId and path.");
    }
    if (reply.text.empty()) reply.text = "No checkpoints.";
    co_return reply;
  }
};

/// The owner's operations answer with data alone.
struct OwnersList : CheckpointList {
  struct Answer : Listing {
    std::string text;
    void describe(json::Fields& fields) {
      Listing::describe(fields);
      fields.required("text", text);
    }
  };

  void describe(json::Fields& fields) {
    CheckpointList::describe(fields);
    fields.optional("onlyCalls", only_calls);
  }

  Task<Answer> run(Call& call) const {
    Text<Listing> reply = CO_TRY(co_await CheckpointList::run(call));
    for (const std::string& note : std::exchange(call.notes, {})) reply.text += fmt::format("\n[{}]", note);
    co_return Answer{std::move(reply.meta), std::move(reply.text)};
  }
};

}  // namespace

Task<std::string> checkpoint_diff(Call& call, std::string name, size_t room) {
  const CheckpointList list{.name = std::move(name), .shows_diff = true};
  co_return text::abridge(CO_TRY(co_await list.run(call)).text, room);
}

Tool checkpoint_list_tool() {
  return declare<CheckpointList>();
}

Tool checkpoint_list_operation() {
  return declare<OwnersList>("undo.list");
}

}  // namespace deskhand::tools

#include <re2/re2.h>

#include "actors/road/call.hpp"
#include "base/text/utf8.hpp"
#include "tools/families.hpp"

namespace deskhand::tools {
namespace {

using storage::Table;
using storage::TaskRecord;

constexpr size_t max_tasks = 100;

Result<> check_characters(std::string_view text, size_t most, std::string_view name) {
  const auto count = std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
  if (std::cmp_less_equal(count, most)) return {};
  return fail(codes::invalid, "\"{}\" has {} characters; the limit is {}.", name, count, most);
}

struct SaveTask {
  static constexpr ToolInfo info{
      "save_task", Risk::draft, Profile::coding,
      "Save where a piece of work stands, so that a later conversation can pick it up."};
  TaskRecord task;
  int64_t expected_revision = 0;

  void describe(json::Fields& fields) {
    fields.required("id", task.id, "Letters, digits, _ and -.").within(1, 80);
    fields.required("title", task.title).within(1, INT32_MAX);
    fields.required("status", task.status);
    fields.required("notes", task.notes);
    fields
        .required("expectedRevision", expected_revision,
                  "The revision that you last saw; 0 creates the task.")
        .within(0, INT64_MAX);
  }

  Task<TaskRecord> run(Call& call) {
    static const RE2 id_form("[A-Za-z0-9_-]+");
    if (!RE2::FullMatch(task.id, id_form))
      co_return fail(codes::invalid, "\"id\" may hold only letters, digits, _ and -.");
    CO_TRY(check_characters(task.title, 200, "title"));
    CO_TRY(check_characters(task.notes, 20'000, "notes"));
    const auto turn = CO_TRY(co_await call.take_turn("tasks"));
    const auto tasks = CO_TRY(call.context.database().all<TaskRecord>(Table::tasks));
    const auto old = std::ranges::find(tasks, task.id, &TaskRecord::id);
    const int64_t revision = old == tasks.end() ? 0 : old->revision;
    if (revision != expected_revision) {
      co_return fail(codes::conflict,
                     "Task {} is at revision {}, not {}. Read it with list_tasks, merge, and save again.",
                     task.id, revision, expected_revision);
    }
    if (old == tasks.end() && tasks.size() >= max_tasks) {
      co_return fail("TASK_LIMIT", "There are {} tasks already. Save under the id of a completed one.",
                     max_tasks);
    }
    task.revision = revision + 1;
    task.updated_at = iso_time(epoch_ms());
    CO_TRY(co_await call.ask(
        Write{{{Table::tasks, task.id, json::to_text(task, call.redactor()->filter())}}, Sync::readable}));
    co_return task;
  }
};

struct ListTasks {
  static constexpr ToolInfo info{"list_tasks", Risk::read, Profile::coding,
                                 "The saved tasks with their notes, last changed first."};
  std::string id;

  struct Listing {
    std::vector<TaskRecord> tasks;
    void describe(json::Fields& fields) { fields.required("tasks", tasks); }
  };

  void describe(json::Fields& fields) { fields.optional("id", id, "Only this task."); }

  Result<Listing> run(Call& call) const {
    Listing listing{TRY(call.context.database().all<TaskRecord>(Table::tasks))};
    std::erase_if(listing.tasks, [&](const TaskRecord& task) { return !id.empty() && task.id != id; });
    std::ranges::sort(listing.tasks, std::greater(), &TaskRecord::updated_at);
    int64_t room = call.settings().security.max_output_bytes;
    for (TaskRecord& task : listing.tasks) {
      room -= std::ssize(task.notes) + std::ssize(task.title) + 200;
      if (room >= 0 || !id.empty() || task.notes.size() <= 100) continue;
      task.notes = text::abridge(task.notes, 100);
      call.notes = {"Some notes are cut. Pass a task's id to get all of its notes."};
    }
    return listing;
  }
};

}  // namespace

Family tasks_family() {
  return {"tasks", 2, {declare<SaveTask>(), declare<ListTasks>()}};
}

}  // namespace deskhand::tools

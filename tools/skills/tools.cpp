#include "actors/job/excerpt.hpp"
#include "base/json/schema.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"
#include "tools/families.hpp"
#include "tools/shell/output.hpp"
#include "tools/shell/running.hpp"
#include "tools/skills/authoring.hpp"
#include "tools/skills/running.hpp"

namespace deskhand::tools {
namespace skills {
namespace {

constexpr size_t max_result_bytes = 200'000;

struct List {
  static constexpr ToolInfo info{"skill_list", Risk::read, Profile::minimal, "List the skills."};

  struct Item {
    std::string name;
    std::string description;
    State state = State::disabled;
    bool is_bundled = false;
    std::vector<std::string> tools;
    std::optional<std::string> problem;

    void describe(json::Fields& fields) {
      fields.required("name", name);
      fields.required("description", description);
      fields.required("state", state);
      fields.required("bundled", is_bundled);
      fields.required("tools", tools);
      fields.optional("problem", problem);
    }
  };

  struct Listing {
    std::vector<Item> skills;
    void describe(json::Fields& fields) { fields.required("skills", skills); }
  };

  void describe(json::Fields&) {}

  static Result<Listing> run(const Call& call) {
    Listing listing;
    for (const std::string& name : TRY(skill_names(call))) {
      const auto skill = Skill::named(call, name);
      if (!skill) {
        listing.skills.push_back({.name = name, .problem = skill.error().message});
        continue;
      }
      Item& item = listing.skills.emplace_back(name, text::abridge(skill->manifest.description, 300),
                                               skill->state, skill->is_bundled);
      for (const SkillTool& tool : skill->manifest.tools) item.tools.push_back(tool.name);
    }
    return listing;
  }
};

struct Info : Named {
  static constexpr ToolInfo info{"skill_info", Risk::read, Profile::minimal,
                                 "A skill's tools and schemas, or one file."};
  std::string file;

  struct Facts {
    Skill skill;
    std::string summary = skill.manifest.in_words();

    void describe(json::Fields& fields) {
      skill.manifest.describe(fields);
      fields.required("state", skill.state);
      fields.required("bundled", skill.is_bundled);
      fields.required("files", skill.files);
      fields.required("digest", skill.digest);
      fields.required("summary", summary);
    }
  };

  void describe(json::Fields& fields) {
    Named::describe(fields);
    fields.optional("file", file);
  }

  Result<Output> run(Call& call) const {
    Facts facts{TRY(Skill::named(call, name))};
    if (file.empty()) {
      facts.skill.files.resize(std::min<size_t>(facts.skill.files.size(), 200));
      return Output{.data = json::to_text(facts, call.redactor()->filter())};
    }
    if (std::ranges::count(facts.skill.files, file) == 0)
      return fail(codes::not_found, "The skill has no file {}.", json::quote(text::abridge(file, 300)));
    const std::string content = text::abridge(
        call.redactor()->apply(TRY(os::read_trusted(os::join(facts.skill.folder, file)))), max_result_bytes);
    return Output{.data = json::object_of("content", content)};
  }
};

struct Run : Named {
  static constexpr ToolInfo info{"skill_run", Risk::execute, Profile::minimal, "Run a skill's tool."};
  std::string tool;
  json::Object input;
  /// Of the skill that was assessed and approved.
  std::string digest;

  void describe(json::Fields& fields) {
    Named::describe(fields);
    fields.required("tool", tool);
    fields.optional("input", input);
  }

  Result<Skill> runnable(const Call& call) const {
    Skill skill = TRY(Skill::named(call, name));
    if (skill.state == State::enabled) return skill;
    return fail(codes::skill_denied,
                "The skill {0} {1}. The owner can review it with `deskhand skills enable {0}`.", name,
                skill.state == State::changed ? "has changed since it was approved" : "is disabled");
  }

  Result<Assessment> assess(const Call& call) {
    const Skill skill = TRY(runnable(call));
    const SkillTool& chosen = *TRY(skill.manifest.tool(tool));
    TRY(json::check_against(TRY(json::Document::parse(chosen.input_schema.json)).root(),
                            TRY(json::Document::parse(input.json)).root(), "input"));
    digest = skill.digest;
    return Assessment{static_cast<Risk>(chosen.risk), fmt::format("{}/{}", name, tool)};
  }

  Result<Review> review(const Call&) const {
    return Review{fmt::format("Run {} of the skill {} ({:.12}) with\n{}", tool, name, digest,
                              TRY(json::Document::parse(input.json)).root().pretty())};
  }

  static Result<Output> answer_of(Call& call, const JobHandle& job) {
    const os::SpoolHeader state = job.state();
    if (!state.has_ended()) {
      Text<JobFacts> going = TRY(output_overview(call, job, std::nullopt));
      return Output{std::move(going.text), json::to_text(going.meta)};
    }
    const uint64_t start = state.written - std::min<uint64_t>(state.written, max_result_bytes + 2);
    const std::string output = TRY(job.output().read(start, max_result_bytes + 2)).bytes;
    const std::string_view lines = text::trim(output);
    const json::Document last =
        json::Document::parse(std::string(lines.substr(lines.rfind('\n') + 1))).value_or(json::Document());
    const json::View answer = last.root();
    if (answer["ok"].boolean() == true) {
      return Output{.data = redacted_json(call, [&](json::Writer& out) {
                      out.begin_object().key("result");
                      (answer["result"].exists() ? out.value(answer["result"]) : out.null())
                          .key("processId")
                          .string(job.record().id)
                          .end_object();
                    })};
    }
    if (answer["ok"].boolean() == false)
      return fail(codes::skill, "The skill failed: {}",
                  answer["error"].string() ? std::string(answer["error"].text()) : answer["error"].dump());
    if (state.status == os::JobStatus::timed_out)
      return fail(codes::deadline, "The skill was stopped at skills.timeoutMs.");
    if (start > 0 && !lines.contains('\n'))
      return fail(codes::too_large,
                  "The skill's result is over {} bytes. Read it with shell_get_output and processId {}.",
                  max_result_bytes, job.record().id);
    return fail(codes::skill, "The skill ended without a result. {}",
                text::trim(TRY(last_output(call, job.errors(), job.errors().header(), 2000))));
  }

  Task<Output> run(Call& call) const {
    auto turn = CO_TRY(co_await take_skill(call, name));
    const Skill skill = CO_TRY(runnable(call));
    if (skill.digest != digest)
      co_return fail(codes::conflict, "The skill has been replaced meanwhile. Repeat the call.");
    const JobHandle job = CO_TRY(
        co_await JobHandle::start(call, CO_TRY(tool_order(call, skill, *CO_TRY(skill.manifest.tool(tool)),
                                                          CO_TRY(json::Document::parse(input.json))))));
    turn.reset();
    CO_TRY(co_await see_through(call, job));
    if (job.state().program_exited()) CO_TRY(co_await job.await_end(call, call.deadline));
    co_return answer_of(call, job);
  }
};

struct Validate : Named {
  static constexpr ToolInfo info{"skill_validate", Risk::execute, Profile::full,
                                 "Check a skill's files, and run its tests with no permissions."};

  Task<Output> run(Call& call) const {
    auto order = CO_TRY(test_order(call, CO_TRY(Skill::named(call, name))));
    if (!order) co_return Output{.data = json::object_of("valid", true, "tests", "It has none in tests/.")};
    const JobHandle job = CO_TRY(co_await JobHandle::start(call, std::move(*order)));
    CO_TRY(co_await job.await_end(call, call.deadline));
    const os::SpoolHeader state = job.state();
    const std::string words = CO_TRY(output_overview(call, job, 6000)).text;
    if (state.status != os::JobStatus::succeeded)
      co_return fail(codes::skill, "Its tests {}:\n{}", state.has_ended() ? "fail" : "have not ended", words);
    co_return Output{.data = json::object_of("valid", true, "tests", words)};
  }
};

struct Switched {
  State state;
  void describe(json::Fields& fields) { fields.required("state", state); }
};

struct AskToEnable : Named {
  static constexpr ToolInfo info{
      .name = "skill_enable",
      .risk = Risk::change,
      .profile = Profile::full,
      .description = "Ask the owner to approve a skill as it is now. Repeat the call to wait for the answer.",
      .asks_owner = true};

  static std::string summary_of(const Skill& skill) {
    return fmt::format("Enable the skill {} ({}). It may use:\n{}", skill.manifest.name, skill.digest,
                       skill.manifest.in_words());
  }

  Result<Review> review(const Call& call) const { return Review{summary_of(TRY(Skill::named(call, name)))}; }

  Task<Switched> run(Call& call) const {
    const Skill skill = CO_TRY(Skill::named(call, name));
    if (summary_of(skill) != call.approved_summary)
      co_return fail(codes::conflict, "The skill has changed since the owner saw it. Ask again.");
    CO_TRY(co_await pin(call, name, skill.digest));
    co_return Switched{State::enabled};
  }
};

struct Enable : Named {
  static constexpr ToolInfo info{"skills.enable", Risk::change, Profile::minimal,
                                 "Approves the content that skills.info showed."};
  std::string digest;

  void describe(json::Fields& fields) {
    Named::describe(fields);
    fields.required("digest", digest);
  }

  Task<Switched> run(Call& call) const {
    if (CO_TRY(Skill::named(call, name)).digest != digest)
      co_return fail(codes::conflict, "The skill has changed since you saw it. Look again.");
    CO_TRY(co_await pin(call, name, digest));
    co_return Switched{State::enabled};
  }
};

struct Disable : Named {
  static constexpr ToolInfo info{"skill_disable", Risk::draft, Profile::full, "Disable a skill."};

  Task<Switched> run(Call& call) const {
    if (!CO_TRY(skill_names(call)).contains(name))
      co_return fail(codes::not_found, "There is no skill {}.", json::quote(text::abridge(name, 100)));
    CO_TRY(co_await pin(call, name, ""));
    co_return Switched{State::disabled};
  }
};

}  // namespace
}  // namespace skills

Family skills_family() {
  using namespace skills;
  Family family{"skills", 2, {declare<AskToEnable>()}, {declare<Enable>()}};
  add_for_both<List>(family, "skills.list");
  add_for_both<Info>(family, "skills.info");
  add_for_both<Run>(family, "skills.run");
  add_for_both<Validate>(family, "skills.validate");
  add_for_both<Disable>(family, "skills.disable");
  add_authoring(family);
  return family;
}

}  // namespace deskhand::tools

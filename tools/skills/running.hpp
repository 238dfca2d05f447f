#pragma once

#include "actors/job/job_handle.hpp"
#include "tools/skills/shelf.hpp"

/// A skill's permissions are its sandbox. Both of these narrow the call's path rules to it.
namespace deskhand::tools::skills {

Result<JobOrder> tool_order(Call& call, const Skill& skill, const SkillTool& tool, json::Document input);

/// Its tests are not approved, so they get its programs and nothing else. Nothing if it has none.
Result<std::optional<JobOrder>> test_order(Call& call, const Skill& skill);

}  // namespace deskhand::tools::skills

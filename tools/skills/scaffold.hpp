#pragma once

#include "tools/skills/manifest.hpp"

namespace deskhand::tools::skills {

/// What a description of a skill names: hosts, secrets, folders and programs. It errs towards too little.
Permissions inferred_permissions(const std::string& prompt);

/// The files of a new skill with one tool, which echoes its input until its source is written.
std::map<std::string, std::string> scaffold(const std::string& name, const std::string& description,
                                            const std::vector<std::string>& requirements,
                                            const Permissions& permissions, std::optional<int64_t> risk);

}  // namespace deskhand::tools::skills

#pragma once

#include "base/json/shape.hpp"

/// skill.json, in LocalAnt's format.
namespace deskhand::tools::skills {

enum class Use : uint8_t { none, read, write };
DESKHAND_ENUM_NAMES(Use, "none", "read", "write");

enum class ShellMode : uint8_t { none, allowed, allowlist, custom };
DESKHAND_ENUM_NAMES(ShellMode, "none", "allowed", "allowlist", "custom");

enum class NetworkMode : uint8_t { none, allowlist, all };
DESKHAND_ENUM_NAMES(NetworkMode, "none", "allowlist", "all");

struct Permissions {
  struct Files {
    Use mode = Use::read;
    /// If there are none, those that a call's input names.
    std::vector<std::string> folders;
    void describe(json::Fields& fields);
  } files;

  struct Shell {
    ShellMode mode = ShellMode::none;
    std::vector<std::string> commands;
    void describe(json::Fields& fields);
  } shell;

  struct Network {
    NetworkMode mode = NetworkMode::none;
    std::vector<std::string> hosts;
    void describe(json::Fields& fields);
  } network;

  std::vector<std::string> secrets;
  Use git = Use::none;

  void describe(json::Fields& fields);

  /// The programs that it may run.
  std::vector<std::string> programs() const;
};

struct SkillTool {
  std::string name;
  std::string description;
  int64_t risk = 1;
  json::Object input_schema;
  /// If set, it gets only these of the skill's.
  std::optional<std::vector<std::string>> secrets;
  /// For callers to read. It is not checked.
  std::optional<json::Object> output_schema;

  void describe(json::Fields& fields);
};

struct Manifest {
  std::string name;
  std::string version;
  std::string description;
  std::string entry;
  Permissions permissions;
  std::vector<SkillTool> tools;
  std::optional<std::string> display_name;

  void describe(json::Fields& fields);

  static Result<Manifest> read(json::View document);
  Result<const SkillTool*> tool(std::string_view wanted) const;
  /// What the owner approves, a line for each thing.
  std::string in_words() const;
};

Result<> check_name(const std::string& name);
/// Of a file in a skill's folder.
Result<> check_file_name(const std::string& path);

}  // namespace deskhand::tools::skills

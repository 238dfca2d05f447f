#include "config/workspace.hpp"

#include <re2/re2.h>

#include "base/os/paths.hpp"
#include "base/text/strings.hpp"

namespace deskhand {

Settings Workspace::settings(const Settings& owners) const {
  Settings settings = owners;
  settings.security.mode = Mode::strict;
  settings.security.allowed_directories = {root};
  settings.security.max_file_size_bytes = max_file_bytes;
  settings.tools = {};
  settings.tunnel = {};
  settings.gateway.paused = false;
  settings.dashboard.enabled = false;
  settings.jobs.max_concurrent = max_concurrent;
  settings.jobs.keep_count = 100;
  return settings;
}

bool is_private_in_workspace(std::string_view name) {
  static const RE2 names(
      R"((?is)\.(web-agent|git|wrangler|codex|claude|ssh|aws|gnupg|npmrc|netrc)|\.(env|dev\.vars)(\..*)?|.*\.(pem|key|p12))",
      RE2::Latin1);
  return RE2::FullMatch({name.data(), name.size()}, names);
}

Result<std::string> resolve_in_workspace(std::string_view path, const std::string& root) {
  const auto names = text::split(path, '/');
  if (path.starts_with('/') || path.contains('\\') || path.contains('\0') ||
      std::ranges::count(names, "..") > 0) {
    return fail("INVALID_PATH",
                "A path must be relative to the workspace, without \"..\", backslashes or NUL.");
  }
  if (const auto refused = std::ranges::find_if(names, is_private_in_workspace); refused != names.end()) {
    return fail(codes::path_denied,
                "\"{}\" is a name for secrets or internals, which the workspace's file tools refuse.",
                *refused);
  }
  std::vector<std::string> links;
  auto real = os::real_path(os::join(root, path), &links);
  if (!links.empty())
    return fail("SYMLINK_DENIED", "{} leads through a symbolic link. Use the real path.", path);
  if (real && os::inspect(*real).value_or(os::FileInfo{}).has_other_names()) {
    return fail("HARDLINK_DENIED", "{} has other names, which may lie outside the workspace.", path);
  }
  return real;
}

}  // namespace deskhand

#pragma once

#include <optional>
#include <string>

/// Where a project begins. Paths must be real.
namespace deskhand::tree {

/// The nearest folder at or above this one that holds `.git`.
std::optional<std::string> repository_of(std::string folder);

/// Not so for the home folder, those above it and the shared temporary ones: they hold everything.
bool can_be_project(std::string_view folder, std::string_view home);

/// The repository that holds `folder`, or that one's superproject. Without git, the nearest folder with a
/// manifest, and those directly above it that have one too.
std::optional<std::string> marked_project_of(const std::string& folder, std::string_view home);

}  // namespace deskhand::tree

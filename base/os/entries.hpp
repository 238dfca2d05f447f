#pragma once

#include "base/os/files.hpp"

/// Moving and removing names. Paths are real but for their last name: a link is itself moved or removed.
namespace deskhand::os {

/// Without `recursive`, a folder must be empty. It never enters another file system.
Result<> remove_entry(const std::string& path, bool recursive);

/// A file, a link or an empty folder, without waiting for the disk.
Result<> remove_name(const std::string& path);

/// Creates the parents of `to`. Between file systems only a file can move.
Result<> move_entry(const std::string& from, const std::string& to, bool overwrite);

}  // namespace deskhand::os

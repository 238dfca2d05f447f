#pragma once

#include "base/os/files.hpp"

/// Changing files. Paths must be real. A file is on disk when its function returns, and a failure leaves
/// the old content whole.
namespace deskhand::os {

inline constexpr uint32_t private_file = 0600;
inline constexpr uint32_t private_folder = 0700;

/// Opens the folder, creating it and its parents as needed.
Result<Fd> make_folders(const std::string& path, uint32_t mode = 0777);

/// Also takes access away from others if the folder exists.
Result<> make_private_folder(const std::string& path);

/// Fails if `path` exists. Creates its parents.
Result<> create_file(const std::string& path, std::string_view bytes, uint32_t mode = 0666);

/// Keeps the mode, owner and extended attributes of `old`, which is the open file at `path`. Atomic,
/// except where a new inode would split hard links or lose the owner.
Result<> replace_file(const std::string& path, const OpenFile& old, std::string_view bytes,
                      bool keep_inode = false);

/// Gives the copy the original's mode. Creates its parents.
Result<> copy_file(const OpenFile& original, const std::string& path, bool overwrite);

/// Gives `path` these bytes and this mode, whatever file or link is there, and creates its parents. It does
/// not wait for the disk: call `sync_file_system` after the last of many.
Result<> put_file(const std::string& path, std::string_view bytes, uint32_t mode, bool keep_inode = false);
Result<> put_link(const std::string& path, const std::string& target);
/// Of a file or folder, never through a link.
Result<> set_mode(const std::string& path, uint32_t mode);
void sync_file_system(const std::string& folder);

/// Whether this names a file that was being saved, which a crash can leave behind.
bool is_draft_name(std::string_view name);

/// Creates or replaces one of the gateway's own files.
Result<> save_private(const std::string& path, std::string_view bytes);

/// Opens one of the gateway's own files for reading and writing, creating it if absent.
Result<Fd> open_private(const std::string& path);

Result<> sync_data(const Fd& file);
Result<> truncate(const Fd& file);
void remove_file(const std::string& path);

/// An exclusive lock that lasts as long as the descriptor; an empty Fd if another process holds it.
Result<Fd> try_lock(const std::string& path);

}  // namespace deskhand::os

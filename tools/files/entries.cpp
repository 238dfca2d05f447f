#include "base/os/entries.hpp"

#include "base/os/saving.hpp"
#include "tools/files/text_file.hpp"
#include "tools/files/tools.hpp"

namespace deskhand::tools {
namespace {

Result<os::FileInfo> existing(const Path& path) {
  if (const auto info = os::inspect(path.real)) return *info;
  return os::fail_errno("find", path.real);
}

/// Returns how to say that the target is replaced.
Result<std::string_view> check_target(const Path& from, const Path& to, bool overwrite) {
  const os::FileInfo source = TRY(existing(from));
  const auto target = os::inspect(to.real);
  if (os::is_within(to.real, from.real) || (target && target->id == source.id)) {
    return fail(codes::invalid, "{} is {} itself, or inside it.", to.real, from.real);
  }
  if (target && target->kind == os::Kind::directory)
    return fail(codes::exists, "{} is a directory. Give the full new path, with its name.", to.real);
  if (target && !overwrite)
    return fail(codes::exists, "{} exists, and nothing was changed. Pass overwrite true to replace it.",
                to.real);
  return target ? ", replacing what is there" : "";
}

template <class From, class To>
struct Transfer {
  From from;
  To to;
  bool overwrite = false;

  void describe(json::Fields& fields) {
    fields.required("from", from);
    fields.required("to", to, "The full new path.");
    fields.optional("overwrite", overwrite);
  }

  Result<Review> review_as(std::string_view verb) const {
    return Review{
        fmt::format("{} {} to {}{}", verb, from.real, to.real, TRY(check_target(from, to, overwrite)))};
  }
};

struct Move : Transfer<EntryPath, EntryPath> {
  static constexpr ToolInfo info{"move_file", Risk::change, Profile::coding,
                                 "Move or rename a file, link or directory."};

  Result<Review> review(const Call&) const { return review_as("Move"); }

  Result<Changed> run(const Call& call) const {
    TRY(check_target(from, to, overwrite));
    // Between file systems a move copies the content, which a protected file's other name must not give away.
    if (const auto guard = call.paths().guard_of_other_name(TRY(existing(from)));
        guard && guard->access < os::Access::writable) {
      return fail(codes::path_denied, "{} is a hard link to a protected file, which is {}.", from.real,
                  guard->why);
    }
    TRY(os::move_entry(from.real, to.real, overwrite));
    return Changed{{from.real, to.real}};
  }
};

struct Copy : Transfer<ReadablePath, WritablePath> {
  static constexpr ToolInfo info{"copy_file", Risk::change, Profile::coding,
                                 "Copy one file, with its mode. For a directory, use cp -r in bash."};

  Result<Review> review(const Call&) const { return review_as("Copy"); }

  Result<Changed> run(const Call& call) const {
    TRY(check_target(from, to, overwrite));
    const os::OpenFile original = TRY(os::open_file(from.real));
    if (const auto old = os::open_file(to.real); old && old->info.has_other_names()) {
      TRY(check_file_size(call, from.real, original.info.size));
      TRY(os::replace_file(to.real, *old, TRY(original.read_all())));
    } else {
      TRY(os::copy_file(original, to.real, overwrite));
    }
    return Changed{{to.real}};
  }
};

struct Delete {
  static constexpr ToolInfo info{"delete_file", Risk::execute, Profile::coding,
                                 "Delete a file, link or directory."};
  EntryPath path;
  bool recursive = false;

  void describe(json::Fields& fields) {
    fields.required("path", path);
    fields.optional("recursive", recursive, "Needed for a directory that is not empty.");
  }

  Result<Review> review(const Call&) const {
    const bool is_tree =
        TRY(existing(path)).kind == os::Kind::directory && !os::list_folder(path.real).empty();
    if (is_tree && !recursive)
      return fail(codes::invalid,
                  "{} is a directory that is not empty. Pass recursive true to delete all in it.", path.real);
    return Review{fmt::format("Delete {}{}", path.real, is_tree ? " and everything in it" : "")};
  }

  Result<Changed> run(const Call& call) const {
    TRY(review(call));
    TRY(os::remove_entry(path.real, recursive));
    return Changed{{path.real}};
  }
};

}  // namespace

std::vector<Tool> entry_tools() {
  return {declare<Move>(), declare<Copy>(), declare<Delete>()};
}

}  // namespace deskhand::tools

#include "actors/road/guards.hpp"
#include "tools/files/draft_tree.hpp"
#include "tools/files/patch/patch.hpp"
#include "tools/files/tools.hpp"

namespace deskhand::tools {
namespace {

using Form = os::Content::Form;

constexpr uint32_t link_mode = 0120000;
constexpr uint32_t submodule_mode = 0160000;

bool mentions_mark(const FilePatch& patch) {
  return std::ranges::any_of(patch.hunks, [](const Hunk& hunk) {
    return std::ranges::any_of(hunk.lines,
                               [](const Hunk::Line& line) { return line.text.starts_with("\uFEFF"); });
  });
}

struct ApplyPatch {
  static constexpr ToolInfo info{"apply_patch", Risk::change, Profile::coding,
                                 "Add, change, move and delete files with one patch: all of it or none. "
                                 "Takes a unified diff, whose line "
                                 "numbers may be wrong, or the *** Begin Patch format."};
  ReadablePath folder;
  std::string text;
  std::string encoding;

  void describe(json::Fields& fields) {
    fields.required("cwd", folder, "Where the patch's paths start.");
    fields.required("patch", text).within(1, INT32_MAX);
    fields.optional("encoding", encoding, encoding_doc);
  }

  /// With real paths in place of its names.
  Result<std::vector<FilePatch>> checked(Call& call, std::set<std::string>& turns) const {
    TRY(os::open_folder(folder.real));
    auto patches = TRY(parse_patch(text));
    // A link that the patch removes must not lead its new files elsewhere.
    std::map<std::string, std::string, std::less<>> removed;
    const auto full = [&](const FilePatch& patch, const std::string& name) {
      return patch.reads_original ? os::join(folder.real, name)
                                  : os::absolute(name, folder.real, call.context.home.user);
    };
    for (const FilePatch& patch : patches) {
      if (patch.from.empty() || patch.from == patch.to || patch.keeps_source) continue;
      removed[patch.from] = TRY(entry(call, full(patch, patch.from), turns));
    }
    const auto in_removed = [&](const std::string& name) -> std::optional<std::string> {
      for (size_t slash = 0; (slash = name.find('/', slash + 1)) != std::string::npos;) {
        const auto above = removed.find(std::string_view(name).substr(0, slash));
        if (above != removed.end() && !(name + "/").contains("/../"))
          return above->second + name.substr(slash);
      }
      return std::nullopt;
    };
    for (FilePatch& patch : patches) {
      if (patch.mode == submodule_mode)
        return fail(codes::invalid, "{} is a submodule, which a patch cannot change.", patch.to);
      const bool is_edit = patch.from == patch.to && patch.mode != link_mode;
      for (std::string* name : {&patch.from, &patch.to}) {
        if (name->empty()) continue;
        const auto fresh = name == &patch.to && !is_edit ? in_removed(*name) : std::nullopt;
        *name = fresh ? *fresh
                      : TRY(is_edit ? guarded<EditablePath>(call, full(patch, *name), &turns)
                                    : entry(call, full(patch, *name), turns));
      }
    }
    return patches;
  }

  /// Its content is read too, so a hard link's other name must allow that.
  static Result<std::string> entry(Call& call, const std::string& path, std::set<std::string>& turns) {
    std::string real = TRY(guarded<EntryPath>(call, path, &turns));
    if (os::inspect(real).value_or(os::FileInfo{}).has_other_names())
      TRY(guarded<EditablePath>(call, real, &turns));
    return real;
  }

  Result<os::Content> patched(Call& call, DraftTree& tree, const FilePatch& patch) const {
    const os::FileChange* source = patch.from.empty() ? nullptr : TRY(tree.at(patch.from));
    const bool is_moved = patch.from != patch.to && !patch.to.empty();
    os::Content content = source == nullptr
                              ? os::Content{Form::file}
                              : (patch.reads_original && is_moved ? source->before : source->after);
    if (content.form == Form::absent) return fail(codes::not_found, "there is no such file.");
    if (patch.mode != 0) {
      if (source == nullptr && patch.mode == link_mode) content.form = Form::link;
      content.is_executable = (patch.mode & 0100) != 0;
    }
    if (patch.hunks.empty()) return content;
    content.bytes = TRY(
        tree.rewritten(patch.to, content.bytes, source == nullptr ? "" : encoding, mentions_mark(patch),
                       [&](const std::string& old) { return apply_hunks(old, patch.hunks, call.notes); }));
    if (patch.to.empty() && content.bytes != text::marked_encoding(content.bytes).bom) {
      return fail(codes::no_match, "the patch deletes it, but it holds more than the patch shows.");
    }
    return content;
  }

  Result<DraftTree> draft(Call& call, const std::vector<FilePatch>& patches) const {
    DraftTree tree(call);
    std::set<std::string> vacated;
    std::set<std::string> filled;
    for (const FilePatch& patch : patches) {
      if (patch.reads_original && patch.from != patch.to && !patch.keeps_source) vacated.insert(patch.from);
    }
    for (const FilePatch& patch : patches) {
      auto content = patched(call, tree, patch);
      if (!content)
        return fail(content.error().code, "The patch was not applied. {}: {}",
                    patch.from.empty() ? patch.to : patch.from, content.error().message);
      if (!patch.from.empty() && !patch.keeps_source &&
          !(patch.reads_original && filled.contains(patch.from)))
        TRY(tree.at(patch.from))->after = {};
      if (patch.to.empty()) continue;
      os::FileChange& target = *TRY(tree.at(patch.to));
      if (patch.from != patch.to && target.after.form != Form::absent && vacated.erase(patch.to) == 0) {
        return fail(codes::exists,
                    "Nothing was changed. The patch creates {}, which exists. Update that file instead.",
                    patch.to);
      }
      target.after = std::move(*content);
      if (patch.from != patch.to) filled.insert(patch.to);
    }
    return tree;
  }

  Result<Review> review(Call& call) const {
    std::set<std::string> turns;
    return Review{TRY(draft(call, TRY(checked(call, turns)))).summary()};
  }

  Task<Changed> run(Call& call) const {
    std::set<std::string> keys;
    const auto patches = CO_TRY(checked(call, keys));
    const auto turns = CO_TRY(co_await call.take_turns(std::move(keys)));
    DraftTree tree = CO_TRY(draft(call, patches));
    co_return co_await tree.commit(folder.real);
  }
};

}  // namespace

std::vector<Tool> patch_tools() {
  return {declare<ApplyPatch>()};
}

}  // namespace deskhand::tools

#include "tools/files/draft_tree.hpp"

#include "tools/files/diff.hpp"

namespace deskhand::tools {
namespace {

constexpr uint64_t max_loaded_bytes = 512 << 20;
constexpr size_t max_listed = 500;

std::string_view form_of(const os::Content& content) {
  if (content.form == os::Content::Form::absent) return "nothing";
  if (content.form == os::Content::Form::link) return "link";
  return content.is_executable ? "executable file" : "file";
}

}  // namespace

Result<os::FileChange*> DraftTree::at(const std::string& real) {
  if (const auto known = files_.find(real); known != files_.end()) return &known->second;
  const uint64_t size = os::inspect(real).value_or(os::FileInfo{}).size;
  TRY(check_file_size(call_, real, size));
  loaded_bytes_ += size;
  if (loaded_bytes_ > max_loaded_bytes)
    return fail(codes::too_large, "The files together are over {} MB. Change fewer at once.",
                max_loaded_bytes >> 20);
  const os::Content content = TRY(os::Content::of(real));
  return &(files_[real] = {real, content, content});
}

Result<std::string> DraftTree::rewritten(const std::string& path, const std::string& bytes,
                                         std::string_view encoding, bool sees_mark,
                                         const Rewrite& rewrite) const {
  text::Encoding found = TRY(text::detect_encoding(bytes, encoding));
  if (sees_mark && found.is_utf8()) found.bom.clear();
  const std::string text = TRY(text::decode(bytes, found));
  return encode_change(call_, path, bytes, found, text, TRY(rewrite(text)));
}

std::string DraftTree::summary() const {
  const auto text_of = [](const os::Content& content) {
    return text::decode(content.bytes, text::detect_encoding(content.bytes).value_or(text::Encoding{}))
        .value_or(content.bytes);
  };
  std::string all;
  for (const auto& [path, file] : files_) {
    if (file.before == file.after) continue;
    const bool is_same_form = form_of(file.before) == form_of(file.after);
    all += is_same_form
               ? fmt::format("Edit {}\n", path)
               : fmt::format("Change {} from {} to {}\n", path, form_of(file.before), form_of(file.after));
    all += unified_diff(text_of(file.before), text_of(file.after));
  }
  return all;
}

Task<Changed> DraftTree::commit(std::string top) {
  Coverage::Targets targets;
  Changed report;
  std::vector<os::FileChange> changes;
  for (auto& [path, file] : files_) {
    if (file.before == file.after) continue;
    if (report.changed.size() < max_listed) report.changed.push_back(path);
    targets.emplace(path, false);
    changes.push_back(std::move(file));
  }
  if (changes.size() > max_listed)
    call_.notes.push_back(fmt::format("{} more files changed.", changes.size() - max_listed));
  // A folder that a rule names must stay, even if it is left empty.
  const bool may_prune = call_.paths().below(top).empty();
  if (changes.empty()) co_return report;
  CO_TRY(co_await call_.coverage.cover_files(std::move(targets)));
  const Result<> applied =
      os::apply_changes(std::move(changes), may_prune ? top : "", call_.context.home.changes());
  CO_TRY(co_await call_.coverage.seal_files());
  CO_TRY(applied);
  co_return report;
}

}  // namespace deskhand::tools

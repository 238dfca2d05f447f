#include "base/tree/indexer.hpp"

#include "base/text/encoding.hpp"
#include "base/text/spellings.hpp"
#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"

namespace deskhand::tree {
namespace {

constexpr size_t max_file_bytes = 32 << 20;
constexpr size_t first_read_bytes = 1 << 17;

Result<> index_file(const std::string& real, const State& state, std::string& buffer) {
  const os::OpenFile file = TRY(os::open_file(real));
  if (file.info != state.info) return {};
  TRY(os::read_into(buffer, file.fd.get(), 0, std::min(file.info.size, first_read_bytes)));
  if (text::looks_binary(buffer)) {
    buffer.clear();  // no search matches in it
  } else if (!text::marked_encoding(buffer).is_utf8() || file.info.size > max_file_bytes) {
    return {};
  } else if (buffer.size() < file.info.size) {
    TRY(os::read_into(buffer, file.fd.get(), 0, file.info.size));
  }
  const auto holds = [&](std::string_view letter) { return text::find(buffer, letter) != std::string::npos; };
  if (text::is_ascii(buffer) || std::ranges::none_of(text::fold_to_ascii, holds))
    state.grams = new Grams(buffer);
  return {};
}

}  // namespace

bool index_files(const Folder* indexed, const Folder& now, size_t most_bytes, const std::stop_token& stop) {
  std::string buffer;
  bool is_whole = true;
  visit_differences(indexed, &now, [&](const std::string& real, const Entry* entry) {
    if (entry == nullptr || !entry->state || entry->kind != os::Kind::file) return;
    // A hard link may be to a hidden file, which a search must not even rule out.
    if (entry->state->grams != nullptr || entry->state->info.has_other_names()) return;
    is_whole = is_whole && !stop.stop_requested() && Grams::total_bytes() < most_bytes;
    if (is_whole) std::ignore = index_file(real, *entry->state, buffer);
  });
  return is_whole;
}

}  // namespace deskhand::tree

#include "tools/lsp/positions.hpp"

#include <charconv>
#include <map>

namespace deskhand::tools::lsp {
namespace {

constexpr std::string_view file_scheme = "file://";

int64_t units_begun_by(char byte) {
  const auto value = static_cast<unsigned char>(byte);
  if ((value & 0xC0) == 0x80) return 0;
  return value >= 0xF0 ? 2 : 1;
}

}  // namespace

std::string uri_of(std::string_view path) {
  std::string uri(file_scheme);
  for (const char letter : path) {
    const auto byte = static_cast<unsigned char>(letter);
    uri += std::isalnum(byte) != 0 || std::string_view("/-._~").contains(letter)
               ? std::string(1, letter)
               : fmt::format("%{:02X}", byte);
  }
  return uri;
}

std::optional<std::string> path_of(std::string_view uri) {
  if (!uri.starts_with(file_scheme)) return std::nullopt;
  std::string path;
  for (size_t at = file_scheme.size(); at < uri.size(); ++at) {
    unsigned byte = static_cast<unsigned char>(uri[at]);
    if (byte == '%' && at + 2 < uri.size()) {
      std::from_chars(&uri[at + 1], &uri[at + 1] + 2, byte, 16);
      at += 2;
    }
    path += static_cast<char>(byte);
  }
  return path;
}

LineIndex::LineIndex(std::string_view text) : text_(text), starts_{0} {
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\n' || (text[at] == '\r' && !text.substr(at).starts_with("\r\n")))
      starts_.push_back(at + 1);
  }
}

std::string_view LineIndex::line(size_t number) const {
  if (number >= starts_.size()) return text_.substr(text_.size());
  const std::string_view rest = text_.substr(starts_[number]);
  return rest.substr(0, rest.find_first_of("\r\n"));
}

size_t LineIndex::offset_of(int64_t number, int64_t character) const {
  const std::string_view text = line(static_cast<size_t>(number));
  size_t at = 0;
  for (int64_t left = character; at < text.size() && (left > 0 || units_begun_by(text[at]) == 0); ++at) {
    left -= units_begun_by(text[at]);
  }
  return static_cast<size_t>(text.data() - text_.data()) + at;
}

int64_t utf16_length(std::string_view text) {
  int64_t units = 0;
  for (const char byte : text) units += units_begun_by(byte);
  return units;
}

Result<std::string> apply_edits(const std::string& text, const std::vector<json::View>& edits,
                                std::string_view old_name) {
  const LineIndex lines(text);
  std::multimap<size_t, json::View> ordered;
  for (const json::View edit : edits) ordered.emplace(lines.offset_of(edit["range"]["start"]), edit);
  std::string changed;
  size_t done = 0;
  for (const auto& [begin, edit] : ordered) {
    if (begin < done)
      return fail(codes::language_server, "The language server's edits overlap. Nothing was changed.");
    changed.append(text, done, begin - done).append(edit["newText"].text());
    done = std::max(begin, lines.offset_of(edit["range"]["end"]));
    if (done > begin && !std::string_view(text).substr(begin, done - begin).contains(old_name)) {
      return fail(codes::language_server,
                  "An edit of the language server misses the name. Nothing was changed.");
    }
  }
  return changed.append(text, done);
}

}  // namespace deskhand::tools::lsp

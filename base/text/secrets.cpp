#include "base/text/secrets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/crypto.hpp"
#include "base/json/json.hpp"
#include "base/text/strings.hpp"

namespace deskhand::text {
namespace {

constexpr size_t least_derived_bytes = 8;
/// Long values are looked for in pieces, which bounds the scanner and finds a part of one too.
constexpr size_t most_form_bytes = 256;

std::string url_escape(std::string_view value, std::string_view kept, bool upper) {
  std::string escaped;
  for (const char letter : value) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::isalnum(byte) != 0 || kept.contains(letter)) {
      escaped += letter;
    } else {
      escaped += upper ? fmt::format("%{:02X}", byte) : fmt::format("%{:02x}", byte);
    }
  }
  return escaped;
}

std::set<std::string> derived_forms(const std::string& value) {
  const std::string quoted = json::quote(value);
  std::set<std::string> forms = {
      quoted.substr(1, quoted.size() - 2), crypto::hex(value), crypto::base64(value),
      fmt::format("{:02X}", fmt::join(std::basic_string<unsigned char>(value.begin(), value.end()), ""))};
  // Inside a longer text the value can start at any of three places in a group. Only the characters that
  // depend on the value alone are sure.
  for (size_t shift = 0; shift < 3; ++shift) {
    const size_t first = ((shift * 8) + 5) / 6;
    const std::string sure = crypto::base64(std::string(shift, '\0') + value)
                                 .substr(first, ((shift + value.size()) * 8 / 6) - first);
    forms.insert({sure, replace_all(replace_all(sure, "+", "-"), "/", "_")});
  }
  // Libraries disagree on what needs escaping.
  for (const std::string_view kept : {"-_.~", "-_.~/", "-_.~!*'()", "-_.*"}) {
    const std::string escaped = url_escape(value, kept, true);
    forms.insert({escaped, url_escape(value, kept, false), replace_all(escaped, "%20", "+")});
  }
  for (const std::string_view line : split(value, '\n')) forms.emplace(trim(line));
  return forms;
}

}  // namespace

Secrets::Secrets(const std::vector<Secret>& secrets, Forms wanted) {
  std::vector<std::string> literals;
  const auto add = [&](const std::string& label, std::string_view form) {
    for (size_t at = 0; at < form.size(); at += most_form_bytes) {
      literals.emplace_back(
          form.substr(std::min(at, form.size() - std::min(form.size(), most_form_bytes)), most_form_bytes));
      forms_.push_back({label, literals.back()});
    }
  };
  for (const auto& [label, value] : secrets) {
    if (value.size() < least_bytes) continue;
    add(label, value);
    if (wanted == Forms::plain_only && !value.contains('\n')) continue;
    for (const std::string& form : derived_forms(value)) {
      if (form.size() >= least_derived_bytes && form != value) add(label, form);
    }
  }
  if (!literals.empty()) literals_.emplace(literals, Literals::Case::exact);
}

std::vector<Span> Secrets::find(std::string_view text) const {
  std::vector<Span> spans;
  if (!literals_ || text.size() < least_bytes) return spans;
  literals_->scan(text, [&](size_t index, size_t end) {
    spans.push_back({end - forms_[index].value.size(), end, forms_[index].label});
    return true;
  });
  return spans;
}

size_t Secrets::unfinished(std::string_view text) const {
  size_t longest = 0;
  for (const Secret& form : forms_) {
    for (size_t size = std::min(text.size(), form.value.size() - 1); size > longest && size >= least_bytes;
         --size) {
      if (text.ends_with(std::string_view(form.value).substr(0, size))) longest = size;
    }
  }
  return longest;
}

std::string mask(std::string_view text, std::vector<Span> spans, size_t begin, size_t end) {
  std::ranges::sort(spans, {}, &Span::begin);
  std::string masked;
  masked.reserve(end - begin);
  size_t at = begin;
  for (const Span& span : spans) {
    if (span.end <= at || span.begin >= end) continue;
    // Spans that touch share one mark.
    if (span.begin > at || at == begin) {
      masked.append(text.substr(at, std::max(span.begin, at) - at))
          .append(mark_start)
          .append(span.label)
          .append("]");
    }
    const size_t covered = std::min(span.end, end);
    // Line numbers after a secret of several lines stay right.
    masked.append(count_newlines(text.substr(std::max(span.begin, at), covered - std::max(span.begin, at))),
                  '\n');
    at = covered;
  }
  masked += text.substr(at, end - at);
  return masked;
}

}  // namespace deskhand::text

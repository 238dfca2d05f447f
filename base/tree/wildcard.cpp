#include "base/tree/wildcard.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <clocale>

#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"

namespace deskhand::tree {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr size_t max_alternatives = 512;
constexpr size_t max_pattern_bytes = 4096;

/// The alternatives of the first innermost `{a,b}`, each in its place; nothing if there is none.
std::vector<std::string> expand_once(const std::string& pattern) {
  size_t open = npos;
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '\\') {
      ++at;
    } else if (pattern[at] == '{') {
      open = at;
    } else if (pattern[at] == '}' && open != npos && pattern.find(',', open) < at) {
      std::vector<std::string> expanded;
      const std::string choices = pattern.substr(open + 1, at - open - 1) + ",";
      for (const std::string_view choice : text::split(choices, ','))
        expanded.push_back(std::string(pattern).replace(open, at - open + 1, choice));
      return expanded;
    }
  }
  return {};
}

}  // namespace

bool Wildcard::Part::matches(std::string_view name) const {
  if (form == Form::exact) return name == text;
  if (form == Form::suffix) return name.ends_with(text);
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t usual = uselocale(form == Form::characters && !text::is_ascii(name) ? utf8 : nullptr);
  const bool is_match = fnmatch(text.c_str(), std::string(name).c_str(), 0) == 0;
  uselocale(usual);
  return is_match;
}

Wildcard::Wildcard(std::string_view pattern, Unit unit) : is_anchored_(pattern.contains('/')) {
  const auto general = unit == Unit::byte ? Part::Form::bytes : Part::Form::characters;
  for (const std::string_view part : text::split(pattern, '/')) {
    if (part.empty()) continue;
    const size_t special = part.find_last_of("*?[\\");
    if (part == "**" && is_anchored_) {
      parts_.push_back({Part::Form::any_folders});
    } else if (special == 0 && part[0] == '*') {
      parts_.push_back({Part::Form::suffix, std::string(part.substr(1))});
    } else {
      parts_.push_back({special == npos ? Part::Form::exact : general, std::string(part)});
    }
  }
  // A trailing ** means what is inside a folder, not the folder.
  if (parts_.empty() || parts_.back().form == Part::Form::any_folders) parts_.push_back({Part::Form::suffix});
  if (parts_.size() == 2 && parts_[0].form == Part::Form::any_folders) is_anchored_ = false;
}

bool Wildcard::matches(std::string_view path, std::string_view name) const {
  if (!parts_.back().matches(name)) return false;
  if (!is_anchored_) return true;
  size_t part = 0;
  size_t retry_part = npos;
  std::string_view retry_path;
  while (!path.empty()) {
    if (part < parts_.size() && parts_[part].form == Part::Form::any_folders) {
      retry_part = ++part;
      retry_path = path;
    } else if (part < parts_.size() && parts_[part].matches(text::take_until(path, '/'))) {
      ++part;
    } else if (retry_part != npos) {
      text::take_until(retry_path, '/');
      path = retry_path;
      part = retry_part;
    } else {
      return false;
    }
  }
  return part == parts_.size();
}

bool Wildcard::could_match_below(std::string_view folder) const {
  for (size_t part = 0; is_anchored_ && !folder.empty() && parts_[part].form != Part::Form::any_folders;
       ++part) {
    if (part + 1 == parts_.size() || !parts_[part].matches(text::take_until(folder, '/'))) return false;
  }
  return true;
}

Result<WildcardSet> WildcardSet::of(const std::vector<std::string>& patterns) {
  WildcardSet set;
  for (std::vector<std::string> waiting = patterns; !waiting.empty();) {
    std::string pattern = std::move(waiting.back());
    waiting.pop_back();
    if (pattern.size() > max_pattern_bytes || waiting.size() + set.wildcards_.size() > max_alternatives) {
      return fail(codes::invalid, "A pattern may have {} bytes, and all together {} alternatives.",
                  max_pattern_bytes, max_alternatives);
    }
    if (auto expanded = expand_once(pattern); !expanded.empty()) {
      std::ranges::move(expanded, std::back_inserter(waiting));
      continue;
    }
    if (pattern.starts_with('!'))
      return fail(codes::invalid, "A pattern cannot start with !. Use exclude, or \\! for that character.");
    if (pattern.starts_with("./")) pattern.erase(0, 1);
    if (pattern.ends_with('/'))
      pattern = fmt::format("{}{}**", pattern.find('/') + 1 == pattern.size() ? "**/" : "", pattern);
    set.wildcards_.emplace_back(pattern, Wildcard::Unit::character);
  }
  return set;
}

bool WildcardSet::matches(std::string_view path, std::string_view name) const {
  return std::ranges::any_of(wildcards_,
                             [&](const Wildcard& wildcard) { return wildcard.matches(path, name); });
}

bool WildcardSet::could_match_below(std::string_view folder) const {
  return std::ranges::any_of(wildcards_,
                             [&](const Wildcard& wildcard) { return wildcard.could_match_below(folder); });
}

}  // namespace deskhand::tree

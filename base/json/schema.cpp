#include "base/json/schema.hpp"

#include <re2/re2.h>

#include "base/text/strings.hpp"

namespace deskhand::json {
namespace {

constexpr int max_steps = 1'000'000;

double number_of(View value) {
  return std::strtod(value.dump().c_str(), nullptr);
}

bool is_of_type(View value, std::string_view type) {
  if (type == "integer") return value.is_number() && std::trunc(number_of(value)) == number_of(value);
  return (type == "object" && value.is_object()) || (type == "array" && value.is_array()) ||
         (type == "number" && value.is_number()) || (type == "string" && value.string()) ||
         (type == "boolean" && value.boolean()) || (type == "null" && value.is_null());
}

/// The same for equal values, however their numbers are spelt and their members ordered.
std::string canonical(View value) {
  if (value.is_number()) return fmt::to_string(number_of(value));
  if (!value.is_array() && !value.is_object()) return value.dump();
  std::vector<std::string> parts;
  for (const auto& [name, member] : value.members()) parts.push_back(quote(name) + canonical(member));
  std::ranges::sort(parts);
  for (const View item : value.items()) parts.push_back(canonical(item));
  return fmt::format("{}({})", value.kind(), fmt::join(parts, ","));
}

/// Before draft 6, `exclusive` is a flag on the `inclusive` bound.
std::optional<double> exclusive_bound(View exclusive, View inclusive) {
  const View bound = exclusive.boolean() == true ? inclusive : exclusive;
  return bound.is_number() ? std::optional(number_of(bound)) : std::nullopt;
}

/// What the keywords that start with min and max bound, if they concern this value.
std::optional<double> measure(View value, std::string_view rest) {
  if (rest == "imum" && value.is_number()) return number_of(value);
  if (rest == "Items" && value.is_array()) return static_cast<double>(value.items().size());
  if (rest == "Properties" && value.is_object()) return static_cast<double>(value.members().size());
  if (rest != "Length" || !value.string()) return std::nullopt;
  return static_cast<double>(
      std::ranges::count_if(value.text(), [](char byte) { return (byte & 0xC0) != 0x80; }));
}

class Checker {
 public:
  explicit Checker(View root) : root_(root) {}

  /// Why there is no verdict. It is kept apart so that `not` cannot turn it into a pass.
  Result<> doubt;

  Result<> check(View schema, View value, const std::string& where, size_t depth) {
    if (++steps_ > max_steps || depth > 2 * max_depth)
      doubt = fail(codes::invalid, "The schema is too intricate to check.");
    if (!doubt) return doubt;
    if (schema.boolean() == false) return fail(codes::invalid, "\"{}\" is not allowed.", where);
    for (const auto& [keyword, rule] : schema.members()) {
      if (!TRY(holds(schema, keyword, value, where, depth + 1)))
        return fail(codes::invalid, "\"{}\" does not meet the schema's {}: {}.", where, keyword, rule.dump());
    }
    return {};
  }

 private:
  Result<bool> holds(View schema, std::string_view keyword, View value, const std::string& where,
                     size_t depth) {
    static const RE2 unknown("contains|patternProperties|dependen.*|unevaluated.*");
    const View rule = schema[keyword];
    const auto fits = [&](View part) { return check(part, value, where, depth).has_value(); };
    const auto items = rule.items();
    if (keyword == "type")
      return is_of_type(value, rule.text()) ||
             std::ranges::any_of(items, [&](View type) { return is_of_type(value, type.text()); });
    if (keyword == "enum") return std::ranges::count(items, canonical(value), canonical) > 0;
    if (keyword == "const") return canonical(rule) == canonical(value);
    if (keyword == "required")
      return !value.is_object() ||
             std::ranges::all_of(items, [&](View name) { return value[name.text()].exists(); });
    if (keyword == "pattern" && value.string()) return matches(rule, value);
    if (keyword == "exclusiveMinimum" && value.is_number())
      return number_of(value) > exclusive_bound(rule, schema["minimum"]).value_or(-INFINITY);
    if (keyword == "exclusiveMaximum" && value.is_number())
      return number_of(value) < exclusive_bound(rule, schema["maximum"]).value_or(INFINITY);
    if (keyword == "multipleOf" && value.is_number())  // 0.3 / 0.1 is not quite 3
      return std::abs(std::remainder(number_of(value) / number_of(rule), 1)) < 1e-9;
    if (keyword == "propertyNames") {
      return std::ranges::all_of(value.members(), [&](const auto& member) {
        const Document name = Document::parse(quote(member.first)).value_or(Document());
        return check(rule, name.root(), where, depth).has_value();
      });
    }
    if (keyword == "if") TRY(check(schema[fits(rule) ? "then" : "else"], value, where, depth));
    if (keyword.starts_with("min"))
      return measure(value, keyword.substr(3)).value_or(INFINITY) >= number_of(rule);
    if (keyword.starts_with("max"))
      return measure(value, keyword.substr(3)).value_or(-INFINITY) <= number_of(rule);
    if (keyword == "not") return !fits(rule);
    if (keyword == "allOf") return std::ranges::all_of(items, fits);
    if (keyword == "anyOf") return std::ranges::any_of(items, fits);
    if (keyword == "oneOf") return std::ranges::count_if(items, fits) == 1;
    if (keyword == "uniqueItems" && rule.boolean() == true) {
      std::set<std::string> seen;
      return std::ranges::all_of(value.items(),
                                 [&](View item) { return seen.insert(canonical(item)).second; });
    }
    if (RE2::FullMatch(std::string(keyword), unknown)) return give_up(keyword);
    TRY(check_parts(schema, keyword, value, where, depth));
    return true;
  }

  bool give_up(std::string_view what) {
    doubt = fail(codes::invalid, "The schema uses {}, which Deskhand cannot check.", what);
    return false;
  }

  bool matches(View pattern, View value) {
    static const RE2 code_unit(R"(\\u([[:xdigit:]]{4}))");
    std::string source(pattern.text());
    RE2::GlobalReplace(&source, code_unit, R"(\\x{\1})");
    const RE2 compiled(source, RE2::Quiet);
    return compiled.ok() ? RE2::PartialMatch(std::string(value.text()), compiled)
                         : give_up("the pattern " + pattern.dump());
  }

  Result<> check_parts(View schema, std::string_view keyword, View value, const std::string& where,
                       size_t depth) {
    const View rule = schema[keyword];
    if (keyword == "$ref") {
      View target;
      for (const std::string_view name : text::split(rule.text(), '/'))
        target = name == "#" ? root_ : target[name];
      return target.exists() ? check(target, value, where, depth)
                             : fail(codes::invalid, "The schema's $ref {} leads nowhere.", rule.dump());
    }
    // `prefixItems` and `items` were once called `items` and `additionalItems`.
    const bool is_old = schema["items"].is_array();
    if (keyword == "items" || (keyword == "prefixItems" && !schema["items"].exists())) {
      const auto first = schema[is_old ? "items" : "prefixItems"].items();
      const View rest = schema[is_old ? "additionalItems" : "items"];
      const auto items = value.items();
      for (size_t at = 0; at < items.size(); ++at)
        TRY(check(at < first.size() ? first[at] : rest, items[at], fmt::format("{}[{}]", where, at), depth));
    }
    if (keyword != "properties" && keyword != "additionalProperties") return {};
    for (const auto& [name, member] : value.members()) {
      const bool is_named = schema["properties"][name].exists();
      if (is_named == (keyword == "properties"))
        TRY(check(is_named ? rule[name] : rule, member, fmt::format("{}.{}", where, name), depth));
    }
    return {};
  }

  View root_;
  int steps_ = 0;
};

}  // namespace

Result<> check_against(View schema, View value, const std::string& name) {
  Checker checker(schema);
  const Result<> verdict = checker.check(schema, value, name, 0);
  return checker.doubt ? verdict : checker.doubt;
}

}  // namespace deskhand::json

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

  Result<> check(View schema, View value, const std::string& where, size_t depth) {
    if (++steps_ > max_steps || depth > 2 * max_depth)
      return fail(codes::invalid, "The schema is too intricate to check.");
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
    static const RE2 unknown(
        "if|contains|patternProperties|propertyNames|prefixItems|dependen.*|unevaluated.*|multipleOf");
    const View rule = schema[keyword];
    const auto fits = [&](View part) { return check(part, value, where, depth).has_value(); };
    const auto items = rule.items();
    if (keyword == "type")
      return is_of_type(value, rule.text()) ||
             std::ranges::any_of(items, [&](View type) { return is_of_type(value, type.text()); });
    if (keyword == "enum") return std::ranges::count(items, value.dump(), &View::dump) > 0;
    if (keyword == "const") return rule.dump() == value.dump();
    if (keyword == "required")
      return !value.is_object() ||
             std::ranges::all_of(items, [&](View name) { return value[name.text()].exists(); });
    if (keyword == "pattern")
      return !value.string() ||
             RE2::PartialMatch(std::string(value.text()), RE2(std::string(rule.text()), RE2::Quiet));
    if (keyword == "exclusiveMinimum") return !value.is_number() || number_of(value) > number_of(rule);
    if (keyword == "exclusiveMaximum") return !value.is_number() || number_of(value) < number_of(rule);
    if (keyword.starts_with("min"))
      return measure(value, keyword.substr(3)).value_or(INFINITY) >= number_of(rule);
    if (keyword.starts_with("max"))
      return measure(value, keyword.substr(3)).value_or(-INFINITY) <= number_of(rule);
    if (keyword == "not") return !fits(rule) && steps_ <= max_steps;
    if (keyword == "allOf") return std::ranges::all_of(items, fits);
    if (keyword == "anyOf") return std::ranges::any_of(items, fits);
    if (keyword == "oneOf") return std::ranges::count_if(items, fits) == 1;
    if (keyword == "uniqueItems" && rule.boolean() == true) {
      std::set<std::string> seen;
      return std::ranges::all_of(value.items(), [&](View item) { return seen.insert(item.dump()).second; });
    }
    if (RE2::FullMatch(std::string(keyword), unknown))
      return fail(codes::invalid, "The schema uses {}, which Deskhand cannot check.", keyword);
    TRY(check_parts(schema, keyword, value, where, depth));
    return true;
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
    if (keyword == "items") {
      size_t index = 0;
      for (const View item : value.items())
        TRY(check(rule, item, fmt::format("{}[{}]", where, index++), depth));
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
  return Checker(schema).check(schema, value, name, 0);
}

}  // namespace deskhand::json

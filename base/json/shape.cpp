#include "base/json/shape.hpp"

#include <algorithm>

#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"

namespace deskhand::json {
namespace {

std::string inside(const std::string& where, std::string_view name) {
  return where.empty() ? std::string(name) : fmt::format("{}.{}", where, name);
}

void write_default(Writer& out, const Field& field) {
  if (field.is_required || field.codec->is_absent(field.target)) return;
  Writer value;
  field.codec->write(value, field.target);
  const std::string json = value.take();
  if (json != "\"\"" && json != "[]" && json != "false" && !json.starts_with('{'))
    out.key("default").raw(json);
}

}  // namespace

std::unexpected<Error> wrong_type(View view, std::string_view wanted, const std::string& where) {
  return fail(codes::invalid, "{} must be {}, not {}.", where.empty() ? "The input" : quote(where), wanted,
              view.kind());
}

Result<> check_length(size_t length, std::string_view unit, const Field& field, const std::string& where) {
  if (!field.least || !field.most) return {};
  if (std::cmp_less(length, *field.least)) return fail(codes::invalid, "\"{}\" must not be empty.", where);
  if (std::cmp_greater(length, *field.most)) {
    return fail(codes::invalid, "\"{}\" has {} {}; the limit is {}.", where, length, unit, *field.most);
  }
  return {};
}

Result<size_t> read_choice(View view, std::span<const std::string_view> names, const std::string& where) {
  const auto found = std::ranges::find(names, view.text());
  if (found != names.end()) return found - names.begin();
  return fail(codes::invalid, "\"{}\" must be one of {}, not {}.", where, fmt::join(names, ", "),
              text::abridge(view.dump(), 100));
}

void choice_schema(Writer& out, std::span<const std::string_view> names) {
  out.key("type").string("string").key("enum").begin_array();
  for (const std::string_view name : names) out.string(name);
  out.end_array();
}

Result<> Fields::read(View view, const std::string& where) const {
  if (!view.is_object()) return wrong_type(view, "an object", where);
  std::vector<bool> seen(list_.size());
  for (const auto& [name, member] : view.members()) {
    const auto field = std::ranges::find(list_, name, &Field::name);
    if (field == list_.end()) {
      std::vector<std::string_view> names;
      std::ranges::transform(list_, std::back_inserter(names), &Field::name);
      const std::string hint = text::did_you_mean(name, names);
      if (tolerant_ && hint.empty()) continue;
      return fail(codes::invalid, "Unknown name \"{}\".{} Valid here: {}.",
                  inside(where, text::abridge(name, 100)), hint,
                  names.empty() ? "nothing" : fmt::to_string(fmt::join(names, ", ")));
    }
    auto was_seen = seen[static_cast<size_t>(field - list_.begin())];
    if (was_seen) return fail(codes::invalid, "\"{}\" is given twice.", inside(where, name));
    was_seen = true;
    if (member.is_null() && !field->is_required) continue;
    TRY(field->codec->read(member, field->target, *field, inside(where, name)));
  }
  for (size_t i = 0; i < list_.size(); ++i) {
    if (list_[i].is_required && !seen[i])
      return fail(codes::invalid, "\"{}\" is required.", inside(where, list_[i].name));
  }
  return {};
}

void Fields::write(Writer& out) const {
  out.begin_object();
  for (const Field& field : list_) {
    if (field.is_required || !field.codec->is_absent(field.target))
      field.codec->write(out.key(field.name), field.target);
  }
  out.end_object();
}

void Fields::schema(Writer& out) const {
  out.key("type").string("object").key("properties").begin_object();
  for (const Field& field : list_) {
    field.codec->schema(out.key(field.name).begin_object(), field);
    if (!field.doc.empty()) out.key("description").string(field.doc);
    write_default(out, field);
    out.end_object();
  }
  out.end_object();
  if (std::ranges::any_of(list_, &Field::is_required)) {
    out.key("required").begin_array();
    for (const Field& field : list_) {
      if (field.is_required) out.string(field.name);
    }
    out.end_array();
  }
}

Result<> CodecOf<std::string>::read(View view, Value& value, const Field& field, const std::string& where) {
  const auto given = view.string();
  if (!given) return wrong_type(view, "a string", where);
  value = *given;
  return check_length(value.size(), "bytes", field, where);
}
void CodecOf<std::string>::write(Writer& out, const Value& value) {
  out.string(value);
}
void CodecOf<std::string>::schema(Writer& out, const Field&) {
  out.key("type").string("string");
}

Result<> CodecOf<int64_t>::read(View view, Value& value, const Field& field, const std::string& where) {
  const auto given = view.integer();
  if (!given) return wrong_type(view, "an integer", where);
  value = *given;
  if (field.least && field.most && (value < *field.least || value > *field.most)) {
    return fail(codes::invalid, "\"{}\" must be from {} to {}, not {}.", where, *field.least, *field.most,
                value);
  }
  return {};
}
void CodecOf<int64_t>::write(Writer& out, const Value& value) {
  out.integer(value);
}
void CodecOf<int64_t>::schema(Writer& out, const Field& field) {
  out.key("type").string("integer");
  // A bound that only keeps arithmetic safe is not worth a client's tokens.
  if (field.least && *field.least > -INT32_MAX) out.key("minimum").integer(*field.least);
  if (field.most && *field.most < INT32_MAX) out.key("maximum").integer(*field.most);
}

Result<> CodecOf<bool>::read(View view, Value& value, const Field&, const std::string& where) {
  const auto given = view.boolean();
  if (!given) return wrong_type(view, "true or false", where);
  value = *given;
  return {};
}
void CodecOf<bool>::write(Writer& out, const Value& value) {
  out.boolean(value);
}
void CodecOf<bool>::schema(Writer& out, const Field&) {
  out.key("type").string("boolean");
}

Result<> CodecOf<Raw>::read(View view, Value& value, const Field&, const std::string&) {
  value.json = view.dump();
  return {};
}
void CodecOf<Raw>::write(Writer& out, const Value& value) {
  out.raw(value.json.empty() ? "null" : std::string_view(value.json));
}
void CodecOf<Raw>::schema(Writer&, const Field&) {}

}  // namespace deskhand::json

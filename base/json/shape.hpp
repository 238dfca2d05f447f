#pragma once

#include <map>
#include <span>

#include "base/json/json.hpp"

/// A struct lists its fields once, in `void describe(json::Fields&)`; reading with validation, writing and
/// its JSON Schema all follow from that list. An enum takes part through `names_of(Enum)`.
namespace deskhand::json {

struct Field;

/// How one C++ type meets JSON.
struct Codec {
  Result<> (*read)(View view, void* target, const Field& field, const std::string& where);
  void (*write)(Writer& out, const void* target);
  /// Adds the type's keywords to an open schema object.
  void (*schema)(Writer& out, const Field& field);
  /// Whether an optional field with this value is left out.
  bool (*is_absent)(const void* target);
};

struct Field {
  std::string_view name;
  void* target = nullptr;
  const Codec* codec = nullptr;
  std::string_view doc;
  bool is_required = false;
  /// Bounds of a number, or of the length of a string or an array.
  std::optional<int64_t> least;
  std::optional<int64_t> most;

  Field& within(int64_t low, int64_t high) {
    least = low;
    most = high;
    return *this;
  }
};

/// Any JSON value, kept as compact text.
struct Raw {
  std::string json;
};

/// The same, for an object.
struct Object {
  std::string json = "{}";
};

/// Base of types that are a string with a meaning of their own.
struct Word {
  std::string text;
};

template <class T>
struct CodecOf;

template <class T>
inline constexpr Codec codec_for = {
    [](View view, void* target, const Field& field, const std::string& where) {
      return CodecOf<T>::read(view, *static_cast<T*>(target), field, where);
    },
    [](Writer& out, const void* target) { CodecOf<T>::write(out, *static_cast<const T*>(target)); },
    [](Writer& out, const Field& field) { CodecOf<T>::schema(out, field); },
    []([[maybe_unused]] const void* target) {
      if constexpr (requires(T value) { value.has_value(); }) {
        return !static_cast<const T*>(target)->has_value();
      } else {
        return false;
      }
    }};

/// The fields of one object, which must outlive this list.
class Fields {
 public:
  template <class T>
  static Fields of(T& object) {
    Fields fields;
    fields.list_.reserve(12);
    object.describe(fields);
    return fields;
  }

  template <class T>
  Field& required(std::string_view name, T& target, std::string_view doc = {}) {
    return list_.emplace_back(Field{name, &target, &codec_for<T>, doc, true});
  }

  /// When left out or null, the field keeps the value that it has.
  template <class T>
  Field& optional(std::string_view name, T& target, std::string_view doc = {}) {
    return list_.emplace_back(Field{name, &target, &codec_for<T>, doc, false});
  }

  /// Lets unknown members pass, unless they look like a misspelt field.
  void tolerate_others() { tolerant_ = true; }

  /// The values of all fields that are a T or a present optional T.
  template <class T>
  std::vector<T*> all() const {
    std::vector<T*> found;
    for (const Field& field : list_) {
      if (field.codec == &codec_for<T>) found.push_back(static_cast<T*>(field.target));
      if (field.codec != &codec_for<std::optional<T>>) continue;
      if (auto& maybe = *static_cast<std::optional<T>*>(field.target)) found.push_back(&*maybe);
    }
    return found;
  }

  Result<> read(View view, const std::string& where = {}) const;
  void write(Writer& out) const;
  void schema(Writer& out) const;

 private:
  std::vector<Field> list_;
  bool tolerant_ = false;
};

std::unexpected<Error> wrong_type(View view, std::string_view wanted, const std::string& where);
Result<> check_length(size_t length, std::string_view unit, const Field& field, const std::string& where);
Result<size_t> read_choice(View view, std::span<const std::string_view> names, const std::string& where);
void choice_schema(Writer& out, std::span<const std::string_view> names);

#define DESKHAND_PLAIN_CODEC(Type)                                                               \
  template <>                                                                                    \
  struct CodecOf<Type> {                                                                         \
    using Value = Type;                                                                          \
    static Result<> read(View view, Value& value, const Field& field, const std::string& where); \
    static void write(Writer& out, const Value& value);                                          \
    static void schema(Writer& out, const Field& field);                                         \
  }
DESKHAND_PLAIN_CODEC(std::string);
DESKHAND_PLAIN_CODEC(int64_t);
DESKHAND_PLAIN_CODEC(bool);
DESKHAND_PLAIN_CODEC(Raw);
#undef DESKHAND_PLAIN_CODEC

template <std::derived_from<Word> T>
struct CodecOf<T> : CodecOf<std::string> {
  static Result<> read(View view, T& value, const Field& field, const std::string& where) {
    return CodecOf<std::string>::read(view, value.text, field, where);
  }
  static void write(Writer& out, const T& value) { out.string(value.text); }
};

template <class T>
  requires std::is_enum_v<T>
struct CodecOf<T> {
  static Result<> read(View view, T& value, const Field&, const std::string& where) {
    value = static_cast<T>(TRY(read_choice(view, names_of(T{}), where)));
    return {};
  }
  static void write(Writer& out, T value) { out.string(names_of(value)[static_cast<size_t>(value)]); }
  static void schema(Writer& out, const Field&) { choice_schema(out, names_of(T{})); }
};

template <class T>
  requires requires(T object, Fields fields) { object.describe(fields); }
struct CodecOf<T> {
  static Result<> read(View view, T& value, const Field&, const std::string& where) {
    return Fields::of(value).read(view, where);
  }
  // Writing only looks at the fields.
  static void write(Writer& out, const T& value) { Fields::of(const_cast<T&>(value)).write(out); }
  static void schema(Writer& out, const Field&) {
    T defaults{};
    Fields::of(defaults).schema(out);
  }
};

template <class T>
struct CodecOf<std::optional<T>> {
  static Result<> read(View view, std::optional<T>& value, const Field& field, const std::string& where) {
    if (view.is_null()) return {};
    return CodecOf<T>::read(view, value.emplace(), field, where);
  }
  static void write(Writer& out, const std::optional<T>& value) {
    if (value) {
      CodecOf<T>::write(out, *value);
    } else {
      out.null();
    }
  }
  static void schema(Writer& out, const Field& field) {
    if constexpr (std::is_same_v<T, std::string>) {
      if (field.is_required) {
        out.key("type").raw(R"(["string","null"])");
        return;
      }
    }
    CodecOf<T>::schema(out, field);
  }
};

template <class T>
struct CodecOf<std::vector<T>> {
  static Result<> read(View view, std::vector<T>& values, const Field& field, const std::string& where) {
    if (!view.is_array()) return wrong_type(view, "an array", where);
    const auto items = view.items();
    TRY(check_length(items.size(), "items", field, where));
    values.clear();
    for (const View item : items) {
      const std::string place = fmt::format("{}[{}]", where, values.size());
      TRY(CodecOf<T>::read(item, values.emplace_back(), {}, place));
    }
    return {};
  }
  static void write(Writer& out, const std::vector<T>& values) {
    out.begin_array();
    for (const T& value : values) CodecOf<T>::write(out, value);
    out.end_array();
  }
  static void schema(Writer& out, const Field&) {
    out.key("type").string("array").key("items").begin_object();
    CodecOf<T>::schema(out, {});
    out.end_object();
  }
};

template <class T>
struct CodecOf<std::map<std::string, T>> {
  static Result<> read(View view, std::map<std::string, T>& values, const Field&, const std::string& where) {
    if (!view.is_object()) return wrong_type(view, "an object", where);
    for (const auto& [name, member] : view.members()) {
      TRY(CodecOf<T>::read(member, values[std::string(name)], {}, fmt::format("{}.{}", where, name)));
    }
    return {};
  }
  static void write(Writer& out, const std::map<std::string, T>& values) {
    out.begin_object();
    for (const auto& [name, value] : values) CodecOf<T>::write(out.key(name), value);
    out.end_object();
  }
  static void schema(Writer& out, const Field&) {
    out.key("type").string("object").key("additionalProperties").begin_object();
    CodecOf<T>::schema(out, {});
    out.end_object();
  }
};

template <>
struct CodecOf<Object> {
  static Result<> read(View view, Object& value, const Field&, const std::string& where) {
    if (!view.is_object()) return wrong_type(view, "an object", where);
    value.json = view.dump();
    return {};
  }
  static void write(Writer& out, const Object& value) { out.raw(value.json); }
  static void schema(Writer& out, const Field&) { out.key("type").string("object"); }
};

/// An object without fields.
struct Nothing {
  void describe(Fields&) {}
};

template <class T>
Result<T> read(View view) {
  T value{};
  TRY(CodecOf<T>::read(view, value, {}, {}));
  return value;
}

template <class T>
Result<T> from_text(const std::string& text) {
  const Document document = TRY(Document::parse(text));
  return read<T>(document.root());
}

template <class T>
std::string to_text(const T& value, Writer::Filter filter = {}) {
  Writer out(std::move(filter));
  CodecOf<T>::write(out, value);
  return out.take();
}

/// A JSON object of names, each followed by its value.
template <class... Rest>
std::string object_of(const Rest&... rest) {
  Writer out;
  const auto add = [&]<class T>(const T& item) {
    if constexpr (std::is_convertible_v<T, std::string_view>) {
      out.string(item);
    } else {
      CodecOf<T>::write(out, item);
    }
  };
  out.begin_object();
  (add(rest), ...);
  return out.end_object().take();
}

template <class T>
std::string schema_of() {
  Writer out;
  CodecOf<T>::schema(out.begin_object(), {});
  return out.end_object().take();
}

}  // namespace deskhand::json

namespace deskhand {

template <class Enum>
std::string_view name_of(Enum value) {
  return names_of(value)[static_cast<size_t>(value)];
}

}  // namespace deskhand

/// Gives the enumerators of `Enum`, in order, the names that JSON uses.
#define DESKHAND_ENUM_NAMES(Enum, ...)                                \
  inline std::span<const std::string_view> names_of(Enum) {           \
    static const std::vector<std::string_view> names = {__VA_ARGS__}; \
    return names;                                                     \
  }                                                                   \
  static_assert(true)

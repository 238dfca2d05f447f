#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

/// RapidJSON behind checked getters, a depth limit and UTF-8 repair.
namespace deskhand::json {

inline constexpr size_t max_depth = 128;
inline constexpr size_t max_values = 1'000'000;

/// A value inside a Document, which must outlive it. A view of nothing answers every question with
/// "no", so lookups can be chained.
class View {
 public:
  View() = default;

  bool exists() const { return value_ != nullptr; }
  bool is_null() const;
  bool is_object() const;
  bool is_array() const;
  bool is_number() const;
  /// "a string", "an object" and so on, for messages.
  std::string_view kind() const;

  std::optional<std::string_view> string() const;
  std::optional<int64_t> integer() const;
  std::optional<bool> boolean() const;
  /// The string, or "" for anything else.
  std::string_view text() const { return string().value_or(""); }

  View operator[](std::string_view key) const;
  std::vector<View> items() const;
  std::vector<std::pair<std::string_view, View>> members() const;

  std::string dump() const;
  std::string pretty() const;

 private:
  friend class Document;
  friend class Writer;
  explicit View(const void* value) : value_(value) {}
  const void* value_ = nullptr;
};

/// The gateway's own texts wrap what callers sent, so they may pass the limits that callers have. What a
/// `person` wrote may have comments and trailing commas.
enum class Origin : uint8_t { foreign, own, person };

/// Parsed JSON. Immutable, and cheap to copy between threads.
class Document {
 public:
  /// A failure names the line and the cause.
  static Result<Document> parse(const std::string& text, Origin origin = Origin::foreign);

  View root() const;

  /// A copy in which the member reached by `keys` is `value`, creating objects on the way. A view of nothing
  /// removes it.
  Document with(const std::vector<std::string_view>& keys, View value) const;

 private:
  struct Storage;
  std::shared_ptr<const Storage> storage_;
};

/// Builds compact JSON that is always valid UTF-8.
class Writer {
 public:
  /// Sees every string and key; returns a replacement, or nothing to keep it.
  using Filter = std::function<std::optional<std::string>(std::string_view)>;

  explicit Writer(Filter filter = {});
  ~Writer();

  Writer& begin_object();
  Writer& end_object();
  Writer& begin_array();
  Writer& end_array();
  Writer& key(std::string_view name);
  Writer& string(std::string_view text);
  Writer& integer(int64_t number);
  Writer& boolean(bool truth);
  Writer& null();
  Writer& value(View view);
  /// Text that is JSON already; not filtered.
  Writer& raw(std::string_view json);

  std::string take();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::string quote(std::string_view text);

}  // namespace deskhand::json

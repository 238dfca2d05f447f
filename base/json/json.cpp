#include "base/json/json.hpp"

#include <rapidjson/document.h>
#include <rapidjson/error/en.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/writer.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "base/text/strings.hpp"
#include "base/text/utf8.hpp"

namespace deskhand::json {
namespace {

using rapidjson::SizeType;
using rapidjson::Value;

const Value* as_value(const void* value) {
  return static_cast<const Value*>(value);
}
std::string_view as_text(const Value& value) {
  return {value.GetString(), value.GetStringLength()};
}
SizeType size_of(std::string_view text) {
  return static_cast<SizeType>(text.size());
}

/// Stands between the parser and the document and stops at what would exhaust the stack or memory.
// NOLINTBEGIN(readability-identifier-naming): RapidJSON names these
struct Limits {
  rapidjson::Document& document;
  size_t allowance;
  size_t depth = 0;
  size_t values = 0;
  std::string problem;

  bool refuse(std::string why) {
    problem = std::move(why);
    return false;
  }
  bool count() {
    return ++values <= allowance * max_values || refuse(fmt::format("more than {} values", max_values));
  }
  bool enter() {
    return ++depth <= allowance * max_depth ? count()
                                            : refuse(fmt::format("nesting deeper than {}", max_depth));
  }

  bool Null() { return count() && document.Null(); }
  bool Bool(bool value) { return count() && document.Bool(value); }
  bool Int(int value) { return Int64(value); }
  bool Uint(unsigned value) { return Int64(value); }
  bool Int64(int64_t value) { return count() && document.Int64(value); }
  bool Uint64(uint64_t value) { return count() && document.Uint64(value); }
  bool Double(double value) {
    return std::isfinite(value) ? count() && document.Double(value) : refuse("a number that is too large");
  }
  bool RawNumber(const char* begin, SizeType size, bool copy) { return String(begin, size, copy); }
  bool Key(const char* begin, SizeType size, bool copy) { return String(begin, size, copy); }
  bool String(const char* begin, SizeType size, bool copy) {
    return text::is_utf8({begin, size}) ? count() && document.String(begin, size, copy)
                                        : refuse("a string that is not valid UTF-8");
  }
  bool StartObject() { return enter() && document.StartObject(); }
  bool StartArray() { return enter() && document.StartArray(); }
  bool EndObject(SizeType members) {
    --depth;
    return document.EndObject(members);
  }
  bool EndArray(SizeType items) {
    --depth;
    return document.EndArray(items);
  }
};
// NOLINTEND(readability-identifier-naming)

/// RapidJSON escapes byte by byte, which was most of the cost of a large reply. Its SSE2 path leaves some
/// control characters unescaped. This copies 8 plain bytes at a time.
void write_quoted(std::string& json, std::string_view text) {
  constexpr size_t word_bytes = sizeof(uint64_t);
  constexpr size_t longest_escape = 6;
  constexpr size_t piece_bytes = 2048;
  constexpr uint64_t ones = 0x0101'0101'0101'0101;
  const auto below = [](uint64_t word, uint64_t limit) {
    return (word - (ones * limit)) & ~word & (ones * 0x80);
  };
  if (const size_t likely = json.size() + text.size() + (text.size() / 8) + 64; likely > json.capacity())
    json.reserve(likely);
  json += '"';
  std::array<char, (piece_bytes * longest_escape) + word_bytes> escaped;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, piece_bytes);
    text.remove_prefix(piece.size());
    char* out = escaped.data();
    for (const char* in = piece.begin(), * const end = piece.end(); in != end;) {
      if (end - in >= std::ptrdiff_t{word_bytes} && std::endian::native == std::endian::little) {
        uint64_t word = 0;
        std::memcpy(&word, in, word_bytes);
        std::memcpy(out, in, word_bytes);
        const int plain = std::countr_zero(below(word, ' ') | below(word ^ (ones * '"'), 1) |
                                           below(word ^ (ones * '\\'), 1)) /
                          8;
        in += plain;
        out += plain;
        if (plain == word_bytes) continue;
      }
      const char letter = *in++;
      if (letter == '"' || letter == '\\' || letter == '\n' || letter == '\t') {
        *out++ = '\\';
        *out++ = letter == '\n' ? 'n' : (letter == '\t' ? 't' : letter);
      } else if (static_cast<unsigned char>(letter) < ' ') {
        out = fmt::format_to(out, "\\u{:04X}", static_cast<int>(letter));
      } else {
        *out++ = letter;
      }
    }
    json.append(escaped.data(), out - escaped.data());
  }
  json += '"';
}

// NOLINTBEGIN(readability-identifier-naming): RapidJSON names these
/// RapidJSON's own buffer would have to be copied at the end.
struct StringSink {
  using Ch = char;
  std::string text;

  void Put(char letter) { text += letter; }
  void Flush() {}
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

bool View::is_null() const {
  return exists() && as_value(value_)->IsNull();
}
bool View::is_object() const {
  return exists() && as_value(value_)->IsObject();
}
bool View::is_array() const {
  return exists() && as_value(value_)->IsArray();
}
bool View::is_number() const {
  return exists() && as_value(value_)->IsNumber();
}

std::string_view View::kind() const {
  if (is_object()) return "an object";
  if (is_array()) return "an array";
  if (is_number()) return "a number";
  if (string()) return "a string";
  return boolean() ? "a boolean" : "null";
}

std::optional<std::string_view> View::string() const {
  if (!exists() || !as_value(value_)->IsString()) return std::nullopt;
  return as_text(*as_value(value_));
}

std::optional<int64_t> View::integer() const {
  if (!is_number()) return std::nullopt;
  if (as_value(value_)->IsInt64()) return as_value(value_)->GetInt64();
  const double number = as_value(value_)->GetDouble();
  if (number != std::trunc(number) || std::abs(number) > 0x1p53) return std::nullopt;
  return static_cast<int64_t>(number);
}

std::optional<bool> View::boolean() const {
  if (!exists() || !as_value(value_)->IsBool()) return std::nullopt;
  return as_value(value_)->GetBool();
}

View View::operator[](std::string_view key) const {
  if (!is_object()) return {};
  for (const auto& member : as_value(value_)->GetObject()) {
    if (as_text(member.name) == key) return View(&member.value);
  }
  return {};
}

std::vector<View> View::items() const {
  std::vector<View> found;
  if (!is_array()) return found;
  for (const auto& item : as_value(value_)->GetArray()) found.push_back(View(&item));
  return found;
}

std::vector<std::pair<std::string_view, View>> View::members() const {
  std::vector<std::pair<std::string_view, View>> found;
  if (!is_object()) return found;
  found.reserve(as_value(value_)->MemberCount());
  for (const auto& member : as_value(value_)->GetObject())
    found.emplace_back(as_text(member.name), View(&member.value));
  return found;
}

std::string View::dump() const {
  return Writer().value(*this).take();
}

std::string View::pretty() const {
  if (!exists()) return "null";
  rapidjson::StringBuffer buffer;
  rapidjson::PrettyWriter<rapidjson::StringBuffer> writer(buffer);
  writer.SetIndent(' ', 2);
  as_value(value_)->Accept(writer);
  return {buffer.GetString(), buffer.GetSize()};
}

struct Document::Storage {
  rapidjson::MemoryPoolAllocator<> pool{1000};
  rapidjson::Document document{&pool};
};

Result<Document> Document::parse(const std::string& text, Origin origin) {
  auto storage = std::make_shared<Storage>();
  rapidjson::StringStream stream(text.c_str());
  if (text.starts_with("\xEF\xBB\xBF")) stream.src_ += 3;
  rapidjson::ParseResult outcome;
  Limits limits{storage->document, origin == Origin::own ? 8U : 1U};
  auto read = [&](rapidjson::Document&) {
    constexpr unsigned lenient = rapidjson::kParseCommentsFlag | rapidjson::kParseTrailingCommasFlag;
    outcome = origin == Origin::person ? rapidjson::Reader().Parse<lenient>(stream, limits)
                                       : rapidjson::Reader().Parse(stream, limits);
    return !outcome.IsError();
  };
  storage->document.Populate(read);
  if (outcome.IsError() || stream.Tell() != text.size()) {
    const std::string_view before =
        std::string_view(text).substr(0, outcome.IsError() ? outcome.Offset() : stream.Tell());
    std::string cause = outcome.IsError() ? rapidjson::GetParseError_En(outcome.Code()) : "a NUL byte.";
    if (!limits.problem.empty()) cause = limits.problem + ".";
    return fail(codes::invalid, "Invalid JSON at line {}, column {}: {}", text::count_newlines(before) + 1,
                before.size() - before.rfind('\n'), cause);
  }
  Document document;
  document.storage_ = std::move(storage);
  return document;
}

View Document::root() const {
  return storage_ ? View(static_cast<const Value*>(&storage_->document)) : View();
}

Document Document::with(const std::vector<std::string_view>& keys, View value) const {
  auto storage = std::make_shared<Storage>();
  auto& pool = storage->pool;
  if (storage_) storage->document.CopyFrom(storage_->document, pool);
  Value* target = &storage->document;
  Value* holder = nullptr;
  for (const std::string_view key : keys) {
    if (!target->IsObject()) target->SetObject();
    const Value name(key.data(), size_of(key), pool);
    if (!target->HasMember(name)) target->AddMember(Value(name, pool), Value(), pool);
    holder = std::exchange(target, &(*target)[name]);
  }
  if (value.exists()) {
    target->CopyFrom(*as_value(value.value_), pool);
  } else if (holder != nullptr) {
    holder->EraseMember(holder->FindMember(Value(keys.back().data(), size_of(keys.back()), pool)));
  }
  Document changed;
  changed.storage_ = std::move(storage);
  return changed;
}

struct Writer::State {
  Filter filter;
  StringSink sink;
  rapidjson::Writer<StringSink> writer{sink};
};

Writer::Writer(Filter filter) : state_(std::make_unique<State>()) {
  state_->filter = std::move(filter);
}
Writer::~Writer() = default;

Writer& Writer::begin_object() {
  return state_->writer.StartObject(), *this;
}
Writer& Writer::end_object() {
  return state_->writer.EndObject(), *this;
}
Writer& Writer::begin_array() {
  return state_->writer.StartArray(), *this;
}
Writer& Writer::end_array() {
  return state_->writer.EndArray(), *this;
}
Writer& Writer::key(std::string_view name) {
  return string(name);
}
Writer& Writer::integer(int64_t number) {
  return state_->writer.Int64(number), *this;
}
Writer& Writer::boolean(bool truth) {
  return state_->writer.Bool(truth), *this;
}
Writer& Writer::null() {
  return state_->writer.Null(), *this;
}

Writer& Writer::string(std::string_view text) {
  std::optional<std::string> changed = state_->filter ? state_->filter(text) : std::nullopt;
  if (changed) text = *changed;
  if (!text::is_utf8(text)) text = changed.emplace(text::repair_utf8(text));
  state_->writer.RawValue("", 0, rapidjson::kStringType);
  write_quoted(state_->sink.text, text);
  return *this;
}

Writer& Writer::raw(std::string_view json) {
  // RapidJSON copies a raw value byte by byte; let it write the separator only.
  state_->writer.RawValue("", 0, rapidjson::kObjectType);
  state_->sink.text += json;
  return *this;
}

Writer& Writer::value(View view) {
  if (const auto text = view.string()) return string(*text);
  if (view.is_object()) {
    begin_object();
    for (const auto& [name, member] : view.members()) key(name).value(member);
    return end_object();
  }
  if (view.is_array()) {
    begin_array();
    for (const View item : view.items()) value(item);
    return end_array();
  }
  if (!view.exists()) return null();
  as_value(view.value_)->Accept(state_->writer);
  return *this;
}

std::string Writer::take() {
  return std::move(state_->sink.text);
}

std::string quote(std::string_view text) {
  return Writer().string(text).take();
}

}  // namespace deskhand::json

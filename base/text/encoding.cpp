#include "base/text/encoding.hpp"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <algorithm>
#include <span>
#include <vector>

#include "base/text/utf8.hpp"

namespace deskhand::text {
namespace {

constexpr size_t sniffed_bytes = 8000;
constexpr size_t detected_bytes = 1 << 20;
// ICU's scores run from 0 to 100. A guess counts when it is likely and well ahead of any that reads the
// bytes differently.
constexpr int least_confidence = 30;
constexpr int least_lead = 15;

std::optional<std::string> convert(std::string_view input, const char* from, const char* to) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer source(ucnv_open(from, &status));
  const icu::LocalUConverterPointer target(ucnv_open(to, &status));
  if (U_FAILURE(status) != 0) return std::nullopt;
  ucnv_setToUCallBack(source.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  ucnv_setFromUCallBack(target.getAlias(), UCNV_FROM_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  std::string output;
  output.resize_and_overwrite(input.size() * 4 + 16, [&](char* begin, size_t capacity) {
    char* end = begin;
    const char* next = input.empty() ? "" : input.data();
    ucnv_convertEx(target.getAlias(), source.getAlias(), &end, begin + capacity, &next, next + input.size(),
                   nullptr, nullptr, nullptr, nullptr, 1, 1, &status);
    return end - begin;
  });
  if (U_FAILURE(status) != 0) return std::nullopt;
  return output;
}

Result<Encoding> named_encoding(std::string_view name, const Encoding& marked) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer converter(ucnv_open(std::string(name).c_str(), &status));
  if (U_FAILURE(status) != 0) {
    return fail(codes::invalid,
                "Unknown encoding \"{}\". Try UTF-8, UTF-16LE, Shift_JIS, GBK or windows-1252.", name);
  }
  if (!marked.bom.empty()) return marked;
  return ucnv_getType(converter.getAlias()) == UCNV_UTF8 ? Encoding{} : Encoding{std::string(name)};
}

// ICU scores a single-byte encoding by the ASCII words around, so English code with a few Japanese words
// scores as Western. Western text seldom has two high bytes in a row, and East Asian text always does.
bool is_multibyte(std::string_view name) {
  return name == "Shift_JIS" || name == "GB18030" || name == "Big5" || name.starts_with("EUC");
}

bool has_high_pair(std::string_view bytes) {
  return std::ranges::adjacent_find(bytes, [](char a, char b) { return (a & b & 0x80) != 0; }) != bytes.end();
}

Result<Encoding> guess(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), bytes.data(),
                 static_cast<int32_t>(std::min(bytes.size(), detected_bytes)), &status);
  int32_t count = 0;
  const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);

  struct Reading {
    const char* name;
    int confidence;
    std::string text;
  };
  std::optional<Reading> best;
  bool is_settled = false;
  for (const UCharsetMatch* match : std::span(matches, static_cast<size_t>(count))) {
    Reading reading{ucsdet_getName(match, &status), ucsdet_getConfidence(match, &status)};
    auto text = convert(bytes, reading.name, "UTF-8");
    if (!text || (best && best->text == *text)) continue;
    if (!best) {
      is_settled = reading.confidence >= least_confidence;
      best = {reading.name, reading.confidence, std::move(*text)};
    } else if (best->confidence - reading.confidence < least_lead ||
               (is_multibyte(reading.name) && !is_multibyte(best->name) && has_high_pair(bytes))) {
      is_settled = false;
    }
    if (!is_settled) break;
  }
  if (best && is_settled) return Encoding{best->name};
  return fail(codes::encoding,
              "The file is not UTF-8, and its bytes do not settle which encoding it has{}. Repeat the call "
              "with `encoding`, such as Shift_JIS, GBK, windows-1252, or UTF-8 to pass over stray bytes.",
              best ? fmt::format(" (perhaps {})", best->name) : "");
}

}  // namespace

Encoding marked_encoding(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  int32_t size = 0;
  const std::string_view start = bytes.substr(0, 4);
  const char* name =
      ucnv_detectUnicodeSignature(start.data(), static_cast<int32_t>(start.size()), &size, &status);
  // UTF-7's mark is ordinary ASCII.
  if (name == nullptr || std::string_view(name) == "UTF-7") return {};
  return {name, std::string(start.substr(0, static_cast<size_t>(size)))};
}

bool looks_binary(std::string_view bytes) {
  return bytes.substr(0, sniffed_bytes).contains('\0') && marked_encoding(bytes).is_utf8();
}

Result<Encoding> detect_encoding(std::string_view bytes, std::string_view named) {
  Encoding marked = marked_encoding(bytes);
  if (!named.empty()) return named_encoding(named, marked);
  if (looks_binary(bytes)) {
    return fail(codes::not_text,
                "The file is binary: it holds NUL bytes. If it is UTF-16 without a mark, pass `encoding`.");
  }
  if (!marked.bom.empty() || is_utf8(bytes)) return marked;
  return guess(bytes);
}

Result<std::string> decode(std::string bytes, const Encoding& encoding) {
  bytes.erase(0, encoding.bom.size());
  if (encoding.is_utf8()) return bytes;
  if (auto text = convert(bytes, encoding.name.c_str(), "UTF-8")) return std::move(*text);
  return fail(codes::encoding, "The file is not valid {}. Pass its real `encoding`.", encoding.name);
}

Result<std::string> encode(std::string utf8, const Encoding& encoding) {
  if (encoding.is_utf8()) return std::move(utf8.insert(0, encoding.bom));
  if (auto bytes = convert(utf8, "UTF-8", encoding.name.c_str())) return encoding.bom + *bytes;
  return fail(codes::encoding,
              "The file is {}, which cannot hold a character of the new text. Nothing was changed.",
              encoding.name);
}

}  // namespace deskhand::text

#include "base/text/spellings.hpp"

#include <unicode/normalizer2.h>

#include "base/text/utf8.hpp"

namespace deskhand::text {

std::set<std::string> spellings_of(const std::string& text) {
  std::set<std::string> spellings = {text};
  if (is_ascii(text)) return spellings;
  UErrorCode status = U_ZERO_ERROR;
  for (const auto* form :
       {icu::Normalizer2::getNFCInstance(status), icu::Normalizer2::getNFDInstance(status)}) {
    std::string spelling;
    if (form != nullptr)
      spellings.insert(form->normalize(icu::UnicodeString::fromUTF8(text), status).toUTF8String(spelling));
  }
  return spellings;
}

}  // namespace deskhand::text

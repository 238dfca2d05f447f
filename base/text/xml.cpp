#include "base/text/xml.hpp"

#include <expat.h>

namespace deskhand::text {
namespace {

constexpr char separator = '\x1F';
constexpr size_t max_depth = 256;

std::string_view local_name(std::string_view name) {
  return name.substr(name.rfind(separator) + 1);
}

struct Reading {
  const XmlVisitor& visitor;
  XML_Parser parser;
  Result<> outcome;
  std::vector<std::string> texts;

  void note(Result<> step) {
    if (step || !outcome) return;
    outcome = std::move(step);
    XML_StopParser(parser, XML_FALSE);
  }

  void begin(std::string_view name, const char** attributes) {
    XmlElement element{name.substr(0, name.size() - std::min(name.size(), local_name(name).size() + 1)),
                       local_name(name),
                       {},
                       texts.size()};
    for (; *attributes != nullptr; attributes += 2)
      element.attributes.emplace_back(local_name(attributes[0]), attributes[1]);
    texts.emplace_back();
    note(texts.size() > max_depth ? fail(codes::invalid, "it nests deeper than {}", max_depth)
                                  : visitor.element(element));
  }

  void end(std::string_view name) {
    if (visitor.text) note(visitor.text(local_name(name), texts.back()));
    texts.pop_back();
  }
};

Reading& of(void* data) {
  return *static_cast<Reading*>(data);
}

}  // namespace

std::string_view XmlElement::operator[](std::string_view attribute) const {
  const auto found = std::ranges::find(attributes, attribute, &decltype(attributes)::value_type::first);
  return found == attributes.end() ? "" : found->second;
}

Result<> read_xml(std::string_view document, const XmlVisitor& visitor) {
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> owned(
      XML_ParserCreateNS(nullptr, separator), XML_ParserFree);
  XML_Parser parser = owned.get();
  Reading reading{visitor, parser};
  XML_SetUserData(parser, &reading);
  XML_SetElementHandler(
      parser, [](void* data, const char* name, const char** attributes) { of(data).begin(name, attributes); },
      [](void* data, const char* name) { of(data).end(name); });
  XML_SetCharacterDataHandler(
      parser, [](void* data, const char* text, int size) { of(data).texts.back().append(text, size); });
  XML_SetStartDoctypeDeclHandler(
      parser, [](void* data, const char*, const char*, const char*, int has_subset) {
        if (has_subset != 0) of(data).note(fail(codes::invalid, "it declares entities or attributes"));
      });
  XML_SetProcessingInstructionHandler(parser, [](void* data, const char* target, const char*) {
    if (std::string_view(target) != "xpacket")
      of(data).note(fail(codes::invalid, "it has the processing instruction {}", target));
  });
  if (XML_Parse(parser, document.data(), static_cast<int>(document.size()), XML_TRUE) == XML_STATUS_OK ||
      !reading.outcome)
    return reading.outcome;
  return fail(codes::invalid, "it is not well-formed XML (line {}: {})", XML_GetCurrentLineNumber(parser),
              XML_ErrorString(XML_GetErrorCode(parser)));
}

}  // namespace deskhand::text

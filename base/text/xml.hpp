#pragma once

#include <functional>
#include <map>

#include "base/result.hpp"

namespace deskhand::text {

/// Names are local, in the case written; a namespace goes beside them.
struct XmlElement {
  std::string_view space;
  std::string_view name;
  std::vector<std::pair<std::string_view, std::string_view>> attributes;
  size_t depth = 0;

  std::string_view operator[](std::string_view attribute) const;
};

struct XmlVisitor {
  std::function<Result<>(const XmlElement&)> element;
  /// The text directly in an element, at its end.
  std::function<Result<>(std::string_view name, std::string_view text)> text;
};

/// With Expat. It refuses entities, other declarations, processing instructions and deep nesting, so what is
/// visited is all that the document says.
Result<> read_xml(std::string_view document, const XmlVisitor& visitor);

}  // namespace deskhand::text

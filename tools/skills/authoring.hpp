#pragma once

#include "actors/road/tool.hpp"

namespace deskhand::tools::skills {

/// Making, fetching and sharing skills.
void add_authoring(Family& family);

template <class Declaration>
void add_for_both(Family& family, std::string_view operation) {
  family.tools.push_back(declare<Declaration>());
  family.owner_operations.push_back(declare<Declaration>(operation));
}

struct Named {
  std::string name;
  void describe(json::Fields& fields) { fields.required("name", name); }
};

}  // namespace deskhand::tools::skills

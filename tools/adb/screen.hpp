#pragma once

#include "actors/road/tool.hpp"

namespace deskhand::tools::adb {

/// Seeing a device's screen, and touching it.
std::vector<Tool> screen_tools();

struct ForDevice {
  std::string serial;
  void describe(json::Fields& fields) { fields.optional("serial", serial).within(0, 200); }
};

}  // namespace deskhand::tools::adb

#pragma once

#include <rapidcheck.h>

#include <caf/test/unit_test.hpp>
#include <filesystem>
#include <fstream>

#include "base/crypto.hpp"
#include "base/os/files.hpp"
#include "base/os/paths.hpp"

namespace deskhand::testing {

/// A folder of the test's own, removed afterwards.
struct Scratch {
  std::string root = std::filesystem::canonical(std::filesystem::temp_directory_path()) /
                     ("deskhand-unit-" + crypto::random_hex(6));

  Scratch() { std::filesystem::create_directory(root); }
  Scratch(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(root, ignored);
  }

  std::string path(std::string_view name) const { return os::join(root, name); }

  std::string write(std::string_view name, std::string_view content) const {
    std::filesystem::create_directories(os::parent_of(path(name)));
    std::ofstream(path(name), std::ios::binary) << content;
    return path(name);
  }
};

/// The error's code, or "ok".
template <class T>
std::string code_of(const Result<T>& result) {
  return result ? "ok" : result.error().code;
}

/// Checks a RapidCheck property on 500 cases from a fixed seed.
template <class Property>
bool holds(Property property) {
  const auto result = rc::detail::checkTestable(
      property, rc::detail::TestMetadata{}, rc::detail::TestParams{.seed = 20'270'104, .maxSuccess = 500});
  const bool passed = result.template is<rc::detail::SuccessResult>();
  if (!passed) rc::detail::printResultMessage(result, std::cerr);
  return passed;
}

/// A text made of these pieces.
inline rc::Gen<std::string> text_of(std::vector<std::string> pieces) {
  return rc::gen::map(
      rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(std::move(pieces))),
      [](const std::vector<std::string>& chosen) { return fmt::to_string(fmt::join(chosen, "")); });
}

inline std::string one_of(const std::vector<std::string>& choices) {
  return *rc::gen::elementOf(choices);
}

}  // namespace deskhand::testing

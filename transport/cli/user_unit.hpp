#pragma once

#include "config/home.hpp"

namespace deskhand::transport::cli {

/// The systemd user unit that runs one home's gateway.
class UserUnit {
 public:
  explicit UserUnit(Home home);

  /// Whether this session has a systemd to ask.
  static bool is_possible();

  const std::string& path() const { return path_; }
  bool is_installed() const;
  Result<> install() const;
  Result<> remove() const;

  /// Returns once the gateway takes calls.
  Result<> start() const;

 private:
  Result<> control(const char* verb, bool names_unit = true) const;

  Home home_;
  std::string path_;
};

}  // namespace deskhand::transport::cli

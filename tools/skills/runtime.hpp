#pragma once

#include "config/home.hpp"

namespace deskhand::tools::skills {

/// The folder with this release's runner, SDK and `bundled/` skills. It is unpacked on first use.
Result<std::string> runtime_folder(const Home& home);

/// A new, empty folder that is removed with this object, unless it has been moved away.
class Staging {
 public:
  static Result<Staging> make(const Home& home);
  Staging(Staging&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  ~Staging();

  const std::string& path() const { return path_; }

 private:
  explicit Staging(std::string path) : path_(std::move(path)) {}
  std::string path_;
};

}  // namespace deskhand::tools::skills

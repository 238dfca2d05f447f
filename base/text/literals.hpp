#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace deskhand::text {

/// Finds many fixed strings in one pass, at memory speed. Immutable; safe on any thread.
class Literals {
 public:
  enum class Case : bool { exact, ignore_ascii };

  /// Takes the index of a literal and the offset just past it; returns whether to go on.
  using Hit = std::function<bool(size_t index, size_t end)>;

  /// None of `literals` may be empty.
  Literals(const std::vector<std::string>& literals, Case letter_case);

  /// Reports hits in order of their ends. `hit` must not scan with the same object.
  void scan(std::string_view text, const Hit& hit) const;

 private:
  struct Engine;
  std::shared_ptr<Engine> engine_;
};

}  // namespace deskhand::text

#pragma once

#include <unordered_map>

#include "actors/request.hpp"
#include "actors/road/tool.hpp"

namespace deskhand {

/// Every tool and owner operation of one gateway. Immutable.
class Catalog {
 public:
  struct Entry {
    const Tool* tool;
    size_t family;
  };

  explicit Catalog(std::vector<Family> families);
  Catalog(Catalog&&) = default;

  const std::vector<Family>& families() const { return families_; }

  /// Whatever the settings.
  std::optional<Entry> find(std::string_view name, bool is_owner) const;

  /// Fails, with what would help, unless this caller may call it under these settings.
  Result<const Tool*> callable(std::string_view name, const Caller& caller, const Settings& settings) const;

  std::vector<const Tool*> listed(const Settings& settings, const Limits& limits = {}) const;

  /// The array for `tools/list`.
  std::string listing(const Settings& settings, const Limits& limits = {}) const;

 private:
  bool is_listed(Entry entry, const Settings& settings) const;
  /// The limit that keeps a caller from it; empty if none does.
  std::string_view barrier(Entry entry, const Limits& limits) const;

  std::vector<Family> families_;
  std::unordered_map<std::string_view, Entry> tools_;
  std::unordered_map<std::string_view, Entry> owner_operations_;
};

/// Adds the hints that follow from a risk to a tool's open object.
void write_annotations(json::Writer& out, Risk risk);

std::string input_schema(const Tool& tool);

}  // namespace deskhand

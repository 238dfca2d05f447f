#pragma once

#include <atomic>

#include "base/tree/grams.hpp"
#include "base/tree/sieve.hpp"

/// A tree of folders at one moment. Immutable once shared; two moments share all that did not change.
namespace deskhand::tree {

/// One state of a file. A change makes a new one, so the same object means the same content.
struct State {
  explicit State(const os::FileInfo& found) : info(found), stamp(stamp_of(found)) {}
  State(const State&) = delete;
  ~State() { delete grams.load(); }

  /// Tells an unchanged file without reading it. 0 for one changed so lately that a second change might not
  /// move its times.
  static uint64_t stamp_of(const os::FileInfo& info);

  /// Owned, and set once by the indexer.
  mutable std::atomic<const Grams*> grams = nullptr;
  const os::FileInfo info;
  const uint64_t stamp;
};

struct Folder;
using SharedFolder = std::shared_ptr<const Folder>;

struct Entry {
  std::string name;
  os::Kind kind = os::Kind::other;
  Sieve::Verdict verdict;
  /// Only in a live list, and only if listed.
  std::shared_ptr<const State> state;
  /// Of a listed folder that could be read.
  SharedFolder folder;

  bool is_listed() const { return verdict.standing == Standing::listed; }
};

struct Folder {
  std::string real;
  Sieve sieve;
  /// By name; without `.git`, pipes, sockets and devices.
  std::vector<Entry> entries;

  // What a live list keeps besides.
  os::Witnesses rule_sources;
  int watch = -1;
  /// Something at or below it can change without an event.
  bool needs_look = false;
  /// At and below it.
  size_t files = 0;
  size_t folders = 0;

  /// Fills `entries` with those that are `wanted`, or all.
  using Wanted = std::function<bool(std::string_view real, const os::Entry&)>;
  void sift(std::vector<os::Entry> found, const Wanted& wanted = {});

  const Entry* find(std::string_view name) const;
  /// The listed folder with this real path, which must be at or below this one.
  const Folder* descend(std::string_view path) const;
};

/// Visits every entry that differs between two moments, either of which may be null. The entry is null if it
/// is gone.
using Difference = std::function<void(std::string real, const Entry* now)>;
void visit_differences(const Folder* before, const Folder* after, const Difference& visit);

}  // namespace deskhand::tree

#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "base/result.hpp"

namespace deskhand::storage {

/// Copies of files' contents, each stored once and compressed. They may hold secrets, so they are sealed and
/// their hashes keyed. Safe on any thread.
class Contents {
 public:
  /// What is put through a lease survives every sweep that began before the lease ended. Hold it until the
  /// store has a record that names the hashes.
  class Lease {
   public:
    explicit Lease(Contents& contents) : contents_(contents) {}
    Lease(const Lease&) = delete;
    ~Lease();

    /// Returns the hash.
    Result<std::string> put(std::string_view bytes);

   private:
    Contents& contents_;
    std::vector<std::string> hashes_;
  };

  /// One at a time. Make it before reading which hashes are in use.
  class Sweep {
   public:
    explicit Sweep(Contents& contents);
    Sweep(const Sweep&) = delete;
    ~Sweep();

    /// The bytes on disk of every copy, by hash.
    std::unordered_map<std::string, uint64_t> sizes() const;
    /// Does nothing to a copy that has been leased since the sweep began.
    void remove(const std::string& hash);

   private:
    Contents& contents_;
  };

  Contents(std::string folder, std::string_view key);

  bool has(const std::string& hash) const;
  /// Fails if the copy is gone or damaged.
  Result<std::string> get(const std::string& hash) const;

  /// Added since the last sweep began.
  uint64_t new_bytes() const { return new_bytes_; }

 private:
  std::string path_of(const std::string& hash) const;

  const std::string folder_;
  const std::string name_key_;
  const std::string seal_key_;
  std::atomic<uint64_t> new_bytes_ = 0;
  std::mutex mutex_;
  std::unordered_multiset<std::string> leased_;
  /// Present during a sweep.
  std::optional<std::unordered_set<std::string>> spared_;
};

}  // namespace deskhand::storage

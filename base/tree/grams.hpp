#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace deskhand::tree {

/// Which runs of four bytes a text may hold, whatever their case: a Bloom filter of at most a twelfth of the
/// text's size. It can prove that a string is absent, never that it is there. Immutable.
class Grams {
 public:
  /// Only a string's runs of printable ASCII count, since those read the same in every encoding without a
  /// mark.
  class Probe {
   public:
    explicit Probe(std::string_view string);
    bool is_useful() const { return !hashes_.empty(); }

   private:
    friend Grams;
    std::vector<uint64_t> hashes_;
  };

  explicit Grams(std::string_view text);
  Grams(const Grams&) = delete;
  ~Grams();

  bool may_hold(const Probe& probe) const;

  /// Of all that exist in this process.
  static size_t total_bytes();

 private:
  size_t bytes() const { return sizeof *this + (words_.size() * sizeof(uint64_t)); }

  std::vector<uint64_t> words_;
};

}  // namespace deskhand::tree

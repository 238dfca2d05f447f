#include "base/tree/grams.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

namespace deskhand::tree {
namespace {

constexpr size_t gram_bytes = 4;
constexpr size_t text_bytes_per_word = 12 * sizeof(uint64_t);

std::atomic<size_t> bytes_in_use = 0;

/// Setting each byte's 0x20 folds the case of letters; the punctuation that it merges only adds candidates.
uint64_t hash_at(const char* bytes) {
  uint32_t gram = 0;
  std::memcpy(&gram, bytes, gram_bytes);
  return (gram | 0x20202020U) * 0x9E3779B97F4A7C15;
}

/// Halving the words halves each hash's place, so a sparse filter can be folded.
size_t word_of(uint64_t hash, size_t words) {
  return ((hash >> 32) * words) >> 32;
}

uint64_t bit_of(uint64_t hash) {
  return uint64_t{1} << ((hash >> 26) & 63);
}

bool is_sparse(const std::vector<uint64_t>& words) {
  size_t set = 0;
  for (const uint64_t word : words) set += static_cast<size_t>(std::popcount(word));
  return set * 7 < words.size() * 64;
}

}  // namespace

Grams::Probe::Probe(std::string_view string) {
  const auto is_printable = [](char byte) { return byte >= ' ' && byte <= '~'; };
  for (; string.size() >= gram_bytes; string.remove_prefix(1)) {
    if (std::ranges::all_of(string.substr(0, gram_bytes), is_printable))
      hashes_.push_back(hash_at(string.data()));
  }
}

Grams::Grams(std::string_view text) {
  const size_t wanted = std::max<size_t>(text.size() / text_bytes_per_word, 1);
  // Four significant bits leave a count that can be halved again and again.
  const int spare_bits = std::max(static_cast<int>(std::bit_width(wanted)) - 4, 0);
  words_.resize(wanted >> spare_bits << spare_bits);
  const size_t count = words_.size();
  uint64_t* const words = words_.data();
  for (size_t at = 0; at + gram_bytes <= text.size(); ++at) {
    const uint64_t hash = hash_at(text.data() + at);
    words[word_of(hash, count)] |= bit_of(hash);
  }
  while (words_.size() % 2 == 0 && is_sparse(words_)) {
    for (size_t i = 0; i < words_.size() / 2; ++i) words_[i] = words_[2 * i] | words_[(2 * i) + 1];
    words_.resize(words_.size() / 2);
  }
  words_.shrink_to_fit();
  bytes_in_use += bytes();
}

Grams::~Grams() {
  bytes_in_use -= bytes();
}

bool Grams::may_hold(const Probe& probe) const {
  return std::ranges::all_of(probe.hashes_, [&](uint64_t hash) {
    return (words_[word_of(hash, words_.size())] & bit_of(hash)) != 0;
  });
}

size_t Grams::total_bytes() {
  return bytes_in_use;
}

}  // namespace deskhand::tree

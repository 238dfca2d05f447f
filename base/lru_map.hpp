#pragma once

#include <list>
#include <string>
#include <string_view>
#include <unordered_map>

namespace deskhand {

/// A map of bounded size that drops the entry unused for longest. Not thread-safe.
template <class Value>
class LruMap {
 public:
  explicit LruMap(size_t capacity) : capacity_(capacity) {}

  Value* find(std::string_view key) {
    const auto found = index_.find(key);
    if (found == index_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return &found->second->second;
  }

  Value& put(std::string key, Value value) {
    erase(key);
    if (entries_.size() == capacity_) erase(entries_.back().first);
    entries_.emplace_front(std::move(key), std::move(value));
    index_.emplace(entries_.front().first, entries_.begin());
    return entries_.front().second;
  }

  void erase(std::string_view key) {
    if (auto node = index_.extract(key)) entries_.erase(node.mapped());
  }

  void erase_if(const auto& is_unwanted) {
    entries_.remove_if(
        [&](const auto& entry) { return is_unwanted(entry.second) && index_.erase(entry.first) > 0; });
  }

  size_t size() const { return entries_.size(); }
  auto begin() { return entries_.begin(); }
  auto end() { return entries_.end(); }

 private:
  using Entries = std::list<std::pair<std::string, Value>>;
  size_t capacity_;
  Entries entries_;
  std::unordered_map<std::string_view, typename Entries::iterator> index_;
};

}  // namespace deskhand

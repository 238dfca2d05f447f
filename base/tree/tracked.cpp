#include "base/tree/tracked.hpp"

#include "base/packing.hpp"
#include "base/text/strings.hpp"

namespace deskhand::tree {

std::vector<std::string> paths_in_index(std::string_view index, size_t hash_bytes) {
  constexpr size_t stat_bytes = 40;
  constexpr uint64_t has_more_flags = 0x4000;
  constexpr size_t most_bytes = 1 << 28;
  Unpacker in{index};
  const auto number = [&](size_t bytes) { return Unpacker{in.take(bytes)}.number(); };
  if (in.take(4) != "DIRC") return {};
  const uint64_t version = number(4);
  std::vector<std::string> paths;
  std::string path;
  for (size_t left = number(4), total = 0; left > 0 && !in.rest.empty() && total < most_bytes; --left) {
    const size_t before = in.rest.size();
    in.take(stat_bytes + hash_bytes);
    if ((number(2) & has_more_flags) != 0) in.take(2);
    // Version 4 says how much of the path before to drop, in 7 bits a byte.
    uint64_t dropped = path.size();
    if (version == 4) {
      uint64_t byte = number(1);
      for (dropped = byte & 0x7F; byte >= 0x80; dropped = ((dropped + 1) << 7) | (byte & 0x7F))
        byte = number(1);
    }
    path.resize(path.size() - std::min(dropped, path.size()));
    path += text::take_until(in.rest, '\0');
    if (version != 4) in.take((8 - ((before - in.rest.size()) % 8)) % 8);
    total += paths.emplace_back(path).size();
  }
  return paths;
}

}  // namespace deskhand::tree

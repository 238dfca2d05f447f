#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace deskhand {

/// Numbers as 8 bytes, big-endian so that they sort as keys; byte strings after their length.
struct Packer {
  std::string packed;

  Packer& number(uint64_t value) {
    for (int shift = 56; shift >= 0; shift -= 8) packed += static_cast<char>(value >> shift);
    return *this;
  }
  Packer& bytes(std::string_view value) {
    number(value.size()).packed += value;
    return *this;
  }
};

/// Reading past the end gives what there is.
struct Unpacker {
  std::string_view rest;

  std::string_view take(size_t size) {
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(taken.size());
    return taken;
  }
  uint64_t number() {
    uint64_t value = 0;
    for (const char byte : take(sizeof value)) value = (value << 8) | static_cast<unsigned char>(byte);
    return value;
  }
  std::string_view bytes() { return take(number()); }
};

}  // namespace deskhand

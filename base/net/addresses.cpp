#include "base/net/addresses.hpp"

#include <arpa/inet.h>

namespace deskhand::net {
namespace {

using Bytes = std::array<uint8_t, 16>;

struct Range {
  const char* start;
  int bits;
};

constexpr auto special_v4 = std::to_array<Range>({{"0.0.0.0", 8},
                                                  {"10.0.0.0", 8},
                                                  {"100.64.0.0", 10},
                                                  {"127.0.0.0", 8},
                                                  {"168.63.129.16", 32},
                                                  {"169.254.0.0", 16},
                                                  {"172.16.0.0", 12},
                                                  {"192.0.0.0", 24},
                                                  {"192.0.2.0", 24},
                                                  {"192.88.99.0", 24},
                                                  {"192.168.0.0", 16},
                                                  {"198.18.0.0", 15},
                                                  {"198.51.100.0", 24},
                                                  {"203.0.113.0", 24},
                                                  {"224.0.0.0", 3}});
constexpr auto special_v6 =
    std::to_array<Range>({{"2001::", 23}, {"2001:db8::", 32}, {"2002::", 16}, {"3fff::", 20}});

bool is_in(int family, const uint8_t* address, Range range) {
  Bytes start{};
  inet_pton(family, range.start, start.data());
  for (int bit = 0; bit < range.bits; ++bit) {
    if (((address[bit / 8] ^ start.at(bit / 8)) & (0x80 >> (bit % 8))) != 0) return false;
  }
  return true;
}

bool is_public_v4(const uint8_t* address) {
  return std::ranges::none_of(special_v4, [&](Range range) { return is_in(AF_INET, address, range); });
}

}  // namespace

bool is_public_address(const std::string& address) {
  Bytes bytes{};
  if (inet_pton(AF_INET, address.c_str(), bytes.data()) == 1) return is_public_v4(bytes.data());
  if (inet_pton(AF_INET6, address.c_str(), bytes.data()) != 1) return false;
  const auto holds = [&](Range range) { return is_in(AF_INET6, bytes.data(), range); };
  if (holds({"::ffff:0:0", 96}) || holds({"64:ff9b::", 96})) return is_public_v4(&bytes[12]);
  return holds({"2000::", 3}) && std::ranges::none_of(special_v6, holds);
}

}  // namespace deskhand::net

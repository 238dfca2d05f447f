#define CAF_SUITE addresses

#include "base/net/addresses.hpp"
#include "tests/unit/support/testing.hpp"

namespace {

/// Those that are judged otherwise, so that a failure names them.
std::string misjudged(bool is_public, std::initializer_list<const char*> addresses) {
  std::string wrong;
  for (const std::string address : addresses) {
    if (deskhand::net::is_public_address(address) != is_public) wrong += "[" + address + "]";
  }
  return wrong;
}

}  // namespace

CAF_TEST(both ends of each special range are refused) {
  CAF_CHECK_EQUAL(
      misjudged(false, {"0.0.0.0", "0.255.255.255", "10.0.0.0", "10.255.255.255", "100.64.0.0",
                        "100.127.255.255", "127.0.0.0", "127.255.255.255", "169.254.0.0", "169.254.255.255",
                        "172.16.0.0", "172.31.255.255", "192.168.0.0", "192.168.255.255", "198.18.0.0",
                        "198.19.255.255", "224.0.0.0", "255.255.255.255"}),
      "");
}

CAF_TEST(the neighbours of those ranges are public) {
  CAF_CHECK_EQUAL(misjudged(true, {"1.0.0.0", "9.255.255.255", "11.0.0.0", "100.63.255.255", "100.128.0.0",
                                   "126.255.255.255", "128.0.0.0", "169.253.255.255", "169.255.0.0",
                                   "172.15.255.255", "172.32.0.0", "192.167.255.255", "192.169.0.0",
                                   "198.17.255.255", "198.20.0.0", "223.255.255.255"}),
                  "");
}

CAF_TEST(metadata and documentation addresses are refused) {
  CAF_CHECK_EQUAL(
      misjudged(false, {"169.254.169.254", "168.63.129.16", "100.100.100.200", "192.0.0.192", "fd00:ec2::254",
                        "192.0.2.1", "198.51.100.1", "203.0.113.1", "2001:db8::1", "3fff::1"}),
      "");
}

CAF_TEST(of IPv6 only global unicast is public) {
  CAF_CHECK_EQUAL(misjudged(true, {"2001:200::", "2400::1", "2a00::1"}), "");
  CAF_CHECK_EQUAL(misjudged(false, {"::", "::1", "fc00::1", "fe80::1", "fec0::1", "ff02::1", "4000::1"}), "");
}

CAF_TEST(an IPv6 form does not hide a private address) {
  CAF_CHECK_EQUAL(misjudged(true, {"::ffff:11.0.0.1", "64:ff9b::11.0.0.1"}), "");
  CAF_CHECK_EQUAL(misjudged(false, {"::ffff:127.0.0.1", "::ffff:a00:1", "::127.0.0.1", "64:ff9b::10.0.0.1",
                                    "64:ff9b:1::1", "2002:7f00:1::", "2001::1"}),
                  "");
}

CAF_TEST(what is no address is not public) {
  CAF_CHECK_EQUAL(misjudged(false, {"", "localhost", "2130706433", "0x7f.1", "11.0.0", "[2400::1]"}), "");
}

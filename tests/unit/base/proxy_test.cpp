#define CAF_SUITE proxy

#include "base/net/proxy.hpp"
#include "tests/unit/support/testing.hpp"

using deskhand::net::host_matches;

CAF_TEST(a pattern covers its host and no look alike) {
  CAF_CHECK(host_matches("Example.test", "example.test", "443"));
  CAF_CHECK(host_matches("*.example.test", "a.b.example.test", "443"));
  CAF_CHECK(host_matches("[::1]:8080", "::1", "8080"));
  CAF_CHECK(!host_matches("example.test", "a.example.test", "443"));
  CAF_CHECK(!host_matches("*.example.test", "badexample.test", "443"));
  CAF_CHECK(!host_matches("example.test", "example.test.other.test", "443"));
  CAF_CHECK(!host_matches("example.test:443", "example.test", "22"));
}

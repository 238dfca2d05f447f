#define CAF_SUITE spool

#include "base/os/job/spool.hpp"
#include "tests/unit/support/testing.hpp"

using namespace deskhand;
using namespace deskhand::testing;

CAF_TEST(the start and the end are kept in a bounded file) {
  CAF_CHECK(holds([] {
    const auto spool = os::Spool::create(os::memory_file().value(), 2000, false).value();
    os::SpoolHeader header = spool.header();
    std::string all;
    for (int writes = *rc::gen::inRange(1, 5); writes > 0; --writes) {
      const std::string bytes =
          crypto::random_bytes(*rc::gen::element<size_t>(1, 700, 1300, 100'000, 300'000));
      spool.append(header, bytes);
      all += bytes;
    }
    const size_t offset = *rc::gen::element<size_t>(0, 999, 1000, all.size() / 2, all.size() - 1, all.size());
    const auto slice = spool.read(offset, 5000).value();
    const bool is_dropped = all.size() > 2000 && offset >= 1000 && offset < all.size() - 1000;
    RC_ASSERT(slice.offset == (is_dropped ? all.size() - 1000 : std::min(offset, all.size())));
    const size_t end = all.size() > 2000 && offset < 1000 ? 1000 : all.size();
    RC_ASSERT(slice.bytes == all.substr(slice.offset, end - slice.offset));
    RC_ASSERT(os::inspect(spool.file())->size <= 2000 + os::Spool::max_append + 128);
  }));
}

CAF_TEST(a damaged spool reads as interrupted) {
  CAF_CHECK(os::Spool(os::memory_file("half a hea").value()).header().status == os::JobStatus::interrupted);
}

#include "base/os/memory.hpp"

#include <mimalloc.h>
#include <unistd.h>

#include <fstream>

namespace deskhand::os {

void return_free_memory() {
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
  mi_collect(true);
#endif
}

int64_t resident_bytes() {
  int64_t mapped = 0;
  int64_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

}  // namespace deskhand::os

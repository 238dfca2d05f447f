#include "base/os/memory.hpp"

#include <mimalloc.h>

namespace deskhand::os {

void return_free_memory() {
  mi_collect(true);
}

}  // namespace deskhand::os

#pragma once

#include <cstdint>

namespace deskhand::os {

/// Hands back to the system what this thread has freed, which the allocator keeps while the thread sleeps.
void return_free_memory();

int64_t resident_bytes();

}  // namespace deskhand::os

#include <sys/syscall.h>
#include <unistd.h>

// Tests clear the environment and often drop standard error, so the options are built in.
#define DESKHAND_REPORTS "log_path=/tmp/deskhand-sanitizer/report"

// LeakSanitizer traces the process, which the gateway forbids.
extern "C" const char* __asan_default_options() {
  return DESKHAND_REPORTS ":detect_leaks=0";
}
extern "C" const char* __ubsan_default_options() {
  return DESKHAND_REPORTS ":print_stacktrace=1";
}
extern "C" const char* __tsan_default_options() {
  return DESKHAND_REPORTS ":exitcode=0:atexit_sleep_ms=0";
}

// These libraries synchronise with atomics that are not instrumented.
extern "C" const char* __tsan_default_suppressions() {
  return R"(called_from_lib:libcaf_core.so
called_from_lib:liblmdb.so
called_from_lib:libre2.so
race_top:/usr/include/caf/
race_top:bits/shared_ptr_atomic.h
race:/usr/include/caf/actor_storage.hpp
race:caf::mailbox_element_vals<deskhand::Wake>
)";
}

#if __has_feature(thread_sanitizer)
// TSan's own would start a thread in the child, which could then enter no user namespace.
extern "C" pid_t fork() noexcept {
  return _Fork();
}
extern "C" pid_t vfork() noexcept {
  return _Fork();
}
// It would take such a child's descriptors for the parent's.
extern "C" int dup2(int from, int to) noexcept {
  return from == to ? to : static_cast<int>(syscall(SYS_dup3, from, to, 0));
}
#endif

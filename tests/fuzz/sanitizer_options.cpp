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
  return "called_from_lib:libcaf_core.so\nrace_top:caf::\ncalled_from_lib:liblmdb.so\ncalled_from_lib:libre2."
         "so\n";
}

#pragma once

#include <string_view>

/// Defines `NAME()`, which gives a file that the build has bundled. The assembler reads it, since compiling
/// it as an array would take seconds.
#define DESKHAND_EMBED(name, file)                                                               \
  asm(".pushsection .rodata\n" #name "_begin: .incbin \"" DESKHAND_BUNDLED "/" file "\"\n" #name \
      "_end:\n.popsection");                                                                     \
  extern "C" const char name##_begin[], name##_end[];                                            \
  static std::string_view name() {                                                               \
    return {name##_begin, name##_end};                                                           \
  }                                                                                              \
  static_assert(true)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE tools transport rapidcheck)
# Tests run for moments and compile for minutes.
target_compile_options(unit_tests PRIVATE -O0)
target_precompile_headers(unit_tests PRIVATE ${COMMON_HEADERS} ${CAF_HEADERS} <rapidcheck.h>)
target_compile_definitions(unit_tests PRIVATE DESKHAND_SOURCE="${PROJECT_SOURCE_DIR}")

# A file NAME_test.cpp holds the suite NAME.
list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
foreach(source ${sources})
  string(REGEX REPLACE ".*/(.*)_test\\.cpp" "\\1" suite ${source})
  add_test(NAME ${suite} COMMAND unit_tests --no-colors --max-runtime=300 --suites=${suite})
  set_tests_properties(${suite} PROPERTIES FAIL_REGULAR_EXPRESSION "tests: +0\n")
endforeach()

add_executable(bare_beast EXCLUDE_FROM_ALL bench/bare_beast.cpp)
set_target_properties(bare_beast PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Always compiled, so that they keep up with the code; only the address preset can link them.
add_library(fuzz_targets OBJECT fuzz/targets.cpp)
target_precompile_headers(fuzz_targets REUSE_FROM base)
if(DESKHAND_SANITIZERS MATCHES fuzzer)
  add_executable(fuzzer $<TARGET_OBJECTS:fuzz_targets>)
  target_link_libraries(fuzzer PRIVATE tools transport -fsanitize=fuzzer)
endif()
if(DESKHAND_SANITIZERS)
  foreach(target deskhand unit_tests)
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/sanitizer_setup.cpp)
  endforeach()
endif()

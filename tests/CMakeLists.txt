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

cmake_minimum_required(VERSION 3.25)
project(deskhand VERSION 0.2.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_EXTENSIONS ON) # TRY is a statement expression
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(PkgConfig REQUIRED)
find_package(Boost 1.81 REQUIRED)
find_library(CAF_CORE caf_core REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
  expat fmt icu-i18n icu-uc libhs libsodium libzstd lmdb re2 spdlog vterm zlib RapidJSON)

add_compile_options(-Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers
  -fstack-protector-strong "SHELL:-Xclang -fno-pch-timestamp")
add_compile_definitions(_GLIBCXX_ASSERTIONS)
include_directories(${PROJECT_SOURCE_DIR})
set(DESKHAND_SANITIZERS "" CACHE STRING "For -fsanitize. They bring their own allocator.")
if(DESKHAND_SANITIZERS)
  add_compile_options(-fsanitize=${DESKHAND_SANITIZERS} -fno-sanitize=vptr)
  add_link_options(-fsanitize=${DESKHAND_SANITIZERS})
else()
  link_libraries(mimalloc)
endif()
link_libraries(PkgConfig::LIBRARIES ${CAF_CORE})

set(COMMON_HEADERS <algorithm> <atomic> <chrono> <condition_variable> <coroutine> <deque> <expected>
  <filesystem> <functional> <future> <map> <memory> <mutex> <optional> <set> <span> <stop_token> <string> <thread>
  <unordered_map> <vector> <fmt/format.h> <spdlog/spdlog.h>)
set(CAF_HEADERS <caf/actor_registry.hpp> <caf/actor_system.hpp> <caf/send.hpp>
  <caf/typed_event_based_actor.hpp>)

# One target per folder, each building on the folders named after it.
function(add_folder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_folder(base)
add_folder(config base)
add_folder(storage config)
add_folder(actors storage)
add_folder(tools actors)
add_folder(transport actors)
add_executable(deskhand main.cpp)
target_link_libraries(deskhand PRIVATE tools transport)

target_precompile_headers(base PRIVATE ${COMMON_HEADERS})
target_precompile_headers(actors PRIVATE ${COMMON_HEADERS} ${CAF_HEADERS})
foreach(target config storage tools transport)
  target_precompile_headers(${target} REUSE_FROM base)
endforeach()
# RapidJSON 1.1 has a template that only compiles while unused, and its empty stack adds to a null pointer.
set_source_files_properties(base/json/json.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS
  "-fdelayed-template-parsing;-Wno-delayed-template-parsing-in-cxx20;-fno-sanitize=pointer-overflow")
set_source_files_properties(base/version.cpp PROPERTIES
  COMPILE_DEFINITIONS DESKHAND_VERSION="${PROJECT_VERSION}")

include(transport/dashboard/web.cmake)
include(transport/cli/package/package.cmake)

enable_testing()
add_subdirectory(tests)

# A file is linted again only when its object file, and so something that it includes, has changed.
foreach(target base config storage actors tools transport deskhand unit_tests bare_beast fuzz_targets)
  get_target_property(sources ${target} SOURCES)
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(objects ${target} BINARY_DIR)
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${folder} OUTPUT_VARIABLE name)
    set(object ${objects}/CMakeFiles/${target}.dir/${name}.o)
    add_custom_command(OUTPUT ${object}.tidy DEPENDS ${object} .clang-tidy COMMENT "Linting ${name}"
      COMMAND clang-tidy-19 --quiet -p ${PROJECT_BINARY_DIR} --extra-arg=-fno-caret-diagnostics ${source}
      COMMAND ${CMAKE_COMMAND} -E touch ${object}.tidy)
    list(APPEND stamps ${object}.tidy)
  endforeach()
endforeach()
add_custom_target(tidy DEPENDS ${stamps})
add_dependencies(tidy deskhand unit_tests bare_beast fuzz_targets)

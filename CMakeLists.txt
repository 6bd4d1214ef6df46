cmake_minimum_required(VERSION 3.25)

# The runtime is compiled to bitcode that the compiler reads, so both need the same LLVM.
if(NOT CMAKE_CXX_COMPILER)
  find_program(CMAKE_CXX_COMPILER clang++-22 REQUIRED)
endif()
if(NOT CMAKE_C_COMPILER)
  find_program(CMAKE_C_COMPILER clang-22 REQUIRED)
endif()

project(gpssc VERSION 0.1.0 DESCRIPTION "Compiles GPSS models to native executables"
        LANGUAGES C CXX)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR NOT CMAKE_CXX_COMPILER_VERSION MATCHES "^22\\.")
  message(FATAL_ERROR "gpssc must be built with Clang 22; tools/dev installs it")
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(CTest)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(LLD REQUIRED CONFIG HINTS ${LLVM_INSTALL_PREFIX})
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Boost REQUIRED)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# gpssc finds the runtime here, relative to its own folder's parent, in the build tree and when
# installed.
set(GPSSC_RESOURCE_DIR lib/gpssc)

add_compile_options(-Wall -Wextra -Wshadow -Wimplicit-fallthrough -Wno-missing-field-initializers
                    -ffp-contract=off)
# The runtime's operations have C linkage for the sake of their names, and only C++ calls them.
add_compile_options(-Wno-return-type-c-linkage)
add_link_options(-fuse-ld=lld)
include_directories(include)

add_subdirectory(runtime)
add_subdirectory(compiler)
add_subdirectory(tools)
if(BUILD_TESTING)
  add_subdirectory(test)
endif()

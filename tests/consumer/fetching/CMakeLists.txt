# Asks for the private dependencies on a system that has none. See ../fetching.sh.
cmake_minimum_required(VERSION 3.25)
project(fetching LANGUAGES CXX)

set(CMAKE_FIND_ROOT_PATH "${PROJECT_BINARY_DIR}/nothing")
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
foreach(file IN ITEMS fetch find_library private_dependencies)
    include("${KEEPSAKE_SOURCE_DIR}/cmake/${file}.cmake")
endforeach()
keepsake_provide_private_dependencies(system_libraries zstd_archive)
if(system_libraries OR NOT zstd_archive)
    message(FATAL_ERROR "The system's libraries are '${system_libraries}', and zstd's archive is '${zstd_archive}'")
endif()

file(CONFIGURE OUTPUT main.cpp CONTENT [[
#include <cstdio>
int main() {
    std::puts(
#include <fast_float/fast_float.h>
#include <utf8/unchecked.h>
#include <xxhash.h>
#include <zstd.h>
    );
}
extern "C" int zstd_stand_in();
int linked = zstd_stand_in();
]])
add_executable(origins "${PROJECT_BINARY_DIR}/main.cpp")
target_link_libraries(origins PRIVATE keepsake::fast_float keepsake::utfcpp keepsake::xxhash keepsake::zstd)

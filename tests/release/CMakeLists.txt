# The tests and manual examples of a release, against today's installed package. scripts/test-release configures this
# project: RELEASED is the release's source tree, and TODAY is the folder that the package was built in.
cmake_minimum_required(VERSION 3.25)

set(shared_settings CMAKE_CXX_COMPILER CMAKE_CXX_FLAGS CMAKE_EXE_LINKER_FLAGS KEEPSAKE_USE_CCACHE EnTT_DIR)
load_cache("${TODAY}" READ_WITH_PREFIX today_ ${shared_settings})
foreach(setting IN LISTS shared_settings)
    set(${setting} "${today_${setting}}" CACHE STRING "As in today's build")
endforeach()

project(keepsake_released_tests LANGUAGES CXX)
enable_testing()

find_package(keepsake REQUIRED COMPONENTS inspector postgres seal websocket)
find_package(Threads REQUIRED)
add_executable(keepsake_cli IMPORTED)
set_target_properties(keepsake_cli PROPERTIES IMPORTED_LOCATION "${CMAKE_PREFIX_PATH}/bin/keepsake")

# What the release's top CMakeLists.txt gave its tests.
set(PROJECT_SOURCE_DIR "${RELEASED}")
set(keepsake_BINARY_DIR "${PROJECT_BINARY_DIR}")
set(KEEPSAKE_BUILD_EXAMPLES ON)
set(KEEPSAKE_BUILD_TESTS ON)
set(KEEPSAKE_BUILD_TOOLS ON)
set(KEEPSAKE_UNITY_BUILD ON)
include("${RELEASED}/cmake/own_target.cmake")
include("${RELEASED}/cmake/private_dependencies.cmake")
foreach(library IN ITEMS sodium xxhash zstd)
    keepsake_find_library(${library})
endforeach()
add_subdirectory("${RELEASED}/tests" tests)

# The part for --quick: the target `quick`, and the tests with that label.
find_package(GTest CONFIG REQUIRED)
set(prefab_tests "${RELEASED}/tests/prefab/prefab_test.cpp" "${RELEASED}/tests/prefab/save_game_test.cpp")
add_executable(quick EXCLUDE_FROM_ALL ${prefab_tests} "${RELEASED}/tests/format/format_1_test.cpp")
keepsake_compile_together(quick prefab ${prefab_tests})
keepsake_test_settings(quick)
target_link_libraries(quick PRIVATE keepsake_test_support GTest::gmock_main)
target_precompile_headers(quick REUSE_FROM keepsake_test_support)
add_test(NAME Quick.tests COMMAND quick --gtest_brief=1)
set_tests_properties(Quick.tests PROPERTIES LABELS quick)
if(TARGET docs_prefabs)
    add_dependencies(quick docs_prefabs)
    add_test(NAME Quick.manual COMMAND docs_prefabs)
    set_tests_properties(Quick.manual PROPERTIES LABELS quick)
endif()

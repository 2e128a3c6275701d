find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# Tests take far longer to compile than to run, so every build type compiles them without optimisation. Assertions
# stay on, EnTT's above all. UBSan would double that time, so it checks the library and the programs, and not the
# tests' own code; ASan checks both.
function(keepsake_test_settings target)
    keepsake_own_target(${target})
    target_compile_options(${target} PRIVATE "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O0;-UNDEBUG;-fno-sanitize=undefined,float-cast-overflow>")
endfunction()

add_subdirectory(support)
if(WIN32)
    add_subdirectory(windows)
    return()
elseif(KEEPSAKE_PORTABLE_TESTS)
    add_subdirectory(portable)
    return()
endif()

# keepsake_add_test(<name> <helpers>...): a GoogleTest program of this folder's *_test.cpp, whose cases are each a
# CTest test.
function(keepsake_add_test name)
    file(GLOB tests CONFIGURE_DEPENDS "*_test.cpp")
    add_executable(${name} ${tests} ${ARGN})
    keepsake_compile_together(${name} tests ${tests})
    keepsake_test_settings(${name})
    target_link_libraries(${name} PRIVATE keepsake_test_support GTest::gmock_main)
    target_precompile_headers(${name} REUSE_FROM keepsake_test_support)
    # The module reports a case that calls GTEST_SKIP as skipped.
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
endfunction()

foreach(folder IN ITEMS base migrate delta merge format format/schema_file schema scene clone prefab level operations
        engine history model store world net websocket postgres peers cli live)
    add_subdirectory(${folder})
endforeach()
add_subdirectory(fuzz)
add_subdirectory(inspector)
add_subdirectory(editor)
add_subdirectory(floors)
add_subdirectory(docs)
add_subdirectory(consumer)

# For scripts/sanitize --quick.
add_custom_target(keepsake_quick_tests)
foreach(folder IN ITEMS fuzz model format delta migrate net)
    set_property(DIRECTORY ${folder} APPEND PROPERTY LABELS quick)
    get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
        get_target_property(is_optional ${target} EXCLUDE_FROM_ALL)
        if(NOT is_optional)
            add_dependencies(keepsake_quick_tests ${target})
        endif()
    endforeach()
endforeach()

# The tests that are built for Windows: this folder's own, and those of the others that are about files or that read
# tests/data/format-1, which Linux wrote.

# keepsake_add_windows_test(<name> <sources>...): a program of sources from all over tests/. It is one CTest test,
# because Wine is slow to start a process.
function(keepsake_add_windows_test name)
    set(target keepsake_windows_${name}_tests)
    list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/tests/" OUTPUT_VARIABLE sources)
    add_executable(${target} ${sources})
    list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
    keepsake_compile_together(${target} tests ${sources})
    keepsake_test_settings(${target})
    target_link_libraries(${target} PRIVATE keepsake_test_support keepsake::xxhash GTest::gmock_main)
    target_precompile_headers(${target} REUSE_FROM keepsake_test_support)
    add_test(NAME Windows.${name} COMMAND ${target} --gtest_brief=1)
endfunction()

keepsake_add_windows_test(store base/file_test.cpp store/slots_test.cpp store/storage_test.cpp
    store/conformance.cpp store/game.cpp)
keepsake_add_windows_test(deltas delta/delta_file_test.cpp history/history_test.cpp
    delta/play.cpp format/village.cpp scene/game.cpp)
keepsake_add_windows_test(formats format/format_1_test.cpp level/save_game_test.cpp format/schema_file/file_test.cpp
    schema/archive_test.cpp operations/plain_data_test.cpp)

set_source_files_properties(macros.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
if(KEEPSAKE_BUILD_TOOLS)
    keepsake_add_windows_test(system windows/command_test.cpp windows/files_test.cpp windows/macros.cpp)
    add_dependencies(keepsake_windows_system_tests keepsake_cli)
    set_source_files_properties(command_test.cpp PROPERTIES
        COMPILE_DEFINITIONS "KEEPSAKE_COMMAND=\"$<TARGET_FILE:keepsake_cli>\"")
endif()

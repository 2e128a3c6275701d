if(NOT KEEPSAKE_BUILD_TOOLS)
    return()
endif()

keepsake_add_test(keepsake_cli_tests shell.cpp)
add_dependencies(keepsake_cli_tests keepsake_cli)
set_source_files_properties(shell.cpp PROPERTIES
    COMPILE_DEFINITIONS "KEEPSAKE_CLI_DIR=\"$<TARGET_FILE_DIR:keepsake_cli>\"")
set_property(SOURCE edit_test.cpp PROPERTY COMPILE_DEFINITIONS $<$<TARGET_EXISTS:keepsake::seal>:KEEPSAKE_HAS_SEAL>)
set_property(SOURCE changes_test.cpp PROPERTY COMPILE_DEFINITIONS
    "KEEPSAKE_DOCS_DIR=\"${PROJECT_SOURCE_DIR}/docs\""
    $<$<TARGET_EXISTS:keepsake::seal>:KEEPSAKE_HAS_SEAL>)

if(TARGET keepsake::sqlite)
    target_link_libraries(keepsake_cli_tests PRIVATE keepsake::sqlite)
    target_compile_definitions(keepsake_cli_tests PRIVATE KEEPSAKE_HAS_SQLITE)
endif()

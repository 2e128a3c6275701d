# The tools, attached to games that the tests run on loopback.
if(NOT KEEPSAKE_BUILD_TOOLS OR NOT TARGET keepsake::websocket)
    return()
endif()

keepsake_add_test(keepsake_live_tests running_game.cpp ../cli/shell.cpp)
add_dependencies(keepsake_live_tests keepsake_cli)
target_link_libraries(keepsake_live_tests PRIVATE keepsake_attachment keepsake::websocket Threads::Threads)
set_source_files_properties(../cli/shell.cpp PROPERTIES
    COMPILE_DEFINITIONS "KEEPSAKE_CLI_DIR=\"$<TARGET_FILE_DIR:keepsake_cli>\"")
target_compile_definitions(keepsake_live_tests PRIVATE "KEEPSAKE_PEERS_DIR=\"${PROJECT_SOURCE_DIR}/tests/peers\"")
if(OpenSSL_FOUND)
    target_compile_definitions(keepsake_live_tests PRIVATE KEEPSAKE_HAS_OPENSSL)
endif()
if(TARGET keepsake_aquarium)
    add_dependencies(keepsake_live_tests keepsake_aquarium)
    set_property(SOURCE aquarium_test.cpp PROPERTY COMPILE_DEFINITIONS KEEPSAKE_HAS_AQUARIUM)
endif()

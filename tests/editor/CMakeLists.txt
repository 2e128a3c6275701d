if(NOT TARGET keepsake_editor)
    return()
endif()

keepsake_add_test(keepsake_editor_tests process.cpp desktop.cpp pond.cpp)
keepsake_compile_together(keepsake_editor_tests tests process.cpp desktop.cpp pond.cpp)
add_dependencies(keepsake_editor_tests keepsake_editor keepsake_cli)
target_link_libraries(keepsake_editor_tests PRIVATE keepsake_editor_parts)
target_compile_definitions(keepsake_editor_tests PRIVATE
    "KEEPSAKE_EDITOR=\"$<TARGET_FILE:keepsake_editor>\""
    "KEEPSAKE_CLI=\"$<TARGET_FILE:keepsake_cli>\"")
if(TARGET keepsake_aquarium)
    add_dependencies(keepsake_editor_tests keepsake_aquarium)
    target_link_libraries(keepsake_editor_tests PRIVATE keepsake::websocket)
    target_compile_definitions(keepsake_editor_tests PRIVATE "KEEPSAKE_AQUARIUM=\"$<TARGET_FILE:keepsake_aquarium>\"")
endif()

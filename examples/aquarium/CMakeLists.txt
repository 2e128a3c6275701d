find_package(CLI11 2.1 CONFIG REQUIRED)

set(game game.cpp headless.cpp main.cpp network.cpp play.cpp rules.cpp schema.cpp tour.cpp)
set(view view/canvas.cpp view/hud.cpp view/load_menu.cpp view/scenery.cpp view/sea.cpp view/swimmers.cpp)
add_executable(keepsake_aquarium ${game} ${view} options.cpp)
keepsake_own_target(keepsake_aquarium)
keepsake_optimise_lightly(keepsake_aquarium)
keepsake_compile_together(keepsake_aquarium game ${game})
keepsake_compile_together(keepsake_aquarium view ${view})
set_target_properties(keepsake_aquarium PROPERTIES OUTPUT_NAME aquarium)
target_link_libraries(keepsake_aquarium PRIVATE keepsake::inspector keepsake::websocket keepsake_window CLI11::CLI11)
target_compile_definitions(keepsake_aquarium PRIVATE
    AQUARIUM_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data" AQUARIUM_TOUR="${keepsake_BINARY_DIR}/tour")
# CLI11 is slow to optimise, and gains nothing from it.
set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O0>")

if(KEEPSAKE_BUILD_TESTS)
    enable_testing()
    add_test(NAME Aquarium.TheTourPasses COMMAND keepsake_aquarium --tour --saves "${CMAKE_CURRENT_BINARY_DIR}/tour")
    add_test(NAME Aquarium.TheSchemaFileIsCurrent
        COMMAND sh -c [["$0" --print-schema | diff -u "$1" - || ! echo "To mend it: $0 --print-schema > $1"]]
            "$<TARGET_FILE:keepsake_aquarium>" "${CMAKE_CURRENT_SOURCE_DIR}/data/aquarium.schema.json")
endif()

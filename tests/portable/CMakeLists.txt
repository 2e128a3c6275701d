# The tests that scripts/test-platforms builds for other machines and standard libraries: the engine's, those that read
# the stored samples, and one of each other feature. They are few programs, because emulators are slow to start.
find_path(KEEPSAKE_cereal_INCLUDE_DIR cereal/cereal.hpp REQUIRED)
find_path(KEEPSAKE_glm_INCLUDE_DIR glm/glm.hpp REQUIRED)

file(GLOB tests CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/tests" "${PROJECT_SOURCE_DIR}/tests/engine/*_test.cpp")
list(APPEND tests base/float_text_test.cpp format/format_1_test.cpp format/harbour_test.cpp format/damage_test.cpp
    delta/delta_file_test.cpp history/history_test.cpp level/save_game_test.cpp operations/plain_data_test.cpp)
set(helpers engine/engine.cpp delta/play.cpp format/packed_file.cpp format/sample.cpp format/village.cpp scene/game.cpp)
list(TRANSFORM tests PREPEND "${PROJECT_SOURCE_DIR}/tests/")
list(TRANSFORM helpers PREPEND "${PROJECT_SOURCE_DIR}/tests/")

add_executable(keepsake_portable_tests ${tests} ${helpers})
# Its game has the names of the scene's.
add_executable(keepsake_portable_slot_tests ../store/slots_test.cpp ../store/game.cpp)
set(engine_tests ${tests})
list(FILTER engine_tests INCLUDE REGEX "/engine/")
list(FILTER tests EXCLUDE REGEX "/(engine|level)/") # The level's helpers have names that the others have too.
keepsake_compile_together(keepsake_portable_tests engine ${engine_tests})
keepsake_compile_together(keepsake_portable_tests others ${tests})
target_include_directories(keepsake_portable_tests SYSTEM PRIVATE "${KEEPSAKE_cereal_INCLUDE_DIR}" "${KEEPSAKE_glm_INCLUDE_DIR}")
if(EMSCRIPTEN)
    # Unoptimised, the deepest nesting that a file may have needs more of Node's own stack.
    set_property(TARGET keepsake_portable_tests APPEND PROPERTY CROSSCOMPILING_EMULATOR --stack-size=7000)
endif()
foreach(program IN ITEMS keepsake_portable_tests keepsake_portable_slot_tests)
    keepsake_test_settings(${program})
    target_link_libraries(${program} PRIVATE keepsake_test_support keepsake::xxhash keepsake::zstd GTest::gmock_main)
    target_precompile_headers(${program} REUSE_FROM keepsake_test_support)
    if(EMSCRIPTEN)
        target_link_options(${program} PRIVATE -sNODERAWFS -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=8MB -sEXIT_RUNTIME
            "--pre-js=${CMAKE_CURRENT_SOURCE_DIR}/environment.js")
    endif()
endforeach()
if(EMSCRIPTEN)
    # These hold the worker up, and without threads that is the caller.
    set(without_threads "--gtest_filter=-*NeitherWait*:*BehindASlowDisk:*ShutdownFinishesSaves*")
endif()
add_test(NAME Portable.AllOfSlots COMMAND keepsake_portable_slot_tests --gtest_brief=1 ${without_threads})
add_test(NAME Portable.All COMMAND keepsake_portable_tests --gtest_brief=1)
add_test(NAME Portable.Exchange COMMAND keepsake_portable_tests --gtest_brief=1 --gtest_filter=*.ExchangesSaves*)

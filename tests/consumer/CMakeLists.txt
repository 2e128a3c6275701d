# Builds game/, a project that knows nothing of this build, from each package and from a git URL.

# The game finds the dependencies where this build found them, so the tests need no network.
set(game_options
    -G "${CMAKE_GENERATOR}"
    "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}"
    "-DEnTT_DIR=${EnTT_DIR}")
foreach(setting IN ITEMS DOWNLOAD_DIR USE_CCACHE ZSTD_INCLUDE_DIR ZSTD_LIBRARY XXHASH_INCLUDE_DIR XXHASH_LIBRARY
        FAST_FLOAT_INCLUDE_DIR UTFCPP_INCLUDE_DIR IMGUI_INCLUDE_DIR IMGUI_LIBRARY)
    list(APPEND game_options "-DKEEPSAKE_${setting}=${KEEPSAKE_${setting}}")
endforeach()

set(check bash "${CMAKE_CURRENT_SOURCE_DIR}/check.sh")

if(KEEPSAKE_INSTALL AND KEEPSAKE_BUILD_TOOLS AND PROJECT_IS_TOP_LEVEL)
    get_property(parts GLOBAL PROPERTY KEEPSAKE_PARTS)
    list(JOIN parts "," parts)
    add_test(NAME Consumer.BuildsFromEachPackage
        COMMAND ${check} packages "${PROJECT_BINARY_DIR}" "${CMAKE_CURRENT_BINARY_DIR}/packages" "${PROJECT_VERSION}"
                ${game_options} "-DGAME_ID_TYPE=${KEEPSAKE_ENTT_ID_TYPE}" "-DGAME_KEEPSAKE_PARTS=${parts}")
    set_tests_properties(Consumer.BuildsFromEachPackage PROPERTIES LABELS consumer)
endif()

# This route compiles the library anew, so it also covers the other handle width.
add_test(NAME Consumer.FetchesFromGitWithWideHandles
    COMMAND ${check} fetch "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}/fetch" "${PROJECT_VERSION}"
            ${game_options} -DGAME_ID_TYPE=std::uint64_t -DKEEPSAKE_ENTT_ID_TYPE=std::uint64_t)
# The longest test: start it first.
set_tests_properties(Consumer.FetchesFromGitWithWideHandles PROPERTIES LABELS consumer COST 1000 TIMEOUT 1200)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_test(NAME Consumer.FetchesMissingDependencies
        COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/fetching.sh" "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}/fetching"
                -G "${CMAKE_GENERATOR}" "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}")
    set_tests_properties(Consumer.FetchesMissingDependencies PROPERTIES LABELS consumer)
endif()

add_subdirectory(neighbours)

# Never built: it puts the game's sources in compile_commands.json for clang-tidy and editors.
add_library(keepsake_consumer_sources OBJECT EXCLUDE_FROM_ALL game/main.cpp game/wrong_width.cpp)
keepsake_own_target(keepsake_consumer_sources)
target_link_libraries(keepsake_consumer_sources PRIVATE keepsake::keepsake)
target_compile_definitions(keepsake_consumer_sources PRIVATE "GAME_ID_TYPE=${KEEPSAKE_ENTT_ID_TYPE}"
    GAME_HAS_INSPECTOR GAME_HAS_POSTGRES GAME_HAS_SEAL GAME_HAS_SQLITE  GAME_HAS_WEBSOCKET)

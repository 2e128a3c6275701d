cmake_minimum_required(VERSION 3.25)
project(game LANGUAGES CXX)
enable_testing()

set(flags_before "${CMAKE_CXX_FLAGS}")

if(GAME_KEEPSAKE_URL)
    # As a game would have it: for all that it builds, Keepsake included.
    add_compile_options(-fno-exceptions -fno-rtti -ffast-math)
    include(FetchContent)
    FetchContent_Declare(keepsake GIT_REPOSITORY "${GAME_KEEPSAKE_URL}" GIT_TAG main)
    FetchContent_MakeAvailable(keepsake)
else()
    string(REPLACE "," ";" game_parts "${GAME_KEEPSAKE_PARTS}")
    find_package(keepsake ${GAME_KEEPSAKE_VERSION} EXACT REQUIRED COMPONENTS ${game_parts})
endif()

add_executable(game main.cpp)
target_link_libraries(game PRIVATE keepsake::keepsake)
target_compile_options(game PRIVATE -fno-exceptions -fno-rtti -Wall -Wextra -Werror)
target_compile_definitions(game PRIVATE "GAME_ID_TYPE=${GAME_ID_TYPE}")
foreach(part IN LISTS game_parts)
    string(TOUPPER "GAME_HAS_${part}" definition)
    target_compile_definitions(game PRIVATE ${definition})
    target_link_libraries(game PRIVATE keepsake::${part})
endforeach()

# Compiles, but must not link.
add_executable(wrong_width EXCLUDE_FROM_ALL wrong_width.cpp)
target_link_libraries(wrong_width PRIVATE keepsake::keepsake)
set(other_id_type std::uint64_t)
if(GAME_ID_TYPE STREQUAL other_id_type)
    set(other_id_type std::uint32_t)
endif()
target_compile_options(wrong_width PRIVATE -UENTT_ID_TYPE -DENTT_ID_TYPE=${other_id_type})

# Nothing of Keepsake's own build may reach the game.
function(expect what actual expected)
    if(NOT actual STREQUAL expected)
        message(SEND_ERROR "Keepsake leaks into ${what}: expected '${expected}', found '${actual}'")
    endif()
endfunction()

expect(CMAKE_BUILD_TYPE "${CMAKE_BUILD_TYPE}" "")
expect(CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS}" "${flags_before}")

foreach(property IN ITEMS COMPILE_OPTIONS COMPILE_DEFINITIONS LINK_OPTIONS PRECOMPILE_HEADERS)
    get_property(values TARGET keepsake::keepsake PROPERTY INTERFACE_${property})
    list(FILTER values EXCLUDE REGEX "^ENTT_ID_TYPE=")
    expect(${property} "${values}" "")
endforeach()

if(GAME_KEEPSAKE_URL)
    get_property(targets DIRECTORY "${keepsake_SOURCE_DIR}" PROPERTY BUILDSYSTEM_TARGETS)
    expect("the targets" "${targets}" keepsake)
    get_property(folders DIRECTORY "${keepsake_SOURCE_DIR}" PROPERTY SUBDIRECTORIES)
    expect("the folders" "${folders}" "${keepsake_SOURCE_DIR}/src")
endif()

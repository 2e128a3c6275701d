# Keepsake beside a game's own Qt, Boost and Dear ImGui.

file(GLOB headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/include/keepsake/*.hpp")
add_executable(keepsake_qt_macros qt_macros.cpp)
keepsake_test_settings(keepsake_qt_macros)
target_link_libraries(keepsake_qt_macros PRIVATE keepsake::keepsake)
target_include_directories(keepsake_qt_macros PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
# These two headers include the library that they are named after.
find_path(KEEPSAKE_cereal_INCLUDE_DIR cereal/cereal.hpp)
find_path(KEEPSAKE_glm_INCLUDE_DIR glm/glm.hpp)
foreach(library IN ITEMS cereal glm)
    mark_as_advanced(KEEPSAKE_${library}_INCLUDE_DIR)
    if(KEEPSAKE_${library}_INCLUDE_DIR)
        target_include_directories(keepsake_qt_macros SYSTEM PRIVATE "${KEEPSAKE_${library}_INCLUDE_DIR}")
    else()
        message(STATUS "Keepsake: ${library}.hpp is not tried with Qt's macros, because ${library} was not found")
        list(REMOVE_ITEM headers keepsake/${library}.hpp)
    endif()
endforeach()
list(TRANSFORM headers REPLACE ".+" "#include <\\0>\n")
string(CONCAT includes ${headers})
file(CONFIGURE OUTPUT every_header.hpp CONTENT "${includes}")
add_test(NAME Neighbours.HeadersSurviveQtMacros COMMAND keepsake_qt_macros)

if(TARGET keepsake_websocket AND CMAKE_NM)
    add_test(NAME Neighbours.WebSocketSharesNoBoostSymbol
        COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DARCHIVE=$<TARGET_FILE:keepsake_websocket>"
                -P "${CMAKE_CURRENT_SOURCE_DIR}/boost_symbols.cmake")
endif()

add_test(NAME Neighbours.AnotherImGuiIsRefused
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/imgui"
            "-DGENERATOR=${CMAKE_GENERATOR}" -P "${CMAKE_CURRENT_SOURCE_DIR}/imgui_versions.cmake")

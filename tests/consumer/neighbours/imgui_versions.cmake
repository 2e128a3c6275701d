# Configures imgui_game/ against the real package config, with mock libraries. The inspector is built with 1.86.
cmake_minimum_required(VERSION 3.25)
file(REMOVE_RECURSE "${WORK}")

foreach(version IN ITEMS 1.86 1.92.8)
    file(WRITE "${WORK}/${version}/imgui.h" "#define IMGUI_VERSION       \"${version}\"\n#define IMGUI_VERSION_NUM 1\n")
endforeach()
file(WRITE "${WORK}/1.86-docking/imgui.h" "#define IMGUI_VERSION \"1.86\"\n#define IMGUI_HAS_DOCK // Docking\n")

set(package "${WORK}/lib/cmake/keepsake")
set(CMAKE_INSTALL_PREFIX "${WORK}")
set(parts inspector)
set(imgui_version 1.86)
set(bundles_entt ON)
include(CMakePackageConfigHelpers)
configure_package_config_file("${ROOT}/cmake/keepsake-config.cmake.in" "${package}/keepsake-config.cmake"
    INSTALL_DESTINATION "${package}" NO_SET_AND_CHECK_MACRO)
file(COPY "${ROOT}/cmake/imgui.cmake" "${ROOT}/cmake/find_library.cmake" DESTINATION "${package}")
file(WRITE "${package}/keepsake-targets.cmake" "add_library(keepsake::keepsake INTERFACE IMPORTED)\n")
file(WRITE "${package}/keepsake-inspector-targets.cmake" "add_library(keepsake::inspector INTERFACE IMPORTED)\n"
    "target_link_libraries(keepsake::inspector INTERFACE keepsake::imgui)\n")
# The real module needs a compiler.
file(WRITE "${WORK}/modules/FindThreads.cmake" "set(Threads_FOUND TRUE)\n")

# expect(<passes, or the version that is refused> <the system's version> <the game's steps>...)
function(expect outcome system)
    execute_process(
        COMMAND "${CMAKE_COMMAND}" --fresh -G "${GENERATOR}" -S "${CMAKE_CURRENT_LIST_DIR}/imgui_game" -B "${WORK}/game"
                "-Dkeepsake_DIR=${package}" "-DCMAKE_MODULE_PATH=${WORK}/modules" "-DMOCKS=${WORK}" "-DSTEPS=${ARGN}"
                "-DKEEPSAKE_IMGUI_INCLUDE_DIR=${WORK}/${system}" "-DKEEPSAKE_IMGUI_LIBRARY=${WORK}/libimgui.a"
        RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE errors)
    string(REGEX REPLACE "[ \n]+" " " errors "${errors}")
    if(outcome STREQUAL "passes")
        if(NOT status EQUAL 0)
            message(SEND_ERROR "${ARGN} was refused: ${errors}")
        endif()
    elseif(status EQUAL 0 OR NOT errors MATCHES "Dear ImGui 1.86, but [^,]* ${outcome}, .*KEEPSAKE_IMGUI_TARGET")
        message(SEND_ERROR "${ARGN} was not refused for ${outcome}: ${errors}")
    endif()
endfunction()

expect(passes       1.86   require link)
expect(passes       1.92.8 imgui=1.86 require link)
expect(passes       1.86   require imgui=1.86 link)
expect(1.92.8       1.92.8 require)
expect(1.92.8       1.92.8 find link)
expect(1.92.8       1.86   imgui=1.92.8 require)
expect(1.92.8       1.86   imgui=1.92.8 find link)
expect(1.86-docking 1.86   imgui=1.86-docking require)

# The game's ImGui comes later, under any name, or as a plain include path.
expect(1.92.8       1.86   require imgui=1.92.8 link)
expect(1.92.8       1.86   find link dear_imgui=1.92.8)
expect(1.92.8       1.86   find link folder=1.92.8)

# A game that leaves the inspector out may have any ImGui.
expect(passes       1.86   imgui=1.92.8 find)
expect(passes       1.86   find imgui=1.92.8)
expect(passes       1.86   imgui=1.92.8 link_if_found)

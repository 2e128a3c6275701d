include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/keepsake")
# Folders of their own, so that they neither overwrite nor hide another EnTT or zstd under the same prefix.
set(bundled_entt_dir "${CMAKE_INSTALL_INCLUDEDIR}/keepsake-deps")
set(bundled_zstd_dir "${CMAKE_INSTALL_LIBDIR}/keepsake-deps")
set(bundled_zstd_name "${CMAKE_STATIC_LIBRARY_PREFIX}zstd${CMAKE_STATIC_LIBRARY_SUFFIX}")

install(TARGETS keepsake EXPORT keepsake-targets)
install(EXPORT keepsake-targets NAMESPACE keepsake:: DESTINATION "${package_dir}")
# An export of its own for each, so that a game which lacks what a part needs can still use the rest.
get_property(parts GLOBAL PROPERTY KEEPSAKE_PARTS)
foreach(part IN LISTS parts)
    install(TARGETS keepsake_${part} EXPORT keepsake-${part}-targets)
    install(EXPORT keepsake-${part}-targets NAMESPACE keepsake:: DESTINATION "${package_dir}")
endforeach()
install(DIRECTORY include/keepsake TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
if(KEEPSAKE_BUILD_TOOLS)
    install(TARGETS keepsake_cli)
    include(cmake/install_manual.cmake)
endif()
if(TARGET keepsake_editor)
    install(TARGETS keepsake_editor)
endif()

set(bundles_entt OFF)
if(fetched_entt_include_dir)
    set(bundles_entt ON)
    install(DIRECTORY "${fetched_entt_include_dir}/entt" DESTINATION "${bundled_entt_dir}")
endif()
if(fetched_zstd_archive)
    install(FILES "${fetched_zstd_archive}" DESTINATION "${bundled_zstd_dir}" RENAME "${bundled_zstd_name}")
endif()

set(imgui_version "")
if(TARGET keepsake_inspector)
    keepsake_imgui_versions(imgui_version keepsake::imgui)
endif()

configure_package_config_file(cmake/keepsake-config.cmake.in package/keepsake-config.cmake
    INSTALL_DESTINATION "${package_dir}"
    PATH_VARS bundled_entt_dir bundled_zstd_dir
    NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(package/keepsake-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES
    "${PROJECT_BINARY_DIR}/package/keepsake-config.cmake"
    "${PROJECT_BINARY_DIR}/package/keepsake-config-version.cmake"
    cmake/imgui.cmake
    cmake/find_library.cmake
    DESTINATION "${package_dir}")

if(PROJECT_IS_TOP_LEVEL)
    include(cmake/packages.cmake)
endif()

# CPack's settings: a tarball, and a .deb where Debian's tools are. Both hold all that is installed.
set(CPACK_GENERATOR TGZ)
find_program(KEEPSAKE_DPKG_SHLIBDEPS dpkg-shlibdeps)
mark_as_advanced(KEEPSAKE_DPKG_SHLIBDEPS)
if(KEEPSAKE_DPKG_SHLIBDEPS AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    list(APPEND CPACK_GENERATOR DEB)
endif()

string(TOLOWER "keepsake-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_VENDOR "The Keepsake authors")
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR}")
set(CPACK_PACKAGE_DESCRIPTION "Saves, migrations, deltas, undo, rewind, cloning and replication for games
that use EnTT: static C++20 libraries, headers, a CMake package and tools.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
# Whatever the umask of whoever makes the package.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
# CPack's source package would take in the build folder. The repository is the source.
set(CPACK_SOURCE_GENERATOR "")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
# dpkg-shlibdeps adds what the programs load. The libraries are static, so a game links what they use.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libxxhash-dev (>= 0.8), libzstd-dev (>= 1.4)")
if(TARGET keepsake_websocket AND OpenSSL_FOUND)
    # More than a recommendation, because games link keepsake::websocket with no other package installed.
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libssl-dev (>= 3.0)")
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake (>= 3.25)")

set(needed_by_seal libsodium-dev)
set(needed_by_postgres libpq-dev)
set(needed_by_sqlite libsqlite3-dev)
set(needed_by_inspector libimgui-dev)
get_property(parts GLOBAL PROPERTY KEEPSAKE_PARTS)
set(recommended "")
foreach(part IN LISTS parts)
    list(APPEND recommended ${needed_by_${part}})
endforeach()
list(JOIN recommended ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)

include(CPack)

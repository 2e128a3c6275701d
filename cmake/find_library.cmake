# Installed beside the package config, because whoever links the static libraries links these too.

# Defines the target keepsake::<name> if <name>.h and its library are there.
# They are found by file name: many distributions ship no CMake package for them.
function(keepsake_find_library name)
    if(TARGET keepsake::${name})
        return()
    endif()
    string(TOUPPER "KEEPSAKE_${name}" prefix)
    find_path(${prefix}_INCLUDE_DIR ${name}.h)
    # With MSVC they are libsodium.lib and, unless it is a DLL, zstd_static.lib.
    find_library(${prefix}_LIBRARY NAMES ${name} lib${name} ${name}_static NAMES_PER_DIR)
    mark_as_advanced(${prefix}_INCLUDE_DIR ${prefix}_LIBRARY)
    if(${prefix}_INCLUDE_DIR AND ${prefix}_LIBRARY)
        add_library(keepsake::${name} UNKNOWN IMPORTED)
        set_target_properties(keepsake::${name} PROPERTIES
            IMPORTED_LOCATION "${${prefix}_LIBRARY}"
            INTERFACE_INCLUDE_DIRECTORIES "${${prefix}_INCLUDE_DIR}")
    endif()
endfunction()

# The core's private dependencies: each is the system's if it is installed, and is fetched otherwise.

function(keepsake_import_headers name include_dir)
    add_library(keepsake::${name} INTERFACE IMPORTED)
    set_target_properties(keepsake::${name} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${include_dir}")
endfunction()

# Defines keepsake::<name> for a library of headers alone. The further arguments are those of keepsake_fetch.
function(keepsake_provide_headers name version header)
    string(TOUPPER "KEEPSAKE_${name}_INCLUDE_DIR" setting)
    find_path(${setting} ${header} PATH_SUFFIXES utf8cpp) # Where some systems put utfcpp.
    mark_as_advanced(${setting})
    set(include_dir "${${setting}}")
    if(NOT include_dir)
        keepsake_fetch(include_dir ${name} ${version} ${ARGN})
    endif()
    keepsake_import_headers(${name} "${include_dir}")
endfunction()

# xxhash.h holds all of xxHash, so there is nothing to link.
function(keepsake_fetch_xxhash)
    keepsake_fetch(include_dir xxhash 0.8.3
        CONDA_PACKAGES xxhash CONDA_FILES include/xxhash.h
        GIT_REPOSITORY https://github.com/Cyan4973/xxHash.git GIT_FILES xxhash.h)
    keepsake_import_headers(xxhash "${include_dir}")
    target_compile_definitions(keepsake::xxhash INTERFACE XXH_INLINE_ALL)
endfunction()

# Sets `archive_var` to the static library, perhaps as a generator expression.
function(keepsake_fetch_zstd archive_var)
    set(git GIT_REPOSITORY https://github.com/facebook/zstd.git
        GIT_FILES lib/zstd.h lib/zstd_errors.h lib/common lib/compress lib/decompress)
    # conda-forge's library is compiled for the system that fetches it.
    if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING AND CMAKE_SIZEOF_VOID_P EQUAL 8)
        keepsake_fetch(zstd_dir zstd 1.5.7 ${git}
            CONDA_PACKAGES zstd zstd-static CONDA_FILES include/zstd.h include/zstd_errors.h lib/libzstd.a)
    else()
        keepsake_fetch(zstd_dir zstd_source 1.5.7 ${git})
    endif()
    keepsake_import_headers(zstd "${zstd_dir}")
    if(EXISTS "${zstd_dir}/libzstd.a")
        target_link_libraries(keepsake::zstd INTERFACE "${zstd_dir}/libzstd.a")
        set(${archive_var} "${zstd_dir}/libzstd.a" PARENT_SCOPE)
    else()
        add_subdirectory("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/zstd" zstd)
        target_link_libraries(keepsake::zstd INTERFACE keepsake_zstd)
        set(${archive_var} "$<TARGET_FILE:keepsake_zstd>" PARENT_SCOPE)
    endif()
endfunction()

# Defines the targets keepsake::zstd, keepsake::xxhash, keepsake::fast_float and keepsake::utfcpp.
# Sets `system_var` to the system's libraries among them, which a user of an installed package needs too, and
# `zstd_var` to a fetched zstd's static library, or to "".
function(keepsake_provide_private_dependencies system_var zstd_var)
    set(system "")
    set(zstd_archive "")
    keepsake_find_library(zstd)
    if(TARGET keepsake::zstd)
        list(APPEND system zstd)
    else()
        keepsake_fetch_zstd(zstd_archive)
    endif()
    keepsake_find_library(xxhash)
    if(TARGET keepsake::xxhash)
        list(APPEND system xxhash)
    else()
        keepsake_fetch_xxhash()
    endif()
    keepsake_provide_headers(fast_float 8.1.0 fast_float/fast_float.h
        CONDA_PACKAGES fast_float CONDA_FILES include/fast_float
        GIT_REPOSITORY https://github.com/fastfloat/fast_float.git GIT_FILES include/fast_float)
    keepsake_provide_headers(utfcpp 4.0.8 utf8/unchecked.h
        CONDA_PACKAGES utfcpp CONDA_FILES include/utf8
        GIT_REPOSITORY https://github.com/nemtrif/utfcpp.git GIT_FILES source/utf8)
    set(${system_var} "${system}" PARENT_SCOPE)
    set(${zstd_var} "${zstd_archive}" PARENT_SCOPE)
endfunction()

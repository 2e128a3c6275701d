if(KEEPSAKE_USE_CCACHE)
    find_program(KEEPSAKE_CCACHE ccache)
endif()

# Clang 19 warns of a deprecated call inside libstdc++ 12's own std::stable_sort.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    include(CheckCXXSourceCompiles)
    block()
        set(CMAKE_CXX_STANDARD 20)
        set(CMAKE_REQUIRED_FLAGS -Werror=deprecated-declarations)
        check_cxx_source_compiles([[
            #include <algorithm>
            int main() { int numbers[] = {1, 0}; std::stable_sort(numbers, numbers + 2); }
        ]] KEEPSAKE_STABLE_SORT_IS_QUIET)
    endblock()
endif()

# Every target of this project calls this. All it sets is private to the target, so nothing reaches a consumer.
function(keepsake_own_target target)
    target_compile_features(${target} PRIVATE cxx_std_20)
    target_compile_options(${target} PRIVATE
        "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion>"
        # MSVC passes over the [[gnu::...]] hints, and would warn of each (C5030).
        "$<$<CXX_COMPILER_ID:MSVC>:/utf-8;/bigobj;/wd5030>")
    # A game's flags for all targets come first, and saves need NaN, infinity and exact rounding whatever those say.
    target_compile_options(${target} PRIVATE "$<IF:$<BOOL:${MSVC}>,/fp:precise,-fno-fast-math>")
    if(MINGW)
        target_compile_options(${target} PRIVATE -Wa,-mbig-obj)
    endif()
    if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND NOT KEEPSAKE_STABLE_SORT_IS_QUIET)
        target_compile_options(${target} PRIVATE -Wno-deprecated-declarations)
    endif()
    set_target_properties(${target} PROPERTIES
        CXX_EXTENSIONS OFF
        COMPILE_WARNING_AS_ERROR "${KEEPSAKE_WARNINGS_AS_ERRORS}"
        RUNTIME_OUTPUT_DIRECTORY "${keepsake_BINARY_DIR}/bin")
    if(KEEPSAKE_USE_CCACHE AND KEEPSAKE_CCACHE)
        set_target_properties(${target} PROPERTIES CXX_COMPILER_LAUNCHER "${KEEPSAKE_CCACHE}")
    endif()
endfunction()

# For a program whose time goes into the library: optimising its own code fully would only slow the build.
function(keepsake_optimise_lightly target)
    target_compile_options(${target} PRIVATE "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:$<IF:$<CONFIG:Debug>,-O0,-O1>>")
endfunction()

# Sets `out_var` to the sources that match, without those for the other system: a name with _posix or _windows in it
# is for that one alone. `mode` is GLOB or GLOB_RECURSE.
function(keepsake_find_sources out_var mode pattern)
    file(${mode} sources CONFIGURE_DEPENDS "${pattern}")
    if(WIN32)
        list(FILTER sources EXCLUDE REGEX "_posix[^/]*$")
    else()
        list(FILTER sources EXCLUDE REGEX "_windows[^/]*$")
    endif()
    set(${out_var} "${sources}" PARENT_SCOPE)
endfunction()

# Most of the time that a source takes to compile goes into EnTT's and the standard templates, so the sources of a
# folder are compiled a dozen at a time. Their file-local names must therefore differ.
function(keepsake_compile_together target group)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${KEEPSAKE_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
    set(index 0)
    foreach(source IN LISTS ARGN)
        if(source MATCHES "_windows[^/]*$")
            continue() # Alone, to keep the macros of <windows.h> from the rest.
        endif()
        math(EXPR batch "${index} / 12")
        math(EXPR index "${index} + 1")
        set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP "${group}_${batch}")
    endforeach()
endfunction()

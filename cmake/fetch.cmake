# Copies those of `source` that the arguments name into the new folder `destination`.
function(keepsake_keep_files source destination)
    list(TRANSFORM ARGN PREPEND "${source}/" OUTPUT_VARIABLE files)
    file(REMOVE_RECURSE "${destination}" "${destination}.partial")
    # Renamed last, so an interrupted copy is never taken for a whole one.
    file(COPY ${files} DESTINATION "${destination}.partial")
    file(RENAME "${destination}.partial" "${destination}")
endfunction()

# Asks each conda client on PATH until one supplies the packages. Nothing of the environment is kept but `files`, so
# conda's C++ runtime never gets on a search path.
function(keepsake_fetch_from_conda destination packages version files)
    set(environment "${destination}.environment")
    list(TRANSFORM packages APPEND "=${version}")
    list(JOIN packages " and " wanted)
    list(GET files 0 first_file)
    foreach(client IN ITEMS micromamba mamba conda)
        unset(keepsake_conda_client)
        find_program(keepsake_conda_client ${client} NO_CACHE NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH PATHS ENV PATH)
        if(NOT keepsake_conda_client)
            continue()
        endif()
        message(STATUS "Keepsake: fetching ${wanted} from conda-forge with ${client}")
        file(REMOVE_RECURSE "${environment}")
        execute_process(
            COMMAND "${keepsake_conda_client}" create --yes --quiet --prefix "${environment}" --no-deps
                    --override-channels --channel conda-forge ${packages}
            TIMEOUT 300 RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
        if(status EQUAL 0 AND EXISTS "${environment}/${first_file}")
            keepsake_keep_files("${environment}" "${destination}" ${files})
            break()
        endif()
        message(STATUS "Keepsake: ${client} could not supply ${wanted} (${status})\n${log}")
    endforeach()
    file(REMOVE_RECURSE "${environment}")
endfunction()

function(keepsake_fetch_with_git destination name repository version files)
    message(STATUS "Keepsake: fetching ${name} ${version} with git; "
                   "without a network, install it and add its prefix to CMAKE_PREFIX_PATH")
    include(FetchContent)
    # A folder without a CMakeLists.txt keeps the library's own options and install rules out of the build.
    FetchContent_Declare(keepsake_${name}
        GIT_REPOSITORY "${repository}"
        GIT_TAG v${version}
        GIT_SHALLOW ON
        GIT_SUBMODULES ""
        SOURCE_SUBDIR none)
    FetchContent_MakeAvailable(keepsake_${name})
    keepsake_keep_files("${keepsake_${name}_SOURCE_DIR}" "${destination}" ${files})
endfunction()

# keepsake_fetch(<out_var> <name> <version>
#                [CONDA_PACKAGES <package>... CONDA_FILES <path>...] GIT_REPOSITORY <url> GIT_FILES <path>...)
# Sets `out_var` to a folder in KEEPSAKE_DOWNLOAD_DIR that holds the named files and folders of a library, side by side.
# Unless they are there already, they come from conda-forge, else from the tag v<version>. The first of each list must
# have the same name.
function(keepsake_fetch out_var name version)
    cmake_parse_arguments(PARSE_ARGV 3 arg "" GIT_REPOSITORY "CONDA_PACKAGES;CONDA_FILES;GIT_FILES")
    set(folder "${KEEPSAKE_DOWNLOAD_DIR}/${name}-${version}")
    list(GET arg_GIT_FILES 0 proof)
    cmake_path(GET proof FILENAME proof)

    file(MAKE_DIRECTORY "${KEEPSAKE_DOWNLOAD_DIR}")
    file(LOCK "${KEEPSAKE_DOWNLOAD_DIR}" DIRECTORY GUARD FUNCTION)
    if(NOT EXISTS "${folder}/${proof}" AND arg_CONDA_PACKAGES)
        keepsake_fetch_from_conda("${folder}" "${arg_CONDA_PACKAGES}" ${version} "${arg_CONDA_FILES}")
    endif()
    if(NOT EXISTS "${folder}/${proof}")
        keepsake_fetch_with_git("${folder}" ${name} "${arg_GIT_REPOSITORY}" ${version} "${arg_GIT_FILES}")
    endif()
    set(${out_var} "${folder}" PARENT_SCOPE)
endfunction()

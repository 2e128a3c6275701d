# Makes sure that EnTT::EnTT exists: the game's own target, else KEEPSAKE_ENTT_INCLUDE_DIR, else an installed package,
# else fetched headers. The target is global, so the game uses the same EnTT.
# Sets `headers_var` to the include folder if an install has to bring those headers along, or to "".
# Sets `versions_var` to the versions of an installed package that suit this build.
function(keepsake_provide_entt headers_var versions_var)
    set(${headers_var} "" PARENT_SCOPE)
    set(${versions_var} "3.13...<5" PARENT_SCOPE)
    if(NOT TARGET EnTT::EnTT AND NOT KEEPSAKE_ENTT_INCLUDE_DIR)
        find_package(EnTT 3.13...<5 CONFIG QUIET GLOBAL)
    endif()
    if(TARGET EnTT::EnTT)
        # EnTT changes its layout between minor versions.
        if(EnTT_VERSION MATCHES "^([0-9]+)\\.([0-9]+)")
            math(EXPR next "${CMAKE_MATCH_2} + 1")
            set(${versions_var} "${CMAKE_MATCH_0}...<${CMAKE_MATCH_1}.${next}" PARENT_SCOPE)
        endif()
        return()
    endif()

    set(include_dir "${KEEPSAKE_ENTT_INCLUDE_DIR}")
    if(NOT include_dir)
        keepsake_fetch(include_dir entt 3.16.0
            CONDA_PACKAGES entt CONDA_FILES include/entt
            GIT_REPOSITORY https://github.com/skypjack/entt.git GIT_FILES src/entt)
    elseif(NOT EXISTS "${include_dir}/entt/entity/registry.hpp")
        message(FATAL_ERROR "KEEPSAKE_ENTT_INCLUDE_DIR is ${include_dir}, which has no entt/entity/registry.hpp. "
            "Keepsake needs EnTT's separate headers, and not the single one.")
    endif()
    add_library(EnTT::EnTT INTERFACE IMPORTED GLOBAL)
    set_target_properties(EnTT::EnTT PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${include_dir}")
    set(${headers_var} "${include_dir}" PARENT_SCOPE)
endfunction()

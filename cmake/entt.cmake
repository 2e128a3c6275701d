set(keepsake_entt_version 3.16.0)
# EnTT changes its API between minor versions.
set(keepsake_entt_versions "3.16...<3.17")

# Makes sure that EnTT::EnTT exists: the game's own target, else an installed package, else fetched headers.
# The target is global, so the game uses the same EnTT.
# Sets `fetched_var` to the include folder of fetched headers, or to "".
function(keepsake_provide_entt fetched_var)
    set(${fetched_var} "" PARENT_SCOPE)
    if(NOT TARGET EnTT::EnTT)
        find_package(EnTT ${keepsake_entt_versions} CONFIG QUIET GLOBAL)
    endif()
    if(TARGET EnTT::EnTT)
        return()
    endif()

    keepsake_fetch(include_dir entt ${keepsake_entt_version}
        CONDA_PACKAGES entt CONDA_FILES include/entt
        GIT_REPOSITORY https://github.com/skypjack/entt.git GIT_FILES src/entt)
    add_library(EnTT::EnTT INTERFACE IMPORTED GLOBAL)
    set_target_properties(EnTT::EnTT PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${include_dir}")
    set(${fetched_var} "${include_dir}" PARENT_SCOPE)
endfunction()

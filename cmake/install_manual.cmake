# The command prints its own man page and completion, so they have every command that it has. A program for another
# system cannot be run for them.
if(CMAKE_CROSSCOMPILING OR WIN32)
    return()
endif()

set(manual_dir "${PROJECT_BINARY_DIR}/manual")
file(MAKE_DIRECTORY "${manual_dir}")
install(CODE "
    execute_process(COMMAND \"$<TARGET_FILE:keepsake_cli>\" help --man
        OUTPUT_FILE \"${manual_dir}/keepsake.1\" COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND \"$<TARGET_FILE:keepsake_cli>\" help --completion
        OUTPUT_FILE \"${manual_dir}/keepsake.bash\" COMMAND_ERROR_IS_FATAL ANY)")
install(FILES "${manual_dir}/keepsake.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES "${manual_dir}/keepsake.bash"
    DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME keepsake)

# Fails if ARCHIVE has a symbol that a game's own Boost could have too.
execute_process(COMMAND "${NM}" -g "${ARCHIVE}" OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
if(NOT symbols MATCHES "WebSocketServer")
    message(FATAL_ERROR "${NM} does not list the symbols of ${ARCHIVE}")
endif()

# A few of Asio's helpers lie outside its namespace. They are safe if one of our types is in their signature, or if
# they are empty objects, as each static_instance is.
string(REGEX MATCHALL "[^ \n]*boost[^ \n]*" shared "${symbols}")
list(FILTER shared EXCLUDE REGEX "keepsake|static_instance")
if(shared)
    list(LENGTH shared count)
    list(SUBLIST shared 0 10 first)
    list(JOIN first "\n" first)
    message(FATAL_ERROR "${count} symbols would clash with a game's Boost, such as:\n${first}")
endif()

file(GLOB sources CONFIGURE_DEPENDS "*.cpp")
keepsake_add_part(websocket ${sources})
# Beast is only headers, so whoever links this needs no Boost.
target_include_directories(keepsake_websocket SYSTEM PRIVATE "${KEEPSAKE_BOOST_INCLUDE_DIR}")
# private_boost.hpp renames `boost` by a macro, which also changes the include paths that Boost makes by macros.
set(alias "${CMAKE_CURRENT_BINARY_DIR}/alias")
file(REMOVE_RECURSE "${alias}")
file(MAKE_DIRECTORY "${alias}")
file(CREATE_LINK "${KEEPSAKE_BOOST_INCLUDE_DIR}/boost" "${alias}/keepsake_boost" SYMBOLIC RESULT link_error)
if(link_error)
    # Windows lets few users make links. These are the folders that such paths lead to.
    foreach(folder IN ITEMS config mpl preprocessor utility)
        file(COPY "${KEEPSAKE_BOOST_INCLUDE_DIR}/boost/${folder}" DESTINATION "${alias}/keepsake_boost")
    endforeach()
endif()
target_include_directories(keepsake_websocket SYSTEM PRIVATE "${alias}")
target_link_libraries(keepsake_websocket PRIVATE Threads::Threads "$<$<PLATFORM_ID:Windows>:ws2_32;mswsock>")
if(OpenSSL_FOUND)
    target_link_libraries(keepsake_websocket PRIVATE OpenSSL::SSL)
    target_compile_definitions(keepsake_websocket PRIVATE KEEPSAKE_HAS_OPENSSL)
else()
    message(STATUS "Keepsake: keepsake::websocket will refuse wss://, because OpenSSL 3 was not found")
endif()
# Beast takes most of the time to compile, and its work is small beside the system calls.
set_source_files_properties(network.cpp PROPERTIES COMPILE_OPTIONS
    "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-fexceptions;$<IF:$<CONFIG:Debug>,-O0,-O1>>")
# GCC takes a moved Asio socket for one that may not be initialised.
set_property(SOURCE network.cpp APPEND PROPERTY COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>")

file(GLOB sources CONFIGURE_DEPENDS "*.cpp")
keepsake_add_part(inspector ${sources})
keepsake_compile_together(keepsake_inspector inspector ${sources})
target_link_libraries(keepsake_inspector PUBLIC keepsake::imgui
    PRIVATE "$<BUILD_INTERFACE:keepsake::fast_float>" "$<BUILD_INTERFACE:keepsake::utfcpp>")

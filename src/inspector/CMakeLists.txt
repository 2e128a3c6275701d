file(GLOB sources CONFIGURE_DEPENDS "*.cpp")
keepsake_add_part(inspector ${sources})
keepsake_compile_together(keepsake_inspector inspector ${sources})
target_link_libraries(keepsake_inspector PUBLIC keepsake::imgui
    PRIVATE "$<BUILD_INTERFACE:keepsake::fast_float>" "$<BUILD_INTERFACE:keepsake::utfcpp>")

# The game may yet define a Dear ImGui of its own, after the system's was taken.
if(NOT PROJECT_IS_TOP_LEVEL)
    keepsake_imgui_versions(imgui_version keepsake::imgui)
    keepsake_check_imgui_users_later("${imgui_version}")
endif()

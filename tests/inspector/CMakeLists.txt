if(NOT TARGET keepsake::inspector)
    return()
endif()

keepsake_add_test(keepsake_inspector_tests screen.cpp)
target_link_libraries(keepsake_inspector_tests PRIVATE keepsake::inspector)
# So that a test can pose as another release of ImGui.
target_link_options(keepsake_inspector_tests PRIVATE "$<$<PLATFORM_ID:Linux>:LINKER:--wrap=_ZN5ImGui10GetVersionEv>")

# Not a test: it measures.
add_executable(keepsake_inspector_frame_times EXCLUDE_FROM_ALL frame_times.cpp screen.cpp)
keepsake_own_target(keepsake_inspector_frame_times)
target_include_directories(keepsake_inspector_frame_times PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(keepsake_inspector_frame_times PRIVATE keepsake::inspector GTest::gtest)

set(sources game.cpp picture.cpp edits.cpp run.cpp)
add_library(keepsake_model_game STATIC ${sources})
keepsake_compile_together(keepsake_model_game model ${sources})
keepsake_test_settings(keepsake_model_game)
# The oracle takes most of the time of a long run.
target_compile_options(keepsake_model_game PRIVATE "$<$<CONFIG:Release>:-O1>")
target_include_directories(keepsake_model_game PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(keepsake_model_game PUBLIC keepsake::keepsake)

add_executable(keepsake_model main.cpp)
keepsake_test_settings(keepsake_model)
target_link_libraries(keepsake_model PRIVATE keepsake_model_game)
add_test(NAME Model.SomeSeedsPass COMMAND keepsake_model 1 40)

keepsake_add_test(keepsake_model_tests failing_new.cpp)
target_link_libraries(keepsake_model_tests PRIVATE keepsake_model_game)

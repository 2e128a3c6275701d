find_package(benchmark CONFIG REQUIRED)
find_package(cereal CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS "*.cpp" "interest/*.cpp" "worlds/*.cpp")
file(GLOB games CONFIGURE_DEPENDS "games/*.cpp")
add_executable(keepsake_bench ${sources} ${games})
keepsake_compile_together(keepsake_bench games ${games})
keepsake_own_target(keepsake_bench)
target_link_libraries(keepsake_bench PRIVATE keepsake::sqlite benchmark::benchmark cereal::cereal simdjson::simdjson)
# A debug build only shows that it compiles and links.
target_compile_options(keepsake_bench PRIVATE "$<$<AND:$<CONFIG:Debug>,$<CXX_COMPILER_ID:GNU,Clang>>:-O0;-fno-sanitize=all>")
# So it may compile sources together. In a build that is timed, one contender must not change what is inlined in another.
if(CMAKE_BUILD_TYPE STREQUAL "Debug")
    file(GLOB cases CONFIGURE_DEPENDS "*_cases.cpp" "worlds/*_cases.cpp")
    keepsake_compile_together(keepsake_bench cases ${cases} keepsake_contenders.cpp world.cpp)
    keepsake_compile_together(keepsake_bench cereal
        cereal_contenders.cpp worlds/many_types.cpp worlds/padded.cpp worlds/strings.cpp worlds/trees.cpp)
    file(GLOB interest CONFIGURE_DEPENDS "interest/*.cpp")
    keepsake_compile_together(keepsake_bench interest ${interest})
    keepsake_compile_together(keepsake_bench report cases.cpp main.cpp recorder.cpp targets.cpp)
endif()
# Clang 19 refuses an unused template in RapidJSON 1.1.0, which Debian's cereal uses.
set(for_cereal "$<$<CXX_COMPILER_ID:Clang>:-fdelayed-template-parsing;-Wno-delayed-template-parsing-in-cxx20>")
target_compile_options(keepsake_bench PRIVATE "${for_cereal}")
# 200 of EnTT's pools take minutes to optimise fully. Only Keepsake's side of the comparison is in this file.
set_source_files_properties(worlds/many_types_schema.cpp PROPERTIES COMPILE_OPTIONS
    "$<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang>>:-O1>")

# scripts/bench-compile compiles these by itself. The target puts them in compile_commands.json for clang-tidy.
add_library(keepsake_compile_time_sources OBJECT EXCLUDE_FROM_ALL
    compile_time/with_cereal.cpp compile_time/with_keepsake.cpp compile_time/with_reflect.cpp)
keepsake_own_target(keepsake_compile_time_sources)
target_compile_options(keepsake_compile_time_sources PRIVATE "${for_cereal}")
target_link_libraries(keepsake_compile_time_sources PRIVATE keepsake::keepsake cereal::cereal)
file(GENERATE OUTPUT entt_include_dirs.txt
    CONTENT "-I$<JOIN:$<TARGET_PROPERTY:EnTT::EnTT,INTERFACE_INCLUDE_DIRECTORIES>, -I>")

# For the sources that are compiled together, which lie in the build folder.
configure_file(.clang-tidy .clang-tidy COPYONLY)

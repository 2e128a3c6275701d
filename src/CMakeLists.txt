# The floors of docs/architecture.md, lowest first.
foreach(floor IN ITEMS base layout snapshot migrate delta merge format schema scene clone prefab level operations
        history store world net)
    keepsake_find_sources(sources GLOB_RECURSE "${floor}/*.cpp")
    target_sources(keepsake PRIVATE ${sources})
    keepsake_compile_together(keepsake ${floor} ${sources})
endforeach()

if(WIN32)
    target_link_libraries(keepsake PRIVATE advapi32 ole32 shell32 uuid)
endif()

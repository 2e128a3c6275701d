set(check "${CMAKE_CURRENT_SOURCE_DIR}/check.cmake")
add_test(NAME Floors.IncludesPointDown COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" -P "${check}")

# The check must be able to fail, in each of its ways.
foreach(fault IN ITEMS upward sideways unlisted program public indirect internals)
    add_test(NAME Floors.Notices/${fault}
        COMMAND "${CMAKE_COMMAND}" "-DROOT=${CMAKE_CURRENT_BINARY_DIR}/${fault}" -P "${check}")
    set_tests_properties(Floors.Notices/${fault} PROPERTIES PASS_REGULAR_EXPRESSION "wrong.hpp must not include")
endforeach()
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/upward/src/schema/wrong.hpp" "#include \"scene/capture.hpp\"\n")
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/sideways/src/net/wrong.hpp" "#include \"store/damage.hpp\"\n")
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/unlisted/src/attic/wrong.hpp" "#include \"base/text.hpp\"\n")
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/program/tools/cli/wrong.hpp" "#include \"base/text.hpp\"\n")
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/public/include/keepsake/wrong.hpp" "#include <zstd.h>\n")
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/indirect/src/delta/wrong.hpp" "#include <keepsake/typed.hpp>\n")
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/indirect/include/keepsake/typed.hpp" "#include <entt/entity/fwd.hpp>\n")
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/internals/src/level/wrong.hpp" "pool.free_list(0)\n")

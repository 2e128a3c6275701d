# Compiles the fetched sources in `zstd_dir`. zstd's own CMake files would add options and targets to a game's build.
enable_language(C)

file(GLOB sources "${zstd_dir}/common/*.c" "${zstd_dir}/compress/*.c" "${zstd_dir}/decompress/*.c")
add_library(keepsake_zstd STATIC ${sources})
set_target_properties(keepsake_zstd PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
target_compile_definitions(keepsake_zstd PRIVATE ZSTD_DISABLE_ASM)

#pragma once

/// @file
/// Whole files in and out, with a bound on reads and atomic writes.

#include <keepsake/bytes.hpp>
#include <keepsake/limits.hpp>
#include <keepsake/result.hpp>

#include <filesystem>

namespace keepsake {

/// Reads a whole file, or a pipe to its end.
Result<Bytes> read_file(const std::filesystem::path& path, const Limits& limits = {});

/// Writes a temporary file beside `path`, syncs it and renames it into place, so that `path` is always wholly old or
/// wholly new. An existing file keeps its permissions, and a symbolic link keeps pointing at it.
Result<void> write_file(const std::filesystem::path& path, ByteView bytes);

} // namespace keepsake

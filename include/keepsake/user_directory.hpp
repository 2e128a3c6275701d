#pragma once

/// @file
/// The platform's folder for a player's saves.

#include <keepsake/result.hpp>

#include <filesystem>
#include <string_view>

namespace keepsake {

/// Where this platform's games keep a player's saves: `<studio>/<game>` under `$XDG_DATA_HOME` or `~/.local/share`,
/// `~/Library/Application Support`, or `%APPDATA%`. The studio may be empty. It creates nothing.
Result<std::filesystem::path> user_directory(std::string_view studio, std::string_view game);

} // namespace keepsake

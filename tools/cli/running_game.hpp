#pragma once

#include "attachment.hpp"
#include "console.hpp"

#include <chrono>
#include <memory>
#include <string>

// A ws:// address where the command line has a file.

namespace cli {

[[nodiscard]] inline bool is_game(const std::string& file) {
    return tools::is_game_address(file);
}

/// How long a game may be silent from now on.
void set_patience(std::chrono::seconds patience);

/// Returns once the world has arrived.
ks::Result<std::unique_ptr<tools::Attachment>> attach_to(const std::string& address, bool edits);

/// What the game shares at this moment, as a packed save.
ks::Result<ks::Bytes> read_world(const std::string& address);
/// It fails if the game does not describe them.
ks::Result<ks::SchemaFile> read_types(const std::string& address);

} // namespace cli

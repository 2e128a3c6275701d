#pragma once

#include "attachment.hpp"

#include <keepsake/text.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace editor {

/// What to open. Any of it may be empty.
struct Sources {
    /// A file, or a running game's address.
    std::filesystem::path world = {};
    std::filesystem::path schema = {};
    /// Files and folders.
    std::vector<std::filesystem::path> prefabs = {};

    [[nodiscard]] bool is_game() const { return tools::is_game_address(world.string()); }
    /// The same schema and prefabs, for another world.
    [[nodiscard]] Sources with(std::filesystem::path other) const { return {std::move(other), schema, prefabs}; }
};

/// For titles and messages.
inline std::string shown_name(const std::filesystem::path& path) {
    const std::filesystem::path last = path.has_filename() ? path.filename() : path.parent_path().filename();
    return keepsake::printable(tools::is_game_address(path.string()) ? tools::shown_address(path.string())
                                                                     : last.string());
}

} // namespace editor

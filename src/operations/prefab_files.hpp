#pragma once

#include <keepsake/game_files.hpp>
#include <keepsake/prefabs.hpp>

#include <mutex>

namespace keepsake::detail {

/// The library's own types, and none of a game's.
[[nodiscard]] const Schema& built_in_schema();

/// What a PrefabFiles holds: the prefabs without the game's components.
struct PrefabOutlines {
    Prefabs prefabs{built_in_schema()};
    /// A library and its scenes are for one thread at a time.
    mutable std::mutex in_use;

    [[nodiscard]] static const PrefabOutlines& of(const PrefabFiles& files) noexcept { return *files.outlines_; }
};

} // namespace keepsake::detail

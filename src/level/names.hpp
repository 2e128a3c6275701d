#pragma once

#include "base/checksum.hpp"
#include "scene/entt_adapter.hpp"

#include <string_view>

namespace keepsake::detail {

/// What an entity of the level goes by in any scene that has built it: a hash of its key, or for a part of a Placed
/// instance, of the root's name and its path. Entities that share a key share their names.
using LevelName = std::uint64_t;

[[nodiscard]] inline LevelName name_of_key(std::string_view key) noexcept {
    return checksum(key);
}

[[nodiscard]] inline LevelName name_of_part(LevelName root, std::string_view path) noexcept {
    const std::array words{root, checksum(path)};
    return checksum({words.data(), sizeof words});
}

struct LevelEntity {
    LevelName name = 0;
    entt::entity handle = entt::null;
};

} // namespace keepsake::detail

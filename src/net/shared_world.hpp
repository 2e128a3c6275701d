#pragma once

#include "delta/delta_data.hpp"
#include "scene/scene_state.hpp"

#include <span>
#include <string>

namespace keepsake::detail {

/// The part of a scene that goes over the wire.
struct Share {
    /// Transient entities are left out whatever it says. Empty for all.
    std::function<bool(entt::entity)> has_entity = {};
    std::span<const std::string> without_types = {};
    std::span<const std::string> without_data = {};
};

/// Overwrites the snapshot, reusing its memory. Its references may dangle. With `borrows`, it is only for comparing,
/// before the game runs on. Metadata is about saves, and is left out.
Result<void> capture_share(const SceneState& state, const Share& share, const Limits& limits, bool borrows,
                           SnapshotData& world);

/// Of the entities, their properties, the scene data and these types.
[[nodiscard]] std::uint64_t checksum_of(SnapshotData world, std::span<const std::string> types);

} // namespace keepsake::detail

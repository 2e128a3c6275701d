#pragma once

#include "level/level.hpp"
#include "operations/delta_streams.hpp"
#include "scene/id_table.hpp"
#include "scene/systems.hpp"
#include "scene/unknown_data.hpp"
#include "schema/compiled_schema.hpp"

#include <keepsake/scene.hpp>

#include <unordered_map>

namespace keepsake::detail {

struct PrefabLibrary;

struct SceneState {
    /// Owns a registry if it is given none.
    SceneState(const Scene& owner, const Schema& types, entt::registry* adopted)
        : scene{owner}, described{types}, schema{CompiledSchema::of(types)},
          owned_registry{adopted == nullptr ? std::make_unique<entt::registry>() : nullptr},
          registry{adopted == nullptr ? *owned_registry : *adopted} {}

    [[nodiscard]] static SceneState& of(const Scene& scene) noexcept { return *scene.state_; }

    /// The entities that are Transient, by that component or by one that the schema says so of.
    [[nodiscard]] entt::sparse_set transients() const;
    /// Null if the game has not used the type yet.
    [[nodiscard]] entt::sparse_set* pool_of(const StoredType& type) const {
        return type.description->pool != nullptr ? registry.storage(type.description->pool_id) : nullptr;
    }
    /// In the registry's order.
    [[nodiscard]] std::span<const entt::entity> alive() const {
        const auto& entities = registry.storage<entt::entity>();
        return {entities.data(), entities.free_list()};
    }

    const Scene& scene;
    const Schema& described;
    const CompiledSchema& schema;
    std::unique_ptr<entt::registry> owned_registry;
    entt::registry& registry;

    std::string name;
    Value data = Value::Object{};
    Value metadata = Value::Object{};
    /// From the top level of a document.
    Value unknown_keys;
    IdTable ids;
    std::shared_ptr<const Lineage> lineage = std::make_shared<Lineage>();
    UnknownData unknown{registry};
    LevelLosses losses{registry};
    std::shared_ptr<const PrefabLibrary> prefabs;
    /// False for validate(), which has no library.
    bool reports_missing_prefabs = true;
    DeltaStreams streams;
    /// The entities that the last load or restore, and deltas since, have brought.
    IdColumn arrived;
    /// Memory that each restore reuses.
    SnapshotData scratch;
    Systems systems;
    Executor executor;

    /// Only a hint, checked at each use: the game changes guids without telling us.
    std::unordered_map<Guid, entt::entity> guid_hints;
    std::size_t guid_misses = 0;
    /// Set while listeners and hooks run.
    bool committing = false;
};

/// Gives a guid to each of the entities that is alive and has none.
void assign_guids(const SceneState& state, std::span<const entt::entity> entities);

} // namespace keepsake::detail

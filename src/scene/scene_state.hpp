#pragma once

#include "scene/id_table.hpp"
#include "scene/short_form.hpp"
#include "scene/unknown_data.hpp"
#include "scene/write_progress.hpp"
#include "schema/compiled_schema.hpp"
#include "schema/shared_objects.hpp"

#include <keepsake/scene.hpp>

#include <memory>
#include <vector>

// A scene is the game's registry, with the ids, values and unknown data that go with it. `capture/` turns its pools
// into tables, and `commit/` turns tables into pools; every operation goes through those two. Features keep their own
// state in feature(), so this folder knows none of them.

namespace keepsake::detail {

class ComponentCloner;

/// What a world has beside its entities and resources.
struct SceneValues {
    std::string name;
    Value data = Value::Object{};
    Value metadata = Value::Object{};
    /// From the top level of a document.
    Value unknown_keys;
};

struct SceneState {
private:
    // First, so that all the rest goes before it.
    std::unique_ptr<entt::registry> owned_registry_;
    entt::registry& registry_;

public:
    /// Owns a registry if it is given none.
    SceneState(const Scene& owner, const Schema& types, entt::registry* adopted)
        : owned_registry_{adopted == nullptr ? std::make_unique<entt::registry>() : nullptr},
          registry_{adopted == nullptr ? *owned_registry_ : *adopted}, scene{owner}, described{types},
          schema{CompiledSchema::of(types)} {
        shared.scenes.own = shared.scenes.home = const_cast<Scene*>(&owner);
    }

    [[nodiscard]] static SceneState& of(const Scene& scene) noexcept { return *scene.state_; }

    [[nodiscard]] entt::registry& registry() noexcept { return registry_; }
    [[nodiscard]] const entt::registry& registry() const noexcept { return registry_; }
    /// Null if the game has not used the type yet.
    [[nodiscard]] entt::sparse_set* pool_of(const StoredType& type) {
        return type.description->pool != nullptr ? registry_.storage(type.description->pool_id) : nullptr;
    }
    [[nodiscard]] const entt::sparse_set* pool_of(const StoredType& type) const {
        return type.description->pool != nullptr ? registry().storage(type.description->pool_id) : nullptr;
    }
    /// Null if the registry has none.
    [[nodiscard]] void* resource_of(const StoredType& type) {
        return type.description->resource->find(registry_, type.description->pool_id);
    }
    [[nodiscard]] const void* resource_of(const StoredType& type) const {
        return type.description->resource->find(registry_, type.description->pool_id);
    }
    /// In the registry's order.
    [[nodiscard]] Handles alive() const noexcept { return EntityPool{registry_}.alive(); }
    /// The entities that are Transient, by that component or by one that the schema says so of.
    [[nodiscard]] entt::sparse_set transients() const;

    /// A feature's own state, made at its first use, from this one if it takes that.
    template <class Feature>
    [[nodiscard]] Feature& feature() {
        if (const Feature* present = find_feature<Feature>()) {
            return const_cast<Feature&>(*present);
        }
        std::shared_ptr<Feature> made;
        if constexpr (std::is_default_constructible_v<Feature>) {
            made = std::make_shared<Feature>();
        } else {
            made = std::make_shared<Feature>(*this);
        }
        features_.emplace_back(entt::type_hash<Feature>::value(), made);
        return *made;
    }
    /// Null before its first use.
    template <class Feature>
    [[nodiscard]] const Feature* find_feature() const noexcept {
        for (const auto& [key, present] : features_) {
            if (key == entt::type_hash<Feature>::value()) {
                return static_cast<const Feature*>(present.get());
            }
        }
        return nullptr;
    }

    const Scene& scene;
    const Schema& described;
    const CompiledSchema& schema;

    SceneValues values;
    IdTable ids;
    std::shared_ptr<const Lineage> lineage = std::make_shared<Lineage>();
    UnknownData unknown{registry_};
    /// An object gets its key when it is first written as a row, which changes nothing that the game can see.
    mutable SharedKeys shared;
    /// A feature's; null if no pool has one.
    ShortForm* short_form = nullptr;
    /// A feature's, for each capture; it may be empty.
    std::function<SharedRecordPtr()> shared_record;
    /// A feature's say in the copies that a clone is about to write into this scene. They may come from another.
    std::function<void(ComponentCloner& copies, bool crosses_scenes)> prepare_copies;
    Executor executor;
    /// Set while listeners and hooks run.
    bool committing = false;
    WriteProgress writes;

private:
    /// By the hash of the type, which is the same in every module of a game.
    std::vector<std::pair<entt::id_type, std::shared_ptr<void>>> features_;
};

/// For a scene that the library keeps objects in: see ConverterScenes.
inline void set_home(const Scene& scene, Scene* home) noexcept {
    SceneState::of(scene).shared.scenes.home = home;
}

/// Gives a guid to each of the entities that is alive and has none.
void assign_guids(SceneState& state, Handles entities);

} // namespace keepsake::detail

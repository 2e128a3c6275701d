#pragma once

/// @file
/// A world: its entities and systems, and the ways to save, load and change it as a whole.

#include <keepsake/apply.hpp>
#include <keepsake/bytes.hpp>
#include <keepsake/entity.hpp>
#include <keepsake/executor.hpp>
#include <keepsake/load.hpp>
#include <keepsake/properties.hpp>
#include <keepsake/query.hpp>
#include <keepsake/result.hpp>
#include <keepsake/save.hpp>
#include <keepsake/schema.hpp>
#include <keepsake/snapshot.hpp>
#include <keepsake/value.hpp>

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace keepsake {
namespace detail {
struct SceneState;
} // namespace detail

/// When a system runs.
struct SystemOptions {
    /// Lower runs first; equal orders run as they were added.
    int order = 0;
    /// A disabled one is passed over until set_system_enabled().
    bool enabled = true;
};

/// A world on an EnTT registry. The game may go on using the registry directly: every entity in it belongs to the
/// world unless it is Transient.
///
/// One thread at a time may use a scene, const functions included. Listeners and hooks must not save, load or restore.
class Scene : private detail::SceneCore {
public:
    /// `dt` is what update() was given.
    using System = std::function<void(Scene& scene, float dt)>;

    /// Owns a registry. The schema must outlive the scene.
    explicit Scene(const Schema& schema, detail::EnttBuild /*link check*/ = {});
    /// Works on the game's registry, which must outlive the scene and have no other scene meanwhile.
    /// Ids, scene data and what loads carried belong to the scene, so keep one scene rather than making one for each
    /// call.
    Scene(const Schema& schema, entt::registry& registry, detail::EnttBuild /*link check*/ = {});
    /// A temporary schema would be gone at once.
    Scene(const Schema&&) = delete;
    /// Likewise.
    Scene(const Schema&&, entt::registry&) = delete;
    Scene(const Scene&) = delete;
    Scene& operator=(const Scene&) = delete;
    ~Scene();

    /// For the game to use directly, with its views, groups and listeners.
    [[nodiscard]] entt::registry& registry() noexcept { return *entt_registry; }
    /// The same, to read.
    [[nodiscard]] const entt::registry& registry() const noexcept { return *entt_registry; }

    /// The one that it was made with.
    [[nodiscard]] const Schema& schema() const noexcept;

    /// Empty unless set. It is saved, and tells a load whether a save belongs to this level.
    [[nodiscard]] const std::string& name() const noexcept;
    /// Any UTF-8.
    void set_name(std::string_view name);
    /// State that belongs to no entity: an object, saved with the world.
    [[nodiscard]] Value& data() noexcept;
    /// The same, to read.
    [[nodiscard]] const Value& data() const noexcept;
    /// Facts about the save: an object that inspect() returns without loading the world.
    [[nodiscard]] Value& metadata() noexcept;
    /// The same, to read.
    [[nodiscard]] const Value& metadata() const noexcept;

    /// The described resources that the registry holds, sorted. Those that the schema lacks are in data().
    [[nodiscard]] std::vector<std::string> resources() const;
    /// As Entity::version. A member of data() that no load gave a version is at 1.
    [[nodiscard]] std::uint32_t resource_version(std::string_view name) const;
    /// As Entity::read.
    Result<Value> read_resource(std::string_view name) const;
    /// As Entity::write. The schema must have the resource.
    Result<EditReport> write_resource(std::string_view name, const Value& fields, const EditOptions& options = {});
    /// False if there was none.
    bool remove_resource(std::string_view name);

    /// A new root. It aborts if every handle is in use.
    Entity create(std::string_view name = {});
    /// The library for spawn(), and for loads to respawn from. It must have this scene's schema. The scene shares it,
    /// so it sees later changes.
    void use_prefabs(const Prefabs& prefabs);
    /// A new instance, as a root. ErrorCode::not_found if there is no such prefab.
    Result<Entity> spawn(std::string_view prefab);
    /// `count` new instances, as roots. Far faster than one by one. On failure none is left.
    Result<std::vector<Entity>> spawn_many(std::string_view prefab, std::size_t count);
    /// Brings the live instances up to the library's prefabs, as a load would but in place. Overrides stay. It is
    /// applied as one delta, so a History can undo it. On failure the scene is unchanged.
    Result<ApplyReport> refresh_prefabs();
    /// The handle may be null or dead.
    [[nodiscard]] Entity entity(entt::entity handle) const noexcept {
        return handle == entt::null ? Entity{} : Entity{this, handle};
    }
    /// Null if there is none. Of several with one name, the one with the lowest id; that search takes linear time.
    [[nodiscard]] Entity find(std::string_view name) const;
    /// Null if none is alive. It takes constant time.
    [[nodiscard]] Entity find(Id id) const;
    /// Null if there is none, which takes linear time to find out.
    [[nodiscard]] Entity find(const Guid& guid) const;
    /// Transient entities included.
    [[nodiscard]] std::size_t entity_count() const noexcept;
    /// The entities without a parent, by id.
    [[nodiscard]] std::vector<Entity> roots() const;

    /// `for (auto [entity, position] : scene.with<Position>())`
    template <class... Components>
    [[nodiscard]] Query<Components...> with() {
        return Query<Components...>{this};
    }
    /// The same, to read.
    template <class... Components>
    [[nodiscard]] Query<const Components...> with() const {
        return Query<const Components...>{this};
    }
    /// `scene.each<Position, Velocity>([](Entity, Position&, Velocity&) {})`; see Query.
    template <class... Components, class Visit>
    void each(Visit&& visit) {
        with<Components...>().each(std::forward<Visit>(visit));
    }
    /// The same, to read.
    template <class... Components, class Visit>
    void each(Visit&& visit) const {
        with<Components...>().each(std::forward<Visit>(visit));
    }

    /// Names are unique. A system added during update() first runs in the next one.
    void add_system(std::string_view name, System system, const SystemOptions& options = {});
    /// False if there is no such system. It takes effect at once.
    bool remove_system(std::string_view name);
    /// False if there is no such system. It takes effect at once.
    bool set_system_enabled(std::string_view name, bool enabled);
    /// Runs the enabled systems in order.
    void update(float dt);

    /// Lets saves, loads, restores and comparisons of a large world share out their work. Results are the same with any
    /// executor. A scene starts with none, and an empty one turns it off again.
    void set_executor(Executor executor);

    /// What the world holds now that no save would, though the schema does not say so: pools that are neither described
    /// nor runtime, members of aggregates that are neither listed nor unsaved, and described types in a pool or in the
    /// context where a save does not look. Each is an ErrorCode::not_saved. For a test, on a world that has been
    /// played.
    [[nodiscard]] std::vector<Warning> audit() const;

    /// Replaces the content of `out` with a save. On failure `out` is empty.
    Result<SaveReport> save(Bytes& out, const SaveOptions& options = {}) const;
    /// Saves atomically: even after a failure, the file is wholly old or wholly new.
    Result<SaveReport> save_file(const std::filesystem::path& path, const SaveOptions& options = {}) const;

    /// Replaces or extends the world with a save in any format. On failure the scene is unchanged.
    Result<LoadReport> load(ByteView bytes, const LoadOptions& options = {});
    /// The same from a file, which messages name.
    Result<LoadReport> load_file(const std::filesystem::path& path, const LoadOptions& options = {});

    /// Keeps a copy of the Placed entities as they are now, in place of any earlier one. A load, undo or rewind that
    /// brings a destroyed one back then gives it its unsaved components and members too. Call it once the level is
    /// built. On failure the earlier copy stays.
    Result<void> keep_level();

    /// An image of the world as it is now.
    Result<Snapshot> capture(const CaptureOptions& options = {}) const;
    /// The same, reusing the snapshot's memory unless a copy of it shares that. On failure the snapshot is empty.
    Result<void> capture_into(Snapshot& snapshot, const CaptureOptions& options = {}) const;
    /// Puts the world back as it was: handles, iteration order and later create() results too. Entities that are in
    /// both keep their unsaved members and components. On failure the scene is unchanged.
    Result<RestoreReport> restore(const Snapshot& snapshot, const RestoreOptions& options = {});

    /// Patches the world in place: unsaved members stay, and EnTT's signals fire. A delta that does not start from this
    /// state gives ErrorCode::wrong_base. On failure the scene is unchanged.
    Result<ApplyReport> apply(const Delta& delta, const ApplyOptions& options = {});
    /// The same from bytes in any format.
    Result<ApplyReport> apply(ByteView delta, const ApplyOptions& options = {});

    /// Whether an exception has ended a load, restore or delta in the middle of its changes. Each save then warns,
    /// until a `replace` load or a restore succeeds, or the game accepts the world as it is.
    [[nodiscard]] bool is_half_written() const noexcept;
    /// Ends those warnings, and changes nothing else.
    void accept_half_written() noexcept;

private:
    friend class Entity;
    friend struct detail::SceneState;
    std::unique_ptr<detail::SceneState> state_;
};

/// Reads the engine's hierarchy once, for many calls of children(), clone() or destroy(). Without it, each of those
/// looks at every entity if Schema::hierarchy names no list of children. Meanwhile only Keepsake's calls may change the
/// hierarchy. It does nothing for other schemas.
class HierarchyHold {
public:
    /// The scene must outlive it.
    explicit HierarchyHold(const Scene& scene);
    HierarchyHold(const HierarchyHold&) = delete;
    HierarchyHold& operator=(const HierarchyHold&) = delete;
    ~HierarchyHold();

private:
    const Scene& scene_;
};

} // namespace keepsake

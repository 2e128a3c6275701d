#pragma once

/// @file
/// One entity of a scene: its components, properties and place in the hierarchy.

#include <keepsake/detail/fatal.hpp>
#include <keepsake/fwd.hpp>
#include <keepsake/guid.hpp>
#include <keepsake/id.hpp>
#include <keepsake/result.hpp>

#include <entt/entity/registry.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace keepsake {

namespace detail {

/// The part of a Scene that Entity's inline functions need.
struct SceneCore {
    entt::registry* entt_registry = nullptr;
};

} // namespace detail

/// An entt::entity together with its scene: cheap to copy, and const in the way a pointer is.
/// It must not outlive the scene. Only bool, ==, handle, id, has, try_get and destroy accept a null or dead entity.
class Entity {
public:
    Entity() noexcept = default;

    /// Whether the entity is alive.
    explicit operator bool() const noexcept { return core_ != nullptr && core_->entt_registry->valid(handle_); }
    friend bool operator==(const Entity&, const Entity&) noexcept = default;

    /// For the registry. A load keeps it only if it is exact.
    [[nodiscard]] entt::entity handle() const noexcept { return handle_; }
    /// `no_id` for a null entity.
    [[nodiscard]] Id id() const;
    /// The entity may be dead, but not null.
    [[nodiscard]] Scene& scene() const;

    /// Adds a component, or replaces the one that is there, and returns it unless T is empty.
    template <class T, class... Args>
    decltype(auto) add(Args&&... args) const {
        entt::registry& registry = live_registry();
        if constexpr (entt::component_traits<T>::page_size == 0) {
            registry.emplace_or_replace<T>(handle_);
        } else {
            // Not emplace_or_replace: it needs braces to fit the arguments, and crashes GCC 12 on some aggregates.
            auto& pool = registry.storage<T>();
            if (!pool.contains(handle_)) {
                return pool.emplace(handle_, std::forward<Args>(args)...);
            }
            if constexpr (std::is_aggregate_v<T>) {
                // Members that get no argument keep their defaults, as the caller means them to.
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#endif
                pool.get(handle_) = T{std::forward<Args>(args)...};
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif
            } else {
                pool.get(handle_) = T(std::forward<Args>(args)...);
            }
            return pool.patch(handle_);
        }
    }
    /// The entity must have a T.
    template <class T>
    [[nodiscard]] T& get() const {
        T* component = try_get<T>();
        if (component == nullptr) [[unlikely]] {
            detail::fatal("get() of a component that the entity does not have", entt::type_name<T>::value());
        }
        return *component;
    }
    /// Null if it has none.
    template <class T>
    [[nodiscard]] T* try_get() const {
        return core_ != nullptr ? core_->entt_registry->try_get<T>(handle_) : nullptr;
    }
    /// Whether it has all of them.
    template <class... T>
    [[nodiscard]] bool has() const {
        return core_ != nullptr && core_->entt_registry->all_of<T...>(handle_);
    }
    /// False if there was none.
    template <class T>
    bool remove() const {
        return live_registry().remove<T>(handle_) != 0;
    }

    // By name and as Values, for tools, consoles and scripts. These also reach what a load carried.

    /// The types of its components that a save would hold, sorted.
    [[nodiscard]] std::vector<std::string> components() const;
    /// By the name in files, or a former one.
    [[nodiscard]] bool has(std::string_view type) const;
    /// The schema's version of the type, or the one that an unknown component came with. 0 if it has none.
    [[nodiscard]] std::uint32_t version(std::string_view type) const;
    /// The component's fields as a document holds them. ErrorCode::not_found if there is no such component.
    Result<Value> read(std::string_view type) const;
    /// Adds the component, or sets all its saved fields in place; one that `fields` lacks gets its default. They are
    /// checked as by a load, and EnTT's signals fire. On failure nothing has changed.
    Result<EditReport> write(std::string_view type, const Value& fields) const;
    /// The same with options.
    Result<EditReport> write(std::string_view type, const Value& fields, const EditOptions& options) const;
    /// False if there was none.
    bool remove(std::string_view type) const;

    /// Destroys the entity and all below it, children first.
    void destroy() const;

    /// Copies the entity, all below it and all their components. References to what is copied follow the copy, and
    /// each guid is replaced by a new one. On failure no copy is left.
    Result<Entity> clone() const;
    /// The same with options, as into another scene.
    Result<Entity> clone(const CloneOptions& options) const;
    /// `count` such copies, each with its references to itself. Far faster than one by one.
    Result<std::vector<Entity>> clone_many(std::size_t count) const;
    /// The same with options.
    Result<std::vector<Entity>> clone_many(std::size_t count, const CloneOptions& options) const;

    /// Empty unless set. The view lasts until any entity is renamed or destroyed.
    [[nodiscard]] std::string_view name() const;
    /// Names need not differ. An empty one removes it.
    void set_name(std::string_view name) const;
    /// 0 unless set.
    [[nodiscard]] std::int64_t tag() const;
    /// A number of the game's, which the filter of a load can see.
    void set_tag(std::int64_t tag) const;
    /// True unless set. Like `enabled`, it is saved for the game to act on; queries do not look at it.
    [[nodiscard]] bool active() const;
    /// False adds Inactive, to this entity alone.
    void set_active(bool active) const;
    /// True unless set.
    [[nodiscard]] bool enabled() const;
    /// False adds Disabled, to this entity alone.
    void set_enabled(bool enabled) const;
    /// 0 unless set.
    [[nodiscard]] std::int32_t update_order() const;
    /// It is saved for the game to act on; queries do not look at it.
    void set_update_order(std::int32_t order) const;
    /// All zero unless set. A save refuses two entities with one guid.
    [[nodiscard]] Guid guid() const;
    /// All zero removes it. With Schema::identity it sets the engine's id, and keeps only the bits that fit.
    void set_guid(const Guid& guid) const;

    /// Null for a root.
    [[nodiscard]] Entity parent() const;
    /// In their order, which saves keep.
    [[nodiscard]] std::vector<Entity> children() const;
    /// Makes this the last child of `parent`, or the one at `index`; a null parent makes it a root.
    /// Returns false, and changes nothing, if `parent` is this entity or one below it.
    bool set_parent(Entity parent, std::size_t index = SIZE_MAX) const;

private:
    friend class Scene;
    template <class...>
    friend class Query;

    Entity(const detail::SceneCore* core, entt::entity handle) noexcept : core_{core}, handle_{handle} {}

    [[nodiscard]] entt::registry& live_registry() const {
        detail::require(static_cast<bool>(*this), "the entity is null or was destroyed");
        return *core_->entt_registry;
    }

    const detail::SceneCore* core_ = nullptr;
    entt::entity handle_ = entt::null;
};

/// For Entity::write and Scene::write_resource.
struct EditOptions {
    /// For a type that the scene's schema lacks: a new component takes its versions from here, else from the others of
    /// its type in the scene, and else is at 1.
    const SchemaFile* schema_file = nullptr;
    /// Fails on any warning.
    bool strict = false;
};

/// What a write that succeeded has to say.
struct EditReport {
    /// Such as a clamped number or an unknown field.
    std::vector<Warning> warnings;
};

/// Where a copy goes, and what may be left out of it.
struct CloneOptions {
    /// The source's scene unless set. In another, a reference to an entity that is not copied becomes null, with a
    /// warning, and each component needs its pool to be there or its type to be in the schema.
    Scene* into = nullptr;
    /// The copy becomes its last child; a null Entity makes it a root. Unless set, that is the source's parent, or in
    /// another scene none.
    std::optional<Entity> parent = {};
    /// Leaves out a component that cannot be copied, with a warning, rather than fail. It needs `warnings`.
    bool skip_uncopyable = false;
    /// Fails on any warning.
    bool strict = false;
    /// Where to append the warnings.
    std::vector<Warning>* warnings = nullptr;
};

} // namespace keepsake

/// For unordered containers.
template <>
struct std::hash<keepsake::Entity> {
    /// By the handle alone.
    std::size_t operator()(const keepsake::Entity& entity) const noexcept {
        return std::hash<entt::entity>{}(entity.handle());
    }
};

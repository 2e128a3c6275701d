#pragma once

/// @file
/// A reference that tells an entity which is not loaded from one that is destroyed. See docs/regions.md.

#include <keepsake/detail/standard_types.hpp>
#include <keepsake/scene.hpp>

#include <cstdint>

namespace keepsake {

/// What has become of the target of a Ref.
enum class Presence : std::uint8_t {
    here, ///< It is alive in the scene.
    away, ///< It lives in a region of a WorldStore that this scene has not loaded.
    gone, ///< It was destroyed, or there never was one.
};

/// A field that names an entity. Files hold it as they do an entt::entity, so either can take the other's place.
class Ref {
public:
    /// Names nothing.
    Ref() noexcept = default;
    /// The handle may also be that of an entt::entity field whose target is away.
    Ref(entt::entity handle) noexcept : handle_{handle} {}
    /// Names this entity.
    Ref(const Entity& entity) noexcept : handle_{entity.handle()} {}

    /// In constant time.
    [[nodiscard]] Presence presence(const Scene& scene) const noexcept;
    /// Null unless it is here.
    [[nodiscard]] Entity get(const Scene& scene) const {
        return presence(scene) == Presence::here ? scene.entity(handle_) : Entity{};
    }
    /// Valid in the registry only while the target is here.
    [[nodiscard]] entt::entity handle() const noexcept { return handle_; }

    /// Fields that name one entity are equal, wherever that is.
    friend bool operator==(const Ref&, const Ref&) = default;

private:
    entt::entity handle_ = entt::null;
};

namespace detail {

template <std::same_as<Ref> T>
struct DefaultDescription<T> {
    static void describe(TypeDescription& type) {
        describe_conversion<T, entt::entity>(
            type, [](T ref) { return ref.handle(); }, [](entt::entity handle) { return T{handle}; });
    }
};

} // namespace detail
} // namespace keepsake

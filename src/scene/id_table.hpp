#pragma once

#include "snapshot/snapshot_data.hpp"

#include <entt/container/dense_map.hpp>
#include <entt/entity/entity.hpp>

#include <bit>
#include <vector>

namespace keepsake::detail {

using HandleTraits = entt::entt_traits<entt::entity>;
inline constexpr unsigned slot_bits = std::popcount(HandleTraits::entity_mask);
/// The slot after the last is the null handle's.
inline constexpr std::size_t slot_count = HandleTraits::entity_mask;

[[nodiscard]] constexpr std::uint64_t bits_of(entt::entity handle) noexcept {
    return entt::to_integral(handle);
}
[[nodiscard]] constexpr std::size_t slot_of(entt::entity handle) noexcept {
    return entt::to_entity(handle);
}
/// Null if the number is too wide to be one.
[[nodiscard]] constexpr entt::entity as_handle(std::uint64_t bits) noexcept {
    const auto handle = static_cast<entt::entity>(bits);
    return bits_of(handle) == bits ? handle : entt::null;
}

/// Pairs ids with handles. An id is its handle's value, unless an alias says otherwise or has taken that value; then
/// it is derived from the handle. So creating an entity costs nothing, and needs no listener.
///
/// An alias outlives its entity, so that a reference to a dead entity never comes to mean another.
class IdTable {
public:
    [[nodiscard]] bool empty() const noexcept { return ids_.empty(); }

    [[nodiscard]] Id id_of(entt::entity handle) const { return empty() ? Id{bits_of(handle)} : look_up(handle); }
    /// Null if no handle, dead or alive, has this id.
    [[nodiscard]] entt::entity handle_of(Id id) const { return empty() ? as_handle(bits_of(id)) : look_up(id); }

    /// Does nothing if either has an alias already.
    void add(Id id, entt::entity handle);
    /// Pairs them, whatever either was paired with.
    void bind(Id id, entt::entity handle);
    /// Drops the id's alias, if it has one.
    void forget(Id id);
    [[nodiscard]] bool same_aliases(const IdTable& other) const;
    [[nodiscard]] std::vector<Alias> aliases() const;

private:
    /// Files choose their ids, so where those fall in the table must not be foreseeable.
    struct Hash {
        std::uint64_t seed = reinterpret_cast<std::uintptr_t>(this);

        std::size_t operator()(std::uint64_t key) const noexcept {
            key = (key ^ seed ^ key >> 32) * 0xbf58476d1ce4e5b9;
            key = (key ^ key >> 29) * 0x94d049bb133111eb;
            return static_cast<std::size_t>(key ^ key >> 32);
        }
    };

    [[nodiscard]] Id look_up(entt::entity handle) const;
    [[nodiscard]] entt::entity look_up(Id id) const;

    entt::dense_map<std::uint64_t, Id, Hash> ids_;
    entt::dense_map<std::uint64_t, entt::entity, Hash> handles_;
};

} // namespace keepsake::detail

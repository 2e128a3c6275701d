#pragma once

#include "prefab/kind.hpp"

#include <keepsake/fwd.hpp>

#include <entt/entity/entity.hpp>

namespace keepsake::detail {

/// The component `ks.Prefab`, on each entity of an instance. The getters and setters are its saved fields.
struct PrefabLink {

    /// Null in a default-made one.
    KindPtr kind;
    /// Null on the root itself.
    entt::entity root = entt::null;
    /// The scene's kind of the part whose unsaved components the entity has been given.
    std::uint32_t given_as = no_kind;

    [[nodiscard]] const PartKind& content() const noexcept;
    [[nodiscard]] const std::string& name() const noexcept { return content().name; }
    [[nodiscard]] const std::string& part() const noexcept { return content().part; }
    [[nodiscard]] const Overrides& overrides() const noexcept { return content().overrides; }
    [[nodiscard]] bool whole() const noexcept { return content().whole; }
    void set_name(std::string name);
    void set_part(std::string part);
    void set_overrides(Overrides overrides);
    void set_whole(bool whole);

private:
    /// Its own copy, unless nobody shares it.
    [[nodiscard]] PartKind& change();
};

/// On a Transient entity that comes and goes with its parent, which is this part of a prefab.
struct OwnedTransient {
    BasePtr base;
    std::size_t part = 0;
};

void describe_prefab_link(Schema& schema);

} // namespace keepsake::detail

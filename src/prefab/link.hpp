#pragma once

#include "prefab/kind.hpp"

#include <keepsake/fwd.hpp>

#include <entt/entity/entity.hpp>

namespace keepsake::detail {

/// The component `ks.Prefab`, on each entity of an instance. The getters and setters are its saved fields.
struct PrefabLink {
    /// Whether the entity has what its prefab gives it beyond saved data.
    enum class Unsaved : std::uint8_t { missing, given, of_another_part };

    /// Null in a default-made one.
    KindPtr kind;
    /// Null on the root itself.
    entt::entity root = entt::null;
    Unsaved unsaved = Unsaved::missing;

    [[nodiscard]] const PartKind& content() const noexcept;
    [[nodiscard]] const std::string& name() const noexcept { return content().name; }
    [[nodiscard]] const std::string& part() const noexcept { return content().part; }
    [[nodiscard]] const Overrides& overrides() const noexcept { return content().overrides; }
    [[nodiscard]] bool whole() const noexcept { return content().whole; }
    void set_name(std::string name);
    void set_part(std::string part);
    void set_overrides(Overrides overrides);
    void set_whole(bool whole);

    void become_another_part() noexcept { unsaved = unsaved == Unsaved::missing ? unsaved : Unsaved::of_another_part; }

private:
    /// Its own copy, unless nobody shares it.
    [[nodiscard]] PartKind& change();
};

void describe_prefab_link(Schema& schema);

} // namespace keepsake::detail

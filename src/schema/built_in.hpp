#pragma once

#include <keepsake/fwd.hpp>

#include <entt/entity/entity.hpp>

#include <memory>
#include <set>
#include <string>
#include <string_view>

namespace keepsake::detail {

// Components that every schema has. Their names are the library's.

inline constexpr std::string_view placed_type = "ks.Placed";
inline constexpr std::string_view prefab_type = "ks.Prefab";
/// A resource of saves only.
inline constexpr std::string_view level_record_type = "ks.Level";

class PrefabRevision;

/// On each entity of an instance.
struct PrefabLink {
    std::string name;
    /// The names below the root, between slashes; empty for the root.
    std::string part;
    /// Null on the root itself.
    entt::entity root = entt::null;
    /// As of the last load: `Health.current`, a tag `Enemy`, a removal `-Buff`, a property `@tag`, and on the root
    /// each destroyed part, as in `/Body/Fin`.
    std::set<std::string> overrides;
    /// Else this is a file's, whose entity has only its overrides.
    bool whole = false;

    /// The prefab as it was when it made the entity; null if it is missing. Overrides are what differs from that.
    std::shared_ptr<const PrefabRevision> revision;
    /// What saves have found since the load. It is kept apart so that a save is no change to the world.
    std::set<std::string> found;
};

void describe_built_in(Schema& schema);

} // namespace keepsake::detail

#pragma once

#include "prefab/part_matching.hpp"
#include "prefab/scene_prefabs.hpp"

namespace keepsake::detail {

/// What becomes of one of a save's kinds in this scene.
struct ArrivingKind {
    /// Null for a part that the prefab has gained.
    KindPtr saved;
    /// Its entities take what they do not override from the target's base. Else they stay as they were saved.
    bool follows = false;
    /// The prefab is there, and has lost the part.
    bool is_stale = false;
    /// From the parts of the saved base to those of the target's; null if they are the same.
    std::shared_ptr<const PartMatches> matches = {};
    /// The part's name when it was saved, and which part of the target's base was its parent.
    std::string former_name = {};
    std::size_t former_parent = nowhere;
};

/// A save's short links, whose numbers lead to both lists.
struct ArrivingInstances {
    Table links;
    std::vector<ArrivingKind> kinds = {};
    /// Whole, and with bases. Those that follow have lost their overrides of data, which their rows give anew.
    Kinds targets = {};

    [[nodiscard]] const ArrivingKind& of(std::size_t link) const noexcept {
        return kinds[ShortLink::at(links, link).kind];
    }
};

/// Finds today's part for each kind, and warns of what is missing or ambiguous.
[[nodiscard]] ArrivingInstances meet_prefabs(Table links, const Kinds& saved, ScenePrefabs& prefabs,
                                             const Catalog& catalog, bool warns_of_missing, Problems& problems);

} // namespace keepsake::detail

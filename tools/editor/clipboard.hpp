#pragma once

// What goes through the clipboard is a scene document, so it can also be pasted into a file, or typed by hand.

#include "instances.hpp"
#include "map.hpp"

#include <span>
#include <string>

namespace editor {

struct Clip {
    std::string text;
    /// Those below the selection included.
    std::size_t entity_count = 0;
    /// References to entities that were not copied, which are null in the text.
    bool drops_references = false;
};

/// The entities, and all below them. A child whose parent stays behind gets its place in the world as its position.
ks::Result<Clip> copy_entities(const Instances& instances, const Map& map, std::span<const ks::Entity> entities);

/// Adds the entities of a scene document, and returns its roots. On failure the scene is unchanged.
ks::Result<std::vector<ks::Entity>> paste_entities(ks::Scene& scene, std::string_view text);

} // namespace editor

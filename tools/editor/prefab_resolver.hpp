#pragma once

#include "prefab.hpp"

#include <keepsake/schema_file.hpp>

#include <optional>
#include <span>

namespace editor {

/// Each root of the documents as a prefab, with what it has from its nested prefabs filled in. Of two with one name,
/// the later counts, as in the game.
PrefabsByName resolve_prefabs(std::span<const ks::Value> documents, const std::optional<ks::SchemaFile>& schema);

} // namespace editor

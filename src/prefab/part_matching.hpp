#pragma once

#include "prefab/base.hpp"

namespace keepsake::detail {

struct PartMatch {
    /// `nowhere` if the part is gone.
    std::size_t index = nowhere;
    /// Only its order among siblings of one name says so, and their number has changed.
    bool is_ambiguous = false;
};

using PartMatches = std::vector<PartMatch>;

/// What each part of a prefab has become in a later state of it: by guid, by id in the prefab's file, by key, and last
/// by name below the same parent.
[[nodiscard]] PartMatches match_parts(const PrefabBase& then, const PrefabBase& now);

/// The path of a child. `number` counts the siblings of that name from 1.
[[nodiscard]] std::string path_below(std::string_view parent, std::string_view name, std::size_t number);

struct PathEnd {
    std::string parent;
    std::string name;
};

/// The reverse.
[[nodiscard]] PathEnd split_path(std::string_view path);

} // namespace keepsake::detail

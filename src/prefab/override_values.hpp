#pragma once

#include "prefab/override_paths.hpp"

// Overrides in Values, for rows that are not in today's layout.

namespace keepsake::detail {

/// Gives an instance's saved fields all the others that its prefab had. `listed` are its overrides, and `type` their
/// name for the component.
void fill_from_base(Value& own, const Value& base, const Overrides& listed, const std::string& type);

/// The paths of the fields that are there.
[[nodiscard]] Overrides paths_in(const Value& own, const Overrides& listed, const std::string& type);

/// Takes out the fields that are as in `base`, unless they are `stuck`. Both values are of today's version; the paths
/// are as they were saved. `layout` is null for an unknown type.
void strip_inherited(const Layout* layout, Value& own, const Value& base, const Overrides& stuck,
                     const std::string& type);

} // namespace keepsake::detail

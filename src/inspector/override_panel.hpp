#pragma once

#include "inspector/session.hpp"

namespace keepsake::detail::panels {

/// The path to revert or apply for a row at `path`, such as `Fish.goal`: that itself if overrides lie below it, or the
/// override that it lies in. Empty if the row is inherited.
[[nodiscard]] std::string override_at(const InstanceFacts& instance, const std::string& path);

/// The prefab's name, and each override with its buttons.
void draw_overrides(Session& session, Entity entity, const InstanceFacts& instance);
/// The same choices as items of a menu.
void draw_override_items(Session& session, Id id, const std::string& path);

} // namespace keepsake::detail::panels

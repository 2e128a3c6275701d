#pragma once

#include "inspector/session.hpp"

// They take ids, because an entity may be gone by the time that its command runs. Each command is one step.

namespace keepsake::detail::panels {

/// Where a moved entity goes, seen from another.
enum class Landing : std::uint8_t { before, inside, after };

/// `no_id` makes a root.
void create_entity(Session& session, Id parent);
/// References between the originals lead between the copies.
void clone_entities(Session& session, const std::vector<Id>& ids);
void destroy_entities(Session& session, const std::vector<Id>& ids);
/// Beside a root, or with `no_id`, they become roots. Roots have no order but their ids.
void move_entities(Session& session, const std::vector<Id>& ids, Landing landing, Id target);

} // namespace keepsake::detail::panels

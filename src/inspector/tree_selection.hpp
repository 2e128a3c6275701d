#pragma once

#include "inspector/entity_rows.hpp"
#include "inspector/session.hpp"

namespace keepsake::detail::panels {

/// What a click on a row selects. With Ctrl it adds or drops the row, and with Shift it adds the rows up to it.
[[nodiscard]] std::vector<Entity> selection_after_click(const Session& session, const EntityRows& rows, Entity clicked);

} // namespace keepsake::detail::panels

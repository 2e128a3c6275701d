#pragma once

#include "scene/id_table.hpp"
#include "snapshot/table.hpp"

namespace keepsake::detail {

/// Overwrites `table` with the `parent` table, reusing its memory: parents by id, and the children of each in order.
void capture_parents(const entt::registry& registry, const IdTable& ids, const entt::sparse_set& left_out,
                     Table& table);

} // namespace keepsake::detail

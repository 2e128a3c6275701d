#pragma once

#include "snapshot/snapshot_data.hpp"

namespace keepsake::detail {

/// Every row belongs to an entity of the image, and no entity has a type twice.
void check_membership(const Image& image, const IdIndex& index, Problems& problems);

/// Parents are entities of the image, form no cycle, and are not too many above each other.
void check_hierarchy(const Image& image, Problems& problems);

/// No guid comes twice.
void check_guids(const Image& image, Problems& problems);

} // namespace keepsake::detail

#pragma once

#include "merge/parts.hpp"

namespace keepsake::detail {

/// Gives `world` the merged parts as tables and scene data. Our rows keep their order and, if it can hold them, their
/// layout.
void fill_tables(const Sides& sides, const IdMap& alive, const MergedParts& parts, SnapshotData& world);

} // namespace keepsake::detail

#pragma once

#include "snapshot/snapshot_data.hpp"

#include <keepsake/salvage.hpp>

namespace keepsake::detail {

/// Whether the bytes begin as a packed file does, but for a few.
[[nodiscard]] bool may_be_packed(ByteView start) noexcept;

/// The sections of a damaged packed file that pass their checksums, as a world. Each is sound by itself, and nothing
/// has checked them against each other. The others go into the report.
Result<SnapshotData> read_intact_sections(ByteView file, const Limits& limits, SalvageReport& report);

} // namespace keepsake::detail

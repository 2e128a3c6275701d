#pragma once

#include "snapshot/snapshot_data.hpp"

#include <keepsake/inspect.hpp>
#include <keepsake/slots.hpp>

#include <string_view>

namespace keepsake::detail {

void add_slot_record(const SlotSaveOptions& slot, SnapshotData& world, Problems& problems);
/// Notes in that record that the save would not load.
void mark_as_refused(SnapshotData& world);
[[nodiscard]] bool is_marked_as_refused(const Value& metadata);
/// What is not as add_slot_record() writes it counts as absent: a bad thumbnail must not cost a save.
[[nodiscard]] SlotInfo describe_slot(std::string_view name, std::size_t backup, SaveInfo save);

} // namespace keepsake::detail

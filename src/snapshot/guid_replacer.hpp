#pragma once

#include "snapshot/row_editor.hpp"
#include "snapshot/snapshot_data.hpp"

#include <map>

namespace keepsake::detail {

class GuidReplacer final : public RowEditor {
public:
    explicit GuidReplacer(const std::map<Guid, Guid>& replacements)
        : RowEditor{has_guids}, replacements_{replacements} {}

private:
    Guid edit_guid(const Guid& guid) override {
        const auto found = replacements_.find(guid);
        return found != replacements_.end() ? found->second : guid;
    }

    const std::map<Guid, Guid>& replacements_;
};

/// Those of the entities, and every field that names one.
inline void replace_guids(SnapshotData& world, const std::map<Guid, Guid>& replacements) {
    if (replacements.empty()) {
        return;
    }
    GuidReplacer replacer{replacements};
    for (Table& table : world.tables) {
        replacer.edit(table);
    }
    replacer.edit(world.data, {});
}

} // namespace keepsake::detail

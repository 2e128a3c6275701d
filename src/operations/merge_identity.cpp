#include "operations/merge_identity.hpp"

#include "base/guid_tools.hpp"
#include "snapshot/references.hpp"
#include "snapshot/shared_keys.hpp"

namespace keepsake::detail {
namespace {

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

std::map<Guid, Guid> replacements_for_clashes(const SnapshotData& world, const entt::registry& registry) {
    std::map<Guid, Guid> replacements;
    const std::map<Guid, Id> arriving = ids_by_guid(world);
    if (arriving.empty()) {
        return replacements;
    }
    GuidSource source;
    for (const auto [entity, guid] : registry.view<const Guid>().each()) {
        if (arriving.contains(guid)) {
            replacements.emplace(guid, source.next());
        }
    }
    return replacements;
}

} // namespace

void give_new_identity(SnapshotData& world, const IdIndex& index, const HandlePlan& plan, const SceneState& state,
                       Problems& problems) {
    const auto new_id = [&](Id id) {
        const IdIndex::Position position = index.find(id);
        return position != IdIndex::absent ? state.ids.id_of(plan.handles[position]) : no_id;
    };
    ReferenceMapper{new_id, problems}.edit_all(world);
    map_shared_keys(world, [salt = new_shared_key()](std::uint64_t key) { return key_of_copy(key, salt, 0); });

    const std::map<Guid, Guid> replacements = replacements_for_clashes(world, state.registry());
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

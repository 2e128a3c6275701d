#include "operations/merge_identity.hpp"

#include "base/guid_tools.hpp"
#include "scene/engine_sync.hpp"
#include "snapshot/guid_replacer.hpp"
#include "snapshot/references.hpp"
#include "snapshot/shared_keys.hpp"

namespace keepsake::detail {
namespace {

std::map<Guid, Guid> replacements_for_clashes(const SnapshotData& world, const SceneState& state) {
    std::map<Guid, Guid> replacements;
    const std::map<Guid, Id> arriving = ids_by_guid(world);
    if (arriving.empty()) {
        return replacements;
    }
    GuidSource source;
    const EngineSync engine{SceneState::of(state.scene)};
    for (const auto [entity, guid] : state.registry().view<const Guid>().each()) {
        if (arriving.contains(guid)) {
            replacements.emplace(guid, engine.narrow(source.next()));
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

    replace_guids(world, replacements_for_clashes(world, state));
}

} // namespace keepsake::detail

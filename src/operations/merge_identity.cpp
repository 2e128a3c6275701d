#include "operations/merge_identity.hpp"

#include "base/guid_tools.hpp"
#include "scene/engine_sync.hpp"
#include "snapshot/guid_replacer.hpp"
#include "snapshot/references.hpp"
#include "snapshot/shared_keys.hpp"

namespace keepsake::detail {

void give_new_identity(SnapshotData& world, const IdIndex& index, const HandlePlan& plan, std::span<const Guid> renewed,
                       SceneState& state, Problems& problems) {
    const auto new_id = [&](Id id) {
        const IdIndex::Position position = index.find(id);
        return position != IdIndex::absent ? state.ids.id_of(plan.handles[position]) : no_id;
    };
    ReferenceMapper{new_id, problems}.edit_all(world);
    map_shared_keys(world, [salt = new_shared_key()](std::uint64_t key) { return key_of_copy(key, salt, 0); });

    std::map<Guid, Guid> replacements;
    const EngineSync engine{state};
    for (GuidSource source; const Guid& guid : renewed) {
        replacements.emplace(guid, engine.narrow(source.next()));
    }
    replace_guids(world, replacements);
}

} // namespace keepsake::detail

#include "prefab/instance_capture.hpp"

#include "layout/value_codec.hpp"
#include "prefab/scene_prefabs.hpp"
#include "scene/engine_sync.hpp"
#include "schema/object_row.hpp"

#include <set>

namespace keepsake::detail {

std::vector<entt::entity> parts_of_instance(SceneState& state, entt::entity part) {
    auto& links = state.registry().storage<PrefabLink>();
    const entt::entity root = links.get(part).part().empty() ? part : links.get(part).root;
    if (!links.contains(root)) {
        return {part};
    }
    state.feature<ScenePrefabs>().number_of(links.get(root));
    const auto belongs = [&](entt::entity entity) {
        return entity == root || entity == part || (links.contains(entity) && links.get(entity).root == root);
    };
    std::vector<entt::entity> parts = EngineSync{state}.subtree(root);
    std::erase_if(parts, std::not_fn(belongs));
    std::set<std::string_view> paths;
    std::ranges::for_each(parts, [&](entt::entity entity) { paths.insert(links.get(entity).part()); });
    // Only a part that was destroyed or moved away takes a search.
    if (paths.size() != links.get(root).kind->base->parts().size() || std::ranges::count(parts, part) == 0) {
        parts.clear();
        std::ranges::copy_if(handles_in(links), std::back_inserter(parts), belongs);
    }
    return parts;
}

SnapshotData capture_parts(SceneState& state, Handles parts, Problems& problems) {
    const HierarchyHold hold{state.scene};
    EngineSync{state}.take_ids(parts);
    SnapshotData world;
    world.trusted = true;
    world.scene_version = state.schema.scene_version();
    const auto id_of = [&](entt::entity handle) {
        return state.registry().valid(handle) ? state.ids.id_of(handle) : no_id;
    };
    ShortForm& links = state.feature<ScenePrefabs>();
    for (const StoredType& type : state.schema.types()) {
        const entt::sparse_set* pool = state.pool_of(type);
        const bool is_link = &type == &links.type();
        TableBuilder rows{is_link ? links.row_type() : type.table};
        for (const entt::entity part : pool != nullptr ? parts : Handles{}) {
            if (!pool->contains(part)) {
                continue;
            }
            if (is_link) {
                links.write_rows(pool->value(part), 1, state.ids, rows.out().claim(ShortLink::row_size));
            } else if (std::optional<Fault> fault = write_object_row(type, pool->value(part), id_of, state.shared,
                                                                     problems.limits(), rows.out())) {
                problems.fail(std::move(fault->error),
                              {nowhere, id_of(part), type.table->name, std::move(fault->path)});
                return world;
            }
            rows.end_row(id_of(part));
        }
        if (Table table = rows.finish(); table.size() != 0) {
            world.tables.push_back(std::move(table));
        }
    }
    world.shorthand = links.shorthand();

    const auto is_transient = [&](entt::entity entity) {
        return std::ranges::any_of(state.schema.transient_pools(), [&](entt::id_type name) {
            const entt::sparse_set* pool = state.registry().storage(name);
            return pool != nullptr && pool->contains(entity) && !state.registry().all_of<PrefabLink>(entity);
        });
    };
    // Of what the schema does not know, it only matters that it is there.
    std::map<std::string, TableBuilder> unknown;
    TableBuilder parents{property_type(Property::parent)};
    std::set<entt::entity> entities(parts.begin(), parts.end());
    for (const entt::entity part : parts) {
        for (const std::string& name : state.unknown.type_names(part)) {
            TableBuilder& rows =
                unknown.try_emplace(name, make_dynamic_type(Role::component, name, 1, {})).first->second;
            rows.add_row(encode_value(Value::Object{}), id_of(part));
        }
        for (const Entity child : state.scene.entity(part).children()) {
            if (is_transient(child.handle())) {
                continue;
            }
            parents.out().put(id_of(part));
            parents.end_row(child.id());
            entities.insert(child.handle());
        }
    }
    std::ranges::for_each(entities, [&](entt::entity entity) { world.entities.push_back(id_of(entity)); });
    for (auto& [name, rows] : unknown) {
        world.tables.push_back(rows.finish());
    }
    world.tables.push_back(parents.finish());
    return world;
}

} // namespace keepsake::detail

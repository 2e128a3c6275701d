#include "operations/level_instances.hpp"

#include "format/encode.hpp"
#include "operations/level_entities.hpp"
#include "prefab/placed_parts.hpp"
#include "prefab/prefab.hpp"
#include "scene/capture/capture.hpp"
#include "snapshot/references.hpp"

namespace keepsake::detail {

namespace {

/// Leaves the level's instances, and the keys of the other entities that they refer to.
void keep_instances(SnapshotData& world, const IdIndex& named, const IdIndex& instances, Problems& problems) {
    for (Table& table : world.tables) {
        if (table.type->role != Role::component || table.type->name != placed_type) {
            keep_rows(table, [&](std::size_t row) { return instances.contains(table.ids[row]); });
        }
    }
    std::set<Id> mentioned;
    const auto note = [&](Id id) { return *mentioned.insert(id).first; };
    ReferenceMapper{note, problems}.edit_all(world);
    keep_entities(world,
                  [&](Id id) { return instances.contains(id) || (named.contains(id) && mentioned.contains(id)); });
}

/// Adds a stage for those of the entities that are new.
AuthoredInstancesPtr with_stage(SceneState& state, const AuthoredInstancesPtr& known,
                                std::span<const LevelEntity> entities, bool is_guess) {
    const auto authored = std::make_shared<AuthoredInstances>(known ? *known : AuthoredInstances{});
    IdColumn named;
    IdColumn instances;
    bool is_news = false;
    for (const auto& [name, handle] : entities) {
        named.push_back(state.ids.id_of(handle));
        if (is_of_an_instance(state.registry(), handle)) {
            instances.push_back(state.ids.id_of(handle));
            is_news = authored->names.insert(name).second || is_news;
        }
    }
    if (!is_news) {
        return known;
    }

    SnapshotData live;
    Problems problems{{}};
    capture_world(state, {.left_out = state.transients(), .scene_data = false, .exact = false}, live, problems);
    if (!problems.failed()) {
        live.name.clear();
        live.metadata = live.unknown_keys = {};
        live.record = nullptr;
        keep_instances(live, IdIndex{named}, IdIndex{instances}, problems);
        InstanceSave links;
        links.begin_look(state, live);
        live.may_dangle = true;
        drop_dangling(live, IdIndex{live.entities}, problems);
        links.finish(live, Format::packed, problems.limits());
    }
    // What cannot be written here cannot be saved either, and the save says why.
    if (!write_save(live, {.format = Format::packed, .compress = true}, problems, authored->stages.emplace_back())) {
        return known;
    }
    authored->is_guessed = authored->is_guessed || is_guess;
    return authored;
}

} // namespace

AuthoredInstancesPtr authored_instances(SceneState& state, bool is_guess) {
    const LevelPlay& play = state.feature<LevelLosses>().play();
    return play.has_begun || !has_placed_instances(state.registry())
               ? play.instances
               : with_stage(state, play.instances, level_entities(state), is_guess);
}

AuthoredInstancesPtr authored_instances_among(SceneState& state, std::span<const LevelEntity> part) {
    return with_stage(state, nullptr, part, false);
}

} // namespace keepsake::detail

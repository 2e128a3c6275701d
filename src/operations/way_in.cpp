#include "operations/way_in.hpp"

#include "base/text.hpp"
#include "base/unwind.hpp"
#include "migrate/fit.hpp"
#include "operations/delta_streams.hpp"
#include "operations/level_entities.hpp"
#include "operations/level_instances.hpp"
#include "prefab/placed_parts.hpp"
#include "scene/capture/selection.hpp"
#include "scene/engine_sync.hpp"
#include "snapshot/guid_replacer.hpp"

namespace keepsake::detail {

bool WayIn::can_skip(SceneState& state, const SnapshotData& world) {
    return world.trusted && !(world.record && state.schema.is_verbatim()) && InstanceLoad::can_skip(state, world) &&
           !needs_fitting(world, state.schema.catalog());
}

void WayIn::run() {
    for (const auto step : {&WayIn::migrate, &WayIn::narrow, &WayIn::fit_guids, &WayIn::meet_prefabs, &WayIn::filter,
                            &WayIn::meet_level, &WayIn::fit, &WayIn::follow_level}) {
        if (!problems_.stopped()) {
            (this->*step)();
        }
    }
}

bool WayIn::is_wanted(std::string_view saved_name) const {
    const TableTypePtr current = Catalog::find(catalog_.components, saved_name);
    return is_built_in(saved_name) || is_listed(options_.load.components, current ? current->name : saved_name);
}

void WayIn::migrate() {
    if (state_.schema.is_verbatim()) {
        // It holds all that the file does, as a document would.
        read_link_key(world_, problems_);
        spell_out(world_);
        if (const SharedRecordPtr record = std::move(world_.record)) {
            record->write_into(world_);
        }
    } else {
        level_.record = LevelRecord::take(world_, catalog_, problems_);
        instances_.begin(has_scene_migrations(world_, catalog_));
    }
    if (migrate_scene(world_, catalog_, log_, problems_)) {
        index_ = IdIndex{world_.entities};
    }
}

void WayIn::narrow() {
    std::erase_if(world_.tables, [&](const Table& table) {
        return table.type->role == Role::component && !is_wanted(table.type->name);
    });
    if (!options_.load.scene_data) {
        world_.data = {};
        std::erase_if(world_.tables, [](const Table& table) { return table.type->role == Role::resource; });
    }
}

void WayIn::fit_guids() {
    const EngineSync engine{state_};
    if (!engine.has_identity() || problems_.failed()) {
        return;
    }
    std::map<Guid, Guid> shortened;
    std::map<Guid, Id> owners;
    for (const auto& [guid, id] : ids_by_guid(world_)) {
        const Guid kept = engine.narrow(guid);
        if (const auto [owner, is_first] = owners.emplace(kept, id); !is_first || !kept) {
            problems_.fail(
                {ErrorCode::duplicate,
                 concat("of its guid ", guid.to_string(), " the engine's id holds only ", kept.to_string(),
                        is_first ? ", which means none" : concat(", as it does for entity ", owner->second))},
                {.entity = id});
        } else if (kept != guid) {
            shortened.emplace(guid, kept);
            problems_.warn_once(
                "guid",
                {ErrorCode::out_of_range, concat("the engine's id cannot hold its guid ", guid.to_string(),
                                                 ", which becomes ", kept.to_string())},
                {.entity = id});
        }
    }
    replace_guids(world_, shortened);
}

bool WayIn::is_of_this_level() const {
    const std::string& name = state_.values.name;
    return options_.meets_level && options_.load.keep_placed &&
           (name.empty() || world_.name.empty() || name == world_.name);
}

void WayIn::find_patch() {
    if (authored_ = options_.level_part != nullptr ? options_.level_part->authored : authored_instances(state_, true);
        authored_) {
        patch_.emplace(state_, level_.record.instances, *authored_, problems_);
    }
}

void WayIn::meet_prefabs() {
    if (state_.schema.is_verbatim()) {
        return;
    }
    if (!problems_.failed() && is_of_this_level() && !level_.record.instances.empty()) {
        find_patch();
    }
    const auto wants = [this](std::string_view name) { return is_wanted(name); };
    const bool came_or_went = instances_.complete({.wants = wants,
                                                   .warns_of_missing_prefabs = options_.warns_of_missing_prefabs,
                                                   .changes = patch_ ? patch_->changes_to(world_) : InstanceChanges{}});
    if ((patch_ && !problems_.failed() && patch_->drop_lost_parts(world_)) || came_or_went) {
        index_ = IdIndex{world_.entities};
    }
}

/// After meet_prefabs(), so that it sees instances as they will be, and no prefab brings back a part that it refuses.
void WayIn::filter() {
    if (!options_.load.entities) {
        return;
    }
    const PropertyLookup parents{world_, Property::parent};
    const PropertyLookup names{world_, Property::name};
    // Those that prefabs gave are in a table of their own.
    std::map<Id, std::int64_t> tags;
    for (const Table& table : world_.tables) {
        if (table.type->is(Property::tag)) {
            table.ids.for_each(
                [&](std::size_t row, Id id) { tags[id] = ByteReader{table.row(row)}.get<std::int64_t>(); });
        }
    }
    const PropertyLookup guids{world_, Property::guid};
    keep_entities(world_, [&](Id id) {
        return options_.load.entities({id, parents.has(id) ? parents.row(id).get<Id>() : no_id,
                                       names.row(id).string().text(), tags.contains(id) ? tags.at(id) : 0,
                                       guids.row(id).get<Guid>()});
    });
    index_ = IdIndex{world_.entities};
}

void WayIn::meet_level() {
    if (problems_.failed() || !options_.meets_level) {
        return;
    }
    if (const LevelPart* part = options_.level_part) {
        kept_entities_.push(part->others.begin(), part->others.end());
    } else {
        kept_entities_ = state_.transients();
    }
    if (is_of_this_level()) {
        level_.match(state_, world_, index_, instance_root, match_placed_parts, kept_entities_, log_, problems_);
    }
}

void WayIn::fit() {
    fit_tables(world_, catalog_, log_, problems_);
    world_.may_dangle = world_.may_dangle || !log_.runs().empty();
}

void WayIn::follow_level() {
    if (problems_.failed() || !level_.goes_on()) {
        return;
    }
    if (!patch_) {
        find_patch();
    }
    if (patch_) {
        const auto find_elsewhere = [part = options_.level_part](LevelName name) -> entt::entity {
            return part != nullptr ? part->find_elsewhere(name) : entt::null;
        };
        patch_->lay_under({world_, index_, level_, kept_entities_, find_elsewhere},
                          [this](std::string_view name) { return is_wanted(name); });
    }
}

void WayIn::note_authored() {
    if (!options_.meets_level) {
        return;
    }
    if (LevelPlay& play = state_.feature<LevelLosses>().play(); play.has_begun) {
        play.instances = std::move(authored_);
    } else if (!level_.record.instances.empty()) {
        // A save game without its level.
        play.has_begun = true;
    } else {
        play.instances = authored_instances(state_);
    }
}

void take_identity(SceneState& state, const SnapshotData& world) {
    state.values.name = world.name;
    state.values.metadata = world.metadata.is_null() ? Value::Object{} : world.metadata;
    if (!state.schema.is_verbatim()) {
        // It describes the slot that the file was in.
        state.values.metadata.erase(slot_key);
    }
    state.values.unknown_keys = world.unknown_keys;
    state.feature<DeltaStreams>().restart(world.entities);
}

bool finish_writing(SceneState& state, SceneWriter& writer, const LevelOverlay* load, bool is_edit) {
    EngineSync engine{state};
    bool changed_entities = false;
    const auto complete = [&] {
        // Before the layers, whose copies have the links of another scene.
        engine.adopt_news();
        // The level wins over the prefab: of components the first to come stays, and of members the last.
        const std::optional<KeptLevel::Revival> revival = find_revived(state, writer.staged(), load);
        if (revival) {
            state.feature<KeptLevel>().give(state, *revival, UnsavedPart::components);
        }
        changed_entities = give_unsaved(state, writer.staged(), is_edit);
        if (revival) {
            state.feature<KeptLevel>().give(state, *revival, UnsavedPart::members);
        }
        engine.end_operation();
    };
    // The engine's links and ids are saved, and come last.
    on_exception(complete, [&, is_owed = engine.is_in_operation()] {
        if (is_owed) {
            state.writes.take_back_end();
        }
    });
    writer.run_hooks();
    return !changed_entities;
}

} // namespace keepsake::detail

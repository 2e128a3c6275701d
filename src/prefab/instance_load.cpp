#include "prefab/instance_load.hpp"

#include "migrate/fit.hpp"
#include "prefab/arriving_parts.hpp"
#include "prefab/arriving_rows.hpp"
#include "prefab/filling.hpp"
#include "prefab/thinning.hpp"
#include "snapshot/references.hpp"

namespace keepsake::detail {

bool InstanceLoad::can_skip(SceneState& state, const SnapshotData& world) {
    return !world.shorthand || (!state.schema.is_verbatim() && state.feature<ScenePrefabs>().has_numbered(world));
}

void InstanceLoad::begin(bool scene_will_migrate) {
    saved_.take(world_, problems_);
    if (scene_will_migrate && !problems_.failed()) {
        if (world_.shorthand) {
            spell_out(world_);
            saved_.take(world_, problems_);
        }
        fill_from_saved_prefabs(world_, saved_);
        is_filled_ = true;
    }
}

bool InstanceLoad::complete(const Options& options) {
    if (std::ranges::none_of(world_.tables, holds_links)) {
        world_.shorthand = nullptr;
        return false;
    }
    const bool is_listed = world_.shorthand != nullptr;
    Kinds saved = is_listed ? *LinkShorthand::of(world_)->kinds : Kinds{};
    if (!is_listed && !problems_.failed()) {
        if (!world_.trusted) {
            drop_dangling(world_, IdIndex{world_.entities}, problems_);
        }
        saved = shorten_links(world_, problems_);
        for (KindPtr& kind : saved) {
            kind = std::make_shared<PartKind>(saved_.with_base(*kind));
        }
    }
    world_.shorthand = nullptr;
    // A check that goes on after an error must not meet numbers that are not the scene's.
    Table links = problems_.failed() ? Table{} : std::exchange(*find_short_links(world_), {});
    std::erase_if(world_.tables, [](const Table& table) { return !table.type || holds_links(table); });
    if (problems_.failed()) {
        return false;
    }

    auto& prefabs = state_.feature<ScenePrefabs>();
    options.changes.change_prefabs(links, saved, prefabs);
    ArrivingInstances arriving = meet_prefabs(std::move(links), saved, prefabs, state_.schema.catalog(),
                                              options.warns_of_missing_prefabs, problems_);
    options.changes.bring_parts_back(arriving);
    if (std::ranges::any_of(arriving.kinds, &ArrivingKind::follows)) {
        return follow(arriving, is_listed, options);
    }
    std::vector<OverrideEditor::State> states(arriving.links.size());
    for (std::size_t link = 0; link < states.size(); ++link) {
        states[link] = ShortLink::at(arriving.links, link).kind;
    }
    set_kinds(arriving.links, OverrideEditor{arriving.targets}.number_all(
                                  states, [&](PartKind kind) { return prefabs.add(std::move(kind)); }));
    world_.tables.push_back(std::move(arriving.links));
    world_.shorthand = prefabs.shorthand();
    return false;
}

bool InstanceLoad::follow(ArrivingInstances& arriving, bool is_listed, const Options& options) {
    const Catalog& catalog = state_.schema.catalog();
    // A new part must not take an id that something still refers to.
    drop_dangling(world_, IdIndex{world_.entities}, problems_);
    drop_superseded(world_, catalog, problems_);
    if (is_listed) {
        // Rows of another layout go the way of a document's.
        Kinds kinds;
        for (const ArrivingKind& kind : arriving.kinds) {
            kinds.push_back(kind.follows ? kind.saved : arriving.targets[kinds.size()]);
        }
        keep_only_overrides(world_, arriving.links, kinds, [&](const Table& table) {
            const TableTypePtr current =
                table.type->role == Role::component ? Catalog::find(catalog.components, table.type->name) : table.type;
            return !current || !table.type->same_rows(*current);
        });
    }
    const bool added = follow_parts(world_, arriving, options.next_id, problems_);
    if (problems_.stopped()) {
        return added;
    }

    using Form = RowFollower::Form;
    RowFollower rows{world_,  arriving, is_listed ? Form::listed : is_filled_ ? Form::filled : Form::thin,
                     catalog, log_,     problems_};
    rows.run(options.wants);
    const std::set<Id> stale =
        stale_parts(world_, arriving, [&](std::size_t link) { return rows.has_own_data(link); }, problems_);

    auto& prefabs = state_.feature<ScenePrefabs>();
    set_kinds(arriving.links, rows.editor().number_all(rows.states(), [&](PartKind kind) {
        // Only now is it known which components it has come with.
        kind.base = kind.base->origin() == PrefabBase::Origin::guess ? prefabs.guess(kind) : kind.base;
        return prefabs.add(std::move(kind));
    }));
    world_.tables.push_back(std::move(arriving.links));
    world_.shorthand = prefabs.shorthand();
    world_.may_dangle = true;
    keep_entities(world_, [&](Id id) { return !stale.contains(id); });
    return added || !stale.empty();
}

} // namespace keepsake::detail

#include "prefab/refresh.hpp"

#include "base/text.hpp"
#include "delta/diff.hpp"
#include "prefab/found_overrides.hpp"
#include "prefab/instance_capture.hpp"
#include "prefab/instance_load.hpp"
#include "prefab/instance_save.hpp"
#include "prefab/scene_prefabs.hpp"
#include "scene/commit/handle_set.hpp"

namespace keepsake::detail {

std::vector<entt::entity> outdated_parts(SceneState& state) {
    auto& prefabs = state.feature<ScenePrefabs>();
    auto& links = state.registry().storage<PrefabLink>();
    const auto instance_of = [&](entt::entity entity, const PrefabLink& link) {
        return links.contains(link.root) ? link.root : entity;
    };
    std::map<std::uint32_t, bool> is_outdated;
    HandleSet instances;
    for (const auto [entity, link] : links.each()) {
        const auto [known, is_new] = is_outdated.try_emplace(prefabs.number_of(link));
        if (is_new) {
            const RevisionPtr today = prefabs.find(link.name());
            known->second = today && today->base() != link.kind->base;
        }
        if (known->second) {
            instances.add(instance_of(entity, link));
        }
    }
    std::vector<entt::entity> parts;
    std::ranges::copy_if(handles_in(links), std::back_inserter(parts), [&](entt::entity entity) {
        return instances.contains(instance_of(entity, links.get(entity)));
    });
    return parts;
}

LiveParts::LiveParts(SceneState& state, Handles parts, Problems& problems)
    : state_{state}, problems_{problems}, world_{capture_parts(state, parts, problems)} {
    if (problems.failed()) {
        return;
    }
    const Table& links = *find_short_links(world_);
    ids_ = links.ids;
    index_ = IdIndex{ids_};
    auto& prefabs = state.feature<ScenePrefabs>();
    Instances instances{world_, links, prefabs.kinds()};
    std::tie(numbers_, kinds_) =
        find_overrides(world_, ids_, instances, prefabs.kinds(), {*prefabs.found(), 0, prefabs.last_save_that_holds()});
}

const Overrides& LiveParts::overrides_of(entt::entity part) const {
    return kinds_[numbers_[index_.find(state_.ids.id_of(part))]]->overrides;
}

void LiveParts::revert(entt::entity part, std::string_view path) {
    std::uint32_t& number = numbers_[index_.find(state_.ids.id_of(part))];
    PartKind kind = *kinds_[number];
    const Place place{nowhere, state_.ids.id_of(part)};
    if (std::erase_if(kind.overrides, [&](const std::string& text) { return is_within(text, path); }) == 0 &&
        !path.empty()) {
        problems_.fail(no_such_override(path), place);
    }
    for (const std::string& text : kind.overrides) {
        if (OverridePath::parse(text).kind == OverrideKind::destroyed_part && is_within(path, text)) {
            problems_.fail(
                {ErrorCode::invalid_argument, concat("it is below ", quote(text), ", which must be reverted first")},
                place);
        }
    }
    // A field of a component that was added has nothing to go back to.
    for (const StoredType& type : state_.schema.types()) {
        const std::string& name = type.table->name;
        if (path != name && is_within(path, name) && has_path(kind.overrides, name) &&
            kind.base_part().find(*type.table) == nowhere) {
            problems_.fail({ErrorCode::invalid_argument,
                            concat("the prefab has no ", name, ", so only the whole component can be reverted")},
                           place);
        }
    }
    number = static_cast<std::uint32_t>(kinds_.size());
    kinds_.push_back(std::make_shared<PartKind>(std::move(kind)));
}

DeltaData LiveParts::follow() {
    SnapshotData followed = world_;
    set_kinds(*find_short_links(followed), numbers_);
    LinkShorthand::give_to(followed, kinds_);

    // New parts get the ids that create() would give.
    const EntityPool entities{state_.registry()};
    std::vector<entt::entity> handles;
    std::size_t used = 0;
    const auto next_id = [&] {
        if (used == handles.size()) {
            handles = entities.next_handles(std::min(used * 2 + 1, slot_count - entities.alive().size()));
        }
        // Past the last handle any will do, since the delta is then refused.
        return used++ < handles.size() ? state_.ids.id_of(handles[used - 1]) : Id{bits_of(no_id) - used};
    };
    MigrationLog unseen;
    const auto all = [](std::string_view) { return true; };
    InstanceLoad{state_, followed, unseen, problems_}.complete({all, true, next_id});
    return problems_.failed() ? DeltaData{}
                              : make_delta(world_, followed, compare_snapshots(world_, followed),
                                           {.sparse = true, .keeps_short_rows = true});
}

void LiveParts::note_applied() {
    auto& prefabs = state_.feature<ScenePrefabs>();
    const auto [number, last_that_holds] = prefabs.begin_save();
    const std::scoped_lock lock{prefabs.found()->mutex};
    prefabs.found()->forget_after(last_that_holds);
    prefabs.found()->forget(ids_, number);
}

} // namespace keepsake::detail

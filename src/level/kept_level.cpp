#include "level/kept_level.hpp"

#include "clone/clone_components.hpp"

#include <algorithm>

namespace keepsake::detail {

Result<void> KeptLevel::keep(SceneState& state, std::vector<LevelEntity> entities, ComesAnyway comes_anyway) {
    std::ranges::sort(entities, {}, [&](const LevelEntity& entity) {
        return std::pair{entity.name, state.ids.id_of(entity.handle)};
    });
    std::vector<entt::entity> handles(entities.size());
    std::ranges::transform(entities, handles.begin(), &LevelEntity::handle);
    const EntityList sources{std::move(handles)};

    auto copies = std::make_unique<Scene>(state.described);
    set_home(*copies, state.shared.scenes.home);
    copies->set_name(state.values.name);
    const std::vector<entt::entity> targets = EntityPool{copies->registry()}.next_handles(entities.size());
    const ClonePairs pairs{state, SceneState::of(*copies), sources, targets};
    Problems problems{{}};
    ComponentCloner cloner{pairs, {.targets_are_new = true}, problems};
    cloner.stage([&](const SourcePool& pool, std::size_t source) {
        return unsaved_part_of(state.schema, pool.name, *pool.pool) != UnsavedPart::nothing &&
               !comes_anyway(state, sources[source], pool.name);
    });
    if (!problems.failed()) {
        create_entities(copies->registry(), targets);
        cloner.write();
    }
    if (problems.failed()) {
        return problems.finish([&](Id id) { return state.scene.find(id).name(); }, nullptr).errors.front();
    }
    cloner.run_hooks();
    copies_ = std::move(copies);
    sources_.emplace(targets);
    originals_ = std::move(entities);
    return {};
}

bool KeptLevel::serves(const SceneState& state) const {
    return copies_ && (copies_->name().empty() || state.values.name.empty() || copies_->name() == state.values.name);
}

std::optional<KeptLevel::Revival> KeptLevel::pair_up(const SceneState& state, Handles arrived, NameOf name_of) {
    const entt::registry& registry = state.registry();
    const auto has_name = [&](entt::entity entity, LevelName name) {
        return registry.valid(entity) && name_of(registry, entity) == name;
    };
    std::vector<LevelEntity> revived;
    for (const entt::entity entity : arrived) {
        if (const std::optional<LevelName> name = registry.valid(entity) ? name_of(registry, entity) : std::nullopt;
            name && std::ranges::binary_search(originals_, *name, {}, &LevelEntity::name)) {
            revived.push_back({*name, entity});
        }
    }
    if (revived.empty()) {
        return std::nullopt;
    }
    std::ranges::sort(revived, {}, [&](const LevelEntity& entity) { return state.ids.id_of(entity.handle); });
    entt::dense_map<entt::entity, bool> is_paired;
    std::ranges::for_each(revived, [&](const LevelEntity& entity) { is_paired.emplace(entity.handle, false); });

    Revival revival{std::vector<entt::entity>(originals_.size(), entt::entity{entt::null}),
                    std::vector<bool>(originals_.size())};
    // Of several with one name, each goes back to the copy that had its handle, or else to the first that is free.
    for (std::size_t copy = 0; copy < originals_.size(); ++copy) {
        if (const auto [name, handle] = originals_[copy]; has_name(handle, name)) {
            revival.targets[copy] = handle;
            if (const auto found = is_paired.find(handle); found != is_paired.end()) {
                revival.is_revived[copy] = found->second = true;
            }
        }
    }
    for (const auto& [name, handle] : revived) {
        auto copy = static_cast<std::size_t>(std::ranges::lower_bound(originals_, name, {}, &LevelEntity::name) -
                                             originals_.begin());
        for (bool& done = is_paired[handle]; !done && copy < originals_.size() && originals_[copy].name == name;
             ++copy) {
            if (revival.targets[copy] == entt::null) {
                revival.targets[copy] = originals_[copy].handle = handle;
                revival.is_revived[copy] = done = true;
            }
        }
    }
    return revival;
}

void KeptLevel::give(SceneState& state, const Revival& revival, UnsavedPart part) const {
    clone_unsaved({SceneState::of(*copies_), state, *sources_, revival.targets}, part,
                  [&](std::size_t copy) { return revival.is_revived[copy]; });
}

} // namespace keepsake::detail

#include "operations/level_instances.hpp"

#include "operations/level_entities.hpp"
#include "prefab/level_overrides.hpp"
#include "prefab/placed_parts.hpp"
#include "scene/capture/capture.hpp"

#include <algorithm>

namespace keepsake::detail {

/// A level may be built in stages, as from a file and then in code. No two have one entity.
struct AuthoredInstances {
    std::vector<std::shared_ptr<const LevelOverrides>> stages;
    std::string sums;
};

std::shared_ptr<const AuthoredInstances> authored_instances(SceneState& state) {
    const LevelPlay& play = state.feature<LevelLosses>().play();
    if (play.has_begun || !has_placed_instances(state.registry())) {
        return play.instances;
    }
    SnapshotData live;
    Problems problems{{}};
    capture_world(state, {.left_out = state.transients(), .scene_data = false, .exact = false}, live, problems);
    // What cannot be captured cannot be saved either, and the save says why.
    if (problems.failed()) {
        return play.instances;
    }
    const auto authored = std::make_shared<AuthoredInstances>(play.instances ? *play.instances : AuthoredInstances{});
    const LevelNames level{live};
    const auto is_new = [&](Id name) {
        return std::ranges::none_of(authored->stages, [&](const auto& stage) { return stage->knows(name); });
    };
    const auto stage = std::make_shared<const LevelOverrides>(live, NamedIds{level.ids, level.names}, is_new);
    authored->stages.push_back(stage);
    authored->sums += stage->sums();
    return authored;
}

void remember_authored(LevelPlay& play, std::shared_ptr<const AuthoredInstances> authored) {
    play.override_sums = authored ? std::shared_ptr<const std::string>{authored, &authored->sums} : nullptr;
    play.instances = std::move(authored);
}

void lay_level_under(SceneState& state, const AuthoredInstances& authored, const SaveOverLevel& save,
                     LevelOverlay::Wants wants, Problems& problems) {
    save.overlay.drop_dangling_references(save.world, save.index, problems);
    const LevelNames level{save.world};
    // The level may refer to an entity that a patch has added, and of which the save knows nothing.
    std::map<Id, entt::entity> added;
    for (const entt::entity kept : save.kept_entities) {
        if (const std::optional<LevelName> name = level_name(state.registry(), kept)) {
            added.emplace(Id{*name}, kept);
        }
    }
    std::map<Id, Id> stand_ins;
    const auto stand_in_for = [&](Id name) {
        const auto [known, is_new] = stand_ins.try_emplace(name, no_id);
        if (const auto kept = added.find(name); is_new && kept != added.end()) {
            known->second = save.overlay.stand_in_for(kept->second, save.world);
        }
        return known->second;
    };
    const NamedIds names{level.ids, level.names};
    const OverrideSums then{save.overlay.record.override_sums};
    for (const auto& stage : authored.stages) {
        stage->lay_under(state, save.world, {names, then, stand_in_for, wants});
    }
}

} // namespace keepsake::detail

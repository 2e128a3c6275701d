#include "world/waiting_level.hpp"

#include "base/text.hpp"
#include "operations/level_entities.hpp"
#include "operations/level_instances.hpp"
#include "prefab/placed_parts.hpp"
#include "scene/hierarchy.hpp"

namespace keepsake::detail {

const Resident* WaitingLevel::waiting(entt::entity entity) const noexcept {
    const Resident* resident = directory_.residents().find(entity);
    return resident != nullptr && resident->standing == Resident::Standing::waiting && state_.registry().valid(entity)
               ? resident
               : nullptr;
}

void WaitingLevel::add_with_all_below(entt::entity top) {
    for (const entt::entity entity :
         entities_.contains(top) ? std::vector<entt::entity>{} : Hierarchy{state_.registry()}.subtree(top)) {
        if (waiting(entity) != nullptr && !entities_.contains(entity)) {
            entities_.push(entity);
        }
    }
}

WaitingLevel::WaitingLevel(SceneState& state, const Directory& directory, const Arrival& arrival,
                           FunctionRef<bool(Id)> arrives)
    : state_{state}, directory_{directory}, arrival_{arrival} {
    for (const auto& [region, entities] : directory.waiting) {
        for (const entt::entity entity : entities) {
            if (const Resident* resident = waiting(entity);
                resident != nullptr && (is_own(entity) || (resident->id != no_id && arrives(resident->id)))) {
                add_with_all_below(entity);
            }
        }
    }
    if (empty()) {
        return;
    }
    const entt::registry& registry = state.registry();
    std::vector<LevelEntity> own;
    for (const entt::entity entity : handles_in(entities_)) {
        // Only its first region remembers how an instance was authored.
        if (const std::optional<LevelName> name = level_name(registry, entity); name && is_own(entity)) {
            own.push_back({*name, entity});
            if (const auto* placed = registry.try_get<Placed>(entity)) {
                keys_.insert(placed->key);
            }
        }
    }
    for (const Handles pool : {handles_in(state.registry().storage<Placed>()), instance_entities(registry)}) {
        for (const entt::entity entity : pool) {
            if (!entities_.contains(entity) && !part_.others.contains(entity)) {
                part_.others.push(entity);
            }
        }
    }
    part_.authored = authored_instances_among(state, own);
}

void WaitingLevel::judge(WayIn& way_in, Problems& problems) {
    enum class Verdict : std::uint8_t { matched, surplus, adopted, waits };
    const entt::registry& registry = state_.registry();
    entt::storage<Verdict> verdicts;
    std::vector<entt::entity> open;
    std::vector<Id> asked;
    for (const entt::entity entity : handles_in(entities_)) {
        const Id id = waiting(entity)->id;
        if (way_in.level().is_matched(entity)) {
            verdicts.emplace(entity, Verdict::matched);
        } else if (!registry.all_of<Placed>(entity) || id == no_id) {
            continue;
        } else if (std::ranges::binary_search(arrival_.following, id)) {
            verdicts.emplace(entity, Verdict::waits);
        } else if (!way_in.kept_entities().contains(entity)) {
            verdicts.emplace(entity, Verdict::surplus);
        } else {
            open.push_back(entity);
            asked.push_back(id);
        }
    }
    const Result<std::vector<Id>> written = asked.empty() ? asked : arrival_.find_written(asked);
    if (!written) {
        return problems.fail(written.error());
    }
    for (const entt::entity entity : open) {
        const Id id = waiting(entity)->id;
        const bool is_known = std::ranges::binary_search(*written, id) || registry.valid(directory_.handle_of(id));
        verdicts.emplace(entity, is_known ? Verdict::surplus : Verdict::adopted);
        if (is_known && is_own(entity)) {
            problems.warn_once(
                "placed",
                {ErrorCode::duplicate, concat("the level's entity ", quote(registry.get<Placed>(entity).key),
                                              " is left out, since the world has or had that key in another region")});
        }
    }

    // The others go as the nearest above them does, but where the save has that one, it has all that is below it.
    const Hierarchy hierarchy{state_.registry()};
    for (const entt::entity entity : handles_in(entities_)) {
        entt::entity judged = entity;
        while (judged != entt::null && !verdicts.contains(judged)) {
            judged = hierarchy.parent(judged);
        }
        const Verdict verdict = judged != entt::null ? verdicts.get(judged) : Verdict::adopted;
        if (verdict == Verdict::surplus || (verdict == Verdict::matched && judged != entity)) {
            surplus_.push_back(entity);
        } else if (verdict != Verdict::matched) {
            untouched_.push(entity);
            verdict == Verdict::adopted ? adopted_.push_back(entity) : void();
        }
    }
}

std::shared_ptr<const RegionLevel> WaitingLevel::remembered(const SnapshotData& world,
                                                            const LevelRecord& record) const {
    RegionLevel level{record.destroyed->keys(), part_.authored ? part_.authored->stages : record.instances};
    const PlacedKeys saved{world};
    for (const auto& [id, key] : saved.entries()) {
        level.keys.emplace(key);
    }
    level.keys.insert(keys_.begin(), keys_.end());
    return level.keys.empty() ? nullptr : std::make_shared<const RegionLevel>(std::move(level));
}

} // namespace keepsake::detail

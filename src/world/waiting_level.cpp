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

WaitingLevel::WaitingLevel(SceneState& state, Directory& directory, const Arrival& arrival,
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
    find_stages();
    if (!meets_save()) {
        return;
    }
    for (const Handles pool : {handles_in(state.registry().storage<Placed>()), instance_entities(state.registry())}) {
        for (const entt::entity entity : pool) {
            if (!entities_.contains(entity) && !part_.others.contains(entity)) {
                part_.others.push(entity);
            }
        }
    }
    part_.find_elsewhere = [this](LevelName name) { return find_elsewhere(name); };
}

void WaitingLevel::find_stages() {
    const entt::registry& registry = state_.registry();
    std::map<RegionNumber, StagePtr> by_home;
    for (const entt::entity entity : handles_in(entities_)) {
        const auto* placed = registry.try_get<Placed>(entity);
        if (placed != nullptr && is_own(entity)) {
            keys_.insert(placed->key);
        }
        if (placed == nullptr || !is_of_an_instance(registry, entity)) {
            continue;
        }
        const auto [home, is_new] = by_home.try_emplace(waiting(entity)->region);
        if (is_new) {
            home->second = stage_of(home->first);
        }
        if (home->second) {
            stages_.emplace(placed->key, home->second);
            own_stage_ = is_own(entity) ? home->second : own_stage_;
        }
    }
    if (!directory_.awaited_stages.empty()) {
        const PlacedKeys saved{arrival_.save.world};
        for (const auto& [id, key] : saved.entries()) {
            if (const auto found = directory_.awaited_stages.find(key); found != directory_.awaited_stages.end()) {
                stages_.insert(*found);
            }
        }
    }
    if (stages_.empty()) {
        return;
    }
    const auto authored = std::make_shared<AuthoredInstances>();
    for (const auto& [stage, keys] : group_by_stage(stages_)) {
        if (stage == own_stage_) {
            continue;
        }
        // In place of the whole, which is then not kept for the sake of a few.
        const auto narrowed = std::make_shared<const Stage>(narrow_stage(stage->bytes(), keys, arrival_.limits));
        for (const std::string& key : keys) {
            narrowed->bytes().empty() ? void(stages_.erase(key)) : void(stages_[key] = narrowed);
        }
        if (!narrowed->bytes().empty()) {
            authored->stages.push_back(narrowed->bytes());
        }
    }
    if (own_stage_) {
        authored->stages.push_back(own_stage_->bytes());
    }
    part_.authored = authored;
}

StagePtr WaitingLevel::stage_of(RegionNumber home) const {
    std::vector<LevelEntity> level;
    for (const entt::entity entity : directory_.waiting.at(home)) {
        if (const std::optional<LevelName> name =
                waiting(entity) != nullptr ? level_name(state_.registry(), entity) : std::nullopt) {
            level.push_back({*name, entity});
        }
    }
    const AuthoredInstancesPtr authored = authored_instances_among(state_, level);
    return authored ? std::make_shared<const Stage>(authored->stages.front()) : nullptr;
}

entt::entity WaitingLevel::find_elsewhere(LevelName name) {
    const Id id = Directory::id_of_placed(name);
    const entt::entity known = directory_.handle_of(id);
    if (known == entt::null || is_ghost(known)) {
        return directory_.ghost_of(id);
    }
    return state_.registry().valid(known) ? known : entt::null;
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

    asked.clear();
    for (const auto [entity, verdict] : verdicts.each()) {
        verdict == Verdict::surplus ? asked.push_back(waiting(entity)->id) : void();
    }
    const Result<std::vector<Id>> found_dead = asked.empty() ? asked : arrival_.find_dead(asked);
    if (!found_dead) {
        return problems.fail(found_dead.error());
    }
    const std::set<Id> dead{found_dead->begin(), found_dead->end()};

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
            const std::optional<LevelName> name = level_name(registry, entity);
            // A part that its instance lacks, or one of an instance that is dead.
            if (name &&
                (verdict == Verdict::matched ? !registry.all_of<Placed>(entity) : dead.contains(waiting(judged)->id))) {
                destroyed_.push_back(*name);
            }
        } else if (verdict != Verdict::matched) {
            untouched_.push(entity);
            verdict == Verdict::adopted ? adopted_.push_back(entity) : void();
        }
    }
}

void WaitingLevel::await_surplus() {
    StagesByKey awaited;
    for (const entt::entity entity : stages_.empty() ? Handles{} : surplus()) {
        const auto* placed = state_.registry().try_get<Placed>(entity);
        if (const auto stage = placed != nullptr ? stages_.find(placed->key) : stages_.end(); stage != stages_.end()) {
            awaited.insert(*stage);
        }
    }
    for (const auto& [stage, keys] : group_by_stage(awaited)) {
        const auto narrowed = std::make_shared<const Stage>(narrow_stage(stage->bytes(), keys, arrival_.limits));
        for (const std::string& key : narrowed->bytes().empty() ? LevelKeys{} : keys) {
            directory_.awaited_stages[key] = narrowed;
        }
    }
}

void WaitingLevel::remember(const SnapshotData& world, const LevelRecord& record) {
    const PlacedKeys saved{world};
    const auto has_met_level = [this](const PlacedKeys::Entry& entry) { return stages_.contains(entry.key); };
    const bool needs_record = !own_stage_ || !std::ranges::all_of(saved.entries(), has_met_level);
    const RecordedStages recorded{needs_record ? record.instances : std::span<const Bytes>{}, arrival_.limits};
    StagesById met;
    const auto note = [&](entt::entity entity, std::string_view key) {
        const StagesByKey& stages = stages_.contains(key) ? stages_ : recorded.by_key;
        if (const auto found = stages.find(key); found != stages.end()) {
            met.emplace_back(directory_.residents().find(entity)->id, found->second);
        }
    };
    for (const auto& [id, key] : saved.entries()) {
        note(state_.ids.handle_of(id), key);
        if (const auto awaited = directory_.awaited_stages.find(key); awaited != directory_.awaited_stages.end()) {
            directory_.awaited_stages.erase(awaited);
        }
    }
    for (const entt::entity entity : adopted_) {
        if (const auto* placed = state_.registry().try_get<Placed>(entity)) {
            note(entity, placed->key);
        }
    }
    directory_.add_stages(std::move(met));
    await_surplus();

    if (arrival_.is_whole_region) {
        RegionLevel level{record.destroyed->keys(), own_stage_ ? own_stage_ : recorded.whole};
        for (const auto& [id, key] : saved.entries()) {
            level.keys.emplace(key);
        }
        level.keys.insert(keys_.begin(), keys_.end());
        directory_.change(arrival_.region).level =
            level.keys.empty() ? nullptr : std::make_shared<const RegionLevel>(std::move(level));
    }
}

} // namespace keepsake::detail

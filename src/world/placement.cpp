#include "world/placement.hpp"

#include "base/text.hpp"
#include "operations/level_entities.hpp"
#include "prefab/prefab.hpp"

namespace keepsake::detail {

Result<void> check_region_name(std::string_view name) {
    if (!name.empty() && (!is_name(name) || name.find('\0') != std::string_view::npos)) {
        return Error{ErrorCode::invalid_argument,
                     concat("the name of a region has up to 255 bytes of UTF-8 without a NUL, unlike ", quote(name))};
    }
    return {};
}

const Resident* Placement::known(entt::entity entity) const noexcept {
    const Resident* resident = directory_.residents().find(entity);
    return resident != nullptr && resident->standing != Resident::Standing::departed ? resident : nullptr;
}

entt::entity Placement::top_of(entt::entity entity) const {
    const auto has = [this](entt::entity other, Resident::Standing standing) {
        const Resident* resident = known(other);
        return resident != nullptr && resident->standing == standing;
    };
    for (entt::entity above = hierarchy_.parent(entity); above != entt::null; above = hierarchy_.parent(entity)) {
        // What is in the database stays there, as a root, while its parent is not.
        if (left_out_.contains(above) ||
            (has(above, Resident::Standing::waiting) && has(entity, Resident::Standing::member))) {
            break;
        }
        entity = above;
    }
    return entity;
}

entt::entity Placement::anchor_of(entt::entity entity) const {
    if (!has_families_) {
        return entity;
    }
    const entt::entity top = top_of(entity);
    const entt::entity root = instance_root(state_.registry(), top);
    return root != entt::null && is_saved(root) ? top_of(root) : top;
}

bool Placement::mark_asked(entt::entity entity) {
    if (asked_.empty()) {
        asked_.resize(entities_.all().size());
    }
    const bool is_first = !asked_[slot_of(entity)];
    asked_[slot_of(entity)] = true;
    return is_first;
}

bool Placement::has_new_placed(entt::entity top) const {
    const auto* placed = std::as_const(state_).registry().storage<Placed>();
    return placed != nullptr && !placed->empty() &&
           std::ranges::any_of(hierarchy_.subtree(top), [&](entt::entity entity) {
               return placed->contains(entity) && known(entity) == nullptr;
           });
}

void Placement::ask(entt::entity anchor) {
    const Resident* resident = known(anchor);
    if (resident != nullptr && resident->standing == Resident::Standing::waiting) {
        return;
    }
    const std::string name = region_of_(state_.scene.entity(anchor));
    if (resident != nullptr && directory_.residents().regions[resident->region].name == name &&
        directory_.residents().regions[resident->region].is_loaded) {
        return;
    }
    if (const Result<void> valid = check_region_name(name); !valid) {
        Problems problems{{}};
        problems.fail(valid.error(), {.entity = state_.ids.id_of(anchor), .subject = "region_of"});
        status_ = problems.finish([&](Id) { return state_.scene.entity(anchor).name(); }, nullptr).errors.front();
        return;
    }
    const RegionNumber region = directory_.number_of(name);
    const bool waits =
        resident == nullptr && !directory_.residents().regions[region].is_loaded && has_new_placed(anchor);
    move(anchor, region, waits ? Resident::Standing::waiting : Resident::Standing::member);
}

Id Placement::new_id(entt::entity entity, RegionNumber region, Resident::Standing standing) {
    const entt::registry& registry = state_.registry();
    const std::optional<LevelName> name = level_name(registry, entity);
    if (!name) {
        return standing == Resident::Standing::member ? directory_.new_id() : no_id;
    }
    const Id id = Directory::id_of_placed(directory_.residents().regions[region].name, *name);
    if (standing == Resident::Standing::waiting) {
        return id;
    }
    if (const auto* placed = registry.try_get<Placed>(entity)) {
        new_keys_[region].insert(placed->key);
    }
    const entt::entity holder = directory_.handle_of(id);
    return registry.valid(holder) || is_ghost(holder) ? directory_.new_id() : id;
}

void Placement::move(entt::entity top, RegionNumber region, Resident::Standing standing) {
    for (below_.assign(1, top); !below_.empty();) {
        const entt::entity entity = below_.back();
        below_.pop_back();
        const Resident* resident = known(entity);
        // Neither kind takes the other along.
        if (left_out_.contains(entity) || (resident != nullptr && resident->standing != standing)) {
            continue;
        }
        if (resident == nullptr || (resident->region != region && standing == Resident::Standing::member)) {
            has_moved_instances_ = has_moved_instances_ || (resident != nullptr && has_families_ &&
                                                            is_of_an_instance(state_.registry(), entity));
            directory_.enter(
                {entity, region, standing, resident != nullptr ? resident->id : new_id(entity, region, standing)});
            if (standing == Resident::Standing::waiting) {
                directory_.waiting[region].push_back(entity);
            }
        }
        if (has_families_) {
            hierarchy_.children(entity, below_);
        }
    }
}

void Placement::place(entt::entity entity) {
    if (!status_ || !is_saved(entity)) {
        return;
    }
    const entt::entity anchor = anchor_of(entity);
    if (mark_asked(anchor)) {
        ask(anchor);
    }
    if (anchor == entity || !status_) {
        return;
    }
    const Resident lead = *known(anchor);
    const Resident* own = known(entity);
    if (own != nullptr && own->standing == Resident::Standing::member && lead.standing == Resident::Standing::waiting) {
        ask(top_of(entity));
    } else if (own == nullptr || own->region != lead.region) {
        move(entity, lead.region, lead.standing);
    }
}

Result<void> Placement::place_changed(const SnapshotData& now, const Comparison& comparison) {
    const auto place_rows = [this](const IdColumn& ids, const Positions& rows) {
        const bool are_handles = state_.ids.holds_handles(ids);
        for (const std::size_t row : std::span{rows.begin(), std::ranges::lower_bound(rows, ids.size())}) {
            place(are_handles ? as_handle(ids.stored(row)) : state_.ids.handle_of(ids[row]));
        }
    };
    const auto place_all = [this](const Table* table) {
        table->ids.for_each([&](std::size_t, Id id) { place(state_.ids.handle_of(id)); });
    };

    place_rows(now.entities, comparison.entities);
    for (const TablePair& pair : comparison.pairs) {
        if (!pair.aligned) {
            std::ranges::for_each(pair.before, place_all);
            std::ranges::for_each(pair.after, place_all);
            continue;
        }
        const IdColumn& before = pair.before.front()->ids;
        const IdColumn& after = pair.after.front()->ids;
        place_rows(after, pair.positions);
        if (!before.is_stored_like(after) || !same_bytes(before.bytes(), after.bytes())) {
            place_rows(before, pair.positions);
        }
    }
    // A part that was taken out of its instance's hierarchy goes where that goes.
    for (const entt::entity entity : has_moved_instances_ ? instance_entities(state_.registry()) : Handles{}) {
        if (hierarchy_.parent(entity) == entt::null && instance_root(state_.registry(), entity) != entt::null) {
            place(entity);
        }
    }
    keep_new_keys();
    return status_;
}

Result<void> Placement::place_new_level() {

    for (const entt::entity entity : handles_in(state_.registry().storage<Placed>())) {
        if (known(entity) == nullptr) {
            place(entity);
        }
    }
    keep_new_keys();
    return status_;
}

void Placement::keep_new_keys() {
    for (auto& [region, keys] : std::exchange(new_keys_, {})) {
        std::shared_ptr<const RegionLevel>& level = directory_.change(region).level;
        auto grown = level ? std::make_shared<RegionLevel>(*level) : std::make_shared<RegionLevel>();
        grown->keys.merge(keys);
        level = std::move(grown);
    }
}

} // namespace keepsake::detail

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
        // What the play has made is written, as a root while its parent is not.
        if (left_out_.contains(above) ||
            (has(above, Resident::Standing::waiting) &&
             (has(entity, Resident::Standing::member) || (known(entity) == nullptr && !lasting_name(entity))))) {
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

std::optional<LevelName> Placement::lasting_name(entt::entity entity) const {
    const entt::registry& registry = state_.registry();
    const std::optional<LevelName> name = level_name(registry, entity);
    if (!name || level_ != Level::without_clones) {
        return name;
    }
    const entt::entity keyed = registry.all_of<Placed>(entity) ? entity : instance_root(registry, entity);
    return is_copy_key(registry.get<Placed>(keyed).key) ? std::nullopt : name;
}

void Placement::fail(entt::entity entity, const Error& error) {
    Problems problems{{}};
    problems.fail(error, {.entity = state_.ids.id_of(entity)});
    status_ = status_ ? problems.finish([&](Id) { return state_.scene.entity(entity).name(); }, nullptr).errors.front()
                      : status_;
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
        return fail(anchor, {valid.error().code, "region_of: " + valid.error().message});
    }
    const RegionNumber region = directory_.number_of(name);
    const bool waits = resident == nullptr && !directory_.residents().regions[region].is_loaded &&
                       level_ != Level::none && lasting_name(anchor);
    move(anchor, region, waits ? Resident::Standing::waiting : Resident::Standing::member);
}

Id Placement::new_id(entt::entity entity, RegionNumber region, Resident::Standing standing) {
    const entt::registry& registry = state_.registry();
    if (directory_.residents().find(entity) != nullptr) {
        fail(entity, {ErrorCode::duplicate, "it has left the scene for a region that is not loaded, and an undo or a "
                                            "restore has brought it back; destroy this copy"});
        return no_id;
    }
    const std::optional<LevelName> name = lasting_name(entity);
    if (!name) {
        return standing == Resident::Standing::member ? directory_.new_id() : no_id;
    }
    const Id id = Directory::id_of_placed(*name);
    if (standing == Resident::Standing::waiting) {
        return id;
    }
    const auto* placed = registry.try_get<Placed>(entity);
    const entt::entity holder = directory_.handle_of(id);
    const bool is_held = registry.valid(holder) || is_ghost(holder);
    // One level may repeat a key.
    if (is_held && placed != nullptr && !new_level_ids_.contains(id)) {
        fail(entity, {ErrorCode::duplicate,
                      concat("the world has an entity with its Placed key ", quote(placed->key),
                             " already; build the level of ", region_text(directory_.residents().regions[region].name),
                             " before that is loaded")});
        return no_id;
    }
    if (placed != nullptr) {
        new_keys_[region].insert(placed->key);
    }
    return new_level_ids_.insert(id).second && !is_held ? id : directory_.new_id();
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
            const Id id = resident != nullptr ? resident->id : new_id(entity, region, standing);
            if (!status_) {
                return;
            }
            directory_.enter(Resident{entity, region, standing, id});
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

Result<void> Placement::place_new_level(std::vector<Warning>* warnings) {
    for (const entt::entity entity : handles_in(state_.registry().storage<Placed>())) {
        if (known(entity) != nullptr || !is_saved(entity)) {
            continue;
        }
        if (lasting_name(entity)) {
            place(entity);
        } else if (warnings != nullptr && warnings->empty() &&
                   !directory_.is_loaded(region_of_(state_.scene.entity(anchor_of(entity))))) {
            warnings->push_back(
                {ErrorCode::ambiguous,
                 concat("the clone ", quote(state_.registry().get<Placed>(entity).key),
                        " counts as made in play; if it is of a level, give it a Placed key of its own")});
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

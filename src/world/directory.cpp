#include "world/directory.hpp"

#include "base/only_owner.hpp"

#include <keepsake/ref.hpp>

namespace keepsake {
namespace detail {

Residents& Directory::change() {
    if (!is_only_owner(residents_)) {
        residents_ = std::make_shared<Residents>(*residents_);
    }
    return *residents_;
}

KEEPSAKE_FLATTEN void Directory::enter(std::span<const Resident> residents) {
    std::vector<Resident>& by_slot = change().by_slot;
    for (const Resident& resident : residents) {
        const std::size_t slot = slot_of(resident.handle);
        if (slot >= by_slot.size()) {
            by_slot.resize(slot + 1);
        }
        Resident& entry = by_slot[slot];
        const bool is_member = resident.standing == Resident::Standing::member;
        if (entry.standing == Resident::Standing::member && entry.id != no_id &&
            (!is_member || entry.id != resident.id) && handle_of(entry.id) == entry.handle) {
            handles_.erase(entry.id);
        }
        entry = resident;
        if (is_member) {
            handles_.set(resident.id, resident.handle);
            entered_[resident.region] = 1;
        }
    }
}

void Directory::add_stages(StagesById stages) {
    if (stages.empty()) {
        return;
    }
    const auto id_of = &StagesById::value_type::first;
    std::ranges::sort(stages, {}, id_of);
    const auto all = std::make_shared<StagesById>();
    std::ranges::set_union(stages, *residents_->stages, std::back_inserter(*all), {}, id_of, id_of);
    std::erase_if(*all, [this](const auto& entry) {
        const entt::entity handle = handle_of(entry.first);
        return handle == entt::null || is_ghost(handle);
    });
    change().stages = all;
}

entt::entity Directory::ghost_of(Id id) {
    if (const entt::entity known = handle_of(id); is_ghost(known)) {
        return known;
    }
    if (residents_->ghosts.size() == ghost_count) {
        return entt::null;
    }
    NumberMap& ghosts = change().ghosts;
    // In turn, so that one which the game has kept outside the world is long in coming to mean another.
    entt::entity ghost = entt::null;
    do {
        ghost = impossible_handle(slot_count - 1 - next_ghost_++ % ghost_count);
    } while (ghosts.contains(bits_of(ghost)));
    ghosts.set(bits_of(ghost), bits_of(id));
    handles_.set(id, ghost);
    return ghost;
}

void Directory::forget_ghost(entt::entity ghost) {
    NumberMap& ghosts = change().ghosts;
    if (const Id id{ghosts.find(bits_of(ghost))}; id != no_id && handle_of(id) == ghost) {
        handles_.erase(id);
    }
    ghosts.erase(bits_of(ghost));
}

const Region* Directory::find(std::string_view region) const {
    const auto found = numbers_.find(region);
    return found != numbers_.end() ? &residents_->regions[found->second] : nullptr;
}

RegionNumber Directory::number_of(std::string_view region) {
    if (const auto found = numbers_.find(region); found != numbers_.end()) {
        return found->second;
    }
    std::vector<Region>& regions = change().regions;
    if (free_numbers_.empty()) {
        free_numbers_.push_back(static_cast<RegionNumber>(regions.size()));
        regions.emplace_back();
        entered_.push_back(0);
    }
    const RegionNumber number = free_numbers_.back();
    regions[number] = {std::string{region}};
    numbers_.emplace(region, number);
    free_numbers_.pop_back();
    return number;
}

void Directory::tidy_waiting() {
    for (auto& [region, entities] : waiting) {
        std::erase_if(entities, [this](entt::entity entity) {
            const Resident* resident = residents_->find(entity);
            return resident == nullptr || resident->standing != Resident::Standing::waiting;
        });
    }
    std::erase_if(waiting, [](const auto& region) { return region.second.empty(); });
}

void Directory::vacate(RegionNumber region) {
    entered_[region] = 0;
    Region& vacated = change(region);
    vacated = {std::move(vacated.name)};
    if (!waiting.contains(region)) {
        free_numbers_.push_back(region);
        numbers_.erase(vacated.name);
    }
}

} // namespace detail

Presence Ref::presence(const Scene& scene) const noexcept {
    return detail::is_ghost(handle_)         ? Presence::away
           : scene.registry().valid(handle_) ? Presence::here
                                             : Presence::gone;
}

} // namespace keepsake

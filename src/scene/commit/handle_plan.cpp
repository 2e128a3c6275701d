#include "scene/commit/handle_plan.hpp"

#include "base/processor.hpp"
#include "base/text.hpp"
#include "scene/commit/handle_set.hpp"

#include <algorithm>
#include <optional>

namespace keepsake::detail {
namespace {

bool has_room(std::size_t wanted, std::size_t present, Problems& problems) {
    if (wanted > slot_count - present) {
        problems.stop({ErrorCode::limit_exceeded, concat(wanted + present, " entities are more than the ", slot_count,
                                                         " that EnTT's handles hold (KEEPSAKE_ENTT_ID_TYPE)")});
    }
    return wanted <= slot_count - present;
}

class Slots {
public:
    /// With wide handles a slot number from a file could ask for gigabytes of pages, so far-out ones are not granted.
    explicit Slots(std::size_t needed)
        : limit_{std::min(slot_count, std::max<std::size_t>(needed * 4, 1U << 20))}, taken_(needed) {}

    bool claim(entt::entity handle) {
        const std::size_t slot = slot_of(handle);
        if (slot >= limit_ || handle == entt::tombstone) [[unlikely]] {
            return false;
        }
        if (slot >= taken_.size()) [[unlikely]] {
            taken_.resize(std::max(slot + 1, taken_.size() * 2));
        }
        return std::exchange(taken_[slot], 1) == 0;
    }

    /// Claims handles until one is refused or lies far out, and returns how many it took.
    std::size_t claim_while_easy(Handles handles) noexcept {
        const std::size_t size = std::min(taken_.size(), limit_);
        std::uint8_t* taken = taken_.data();
        std::size_t count = 0;
        for (const entt::entity handle : handles) {
            const std::size_t slot = slot_of(handle);
            if (slot >= size || handle == entt::tombstone || taken[slot] != 0) [[unlikely]] {
                break;
            }
            taken[slot] = 1;
            ++count;
        }
        return count;
    }

    [[nodiscard]] std::size_t first_unused() {
        const auto from = taken_.begin() + static_cast<std::ptrdiff_t>(cursor_);
        return cursor_ = static_cast<std::size_t>(std::find(from, taken_.end(), 0) - taken_.begin());
    }

private:
    std::size_t limit_;
    std::vector<std::uint8_t> taken_;
    std::size_t cursor_ = 0;
};

/// The handle that each entity had.
std::vector<entt::entity> former_handles(const IdColumn& entities, std::span<const Alias> aliases) {
    std::vector<entt::entity> handles = IdTable{}.handles_of(entities);
    // We list them in the order of their entities.
    std::size_t found = 0;
    if (!aliases.empty()) {
        entities.for_each([&](std::size_t position, Id id) {
            if (found < aliases.size() && aliases[found].id == id) {
                handles[position] = as_handle(aliases[found++].handle);
            }
        });
    }
    const IdIndex index = found < aliases.size() ? IdIndex{entities} : IdIndex{};
    for (const auto& [id, handle] : aliases.subspan(found)) {
        if (index.contains(id)) {
            handles[index.find(id)] = as_handle(handle);
        }
    }
    return handles;
}

/// A capture has them, and its references may name them.
void add_aliases_of_the_dead(const IdColumn& entities, std::span<const Alias> aliases, HandlePlan& plan) {
    const IdIndex living{entities};
    HandleSet in_use;
    std::ranges::for_each(plan.handles, [&](entt::entity handle) { in_use.add(handle); });
    std::vector<Alias> of_the_dead;
    std::ranges::copy_if(aliases, std::back_inserter(of_the_dead), [&](const Alias& alias) {
        return !living.contains(alias.id) && !in_use.contains(as_handle(alias.handle));
    });
    plan.ids.add(of_the_dead);
}

/// A capture has no slot twice. So while the same Transient entities are there, every handle is free to come back.
std::optional<HandlePlan> plan_as_captured(const SnapshotData& world, const entt::sparse_set& kept_entities) {
    const HandleState& saved = world.handles;
    if (!world.trusted || saved.slot_bits != slot_bits || (!saved.aliases.empty() && !saved.alias_map) ||
        saved.gaps.size() != kept_entities.size() || !std::ranges::all_of(saved.gaps, [&](const Gap& gap) {
            return kept_entities.contains(as_handle(gap.handle));
        })) {
        return std::nullopt;
    }
    const IdTable ids{saved.alias_map};
    HandlePlan plan{ids.handles_of(world.entities), ids, IdTable{}.handles_of(saved.free_list), 0, true};
    const std::size_t slots = plan.handles.size() + plan.dead.size() + kept_entities.size();
    std::uint32_t any_beyond = 0;
    for (const Handles handles : {Handles{plan.handles}, Handles{plan.dead}, handles_in(kept_entities)}) {
        for (const entt::entity handle : handles) {
            any_beyond |= entt::to_entity(handle) >= static_cast<std::uint32_t>(slots) ? 1U : 0U;
        }
    }
    plan.first_unused_slot = any_beyond == 0 ? slots : 0;
    return plan;
}

} // namespace

HandlePlan plan_handles_over(const SceneState& state, const SnapshotData& world, const entt::sparse_set& kept_entities,
                             Problems& problems, Handles pinned) {
    if (std::optional<HandlePlan> as_captured = plan_as_captured(world, kept_entities)) {
        return std::move(*as_captured);
    }
    HandlePlan plan;
    if (!has_room(world.entities.size(), kept_entities.size(), problems)) {
        return plan;
    }
    const HandleState unknown;
    const HandleState& saved = world.handles.slot_bits == slot_bits ? world.handles : unknown;
    Slots slots{world.entities.size() + saved.free_list.size() + kept_entities.size()};
    for (const entt::entity kept : kept_entities) {
        slots.claim(kept);
    }

    for (const entt::entity handle : pinned) {
        slots.claim(handle);
    }
    bool any_moved = false;
    std::vector<std::size_t> homeless;
    const std::vector<Alias> aliases = saved.slot_bits != 0 ? list_aliases(world) : std::vector<Alias>{};
    plan.handles = former_handles(world.entities, aliases);
    std::vector<Alias> needed;
    needed.reserve(aliases.size());
    // Mostly each id is a handle that is free to come back.
    const bool ids_are_handles = aliases.empty() && pinned.empty() && world.entities.width() == sizeof(entt::entity);
    for (std::size_t position = ids_are_handles ? slots.claim_while_easy(plan.handles) : 0, count = plan.handles.size();
         position < count; ++position) {
        entt::entity& handle = plan.handles[position];
        if (!pinned.empty() && pinned[position] != entt::null) {
            any_moved = any_moved || pinned[position] != handle;
            handle = pinned[position];
        } else if (!slots.claim(handle)) [[unlikely]] {
            homeless.push_back(position);
            continue;
        }
        if (const Id id = world.entities[position]; bits_of(handle) != bits_of(id)) {
            needed.push_back({id, bits_of(handle)});
        }
    }
    plan.ids.add(needed);
    plan.exact = saved.slot_bits != 0 && homeless.empty() && !any_moved && saved.gaps.size() == kept_entities.size();

    // One that had to move before stays where it is now, so that a second restore finds it again.
    std::erase_if(homeless, [&](std::size_t position) {
        plan.handles[position] = state.ids.handle_of(world.entities[position]);
        const bool stays = state.registry().valid(plan.handles[position]) && slots.claim(plan.handles[position]);
        if (stays) {
            plan.ids.add(world.entities[position], plan.handles[position]);
        }
        return stays;
    });

    const auto bury = [&](entt::entity handle) {
        const bool claimed = slots.claim(handle);
        if (claimed) {
            plan.dead.push_back(handle);
        }
        plan.exact = plan.exact && claimed;
    };
    saved.free_list.for_each([&](std::size_t, Id handle) { bury(as_handle(bits_of(handle))); });
    for (const Gap& gap : saved.gaps) {
        if (const entt::entity transient = as_handle(gap.handle); !kept_entities.contains(transient)) {
            bury(successor_of(transient));
            plan.exact = false;
        }
    }

    for (const std::size_t position : homeless) {
        entt::entity& handle = plan.handles[position];
        handle = first_handle_of(slots.first_unused());
        if (!slots.claim(handle)) {
            handle = plan.dead.back();
            plan.dead.pop_back();
        }
        plan.ids.add(world.entities[position], handle);
    }
    if (world.trusted && !aliases.empty()) {
        add_aliases_of_the_dead(world.entities, aliases, plan);
    }
    plan.first_unused_slot = slots.first_unused();
    return plan;
}

HandlePlan plan_handles_beside(const SceneState& state, std::size_t count, Problems& problems) {
    HandlePlan plan;
    const EntityPool entities{state.registry()};
    if (has_room(count, entities.alive().size(), problems)) {
        plan.handles = entities.next_handles(count);
    }
    return plan;
}

} // namespace keepsake::detail

#include "scene/commit/handle_plan.hpp"

#include "base/processor.hpp"
#include "base/text.hpp"
#include "scene/commit/handle_set.hpp"
#include "scene/commit/staging.hpp"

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

entt::entity first_handle_of(std::size_t slot) {
    return HandleTraits::construct(static_cast<HandleTraits::entity_type>(slot), 0);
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

entt::entity former_handle(std::span<const Alias> aliases, Id id) {
    const auto alias = std::ranges::lower_bound(aliases, id, {}, &Alias::id);
    return as_handle(alias != aliases.end() && alias->id == id ? alias->handle : bits_of(id));
}

/// A capture has no slot twice. So while the same Transient entities are there, every handle is free to come back.
std::optional<Placement> place_as_captured(const Image& image, const entt::sparse_set& survivors) {
    const HandleState& saved = image.handles;
    if (!image.lineage || saved.slot_bits != slot_bits || !saved.aliases.empty() ||
        saved.gaps.size() != survivors.size() ||
        !std::ranges::all_of(saved.gaps, [&](const Gap& gap) { return survivors.contains(as_handle(gap.handle)); })) {
        return std::nullopt;
    }
    Placement placement{handles_of(image.entities, {}), {}, handles_of(saved.free_list, {}), 0, true};
    const auto slots =
        static_cast<HandleTraits::entity_type>(placement.handles.size() + placement.dead.size() + survivors.size());
    HandleTraits::entity_type any_beyond = 0;
    for (const Handles handles : {Handles{placement.handles}, Handles{placement.dead}, handles_in(survivors)}) {
        for (const entt::entity handle : handles) {
            any_beyond |= entt::to_entity(handle) >= slots ? 1U : 0U;
        }
    }
    placement.first_unused_slot = any_beyond == 0 ? slots : 0;
    return placement;
}

} // namespace

Placement place_over(const SceneState& state, const Image& image, const entt::sparse_set& survivors, Problems& problems,
                     const std::map<Id, entt::entity>& pinned) {
    if (std::optional<Placement> as_captured = place_as_captured(image, survivors)) {
        return std::move(*as_captured);
    }
    Placement placement;
    if (!has_room(image.entities.size(), survivors.size(), problems)) {
        return placement;
    }
    const HandleState unknown;
    const HandleState& saved = image.handles.slot_bits == slot_bits ? image.handles : unknown;
    Slots slots{image.entities.size() + saved.free_list.size() + survivors.size()};
    for (const entt::entity survivor : survivors) {
        slots.claim(survivor);
    }

    for (const auto& [id, handle] : pinned) {
        slots.claim(handle);
    }
    bool any_moved = false;
    std::vector<std::size_t> homeless;
    // Mostly each id is a handle that is free to come back.
    const bool ids_are_handles =
        saved.aliases.empty() && pinned.empty() && image.entities.width() == sizeof(entt::entity);
    placement.handles =
        ids_are_handles ? handles_of(image.entities, {}) : std::vector<entt::entity>(image.entities.size());
    for (std::size_t position = ids_are_handles ? slots.claim_while_easy(placement.handles) : 0,
                     count = placement.handles.size();
         position < count; ++position) {
        const Id id = image.entities[position];
        const entt::entity handle = saved.aliases.empty() ? as_handle(bits_of(id)) : former_handle(saved.aliases, id);
        placement.handles[position] = handle;
        if (const auto pin = pinned.empty() ? pinned.end() : pinned.find(id); pin != pinned.end()) [[unlikely]] {
            any_moved = any_moved || pin->second != handle;
            placement.ids.bind(id, placement.handles[position] = pin->second);
        } else if (!slots.claim(handle)) [[unlikely]] {
            homeless.push_back(position);
        } else if (bits_of(handle) != bits_of(id)) [[unlikely]] {
            placement.ids.add(id, handle);
        }
    }
    placement.exact = saved.slot_bits != 0 && homeless.empty() && !any_moved && saved.gaps.size() == survivors.size();

    // One that had to move before stays where it is now, so that a second restore finds it again.
    std::erase_if(homeless, [&](std::size_t position) {
        placement.handles[position] = state.ids.handle_of(image.entities[position]);
        const bool stays =
            state.registry.valid(placement.handles[position]) && slots.claim(placement.handles[position]);
        if (stays) {
            placement.ids.add(image.entities[position], placement.handles[position]);
        }
        return stays;
    });

    const auto bury = [&](entt::entity handle) {
        const bool claimed = slots.claim(handle);
        if (claimed) {
            placement.dead.push_back(handle);
        }
        placement.exact = placement.exact && claimed;
    };
    saved.free_list.for_each([&](std::size_t, Id handle) { bury(as_handle(bits_of(handle))); });
    for (const Gap& gap : saved.gaps) {
        if (const entt::entity transient = as_handle(gap.handle); !survivors.contains(transient)) {
            bury(HandleTraits::next(transient));
            placement.exact = false;
        }
    }

    for (const std::size_t position : homeless) {
        entt::entity& handle = placement.handles[position];
        handle = first_handle_of(slots.first_unused());
        if (!slots.claim(handle)) {
            handle = placement.dead.back();
            placement.dead.pop_back();
        }
        placement.ids.add(image.entities[position], handle);
    }
    if (image.lineage) {
        // A capture also has the aliases of dead entities, which its references may name.
        for (const Alias& alias : saved.aliases) {
            placement.ids.add(alias.id, as_handle(alias.handle));
        }
    }
    placement.first_unused_slot = slots.first_unused();
    return placement;
}

Placement place_beside(const SceneState& state, std::size_t count, Problems& problems) {
    Placement placement;
    const entt::sparse_set& entities = state.registry.storage<entt::entity>();
    if (has_room(count, entities.free_list(), problems)) {
        placement.handles = next_handles(entities, count);
    }
    return placement;
}

KEEPSAKE_FLATTEN std::vector<entt::entity> next_handles(const entt::sparse_set& entities, std::size_t count) {
    const std::size_t reused = std::min(count, entities.size() - entities.free_list());
    std::vector<entt::entity> handles(count);
    auto next = std::copy_n(entities.data() + entities.free_list(), reused, handles.begin());
    for (std::size_t slot = entities.size(); next != handles.end(); ++slot) {
        slot = slot == slot_count ? 0 : slot;
        *next = first_handle_of(slot);
        next += entities.current(*next) == HandleTraits::to_version(entt::tombstone) ? 1 : 0;
    }
    return handles;
}

std::vector<entt::entity> with_gaps(std::span<const entt::entity> handles, std::span<const Gap> gaps) {
    std::vector<entt::entity> all;
    all.reserve(handles.size() + gaps.size());
    for (const Gap& gap : gaps) {
        const std::size_t before = std::min<std::size_t>(gap.position - all.size(), handles.size());
        all.insert(all.end(), handles.begin(), handles.begin() + static_cast<std::ptrdiff_t>(before));
        all.push_back(as_handle(gap.handle));
        handles = handles.subspan(before);
    }
    all.insert(all.end(), handles.begin(), handles.end());
    return all;
}

} // namespace keepsake::detail

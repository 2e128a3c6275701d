#include "net/interest/groups.hpp"

#include <numeric>

namespace keepsake::detail {

Groups::Groups(const SentWorld& world)
    : world_{world}, nodes_(world.slot_count()), leaders_(world.slot_count(), no_slot) {
    std::vector<Slot> all(world.slot_count());
    std::iota(all.begin(), all.end(), Slot{0});
    regroup(std::move(all));
    shifted_ = regrouped_ = {};
}

void Groups::advance() {
    nodes_.resize(world_.slot_count());
    leaders_.resize(world_.slot_count(), no_slot);
    shifted_.clear();
    regrouped_.clear();
    std::vector<Slot> loose{world_.added().begin(), world_.added().end()};
    std::ranges::copy(world_.reseated(), std::back_inserter(loose));
    for (const Slot slot : world_.added()) {
        // The root of an instance may be back, as after an undo.
        world_.for_each_referrer(world_.id_of(slot), [&](Slot part) {
            if (nodes_[part].above == no_slot && world_.above(part) == slot) {
                loose.push_back(part);
            }
        });
    }
    for (const auto& [slot, id] : world_.removed()) {
        if (const Slot leader = std::exchange(leaders_[slot], no_slot); leader != slot) {
            regrouped_.push_back(leader);
        }
        detach(slot);
        while (nodes_[slot].first != no_slot) {
            detach(loose.emplace_back(nodes_[slot].first));
        }
    }
    regroup(std::move(loose));
}

void Groups::regroup(std::vector<Slot> loose) {
    std::erase_if(loose, [&](Slot slot) { return !world_.has_entity(slot); });
    std::ranges::sort(loose);
    loose.erase(std::unique(loose.begin(), loose.end()), loose.end());
    for (const Slot slot : loose) {
        if (leaders_[slot] != no_slot) {
            regrouped_.push_back(leaders_[slot]);
        }
        detach(slot);
    }
    for (std::size_t i = 0, count = loose.size(); i < count; ++i) {
        attach(loose[i], world_.above(loose[i]), loose);
    }
    const auto is_settled = [&](Slot slot) { return nodes_[slot].shifted_at == world_.tick(); };
    for (const Slot top : loose) {
        Slot leader = top;
        while (!is_settled(leader) && nodes_[leader].above != no_slot) {
            leader = nodes_[leader].above;
        }
        leader = is_settled(leader) ? leaders_[leader] : leader;
        walk(top, [&](Slot slot) {
            if (std::exchange(nodes_[slot].shifted_at, world_.tick()) == world_.tick()) {
                return false;
            }
            leaders_[slot] = leader;
            shifted_.push_back(slot);
            if (!world_.is_new(slot) || !world_.is_new(leader)) {
                regrouped_.push_back(slot);
            }
            return true;
        });
    }
}

void Groups::detach(Slot slot) {
    Node& node = nodes_[slot];
    if (node.above == no_slot) {
        return;
    }
    (node.previous != no_slot ? nodes_[node.previous].next : nodes_[node.above].first) = node.next;
    if (node.next != no_slot) {
        nodes_[node.next].previous = node.previous;
    }
    node.above = node.next = node.previous = no_slot;
}

void Groups::attach(Slot slot, Slot above, std::vector<Slot>& loose) {
    if (above == no_slot || above == slot) {
        return;
    }
    // The root of an instance can be below a part that has no parent. That part then leads.
    Slot part = world_.has_parent(slot) ? no_slot : slot;
    for (Slot up = nodes_[slot].first != no_slot ? above : no_slot; up != no_slot; up = nodes_[up].above) {
        if (up == slot && (part == slot || part == no_slot)) {
            return;
        }
        if (up == slot) {
            regrouped_.push_back(leaders_[part] != no_slot ? leaders_[part] : part);
            detach(loose.emplace_back(part));
            break;
        }
        part = part == no_slot && !world_.has_parent(up) ? up : part;
    }
    Node& node = nodes_[slot];
    node.above = above;
    node.next = std::exchange(nodes_[above].first, slot);
    if (node.next != no_slot) {
        nodes_[node.next].previous = slot;
    }
}

void NamedGroups::advance(const Roll& roll, const SentWorld& world, const Groups& groups, std::vector<Slot>& changed) {
    const auto is_named = [&](Slot slot) { return has(slot); };
    if (std::exchange(version_, roll.version) == roll.version && !world.has_new_handles() &&
        (!has_missing_ || world.added().empty()) &&
        (leaders_.empty() || (std::ranges::none_of(groups.regrouped(), is_named) &&
                              std::ranges::none_of(world.removed(), is_named, &std::pair<Slot, Id>::first)))) {
        return;
    }
    std::vector<Slot> now;
    has_missing_ = false;
    for (const entt::entity handle : roll.handles) {
        const Slot slot = world.slot_of(handle);
        has_missing_ = has_missing_ || slot == no_slot;
        slot != no_slot ? now.push_back(groups.leader_of(slot)) : void();
    }
    std::ranges::sort(now);
    now.erase(std::unique(now.begin(), now.end()), now.end());
    std::ranges::set_symmetric_difference(leaders_, now, std::back_inserter(changed));
    leaders_ = std::move(now);
}

} // namespace keepsake::detail

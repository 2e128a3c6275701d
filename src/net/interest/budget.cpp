#include "net/interest/budget.hpp"

namespace keepsake::detail {

std::uint32_t Budget::release(Slot slot) {
    const auto node = waiting_.empty() ? decltype(waiting_)::node_type{} : waiting_.extract(slot);
    return node ? node.mapped().since : 0;
}

std::size_t Budget::add_entries(const Context& context, Slot slot, std::vector<Entry>& entries) const {
    std::size_t cost = 0;
    const auto add = [&](const Entry& entry) {
        cost += cost_of(entries.emplace_back(entry), context.world, context.client);
    };
    if (const auto [since, enters] = waiting_.at(slot); !enters) {
        add({.slot = slot, .held_since = since != context.world.tick() ? since : 0});
        return cost;
    }
    context.groups.walk(context.groups.leader_of(slot), [&](Slot member) {
        if (const auto found = waiting_.find(member); found != waiting_.end() && found->second.enters) {
            add({.slot = member, .kind = Entry::Kind::enter});
        }
        return true;
    });
    return cost;
}

void Budget::choose(const Context& context, std::vector<Entry>& entries) {
    constexpr std::size_t header = 8;
    constexpr double patience = 8;
    const SentWorld& world = context.world;
    std::erase_if(entries, [&](const Entry& entry) {
        return entry.kind == Entry::Kind::news && (waiting_.try_emplace(entry.slot, Wait{world.tick()}), true);
    });
    std::size_t spent = header + 2 * entries.size();
    const auto commit = [&](std::size_t first) {
        std::ranges::for_each(std::span{entries}.subspan(first),
                              [&](const Entry& entry) { waiting_.erase(entry.slot); });
    };

    std::vector<Slot> at_once;
    std::vector<std::pair<double, Slot>> queue;
    for (const auto& [slot, wait] : waiting_) {
        const SentWorld::News* news = wait.enters ? nullptr : world.news_of(slot);
        if (size_ == 0 || slot == scene_slot || slot == context.interest.centre() ||
            world.owner_of(slot) == context.client || (news != nullptr && news->is_urgent) ||
            std::ranges::binary_search(context.urgent, slot)) {
            at_once.push_back(slot);
        } else {
            const double remoteness = context.interest.remoteness(context.groups.leader_of(slot));
            queue.emplace_back((world.tick() - wait.since + 1) / (1 + (patience - 1) * remoteness), slot);
        }
    }
    std::ranges::sort(at_once);
    for (const Slot slot : at_once) {
        const std::size_t first = entries.size();
        spent += holds(slot) ? add_entries(context, slot, entries) : 0;
        commit(first);
    }

    if (debt_ != 0) {
        debt_ -= std::min(debt_, size_ != 0 ? size_ : debt_);
        return;
    }
    std::ranges::make_heap(queue);
    // The first in line always goes, so neither its size nor the urgent ones can starve it.
    for (bool is_first = true; !queue.empty(); queue.pop_back()) {
        std::ranges::pop_heap(queue);
        if (!holds(queue.back().second)) {
            continue;
        }
        const std::size_t first = entries.size();
        const std::size_t cost = add_entries(context, queue.back().second, entries);
        if (std::exchange(is_first, false)) {
            debt_ = cost - std::min(cost, size_);
        } else if (spent + cost > size_) {
            return entries.resize(first);
        }
        spent += cost;
        commit(first);
    }
}

} // namespace keepsake::detail

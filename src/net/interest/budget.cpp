#include "net/interest/budget.hpp"

namespace keepsake::detail {

RowList Budget::release(Slot slot) {
    const auto node = waiting_.empty() ? decltype(waiting_)::node_type{} : waiting_.extract(slot);
    return node ? std::move(node.mapped().held) : RowList{};
}

void Budget::release_changes() {
    std::erase_if(waiting_, [](const auto& entry) { return !entry.second.enters; });
}

std::vector<Slot> Budget::joiners(const Context& context) const {
    std::set<Slot> leaders;
    for (const auto& [slot, wait] : waiting_) {
        wait.enters&& wait.since == context.world.tick() ? void(leaders.insert(context.groups.leader_of(slot)))
                                                         : void();
    }
    for (const Slot slot : waiting_.empty() ? std::span<const Slot>{} : context.groups.regrouped()) {
        context.world.has_entity(slot) && (holds(slot) || context.known.contains(slot))
            ? void(leaders.insert(context.groups.leader_of(slot)))
            : void();
    }
    std::vector<Slot> found;
    for (const Slot leader : leaders) {
        bool is_known = false;
        Slot joiner = no_slot;
        context.groups.walk(leader, [&](Slot member) {
            const bool has_member = context.known.contains(member);
            is_known = is_known || has_member;
            joiner = !has_member && holds(member) ? member : joiner;
            return true;
        });
        is_known&& joiner != no_slot ? found.push_back(joiner) : void();
    }
    return found;
}

std::size_t Budget::add_entries(const Context& context, Slot slot, std::vector<Entry>& entries) const {
    std::size_t cost = 0;
    const auto add = [&](Entry entry) {
        cost += cost_of(entries.emplace_back(std::move(entry)), context.world, context.client);
    };
    if (const Wait& wait = waiting_.at(slot); !wait.enters) {
        add({.slot = slot, .held = wait.held});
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

void Budget::commit(std::span<const Entry> entries) {
    std::ranges::for_each(entries, [this](const Entry& entry) { waiting_.erase(entry.slot); });
}

void Budget::choose(const Context& context, std::vector<Entry>& entries) {
    constexpr std::size_t header = 11;
    constexpr double patience = 8;
    const SentWorld& world = context.world;
    std::erase_if(entries, [&](const Entry& entry) {
        return entry.kind == Entry::Kind::news && (waiting_.try_emplace(entry.slot, Wait{world.tick()}), true);
    });
    std::size_t spent = header + 2 * entries.size();

    std::vector<Slot> at_once = joiners(context);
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
        commit(std::span{entries}.subspan(first));
    }
    serve(context, std::move(queue), spent, entries);
    for (auto& [slot, wait] : waiting_) {
        wait.enters ? void() : hold_news(world, slot, wait.held);
    }
}

void Budget::serve(const Context& context, std::vector<std::pair<double, Slot>> queue, std::size_t spent,
                   std::vector<Entry>& entries) {
    // A debt takes half of each tick, and keeps only the large ones waiting.
    const std::size_t payment = std::min(debt_, size_ != 0 ? size_ - size_ / 2 : debt_);
    debt_ -= payment;
    spent += payment;
    std::ranges::make_heap(queue);
    // Without one, the first in line always goes, so neither its size nor the urgent ones can starve it.
    for (bool is_first = payment == 0; !queue.empty(); queue.pop_back()) {
        std::ranges::pop_heap(queue);
        if (!holds(queue.back().second)) {
            continue;
        }
        const std::size_t first = entries.size();
        const std::size_t cost = add_entries(context, queue.back().second, entries);
        if (std::exchange(is_first, false)) {
            debt_ = cost - std::min(cost, size_);
        } else if (spent + cost > size_) {
            entries.resize(first);
            if (payment == 0 || cost <= size_ / 4) {
                return;
            }
            continue;
        }
        spent += cost;
        commit(std::span{entries}.subspan(first));
    }
}

} // namespace keepsake::detail

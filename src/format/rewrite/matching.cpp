#include "format/rewrite/matching.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace keepsake::detail {
namespace {

std::span<const TextNode> items_of(const TextNode* container) {
    return container != nullptr ? std::span{container->items} : std::span<const TextNode>{};
}

std::vector<std::uint64_t> sorted_hashes(std::span<const TextNode> items) {
    std::vector<std::uint64_t> hashes(items.size());
    std::ranges::transform(items, hashes.begin(), &TextNode::hash);
    std::ranges::sort(hashes);
    return hashes;
}

/// For each element of `after`, the index of the one in `before` that it continues, or `nowhere`.
std::vector<std::size_t> element_origins(std::span<const TextNode> before, std::span<const TextNode> after) {
    std::vector<std::size_t> origins(after.size(), nowhere);
    std::vector<bool> is_taken(before.size());
    const auto pair = [&](std::size_t from, std::size_t to) {
        origins[to] = from;
        is_taken[from] = true;
    };
    const std::size_t shared = std::min(before.size(), after.size());
    std::size_t head = 0;
    for (; head < shared && before[head].hash == after[head].hash; ++head) {
        pair(head, head);
    }
    for (std::size_t back = 1;
         head + back <= shared && before[before.size() - back].hash == after[after.size() - back].hash; ++back) {
        pair(before.size() - back, after.size() - back);
    }
    // In an array that keeps its length, such as a colour, a value that turns up elsewhere has not moved there.
    if (before.size() != after.size() || sorted_hashes(before) == sorted_hashes(after)) {
        std::multimap<std::uint64_t, std::size_t> left;
        for (std::size_t from = 0; from < before.size(); ++from) {
            if (!is_taken[from]) {
                left.emplace(before[from].hash, from);
            }
        }
        for (std::size_t to = 0; to < after.size(); ++to) {
            if (const auto found = left.lower_bound(after[to].hash);
                origins[to] == nowhere && found != left.end() && found->first == after[to].hash) {
                pair(found->second, to);
                left.erase(found);
            }
        }
    }
    // What is left was edited in its place, if something was there.
    for (std::size_t to = 0, next = 0; to < after.size(); ++to) {
        if (origins[to] == nowhere && next < before.size() && !is_taken[next]) {
            pair(next, to);
        }
        next = origins[to] != nowhere ? origins[to] + 1 : next;
    }
    return origins;
}

} // namespace

std::vector<Counterparts> interleave(std::span<const Counterparts> kept, std::span<const Counterparts> wanted) {
    std::map<const TextNode*, std::size_t> places;
    for (std::size_t i = 0; i < kept.size(); ++i) {
        places[kept[i].after] = i + 1;
    }
    std::vector<std::vector<Counterparts>> following(kept.size() + 1);
    std::size_t place = 0;
    for (const Counterparts& item : wanted) {
        if (const auto found = places.find(item.after); found != places.end()) {
            place = found->second;
        } else {
            following[place].push_back(item);
        }
    }
    std::vector<Counterparts> items = std::move(following.front());
    for (std::size_t i = 0; i < kept.size(); ++i) {
        items.push_back(kept[i]);
        items.insert(items.end(), following[i + 1].begin(), following[i + 1].end());
    }
    return items;
}

std::vector<Counterparts> match_by_key(const Counterparts& containers, KeyOfItem key_of) {
    std::map<std::string, Counterparts> by_key;
    for (const TextNode& item : items_of(containers.before)) {
        by_key[key_of(item)].before = &item;
    }
    std::vector<Counterparts> wanted;
    for (const TextNode& item : items_of(containers.after)) {
        Counterparts& found = by_key[key_of(item)];
        found.after = &item;
        wanted.push_back(found);
    }
    std::vector<Counterparts> kept;
    const std::span<const TextNode> written = items_of(containers.written);
    for (std::size_t i = written.size(); i-- != 0;) {
        const TextNode* item = &written[i];
        Counterparts& found = by_key[key_of(*item)];
        // Of a key that comes twice the last counts, and the others stay as long as it does.
        const bool is_shadowed = std::exchange(found.written, item) != nullptr && !is_removed(found);
        kept.push_back(is_shadowed ? Counterparts{item} : found);
    }
    std::ranges::reverse(kept);
    return interleave(kept, wanted);
}

std::vector<Counterparts> match_members(const Counterparts& objects) {
    return match_by_key(objects, [](const TextNode& member) { return member.key; });
}

std::vector<Counterparts> match_elements(const Counterparts& arrays) {
    std::vector<Counterparts> elements;
    for (const std::size_t origin : element_origins(arrays.before->items, arrays.after->items)) {
        const TextNode* after = &arrays.after->items[elements.size()];
        elements.push_back(origin == nowhere
                               ? Counterparts{.after = after}
                               : Counterparts{&arrays.written->items[origin], &arrays.before->items[origin], after});
    }
    return elements;
}

} // namespace keepsake::detail

#include "merge/hierarchy.hpp"

#include "delta/links.hpp"

#include <algorithm>
#include <list>
#include <set>

namespace keepsake::detail {
namespace {

Id merge_parent(const Sides& sides, Id id, Conflicts& conflicts) {
    const Id ours = sides.ours.parent(id);
    const Id theirs = sides.theirs.parent(id);
    const bool is_old = sides.base.has(id);
    if (!sides.theirs.has(id) || sides.disputed.contains(id) || theirs == ours ||
        (is_old && theirs == sides.base.parent(id))) {
        return ours;
    }
    if (!is_old || ours != sides.base.parent(id)) {
        conflicts.add(ConflictKind::changed_twice, id);
        return ours;
    }
    if (sides.deleted(sides.ours, theirs)) {
        conflicts.add(ConflictKind::child_of_deleted, id);
        return ours;
    }
    return theirs;
}

/// What they added under an entity that we deleted goes to the nearest ancestor that is left.
/// `heirs` remembers it for each deleted entity on the way.
Id parent_of_their_addition(const Sides& sides, Id id, IdMap& heirs, Conflicts& conflicts) {
    Id parent = sides.theirs.parent(id);
    if (sides.deleted(sides.ours, parent)) {
        conflicts.add(ConflictKind::child_of_deleted, id);
    }
    std::vector<Id> passed;
    while (sides.deleted(sides.ours, parent)) {
        passed.push_back(parent);
        const Id* heir = find_in(heirs, parent);
        parent = heir != nullptr ? *heir : sides.theirs.parent(parent);
    }
    for (const Id deleted : passed) {
        heirs[deleted] = parent;
    }
    return parent;
}

/// `rooted` gathers the entities that lead to a root, so that no way up is walked twice.
bool is_own_ancestor(const IdMap& parents, Id id, std::set<Id>& rooted) {
    std::set<Id> seen;
    Id above = parents.at(id);
    while (above != no_id && above != id && !rooted.contains(above) && seen.insert(above).second) {
        above = parents.at(above);
    }
    if (above == no_id || rooted.contains(above)) {
        rooted.merge(seen);
    }
    return above == id;
}

/// The children that came to their parent, or changed their place under it.
std::set<Id> moved_on(const Side& side, const Side& base) {
    std::set<Id> moved;
    for (const Link& link : diff_links(base.world().find(Property::parent), side.world().find(Property::parent),
                                       [](Id) { return false; })) {
        if (link.moved) {
            moved.insert(link.child);
        }
    }
    return moved;
}

using Ranks = std::map<Id, std::size_t>;

Ranks ranks_of(std::span<const Id> siblings) {
    Ranks ranks;
    for (const Id id : siblings) {
        ranks.emplace(id, ranks.size());
    }
    return ranks;
}

/// How many pairs of these siblings two orders have different ways round.
std::size_t disagreements(std::vector<Id> siblings, const Ranks& one, const Ranks& other) {
    std::ranges::sort(siblings, std::greater{}, [&](Id id) { return one.at(id); });
    // A Fenwick tree of the ranks that came so far.
    std::vector<std::size_t> seen(other.size() + 1);
    std::size_t count = 0;
    for (const Id id : siblings) {
        const std::size_t rank = other.at(id);
        for (std::size_t at = rank; at != 0; at &= at - 1) {
            count += seen[at];
        }
        for (std::size_t at = rank + 1; at < seen.size(); at += at & (~at + 1)) {
            ++seen[at];
        }
    }
    return count;
}

/// Whether two of the siblings that both sides have are not the way round that a side put them.
bool loses_a_move(const std::vector<Id>& shared, const Three<Ranks>& ranks, const Ranks& merged) {
    std::vector<Id> old = shared;
    std::erase_if(old, [&](Id id) { return !ranks.base.contains(id); });
    // A pair that a side turned, and the merge turned back, would count twice on the way through that side.
    const auto is_on_the_way = [&](const Ranks& side) {
        return disagreements(old, ranks.base, side) + disagreements(old, side, merged) ==
               disagreements(old, ranks.base, merged);
    };
    const bool agree_on_newcomers =
        disagreements(shared, ranks.ours, ranks.theirs) == disagreements(old, ranks.ours, ranks.theirs);
    return !agree_on_newcomers || !is_on_the_way(ranks.ours) || !is_on_the_way(ranks.theirs);
}

/// Starts from our order, and seats each child that they placed after the sibling that it follows on their side.
class SiblingMerger {
public:
    SiblingMerger(const Sides& sides, const IdMap& parents, Conflicts& conflicts)
        : sides_{sides}, parents_{parents}, conflicts_{conflicts} {}

    /// `children` go by id.
    std::vector<Id> merge(Id parent, std::span<const Id> children) {
        const Three<std::vector<Id>> orders{staying(sides_.base, parent), staying(sides_.ours, parent),
                                            staying(sides_.theirs, parent)};
        const Three<Ranks> ranks{ranks_of(orders.base), ranks_of(orders.ours), ranks_of(orders.theirs)};
        std::vector<Id> shared = orders.ours;
        std::erase_if(shared, [&](Id id) { return !ranks.theirs.contains(id); });
        const bool agree = std::ranges::is_sorted(shared, {}, [&](Id id) { return ranks.theirs.at(id); });

        std::vector<Id> order = weave(orders, ranks.ours, !agree);
        if (!agree && loses_a_move(shared, ranks, ranks_of(order))) {
            const auto list = [](const std::vector<Id>& ids) { return Value::Array(ids.begin(), ids.end()); };
            const Three<Value> lists{list(orders.base), list(orders.ours), list(orders.theirs)};
            conflicts_.add(ConflictKind::changed_twice, Spot{parent}.field("children"),
                           {&lists.base, &lists.ours, &lists.theirs});
            order = weave(orders, ranks.ours, false);
        }
        std::ranges::copy_if(children, std::back_inserter(order),
                             [&](Id id) { return !ranks.ours.contains(id) && !ranks.theirs.contains(id); });
        return order;
    }

private:
    [[nodiscard]] std::vector<Id> staying(const Side& side, Id parent) const {
        std::vector<Id> children;
        std::ranges::copy_if(side.children(parent), std::back_inserter(children), [&](Id id) {
            const Id* merged = find_in(parents_, id);
            return merged != nullptr && *merged == parent;
        });
        return children;
    }

    [[nodiscard]] std::vector<Id> weave(const Three<std::vector<Id>>& orders, const Ranks& ours, bool reorders) const {
        const auto only_we_moved = [&](Id id) { return we_moved_.contains(id) && !they_moved_.contains(id); };
        const auto they_place = [&](Id id) {
            return !ours.contains(id) || (reorders && they_moved_.contains(id) && !we_moved_.contains(id) &&
                                          sides_.theirs.parent(id) == parents_.at(id));
        };
        std::list<Id> order;
        std::map<Id, std::list<Id>::iterator> seats;
        for (const Id id : orders.ours) {
            if (!they_place(id)) {
                seats.emplace(id, order.insert(order.end(), id));
            }
        }
        auto next = order.begin();
        for (const Id id : orders.theirs) {
            if (they_place(id)) {
                // Of two that come to one place, ours is first.
                next = std::find_if_not(next, order.end(), only_we_moved);
                order.insert(next, id);
            } else if (!only_we_moved(id)) {
                next = std::next(seats.at(id));
            }
        }
        return {order.begin(), order.end()};
    }

    const Sides& sides_;
    const IdMap& parents_;
    Conflicts& conflicts_;
    std::set<Id> we_moved_ = moved_on(sides_.ours, sides_.base);
    std::set<Id> they_moved_ = moved_on(sides_.theirs, sides_.base);
};

} // namespace

IdMap merge_parents(const Sides& sides, Conflicts& conflicts) {
    IdMap parents;
    std::vector<Id> their_moves;
    sides.ours.world().entities.for_each([&](std::size_t, Id id) {
        parents[id] = merge_parent(sides, id, conflicts);
        if (parents[id] != sides.ours.parent(id)) {
            their_moves.push_back(id);
        }
    });
    IdMap heirs;
    sides.theirs.world().entities.for_each([&](std::size_t, Id id) {
        if (!sides.base.has(id) && !sides.ours.has(id)) {
            parents[id] = parent_of_their_addition(sides, id, heirs, conflicts);
        }
    });

    // Every cycle has one of their moves in it, and taking that back may close another.
    std::set<Id> rooted;
    const auto take_back = [&](Id id) {
        const bool is_in_cycle = is_own_ancestor(parents, id, rooted);
        if (is_in_cycle) {
            conflicts.add(ConflictKind::cycle, id);
            parents[id] = sides.ours.parent(id);
        }
        return is_in_cycle;
    };
    while (std::erase_if(their_moves, take_back) != 0) {
    }
    return parents;
}

Table merge_siblings(const Sides& sides, const IdMap& parents, Conflicts& conflicts) {
    std::map<Id, std::vector<Id>> families;
    for (const auto& [child, parent] : parents) {
        families[parent].push_back(child);
    }
    families.erase(no_id);
    SiblingMerger merger{sides, parents, conflicts};
    TableBuilder table{property_type(Property::parent)};
    for (const auto& [parent, children] : families) {
        for (const Id child : merger.merge(parent, children)) {
            table.out().put(parent);
            table.end_row(child);
        }
    }
    return table.finish();
}

} // namespace keepsake::detail

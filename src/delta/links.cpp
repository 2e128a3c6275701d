#include "delta/links.hpp"

#include "base/differences.hpp"
#include "snapshot/id_index.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <numeric>

namespace keepsake::detail {
namespace {

/// The rows of a `parent` table as seats.
struct Seats {
    explicit Seats(const Table* table)
        : ids{table != nullptr ? table->ids : IdColumn{}}, index{ids}, seats(ids.size()), by_parent(ids.size()) {
        for (std::size_t row = 0; row < seats.size(); ++row) {
            seats[row].parent = ByteReader{table->row(row)}.get<Id>();
        }
        std::iota(by_parent.begin(), by_parent.end(), std::size_t{0});
        const auto parent_of = [&](std::size_t row) { return seats[row].parent; };
        if (!std::ranges::is_sorted(by_parent, {}, parent_of)) {
            std::ranges::stable_sort(by_parent, {}, parent_of);
        }
        for (std::size_t i = 1; i < by_parent.size(); ++i) {
            if (parent_of(by_parent[i]) == parent_of(by_parent[i - 1])) {
                seats[by_parent[i]].previous = ids[by_parent[i - 1]];
            }
        }
    }

    IdColumn ids;
    IdIndex index;
    std::vector<Seat> seats;
    std::vector<std::size_t> by_parent;
};

/// Which of the numbers form a longest rising sequence.
std::vector<bool> longest_rise(std::span<const std::size_t> numbers) {
    std::vector<std::size_t> tails;
    std::vector<std::size_t> previous(numbers.size());
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        const auto tail = std::ranges::lower_bound(tails, numbers[i], {}, [&](std::size_t at) { return numbers[at]; });
        previous[i] = tail == tails.begin() ? nowhere : tail[-1];
        (tail == tails.end() ? tails.emplace_back() : *tail) = i;
    }
    std::vector<bool> chosen(numbers.size());
    for (std::size_t at = tails.empty() ? nowhere : tails.back(); at != nowhere; at = previous[at]) {
        chosen[at] = true;
    }
    return chosen;
}

/// Walks a `parent` table, and copies the families that it is told to.
class FamilyWalk {
public:
    explicit FamilyWalk(const Table* table) {
        if (table != nullptr) {
            parents_.borrow(table->rows(), sizeof(Id));
            children_ = &table->ids;
        }
    }

    [[nodiscard]] bool is_sorted() const noexcept {
        Id last{};
        bool sorted = true;
        parents_.for_each([&](std::size_t, Id parent) { sorted = std::exchange(last, parent) <= parent && sorted; });
        return sorted;
    }
    [[nodiscard]] std::size_t left() const noexcept { return parents_.size() - row_; }
    /// `no_id` past the end.
    [[nodiscard]] Id parent(std::size_t ahead = 0) const noexcept {
        return ahead < left() ? parents_[row_ + ahead] : no_id;
    }

    /// The count of rows from here on that both have alike.
    [[nodiscard]] std::size_t same_rows(const FamilyWalk& other) const noexcept {
        const auto same = [&](const IdColumn& own, const IdColumn& theirs, std::size_t most) {
            const std::size_t width = own.width();
            if (own.is_stored_like(theirs)) {
                return common_start(own.bytes().subspan(row_ * width, most * width),
                                    theirs.bytes().subspan(other.row_ * width)) /
                       width;
            }
            std::size_t count = 0;
            while (count < most && own[row_ + count] == theirs[other.row_ + count]) {
                ++count;
            }
            return count;
        };
        const std::size_t most = std::min(left(), other.left());
        return most == 0 ? 0
                         : same(*children_, *other.children_, same(parents_, other.parents_, std::min(most, stride)));
    }
    [[nodiscard]] std::size_t rows_until(const IdIndex& children, std::size_t most) const noexcept {
        std::size_t count = 0;
        while (count < most && !children.contains((*children_)[row_ + count])) {
            ++count;
        }
        return count;
    }

    void skip(std::size_t rows) noexcept { row_ += rows; }
    /// Copies the rows of a parent that lie around here; for `no_id`, all that are left.
    void copy_family(Id of) {
        while (row_ != 0 && parents_[row_ - 1] == of) {
            --row_;
        }
        for (; left() != 0 && (of == no_id || parent() == of); ++row_) {
            copies_.out().put(parent());
            copies_.end_row((*children_)[row_]);
        }
    }
    [[nodiscard]] Table finish() { return copies_.finish(); }

    /// The most rows that same_rows() looks at, so that a difference in the children wastes little.
    static constexpr std::size_t stride = 256;

private:
    IdColumn parents_;
    const IdColumn* children_ = nullptr;
    std::size_t row_ = 0;
    TableBuilder copies_{property_type(Property::parent)};
};

} // namespace

ChangedFamilies changed_families(const Table* before, const Table* after, const IdColumn& also) {
    FamilyWalk old{before};
    FamilyWalk now{after};
    const IdIndex wanted{also};
    for (const bool sorted = old.is_sorted() && now.is_sorted(); old.left() != 0 || now.left() != 0;) {
        std::size_t same = sorted ? old.same_rows(now) : 0;
        same = also.empty() ? same : now.rows_until(wanted, same);
        old.skip(same);
        now.skip(same);
        if (same != FamilyWalk::stride) {
            const Id parent = sorted ? std::min(old.parent(), now.parent()) : no_id;
            old.copy_family(parent);
            now.copy_family(parent);
        }
    }
    return {old.finish(), now.finish()};
}

std::vector<Link> diff_links(const Table* before, const Table* after, FunctionRef<bool(Id)> also) {
    const Seats old{before};
    const Seats now{after};
    std::vector<std::size_t> rank(old.seats.size());
    for (std::size_t i = 0; i < rank.size(); ++i) {
        rank[old.by_parent[i]] = i;
    }

    // Both sides go by parent, so one sequence serves all the families.
    std::vector<Link> links;
    std::vector<std::size_t> former_ranks;
    for (const std::size_t row : now.by_parent) {
        const IdIndex::Position former = old.index.find(now.ids[row]);
        const Link& link = links.emplace_back(
            Link{now.ids[row], now.seats[row], former != IdIndex::absent ? old.seats[former] : Seat{}, true});
        if (link.after.parent == link.before.parent) {
            former_ranks.push_back(rank[former]);
        }
    }
    const std::vector<bool> stays = longest_rise(former_ranks);
    auto next = stays.begin();
    for (Link& link : links) {
        link.moved = link.after.parent != link.before.parent || !*next++;
    }
    std::erase_if(links,
                  [&](const Link& link) { return !link.moved && link.after == link.before && !also(link.child); });
    for (const std::size_t row : old.by_parent) {
        if (!now.index.contains(old.ids[row])) {
            links.push_back({old.ids[row], {}, old.seats[row], true});
        }
    }
    return links;
}

std::vector<const Link*> seating_order(std::span<const Link> links) {
    std::map<Id, const Link*> waiting;
    for (const Link& link : links) {
        if (link.moved) {
            waiting.emplace(link.child, &link);
        }
    }
    std::vector<const Link*> order;
    for (const Link& link : links) {
        const auto first = static_cast<std::ptrdiff_t>(order.size());
        for (auto next = waiting.extract(link.child); next; next = waiting.extract(order.back()->after.previous)) {
            order.push_back(next.mapped());
        }
        std::reverse(order.begin() + first, order.end());
    }
    return order;
}

Table relink(const Table* before, std::span<const Link> links) {
    std::map<Id, std::list<Id>> families;
    std::map<Id, std::pair<Id, std::list<Id>::iterator>> seated;
    const auto seat = [&](Id child, Id parent, std::list<Id>::iterator where) {
        seated[child] = {parent, families[parent].insert(where, child)};
    };
    for (std::size_t row = 0; before != nullptr && row < before->size(); ++row) {
        const Id parent = ByteReader{before->row(row)}.get<Id>();
        seat(before->ids[row], parent, families[parent].end());
    }
    std::vector<const Link*> order = seating_order(links);
    std::erase_if(order, [&](const Link* link) {
        const auto known = seated.find(link->child);
        const bool stays = known != seated.end() && !link->ordered && known->second.first == link->after.parent;
        if (known != seated.end() && !stays) {
            families[known->second.first].erase(known->second.second);
            seated.erase(known);
        }
        return stays || link->after.parent == no_id;
    });
    for (const Link* link : order) {
        const auto [parent, previous] = link->after;
        const auto neighbour = seated.find(previous);
        const bool has_neighbour = neighbour != seated.end() && neighbour->second.first == parent;
        std::list<Id>& family = families[parent];
        seat(link->child, parent,
             has_neighbour                        ? std::next(neighbour->second.second)
             : link->ordered && previous == no_id ? family.begin()
                                                  : family.end());
    }
    TableBuilder builder{property_type(Property::parent)};
    for (const auto& [parent, children] : families) {
        for (const Id child : children) {
            builder.out().put(parent);
            builder.end_row(child);
        }
    }
    return builder.finish();
}

} // namespace keepsake::detail

#pragma once

#include "snapshot/table.hpp"

#include <span>
#include <vector>

namespace keepsake::detail {

/// An entity's place in the hierarchy. By its neighbour rather than its index, so that one move changes few seats.
struct Seat {
    Id parent = no_id;
    Id previous = no_id;

    friend bool operator==(const Seat&, const Seat&) = default;
};

struct Link {
    Id child = no_id;
    Seat after = {};
    Seat before = {};
    /// Else the seat only follows from what its siblings did, and applying it would do nothing.
    bool moved = false;
    /// Else only the parent is known, as in ESEngine's deltas: under a new one it goes last.
    bool ordered = true;
};

/// Two `parent` tables, cut down to the families in which they differ.
struct ChangedFamilies {
    Table before;
    Table after;
};

/// Either table may be null. A family with one of the children in `also` is kept too, and so are all if the parents are
/// not in the order of their ids.
[[nodiscard]] ChangedFamilies changed_families(const Table* before, const Table* after, const IdColumn& also = {});

/// The links between two `parent` tables, either of which may be null, with as few moved as can be.
/// Children for which `also` is true get a link even if their seat is the same.
[[nodiscard]] std::vector<Link> diff_links(const Table* before, const Table* after, FunctionRef<bool(Id)> also);

/// The moved ones, each after the link of its previous sibling. Detach them all, and then seat them in this order.
[[nodiscard]] std::vector<const Link*> seating_order(std::span<const Link> links);

/// A `parent` table after the links. `before` may be null.
[[nodiscard]] Table relink(const Table* before, std::span<const Link> links);

} // namespace keepsake::detail

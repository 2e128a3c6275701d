#include "merge/ids.hpp"

#include "base/text.hpp"
#include "merge/conflicts.hpp"

namespace keepsake::detail {
namespace {

IdMap inverse(const IdMap& ids) {
    IdMap back;
    for (const auto& [from, to] : ids) {
        back.emplace(to, from);
    }
    return back;
}

} // namespace

MergeIds::MergeIds(const SnapshotData& base, SnapshotData& ours, SnapshotData& theirs) {
    for (const SnapshotData* world : std::initializer_list<const SnapshotData*>{&base, &ours, &theirs}) {
        unused_.avoid(*world);
    }
    FreshIds fresh = unused_;
    const IdMap of_ours = match_by_guid(base, ours, fresh);
    renumber(ours, of_ours);

    // What both added is one entity only if its guid says so.
    IdMap of_theirs = match_by_guid(base, theirs, fresh);
    const IdIndex in_base{base.entities};
    const IdIndex in_ours{ours.entities};
    const std::map<Guid, Id> our_guids = ids_by_guid(ours);
    const PropertyLookup their_guids{theirs, Property::guid};
    theirs.entities.for_each([&](std::size_t, Id id) {
        const Id matched = id_after(of_theirs, id);
        if (in_base.contains(matched)) {
            return;
        }
        const Id* twin = find_in(our_guids, their_guids.row(id).get<Guid>());
        if (twin != nullptr && !in_base.contains(*twin)) {
            of_theirs[id] = *twin;
        } else if (in_ours.contains(matched)) {
            of_theirs[id] = fresh.next();
        }
    });
    renumber(theirs, of_theirs);
    our_ids_ = inverse(of_ours);
    their_ids_ = inverse(of_theirs);
}

IdMap MergeIds::settle(const Sides& sides, const IdColumn& entities, std::vector<Warning>& warnings) const {
    IdMap holders;
    std::vector<Id> waiting;
    entities.for_each([&](std::size_t, Id id) {
        const Id ours = id_after(our_ids_, id);
        const bool only_they_changed_it = sides.base.has(id) && ours == id && id_after(their_ids_, id) != id;
        if (sides.ours.has(id) && !only_they_changed_it) {
            holders.emplace(ours, id);
        } else {
            waiting.push_back(id);
        }
    });
    std::erase_if(waiting, [&](Id id) { return holders.emplace(id_after(their_ids_, id), id).second; });

    FreshIds fresh = unused_;
    for (const Id id : waiting) {
        if (sides.ours.has(id) && holders.emplace(id, id).second) {
            continue;
        }
        const Id wanted = id_after(their_ids_, id);
        const Id given = fresh.next();
        warnings.push_back(
            {ErrorCode::ambiguous, concat("their ", name_entity(wanted, sides.name(id)), " is now entity ", given,
                                          ", because we have ", name_entity(wanted, sides.name(holders.at(wanted))))});
        holders.emplace(given, id);
    }
    std::erase_if(holders, [](const auto& holder) { return holder.first == holder.second; });
    return inverse(holders);
}

} // namespace keepsake::detail

#include "merge/ids.hpp"

#include "base/text.hpp"
#include "merge/additions.hpp"

namespace keepsake::detail {
namespace {

IdMap inverse(const IdMap& ids) {
    IdMap back;
    for (const auto& [from, to] : ids) {
        back.emplace(to, from);
    }
    return back;
}

Pairing match_side(const Profiles& base, const Profiles& side, std::set<Id>& doubtful) {
    Pairing pairing = match_entities(base, side);
    doubt_by_content(pairing);
    for (ProfileIndex at = 0; at < base.size(); ++at) {
        if (pairing.is_doubtful(at)) {
            doubtful.insert(base[at].id);
        }
    }
    return pairing;
}

} // namespace

MergeIds::MergeIds(const SnapshotData& base, SnapshotData& ours, SnapshotData& theirs) {
    for (const SnapshotData* world : std::initializer_list<const SnapshotData*>{&base, &ours, &theirs}) {
        unused_.avoid(*world);
    }
    FreshIds fresh = unused_;
    const Three<Profiles> profiles{Profiles{base}, Profiles{ours}, Profiles{theirs}};
    const Pairing to_ours = match_side(profiles.base, profiles.ours, doubts_.ours);
    const Pairing to_theirs = match_side(profiles.base, profiles.theirs, doubts_.theirs);
    const IdMap of_ours = ids_of_older(to_ours, fresh);
    IdMap of_theirs = ids_of_older(to_theirs, fresh);
    match_additions(to_ours, of_ours, to_theirs, of_theirs, fresh, doubts_);
    renumber(ours, of_ours);
    renumber(theirs, of_theirs);
    our_ids_ = inverse(of_ours);
    their_ids_ = inverse(of_theirs);
}

IdMap MergeIds::settle(const Sides& sides, const IdColumn& entities, std::vector<Warning>& warnings) const {
    IdMap holders;
    std::vector<Id> waiting;
    std::vector<Id> made_up;
    entities.for_each([&](std::size_t, Id id) {
        const Id ours = id_after(our_ids_, id);
        const bool only_they_changed_it =
            sides.base.spells(id) && sides.theirs.spells(id) && ours == id && id_after(their_ids_, id) != id;
        if (sides.ours.spells(id) && !only_they_changed_it) {
            holders.emplace(ours, id);
        } else {
            (sides.theirs.spells(id) ? waiting : made_up).push_back(id);
        }
    });
    std::erase_if(waiting, [&](Id id) { return holders.emplace(id_after(their_ids_, id), id).second; });

    FreshIds fresh = unused_;
    for (const Id id : waiting) {
        if (sides.ours.spells(id) && holders.emplace(id, id).second) {
            continue;
        }
        const Id wanted = id_after(their_ids_, id);
        const Id given = fresh.next();
        warnings.push_back(
            {ErrorCode::ambiguous, concat("their ", name_entity(wanted, sides.name(id)), " is now entity ", given,
                                          ", because we have ", name_entity(wanted, sides.name(holders.at(wanted))))});
        holders.emplace(given, id);
    }
    std::erase_if(made_up,
                  [&](Id id) { return sides.ours.has(id) && holders.emplace(id_after(our_ids_, id), id).second; });
    for (const Id id : made_up) {
        holders.emplace(fresh.next(), id);
    }
    std::erase_if(holders, [](const auto& holder) { return holder.first == holder.second; });
    return inverse(holders);
}

IdColumn still_made_up(const Sides& sides, const IdColumn& entities) {
    IdColumn made_up;
    entities.for_each([&](std::size_t, Id id) {
        if (!sides.ours.spells(id) && !sides.theirs.spells(id)) {
            made_up.push_back(id);
        }
    });
    return made_up;
}

} // namespace keepsake::detail

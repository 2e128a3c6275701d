#include "merge/additions.hpp"

#include <algorithm>

namespace keepsake::detail {
namespace {

class Additions {
public:
    Additions(const Pairing& ours, const IdMap& of_ours, const Pairing& theirs, IdMap& of_theirs)
        : pairings_{&ours, &theirs}, of_ours_{of_ours}, of_theirs_{of_theirs},
          both_{ours.world(Pairing::newer), theirs.world(Pairing::newer)},
          added_{ours.singles()[Pairing::newer], theirs.singles()[Pairing::newer]} {}

    void run(FreshIds& fresh, Doubts& doubts) {
        pair_by_identity();
        std::set<Id> taken;
        for (const ProfileIndex at : added_[we]) {
            taken.insert(merge_id(we, at));
        }
        for (const ProfileIndex at : added_[they]) {
            if (both_.is_single(they, at) && taken.contains(merge_id(they, at))) {
                of_theirs_[both_.world(they)[at].id] = fresh.next();
            }
        }
        pair_by_content();
        find_rivals(doubts);
        find_vanished(doubts);
    }

private:
    using Whose = Pairing::Age;
    using List = Pairing::List;
    static constexpr Whose we = Pairing::older;
    static constexpr Whose they = Pairing::newer;

    [[nodiscard]] Id merge_id(Whose whose, ProfileIndex at) const {
        return at == no_profile ? no_id : id_after(whose == we ? of_ours_ : of_theirs_, both_.world(whose)[at].id);
    }

    /// Additions with spelled ids are two entities, whatever the ids are.
    [[nodiscard]] unsigned marks(Whose whose, ProfileIndex at) const {
        return both_.marks(whose, at) | (both_.world(whose)[at].is_spelled ? Pairing::has_own_id : 0);
    }

    [[nodiscard]] Pairing::Key name_and_parent(Whose whose, ProfileIndex at, std::uint64_t hash = 0) const {
        const Profile& profile = both_.world(whose)[at];
        return {profile.name, bits_of(merge_id(whose, profile.parent)), hash};
    }

    void pair(ProfileIndex ours, ProfileIndex theirs) {
        both_.pair(ours, theirs);
        of_theirs_[both_.world(they)[theirs].id] = merge_id(we, ours);
    }

    void pair_by_identity() {
        const std::map<Guid, Id> our_guids = ids_by_guid(both_.world(we).world());
        const std::map<Guid, Id> their_guids = ids_by_guid(both_.world(they).world());
        for (const auto& [guid, id] : their_guids) {
            const Id* twin = find_in(our_guids, guid);
            const ProfileIndex ours = twin != nullptr ? both_.world(we).find(*twin) : no_profile;
            const ProfileIndex theirs = both_.world(they).find(id);
            if (ours != no_profile && pairings_[we]->is_single(Pairing::newer, ours) &&
                pairings_[they]->is_single(Pairing::newer, theirs)) {
                pair(ours, theirs);
            }
        }
        const auto key_of = [&](Whose whose, ProfileIndex at) {
            const std::string& key = both_.world(whose)[at].key;
            return key.empty() ? std::nullopt : std::optional{Pairing::Key{key, 0, 0}};
        };
        both_.for_each_group(added_, key_of, [&](const List& ours, const List& theirs) {
            if (ours.size() == 1 && theirs.size() == 1 &&
                (marks(we, ours[0]) & marks(they, theirs[0]) & Pairing::has_guid) == 0) {
                pair(ours[0], theirs[0]);
            }
        });
    }

    /// Without ids, the same text under the same parent is one addition, as it is to a merge by lines.
    void pair_by_content() {
        const auto has_made_up_id = [&](Whose whose) {
            return std::ranges::any_of(added_[whose],
                                       [&](ProfileIndex at) { return !both_.world(whose)[at].is_spelled; });
        };
        if (!has_made_up_id(we) && !has_made_up_id(they)) {
            return;
        }
        const auto key_of = [&](Whose whose, ProfileIndex at) {
            const Fingerprint& print = both_.world(whose).fingerprint(at);
            return name_and_parent(whose, at, both_.world(whose)[at].name.empty() ? print.subtree : print.content);
        };
        std::multimap<Pairing::Key, ProfileIndex> waiting;
        for (const ProfileIndex at : added_[we]) {
            if (both_.is_single(we, at)) {
                waiting.emplace(key_of(we, at), at);
            }
        }
        // Parents come first, so each key has the id that the parent keeps.
        for (const ProfileIndex at : added_[they]) {
            if (!both_.is_single(they, at)) {
                continue;
            }
            const Pairing::Key key = key_of(they, at);
            const auto twin = waiting.lower_bound(key);
            if (twin != waiting.end() && twin->first == key && (marks(we, twin->second) & marks(they, at)) == 0) {
                pair(twin->second, at);
                waiting.erase(twin);
            }
        }
    }

    void find_rivals(Doubts& doubts) const {
        const auto key_of = [&](Whose whose, ProfileIndex at) {
            return both_.world(whose)[at].name.empty() ? std::nullopt : std::optional{name_and_parent(whose, at)};
        };
        both_.for_each_group(added_, key_of, [&](const List& ours, const List& theirs) {
            std::map<unsigned, ProfileIndex> kinds;
            for (const ProfileIndex at : theirs) {
                kinds.emplace(marks(they, at), at);
            }
            for (const ProfileIndex at : ours) {
                const auto rival =
                    std::ranges::find_if(kinds, [&](const auto& kind) { return (kind.first & marks(we, at)) == 0; });
                if (rival != kinds.end()) {
                    doubts.rivals.emplace(merge_id(we, at), merge_id(they, rival->second));
                }
            }
        });
    }

    /// What both sides lack may live on in an addition that only one has, renamed and edited.
    void find_vanished(Doubts& doubts) const {
        for (const Whose whose : {we, they}) {
            const Pairing& pairing = *pairings_[whose];
            std::set<unsigned> kinds;
            for (const ProfileIndex at : added_[whose]) {
                if (both_.is_single(whose, at)) {
                    kinds.insert(pairing.marks(Pairing::newer, at));
                }
            }
            const Profiles& base = pairing.world(Pairing::older);
            for (ProfileIndex at = 0; !share_lineage(base.world(), both_.world(whose).world()) && at < base.size();
                 ++at) {
                const auto may_be_it = [&](unsigned kind) { return (kind & pairing.marks(Pairing::older, at)) == 0; };
                if (pairings_[we]->is_single(Pairing::older, at) && pairings_[they]->is_single(Pairing::older, at) &&
                    std::ranges::any_of(kinds, may_be_it)) {
                    (whose == we ? doubts.ours : doubts.theirs).insert(base[at].id);
                }
            }
        }
    }

    std::array<const Pairing*, 2> pairings_;
    const IdMap& of_ours_;
    IdMap& of_theirs_;
    /// Of our additions with theirs.
    Pairing both_;
    Pairing::Lists added_;
};

} // namespace

void match_additions(const Pairing& ours, const IdMap& of_ours, const Pairing& theirs, IdMap& of_theirs,
                     FreshIds& fresh, Doubts& doubts) {
    Additions{ours, of_ours, theirs, of_theirs}.run(fresh, doubts);
}

} // namespace keepsake::detail

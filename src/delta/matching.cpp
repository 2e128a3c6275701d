#include "delta/matching.hpp"

#include "delta/name_and_place.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

namespace keepsake::detail {
namespace {

class EntityMatcher {
public:
    explicit EntityMatcher(Pairing& pairing)
        : pairing_{pairing}, before_{pairing.world(older)}, after_{pairing.world(newer)} {}

    void run() {
        pair_by_guid();
        if (share_lineage(before_.world(), after_.world())) {
            for_each_same_id([&](ProfileIndex before, ProfileIndex after) { pairing_.pair(before, after); });
            return;
        }
        pair_by_key();
        for_each_same_id([&](ProfileIndex before, ProfileIndex after) {
            if (before_[before].name == after_[after].name) {
                pairing_.pair(before, after);
            }
        });
        pair_renamed_ids();
        if (singles_may_pair()) {
            pair_by_name_and_place(pairing_);
        }
        // A contradicted id is still the best guess for two that found nothing else.
        for_each_same_id([&](ProfileIndex before, ProfileIndex after) {
            if (!pairing_.have_other_keys(before, after)) {
                pairing_.pair(before, after);
                pairing_.doubt(before);
            }
        });
    }

private:
    using Age = Pairing::Age;
    using List = Pairing::List;
    static constexpr Age older = Pairing::older;
    static constexpr Age newer = Pairing::newer;

    [[nodiscard]] bool both_have_guids(ProfileIndex before, ProfileIndex after) const {
        return before_[before].guid && after_[after].guid;
    }

    /// Visits singles that spell one id, unless their guids tell them apart.
    void for_each_same_id(FunctionRef<void(ProfileIndex, ProfileIndex)> visit) const {
        for (ProfileIndex before = 0; before < before_.size(); ++before) {
            const ProfileIndex after = pairing_.with_same_id(older, before);
            if (after != no_profile && pairing_.is_single(older, before) && pairing_.is_single(newer, after) &&
                !both_have_guids(before, after)) {
                visit(before, after);
            }
        }
    }

    void pair_by_guid() {
        const std::map<Guid, Id> known = ids_by_guid(before_.world());
        for (const auto& [guid, id] : ids_by_guid(after_.world())) {
            if (const auto twin = known.find(guid); twin != known.end()) {
                pairing_.pair(before_.find(twin->second), after_.find(id));
            }
        }
    }

    /// A key that several entities share says nothing.
    void pair_by_key() {
        const auto key_of = [&](Age age, ProfileIndex at) {
            const std::string& key = pairing_.world(age)[at].key;
            return key.empty() ? std::nullopt : std::optional{Pairing::Key{key, 0, 0}};
        };
        pairing_.for_each_group(pairing_.singles(), key_of, [&](const List& before, const List& after) {
            if (before.size() == 1 && after.size() == 1 && !both_have_guids(before[0], after[0])) {
                pairing_.pair(before[0], after[0]);
            }
        });
    }

    /// Whether an entity has moved to another id with its name and components.
    [[nodiscard]] bool finds_renumbering(const Pairing::Lists& singles) const {
        const auto key_of = [&](Age age, ProfileIndex at) {
            const Profiles& world = pairing_.world(age);
            const Pairing::Key key{world[at].name, world.fingerprint(at).components, 0};
            return world[at].is_spelled && std::get<1>(key) != 0 ? std::optional{key} : std::nullopt;
        };
        bool found = false;
        pairing_.for_each_group(singles, key_of, [&](const List& before, const List& after) {
            found = found || (pairing_.marks(older, before[0]) & pairing_.marks(newer, after[0])) == 0;
        });
        return found;
    }

    /// An id whose entity has another name. In a file that was renumbered, the id yields to a name that turns up
    /// elsewhere. If the components changed too, the id may have been used again.
    void pair_renamed_ids() {
        std::array<std::set<std::string_view>, 2> names;
        const Pairing::Lists singles = pairing_.singles();
        for (const Age age : {older, newer}) {
            for (const ProfileIndex at : singles[age]) {
                names[age].insert(pairing_.world(age)[at].name);
            }
            names[age].erase("");
        }
        std::optional<bool> is_renumbered;
        for_each_same_id([&](ProfileIndex before, ProfileIndex after) {
            if (pairing_.have_other_keys(before, after)) {
                return;
            }
            const bool name_moved =
                names[newer].contains(before_[before].name) || names[older].contains(after_[after].name);
            if (name_moved && !is_renumbered.has_value()) {
                is_renumbered = finds_renumbering(singles);
            }
            const bool yields = name_moved && *is_renumbered;
            const bool holds_the_same = before_.fingerprint(before).components == after_.fingerprint(after).components;
            if (!yields) {
                pairing_.pair(before, after);
            }
            if (yields ? holds_the_same : name_moved || !holds_the_same) {
                pairing_.doubt(before);
            }
        });
    }

    /// Saves reading every row of worlds in which entities only came and went.
    [[nodiscard]] bool singles_may_pair() const {
        std::array<std::set<unsigned>, 2> marks;
        const Pairing::Lists singles = pairing_.singles();
        for (const Age age : {older, newer}) {
            for (const ProfileIndex at : singles[age]) {
                marks[age].insert(pairing_.marks(age, at));
            }
        }
        return std::ranges::any_of(marks[older], [&](unsigned before) {
            return std::ranges::any_of(marks[newer], [&](unsigned after) { return (before & after) == 0; });
        });
    }

    Pairing& pairing_;
    const Profiles& before_;
    const Profiles& after_;
};

/// Whether a guid or a key made the pair that this entity is in.
bool is_paired_for_sure(const Pairing& pairing, ProfileIndex before) {
    const ProfileIndex after = before != no_profile ? pairing.partner(Pairing::older, before) : no_profile;
    if (after == no_profile) {
        return false;
    }
    const Profile& was = pairing.world(Pairing::older)[before];
    const Profile& is = pairing.world(Pairing::newer)[after];
    return (was.guid && was.guid == is.guid) ||
           ((pairing.marks(Pairing::older, before) & Pairing::has_key) != 0 && was.key == is.key);
}

} // namespace

Pairing match_entities(const Profiles& before, const Profiles& after) {
    Pairing pairing{before, after};
    EntityMatcher{pairing}.run();
    return pairing;
}

void doubt_by_content(Pairing& pairing) {
    const Profiles& older = pairing.world(Pairing::older);
    const Profiles& newer = pairing.world(Pairing::newer);
    if (share_lineage(older.world(), newer.world())) {
        return;
    }
    // The only entity that had these components, or no_profile if several had them.
    std::map<std::uint64_t, ProfileIndex> owners;
    for (ProfileIndex before = 0; before < older.size(); ++before) {
        if (is_paired_for_sure(pairing, before)) {
            continue;
        }
        const Fingerprint& print = older.fingerprint(before);
        if (const auto [owner, is_first] = owners.emplace(print.components, before); !is_first) {
            owner->second = no_profile;
        }
        const ProfileIndex after = pairing.partner(Pairing::older, before);
        if (after == no_profile) {
            continue;
        }
        if (pairing.have_other_keys(before, after) ||
            (older[before].name.empty() && have_other_types(print, newer.fingerprint(after)))) {
            pairing.doubt(before);
        }
    }
    owners.erase(0);

    // Components that left one entity and turn up on another: the id or the name may have gone instead.
    for (ProfileIndex after = 0; !owners.empty() && after < newer.size(); ++after) {
        const std::uint64_t components = newer.fingerprint(after).components;
        const ProfileIndex taker = pairing.partner(Pairing::newer, after);
        const auto owner = owners.find(components);
        if (owner == owners.end() || owner->second == no_profile || is_paired_for_sure(pairing, taker)) {
            continue;
        }
        const ProfileIndex heir = pairing.partner(Pairing::older, owner->second);
        if ((heir == no_profile || newer.fingerprint(heir).components != components) &&
            (pairing.marks(Pairing::older, owner->second) & pairing.marks(Pairing::newer, after)) == 0) {
            pairing.doubt(owner->second);
            if (taker != no_profile) {
                pairing.doubt(taker);
            }
        }
    }
}

IdMap ids_of_older(const Pairing& pairing, FreshIds& fresh) {
    const Profiles& older = pairing.world(Pairing::older);
    const Profiles& newer = pairing.world(Pairing::newer);
    IdMap new_ids;
    for (ProfileIndex after = 0; after < newer.size(); ++after) {
        const Id id = newer[after].id;
        const ProfileIndex before = pairing.partner(Pairing::newer, after);
        if (before != no_profile ? older[before].id != id : older.find(id) != no_profile) {
            new_ids.emplace(id, before != no_profile ? older[before].id : fresh.next());
        }
    }
    return new_ids;
}

} // namespace keepsake::detail

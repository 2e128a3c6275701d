#include "delta/name_and_place.hpp"

#include <algorithm>
#include <map>

namespace keepsake::detail {
namespace {

class NameAndPlace {
public:
    explicit NameAndPlace(Pairing& pairing) : pairing_{pairing} {
        for (const Age age : {older, newer}) {
            places_[age].resize(pairing.world(age).size());
            for (ProfileIndex at = 0; at < pairing.world(age).size(); ++at) {
                ++name_counts_[profile(age, at).name][age];
            }
        }
    }

    void run() {
        parents_.push_back(no_profile);
        std::ranges::copy_if(pairing_.world(older).top_down(), std::back_inserter(parents_),
                             [&](ProfileIndex at) { return !pairing_.is_single(older, at); });
        pair_unique_names();
        pair_families();
        pair_moved(true);
        pair_families();
        pair_moved(false);
        pair_families();
    }

private:
    using Age = Pairing::Age;
    using Key = Pairing::Key;
    using List = Pairing::List;
    using Lists = Pairing::Lists;
    static constexpr Age older = Pairing::older;
    static constexpr Age newer = Pairing::newer;

    [[nodiscard]] const Profile& profile(Age age, ProfileIndex at) const { return pairing_.world(age)[at]; }
    [[nodiscard]] const Fingerprint& print(Age age, ProfileIndex at) const {
        return pairing_.world(age).fingerprint(at);
    }
    [[nodiscard]] auto by_name() const {
        return [this](Age age, ProfileIndex at) { return std::optional{Key{profile(age, at).name, 0, 0}}; };
    }
    [[nodiscard]] auto by_subtree() const {
        return [this](Age age, ProfileIndex at) {
            return std::optional{Key{profile(age, at).name, print(age, at).subtree, 0}};
        };
    }

    void pair(ProfileIndex before, ProfileIndex after, bool is_certain) {
        if ((pairing_.marks(older, before) & pairing_.marks(newer, after)) != 0 ||
            pairing_.have_other_keys(before, after)) {
            return;
        }
        pairing_.pair(before, after);
        parents_.push_back(before);
        if (!is_certain ||
            (profile(older, before).name.empty() && have_other_types(print(older, before), print(newer, after)))) {
            pairing_.doubt(before);
        }
    }

    void pair_in_order(const List& before, const List& after, bool is_certain) {
        for (std::size_t i = 0; i < before.size(); ++i) {
            if (i < after.size()) {
                pair(before[i], after[i], is_certain);
            } else {
                pairing_.doubt(before[i]);
            }
        }
    }

    void pair_unique_names() {
        pairing_.for_each_group(pairing_.singles(), by_name(), [&](const List& before, const List& after) {
            const std::string_view name = profile(older, before[0]).name;
            if (!name.empty() && name_counts_[name] == std::array<std::size_t, 2>{1, 1}) {
                pair(before[0], after[0], true);
            }
        });
    }

    void pair_families() {
        for (; next_parent_ < parents_.size(); ++next_parent_) {
            const ProfileIndex parent = parents_[next_parent_];
            const std::span<const ProfileIndex> before = pairing_.world(older).children(parent);
            const std::span<const ProfileIndex> after =
                pairing_.world(newer).children(parent == no_profile ? no_profile : pairing_.partner(older, parent));
            List singles;
            std::ranges::copy_if(before, std::back_inserter(singles),
                                 [&](ProfileIndex at) { return pairing_.is_single(older, at); });
            if (singles.empty()) {
                continue;
            }
            const Lists family{List{before.begin(), before.end()}, List{after.begin(), after.end()}};
            pair_unchanged(family);
            pair_edited(family);
            pair_renamed(family);
            if (parent != no_profile && pairing_.is_doubtful(parent)) {
                std::ranges::for_each(singles, [&](ProfileIndex at) { pairing_.doubt(at); });
            }
        }
    }

    /// An entity's place is the nearest sibling before it that is paired, and is a sibling in both worlds.
    void find_places(const Lists& family) {
        for (const Age age : {older, newer}) {
            const Age other = age == older ? newer : older;
            ProfileIndex place = no_profile;
            for (const ProfileIndex at : family[age]) {
                places_[age][at] = place;
                const ProfileIndex partner = pairing_.partner(age, at);
                if (partner != no_profile && !family[other].empty() &&
                    profile(other, partner).parent == profile(other, family[other][0]).parent) {
                    place = age == older ? at : partner;
                }
            }
        }
    }

    void pair_unchanged(const Lists& family) {
        // First by rank among namesakes, which tells which of several equal ones was edited.
        pairing_.for_each_group(family, by_name(), [&](const List& before, const List& after) {
            for (std::size_t i = 0; before.size() == after.size() && i < before.size(); ++i) {
                if (print(older, before[i]).subtree == print(newer, after[i]).subtree) {
                    pair(before[i], after[i], true);
                }
            }
        });
        pairing_.for_each_group(family, by_subtree(), [&](const List& before, const List& after) {
            if (before.size() == after.size()) {
                pair_in_order(before, after, true);
            } else {
                std::ranges::for_each(before, [&](ProfileIndex at) { pairing_.doubt(at); });
            }
        });
        // What is left are equal ones that became more or fewer. Those that kept their place are the best guess.
        find_places(family);
        const auto by_subtree_and_place = [&](Age age, ProfileIndex at) {
            return std::optional{Key{profile(age, at).name, print(age, at).subtree, places_[age][at]}};
        };
        const auto guess = [&](const List& before, const List& after) { pair_in_order(before, after, false); };
        pairing_.for_each_group(family, by_subtree_and_place, guess);
        pairing_.for_each_group(family, by_subtree(), guess);
    }

    void pair_edited(const Lists& family) {
        find_places(family);
        std::map<std::string_view, std::size_t> namesakes;
        for (const Age age : {older, newer}) {
            for (const ProfileIndex at : family[age]) {
                ++namesakes[profile(age, at).name];
            }
        }
        pairing_.for_each_group(family, by_name(), [&](const List& before, const List& after) {
            bool kept_places = before.size() == after.size();
            for (std::size_t i = 0; kept_places && i < before.size(); ++i) {
                const ProfileIndex place = places_[older][before[i]];
                kept_places = place == places_[newer][after[i]] && (i == 0 || place != places_[older][before[i - 1]]);
            }
            const std::string_view name = profile(older, before[0]).name;
            pair_in_order(before, after, kept_places || (!name.empty() && namesakes[name] == 2));
        });
    }

    /// The same components in the same place, under a name that came while the old one went.
    void pair_renamed(const Lists& family) {
        find_places(family);
        const auto key_of = [&](Age age, ProfileIndex at) -> std::optional<Key> {
            const std::array<std::size_t, 2>& counts = name_counts_[profile(age, at).name];
            const Fingerprint& held = print(age, at);
            const std::uint64_t hash = held.components != 0 ? held.components : held.subtree;
            if (hash == 0 || counts[age] <= counts[age == older ? newer : older]) {
                return std::nullopt;
            }
            return Key{{}, hash, places_[age][at]};
        };
        pairing_.for_each_group(family, key_of, [&](const List& before, const List& after) {
            if (before.size() == 1 && after.size() == 1) {
                pair(before[0], after[0], true);
            }
        });
    }

    /// Under a parent that came or went, an equal entity may as well be a part of a replacement.
    void pair_moved(bool unchanged) {
        const auto has_known_parent = [&](Age age, ProfileIndex at) {
            const ProfileIndex parent = profile(age, at).parent;
            return parent == no_profile || !pairing_.is_single(age, parent);
        };
        const auto key_of = [&](Age age, ProfileIndex at) -> std::optional<Key> {
            const Key key{profile(age, at).name, unchanged ? print(age, at).subtree : 0, 0};
            return key != Key{} ? std::optional{key} : std::nullopt;
        };
        std::vector<std::pair<ProfileIndex, ProfileIndex>> found;
        pairing_.for_each_group(pairing_.singles(), key_of, [&](const List& before, const List& after) {
            if (before.size() == 1 && after.size() == 1) {
                found.emplace_back(before[0], after[0]);
            }
        });
        for (const auto& [before, after] : found) {
            pair(before, after, true);
        }
        for (const auto& [before, after] : found) {
            if (!pairing_.is_single(older, before) &&
                !(unchanged && has_known_parent(older, before) && has_known_parent(newer, after))) {
                pairing_.doubt(before);
            }
        }
    }

    Pairing& pairing_;
    std::map<std::string_view, std::array<std::size_t, 2>> name_counts_;
    Lists places_;
    /// Paired entities of the older world. The children of those from `next_parent_` on are still to be paired.
    List parents_;
    std::size_t next_parent_ = 0;
};

} // namespace

void pair_by_name_and_place(Pairing& pairing) {
    NameAndPlace{pairing}.run();
}

} // namespace keepsake::detail

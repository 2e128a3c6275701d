#include "delta/pairing.hpp"

#include <algorithm>
#include <map>

namespace keepsake::detail {

Pairing::Pairing(const Profiles& before, const Profiles& after)
    : worlds_{&before, &after}, partners_{List(before.size(), no_profile), List(after.size(), no_profile)},
      doubts_(before.size()) {
    for (const Profiles* profiles : worlds_) {
        std::set<std::string_view> keys;
        for (ProfileIndex at = 0; at < profiles->size(); ++at) {
            if (const std::string& key = (*profiles)[at].key; !key.empty() && !keys.insert(key).second) {
                shared_keys_.insert(key);
            }
        }
    }
}

Pairing::Lists Pairing::singles() const {
    Lists lists;
    for (const Age age : {older, newer}) {
        std::ranges::copy_if(world(age).top_down(), std::back_inserter(lists[age]),
                             [&](ProfileIndex at) { return is_single(age, at); });
    }
    return lists;
}

ProfileIndex Pairing::with_same_id(Age age, ProfileIndex at) const {
    const Profiles& other = world(age == older ? newer : older);
    const ProfileIndex found = world(age)[at].is_spelled ? other.find(world(age)[at].id) : no_profile;
    return found != no_profile && other[found].is_spelled ? found : no_profile;
}

unsigned Pairing::marks(Age age, ProfileIndex at) const {
    const Profile& profile = world(age)[at];
    return (profile.guid ? has_guid : 0) | (profile.key.empty() || shared_keys_.contains(profile.key) ? 0 : has_key) |
           (profile.is_spelled && with_same_id(age, at) == no_profile ? has_own_id : 0);
}

bool Pairing::have_other_keys(ProfileIndex before, ProfileIndex after) const {
    const std::string& was = world(older)[before].key;
    const std::string& is = world(newer)[after].key;
    return !was.empty() && !is.empty() && was != is;
}

void Pairing::pair(ProfileIndex before, ProfileIndex after) {
    partners_[older][before] = after;
    partners_[newer][after] = before;
}

void Pairing::for_each_group(const Lists& among, KeyOf key_of,
                             FunctionRef<void(const List&, const List&)> visit) const {
    std::map<Key, Lists> groups;
    for (const Age age : {older, newer}) {
        for (const ProfileIndex at : among[age]) {
            if (const std::optional<Key> key = is_single(age, at) ? key_of(age, at) : std::nullopt) {
                groups[*key][age].push_back(at);
            }
        }
    }
    for (const auto& [key, group] : groups) {
        if (!group[older].empty() && !group[newer].empty()) {
            visit(group[older], group[newer]);
        }
    }
}

bool have_other_types(const Fingerprint& one, const Fingerprint& other) {
    return !one.types.empty() && !other.types.empty() && std::ranges::none_of(one.types, [&](std::uint64_t type) {
        return std::ranges::binary_search(other.types, type);
    });
}

} // namespace keepsake::detail

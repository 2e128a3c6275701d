#pragma once

#include "delta/profiles.hpp"

#include <array>
#include <optional>
#include <set>
#include <tuple>

namespace keepsake::detail {

/// Which entity of an older world is which of a newer one, as far as that is known yet.
class Pairing {
public:
    enum Age : std::uint8_t { older, newer };
    using List = std::vector<ProfileIndex>;
    /// Entities of the older world, and of the newer one.
    using Lists = std::array<List, 2>;
    using Key = std::tuple<std::string_view, std::uint64_t, std::uint64_t>;
    using KeyOf = FunctionRef<std::optional<Key>(Age, ProfileIndex)>;

    /// Bits for the kinds of identity that an entity has. Two that have the same kind, and were not paired by it,
    /// are different entities.
    static constexpr unsigned has_guid = 1;
    /// A key that no other entity shares, in either world.
    static constexpr unsigned has_key = 2;
    /// A spelled id that the other world does not spell.
    static constexpr unsigned has_own_id = 4;

    Pairing(const Profiles& before, const Profiles& after);

    [[nodiscard]] const Profiles& world(Age age) const { return *worlds_[age]; }
    /// `no_profile` if it has none.
    [[nodiscard]] ProfileIndex partner(Age age, ProfileIndex at) const { return partners_[age][at]; }
    [[nodiscard]] bool is_single(Age age, ProfileIndex at) const { return partner(age, at) == no_profile; }
    [[nodiscard]] Lists singles() const;
    /// The entity of the other world with the same id, if both spell it.
    [[nodiscard]] ProfileIndex with_same_id(Age age, ProfileIndex at) const;
    [[nodiscard]] unsigned marks(Age age, ProfileIndex at) const;
    /// Whether both have a key, and not the same.
    [[nodiscard]] bool have_other_keys(ProfileIndex before, ProfileIndex after) const;
    /// Whether another reading of what became of this entity of the older world is as good.
    [[nodiscard]] bool is_doubtful(ProfileIndex before) const { return doubts_[before]; }

    void pair(ProfileIndex before, ProfileIndex after);
    void doubt(ProfileIndex before) { doubts_[before] = true; }

    /// Visits the singles of `among` that share a key, in their order, wherever both worlds have some.
    void for_each_group(const Lists& among, KeyOf key_of, FunctionRef<void(const List&, const List&)> visit) const;

private:
    std::array<const Profiles*, 2> worlds_;
    Lists partners_;
    std::vector<bool> doubts_;
    std::set<std::string_view> shared_keys_;
};

/// Whether two entities have components, and no type in common.
[[nodiscard]] bool have_other_types(const Fingerprint& one, const Fingerprint& other);

} // namespace keepsake::detail

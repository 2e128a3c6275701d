#pragma once

#include "snapshot/snapshot_data.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace keepsake::detail {

/// An entity's place in `SnapshotData::entities`.
using ProfileIndex = IdIndex::Position;
inline constexpr ProfileIndex no_profile = IdIndex::absent;

/// What an entity can be known by in another version of its world.
struct Profile {
    Id id = no_id;
    /// False if a reader made the id up.
    bool is_spelled = true;
    Guid guid = {};
    /// Of its Placed component.
    std::string key = {};
    std::string_view name = {};
    ProfileIndex parent = no_profile;
    std::vector<ProfileIndex> children = {};
};

/// Hashes of what an entity holds, each 0 for nothing. All references count as equal, because ids may have shifted.
/// They only guide the matching: what differs between two matched entities is found by comparing them.
struct Fingerprint {
    /// One for each type of component.
    std::vector<std::uint64_t> types = {};
    std::uint64_t components = 0;
    /// The components, and the properties but for the name, guid and parent.
    std::uint64_t content = 0;
    /// The content, and the name and subtree of each child.
    std::uint64_t subtree = 0;
};

/// The profiles of a snapshot's entities. They last until its tables change.
class Profiles {
public:
    explicit Profiles(const SnapshotData& world);

    [[nodiscard]] const SnapshotData& world() const noexcept { return world_; }
    [[nodiscard]] const Profile& operator[](ProfileIndex at) const { return profiles_[at]; }
    [[nodiscard]] ProfileIndex size() const noexcept { return static_cast<ProfileIndex>(profiles_.size()); }
    [[nodiscard]] ProfileIndex find(Id id) const noexcept { return index_.find(id); }
    /// The roots, for `no_profile`.
    [[nodiscard]] std::span<const ProfileIndex> children(ProfileIndex parent) const {
        return parent == no_profile ? roots_ : profiles_[parent].children;
    }
    /// All entities, each after its parent.
    [[nodiscard]] std::span<const ProfileIndex> top_down() const noexcept { return top_down_; }
    /// The first call reads every row.
    [[nodiscard]] const Fingerprint& fingerprint(ProfileIndex at) const;

private:
    void take_fingerprints() const;

    const SnapshotData& world_;
    IdIndex index_;
    std::vector<Profile> profiles_;
    std::vector<ProfileIndex> roots_;
    std::vector<ProfileIndex> top_down_;
    mutable std::vector<Fingerprint> fingerprints_;
};

} // namespace keepsake::detail

#include "base/only_owner.hpp"
#include "snapshot/snapshot_data.hpp"

#include <keepsake/snapshot.hpp>

namespace keepsake {

using detail::SnapshotAccess;

const detail::SnapshotData& SnapshotAccess::stored(const Snapshot& snapshot) noexcept {
    static const SnapshotData empty;
    return snapshot.data_ ? *snapshot.data_ : empty;
}

const detail::SnapshotData& SnapshotAccess::content(const Snapshot& snapshot, std::optional<SnapshotData>& storage) {
    if (!stored(snapshot).shorthand) {
        return stored(snapshot);
    }
    spell_out(storage.emplace(stored(snapshot)));
    return *storage;
}

detail::SnapshotData& SnapshotAccess::overwrite(Snapshot& snapshot) {
    if (!is_only_owner(snapshot.data_)) {
        snapshot.data_ = std::make_shared<SnapshotData>();
    }
    snapshot.data_->made_up_ids.clear(); // A capture fills only the members that a scene has.
    return *snapshot.data_;
}

detail::SnapshotData& SnapshotAccess::change(Snapshot& snapshot) {
    if (!is_only_owner(snapshot.data_)) {
        snapshot.data_ = std::make_shared<SnapshotData>(stored(snapshot));
    }
    return *snapshot.data_;
}

std::string_view Snapshot::name() const noexcept {
    return SnapshotAccess::stored(*this).name;
}

std::uint32_t Snapshot::scene_version() const noexcept {
    return SnapshotAccess::stored(*this).scene_version;
}

std::size_t Snapshot::entity_count() const noexcept {
    return SnapshotAccess::stored(*this).entities.size();
}

const Value& Snapshot::data() const noexcept {
    return SnapshotAccess::stored(*this).data;
}

const Value& Snapshot::metadata() const noexcept {
    return SnapshotAccess::stored(*this).metadata;
}

} // namespace keepsake

#include "snapshot/snapshot_data.hpp"

#include <keepsake/snapshot.hpp>

#include <atomic>

namespace keepsake {

using detail::SnapshotAccess;

const detail::Image& SnapshotAccess::image(const Snapshot& snapshot) noexcept {
    static const Image empty;
    return snapshot.image_ ? *snapshot.image_ : empty;
}

detail::Image& SnapshotAccess::overwrite(Snapshot& snapshot) {
    if (snapshot.image_.use_count() == 1) {
        // use_count() does not order this after the reads of a thread that has just let its copy go.
        std::atomic_thread_fence(std::memory_order_acquire);
    } else {
        snapshot.image_ = std::make_shared<Image>();
    }
    return *snapshot.image_;
}

detail::Image& SnapshotAccess::change(Snapshot& snapshot) {
    if (snapshot.image_.use_count() > 1) {
        snapshot.image_ = std::make_shared<Image>(*snapshot.image_);
    }
    return overwrite(snapshot);
}

std::string_view Snapshot::name() const noexcept {
    return SnapshotAccess::image(*this).name;
}

std::uint32_t Snapshot::scene_version() const noexcept {
    return SnapshotAccess::image(*this).scene_version;
}

std::size_t Snapshot::entity_count() const noexcept {
    return SnapshotAccess::image(*this).entities.size();
}

const Value& Snapshot::data() const noexcept {
    return SnapshotAccess::image(*this).data;
}

const Value& Snapshot::metadata() const noexcept {
    return SnapshotAccess::image(*this).metadata;
}

} // namespace keepsake

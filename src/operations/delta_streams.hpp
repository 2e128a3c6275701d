#pragma once

#include "delta/delta_data.hpp"

#include <map>

namespace keepsake::detail {

/// Where a scene stands in each line of deltas that it has made or applied.
class DeltaStreams {
public:
    /// Null if it has not met the stream since it was loaded.
    [[nodiscard]] const StreamPosition* find(std::uint64_t stream) const {
        const auto found = positions_.find(stream);
        return found == positions_.end() ? nullptr : &found->second.position;
    }

    void set(std::uint64_t stream, const StreamPosition& position) {
        positions_[stream] = {position, ++clock_};
        // Trackers come and go without telling the receiver.
        constexpr std::uint64_t most = 4096;
        if (positions_.size() > 2 * most) {
            std::erase_if(positions_, [&](const auto& entry) { return entry.second.used + most < clock_; });
        }
    }

    /// The scene has become a world with these entities.
    void restart(const IdColumn& entities) {
        positions_.clear();
        set_arrived(entities);
    }

    /// The entities that the last load or restore, and deltas since, have brought.
    [[nodiscard]] const IdColumn& arrived() const noexcept { return arrived_; }
    void set_arrived(const IdColumn& entities) {
        arrived_ = entities;
        arrived_.own();
        known_ = {};
        indexed_ = 0;
    }
    void add_arrived(const IdColumn& ids) {
        ids.for_each([&](std::size_t, Id id) { arrived_.push_back(id); });
    }
    /// Keeps only these among the arrived. has_brought() goes on knowing the others for a while.
    void thin_arrived(IdColumn present) {
        constexpr std::size_t few = 8192;
        if (known_.size() > 4 * present.size() + few) {
            known_ = {};
            indexed_ = 0;
        }
        index();
        arrived_ = std::move(present);
        indexed_ = arrived_.size();
    }
    /// Whether the id is of an entity that has arrived, even if that is gone again.
    [[nodiscard]] bool has_brought(Id id) {
        index();
        return known_.contains(bits_of(id));
    }

private:
    struct Entry {
        StreamPosition position;
        std::uint64_t used = 0;
    };

    void index() {
        for (; indexed_ < arrived_.size(); ++indexed_) {
            known_.set(bits_of(arrived_[indexed_]), 0);
        }
    }

    IdColumn arrived_;
    /// Has the first `indexed_` of those.
    NumberMap known_;
    std::size_t indexed_ = 0;
    std::map<std::uint64_t, Entry> positions_;
    std::uint64_t clock_ = 0;
};

} // namespace keepsake::detail

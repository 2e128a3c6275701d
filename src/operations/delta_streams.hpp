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
        arrived = entities;
        arrived.own();
    }

    /// The entities that the last load or restore, and deltas since, have brought.
    IdColumn arrived;

private:
    struct Entry {
        StreamPosition position;
        std::uint64_t used = 0;
    };

    std::map<std::uint64_t, Entry> positions_;
    std::uint64_t clock_ = 0;
};

} // namespace keepsake::detail

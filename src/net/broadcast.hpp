#pragma once

#include "net/interest/feed.hpp"
#include "net/pace.hpp"
#include "net/translation.hpp"

namespace keepsake::detail {

/// A feed, and what it has made in the last tick for its clients.
struct Broadcast {
    Feed feed;
    Pace checksum_pace;
    std::optional<NetworkMessage> update = {};
    /// Whether replicas are to be checked after the update.
    bool is_checked = false;
    /// Made when it is first asked for.
    std::optional<NetworkMessage> snapshot = {};
    /// While any of its clients speaks protocol 1. Few do, and it is large.
    std::unique_ptr<Translation> translation = {};

    // What its clients need of the next tick.
    std::size_t listeners = 0;
    bool needs_translation = false;
    std::vector<Id> urgent = {};

    /// For a client that goes its own way from here.
    [[nodiscard]] Broadcast copy() const {
        return {.feed = feed,
                .checksum_pace = checksum_pace,
                .translation = translation ? std::make_unique<Translation>(*translation) : nullptr};
    }

    void advance(const Limits& limits) {
        is_checked = false;
        update = feed.advance(std::exchange(urgent, {}), [this] { return is_checked = checksum_pace.is_due(); });
        if (update || listeners == 1) {
            snapshot.reset();
        }
        if (!std::exchange(needs_translation, false)) {
            translation.reset();
        } else if (translation) {
            translation->follow(update);
        } else {
            translation = std::make_unique<Translation>(feed.snapshot(), limits);
        }
    }
};

} // namespace keepsake::detail

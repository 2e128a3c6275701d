#pragma once

#include "level/level.hpp"
#include "net/protocol.hpp"

namespace keepsake::detail {

/// What a server's level has lost, for replicas that have built it too. A delta cannot tell them: it knows nothing of
/// what is hidden, and does not say why an entity has gone.
class LevelCensus {
public:
    /// Moves on to the world as it is now.
    void update(SceneState& state);

    /// What the last update() found, if anything.
    [[nodiscard]] const std::optional<NetworkMessage>& news() const noexcept { return news_; }
    /// All that is gone, to go before a snapshot.
    [[nodiscard]] const std::optional<NetworkMessage>& everything();
    /// Whether the last update() found that a load has given the level's entities other ids.
    [[nodiscard]] bool has_new_ids() const noexcept { return has_new_ids_; }

private:
    struct Entry {
        LevelName name = 0;
        Id id = no_id;

        friend auto operator<=>(const Entry&, const Entry&) = default;
    };
    using Names = std::set<LevelName>;

    /// At the speed of memory. It takes note of the pools as they are.
    [[nodiscard]] bool may_have_changed(const SceneState& state);
    void count(SceneState& state, bool was_loaded, Names& changed);
    [[nodiscard]] std::optional<NetworkMessage> message_for(const Names& names, bool are_all) const;

    std::vector<entt::entity> placed_;
    std::vector<entt::entity> linked_;
    std::shared_ptr<const Lineage> lineage_;
    LostKeysPtr lost_ = LostKeys::make();
    /// Of the LevelAbsences.
    std::size_t destroyed_count_ = 0;

    /// In the order of the pools.
    std::vector<Entry> alive_;
    /// Each name of which an entity has gone.
    Names gone_;
    std::optional<NetworkMessage> news_;
    std::optional<NetworkMessage> everything_;
    bool has_new_ids_ = false;
};

} // namespace keepsake::detail

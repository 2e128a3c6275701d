#pragma once

#include "scene/commit/departures.hpp"
#include "scene/commit/scene_writer.hpp"

#include <entt/signal/sigh.hpp>

#include <deque>

namespace keepsake::detail {

/// For as long as it lives, it notes the entities that listeners destroy though they are to stay.
class Casualties {
public:
    enum class Keep : std::uint8_t {
        nothing,
        /// All that a save would have of them, for revive().
        copies,
    };

    Casualties(SceneState& state, std::function<bool(entt::entity)> stays, Keep keep);
    Casualties(const Casualties&) = delete;
    Casualties& operator=(const Casualties&) = delete;
    ~Casualties() = default;

    /// Makes them again, and stages their components, but for those that are to go or that the writer has already.
    void revive(SceneWriter& writer, std::span<const Removal> removals);
    /// With the ids that they had.
    [[nodiscard]] const std::vector<std::pair<entt::entity, Id>>& entities() const noexcept { return lost_; }

private:
    struct Watched {
        Watched(Casualties* casualties, const StoredType* watched) noexcept : owner{casualties}, type{watched} {}
        Watched(const Watched&) = delete;
        Watched& operator=(const Watched&) = delete;
        ~Watched() { listen(false); }

        void listen(bool on) const;

        Casualties* owner;
        /// Null for the unknown data.
        const StoredType* type;
        RemovalWatcher watcher;
        std::optional<TableBuilder> rows;
    };
    struct Seat {
        entt::entity entity, parent, previous;
        std::vector<entt::entity> children = {};
    };

    void watch(const StoredType* type);

    void on_entity(entt::registry& registry, entt::entity entity);
    void on_node(entt::registry& registry, entt::entity entity);
    void on_replicated(entt::registry& registry, entt::entity entity);
    void on_component(Watched& watched, entt::entity entity);
    void reseat(const entt::sparse_set& revived);

    SceneState& state_;
    std::function<bool(entt::entity)> stays_;
    std::vector<std::pair<entt::entity, Id>> lost_;
    std::vector<Seat> seats_;
    /// No save has that mark, but without it a replica would take the entity for its own.
    std::vector<entt::entity> replicated_;
    std::vector<std::pair<entt::entity, std::vector<UnknownData::UnknownPart>>> unknown_;
    std::deque<Watched> watched_;
    std::deque<entt::scoped_connection> connections_;
};

/// For a report.
[[nodiscard]] Warning casualty_warning(Id id, bool is_back);

} // namespace keepsake::detail

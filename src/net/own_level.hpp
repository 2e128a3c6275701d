#pragma once

#include "level/names.hpp"
#include "net/twins.hpp"

#include <map>
#include <set>

namespace keepsake::detail {

/// The level that a replica has built itself. Its entities are Replicated while the server shows them, and are the
/// client's own before and after, until the server says that they are gone.
class OwnLevel {
public:
    explicit OwnLevel(SceneState& state) : state_{state} {}

    /// For a new connection. A server that does not tell what is gone gives no way to know what is only hidden.
    void restart(bool hears_of_losses, bool is_another_server);
    /// Takes a `level` message, and returns the names in it.
    Result<std::set<LevelName>> hear(const Value& header);
    /// Destroys the own entities of these names that the server no longer has.
    void destroy_gone(const std::set<LevelName>& names);

    /// Whether it has left the view.
    [[nodiscard]] bool is_away(entt::entity entity) const;
    /// Gives them the server's ids, and makes them Replicated.
    void adopt(std::span<const Twin> twins);
    void release(std::span<const Twin> twins);
    /// Takes those that are only hidden out of the delta's removals, for release().
    [[nodiscard]] std::vector<Twin> spare_hidden(DeltaData& delta) const;

    /// Before a snapshot: releases the entities whose ids no longer stand for them there, or are due to a twin.
    [[nodiscard]] std::vector<Twin> release_changed(const SnapshotData& world);
    /// Gives such entities back their ids, after a failure.
    void take_back(std::span<const Twin> released);
    /// After that snapshot: destroys those of them, and of all others, that are gone.
    void settle(std::span<const Twin> released);

private:
    struct Built {
        /// A part cannot tell these while its root is hidden.
        LevelName name = 0;
        entt::entity root = entt::null;
        bool is_away = false;
    };

    void destroy(Handles entities);
    /// Of one that is in `built_`.
    [[nodiscard]] LevelName name_of(entt::entity entity) const;
    /// Those that are not Replicated.
    [[nodiscard]] std::vector<LevelEntity> unseen() const;
    [[nodiscard]] bool is_replicated(entt::entity entity) const { return state_.registry().all_of<Replicated>(entity); }

    SceneState& state_;
    bool hears_of_losses_ = false;
    /// Until its first snapshot: it cannot say what became of the entities of the one before.
    bool is_another_server_ = false;
    /// Those that have been Replicated.
    std::map<entt::entity, Built> built_;
    /// Each name of which an entity has gone, and the sorted ids of those that are left.
    std::map<LevelName, std::vector<Id>> gone_;
};

} // namespace keepsake::detail

#pragma once

#include "scene/commit/scene_writer.hpp"

#include <set>

namespace keepsake::detail {

/// A component that an entity loses.
struct Removal {
    const StoredType* type = nullptr;
    entt::entity entity = entt::null;
};

/// What an undo, seek or delta takes out of a world, where the game's listeners hear of it. Those that keep a hierarchy
/// or an inventory destroy what the dying entity owns, so they must not find that it still owns one that stays.
class Departures {
public:
    using Stays = FunctionRef<bool(entt::entity)>;
    /// The components that were written early, and whose listeners have yet to hear of that.
    using Written = std::vector<std::pair<const StoredType*, entt::entity>>;

    /// Both lists must outlive this.
    Departures(SceneState& state, Handles doomed, std::span<const Removal> removals)
        : state_{state}, doomed_{doomed}, removals_{removals} {}

    [[nodiscard]] bool may_be_heard() const;

    /// Gives the components that stay their staged values, and then takes out of those that go the links which these
    /// have given up or taken over. No listener runs. `must_stay` leaves out those that are the game's own affair.
    Written shield(std::span<Staged> staged, Stays stays, Stays must_stay);

private:
    void note_links(const StoredType& type, entt::entity owner, const void* component);
    void write_early(Staged& staged, Stays stays, Written& written);
    void cut(const StoredType& type, entt::entity owner, Stays stays);

    SceneState& state_;
    Handles doomed_;
    std::span<const Removal> removals_;
    /// The doomed, and those that lose a component.
    entt::sparse_set leaving_;
    /// Those that referred to one of them and have changed, and those that something new refers to.
    std::set<entt::entity> set_free_;
};

} // namespace keepsake::detail

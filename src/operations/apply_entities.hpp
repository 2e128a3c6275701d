#pragma once

#include "delta/preconditions.hpp"
#include "operations/apply.hpp"
#include "scene/id_watchers.hpp"
#include "snapshot/id_index.hpp"

#include <entt/container/dense_set.hpp>

namespace keepsake::detail {

/// The entities and the hierarchy of a delta on their way into a scene. Handles are chosen before anything changes.
class EntityApplier {
public:
    EntityApplier(SceneState& state, const DeltaData& delta, Base base, const Preconditions& expected,
                  Problems& problems)
        : state_{state}, delta_{delta}, base_{base}, expected_{expected}, problems_{problems} {}

    void prepare();
    /// Once all is prepared: gives other ids to the entities whose ids the delta takes, if rows that were read from the
    /// scene may name them. After true, all must be prepared anew.
    [[nodiscard]] bool make_room();
    /// The commit has three steps. The first gives out the ids, and creates the entities whose slots are free.
    void begin_commit();
    /// Destroys the removed entities, and creates those that waited for their slots.
    void destroy_removed();
    void commit_links();

    [[nodiscard]] Handles doomed() const noexcept { return doomed_; }
    /// Whether a live entity is there before and after.
    [[nodiscard]] bool stays(entt::entity entity) const { return !is_doomed_.contains(entity); }
    /// Whether the delta's sender knows of it too. Else it is the receiver's own, and its listeners may destroy it.
    [[nodiscard]] bool is_shared(entt::entity entity) const;
    /// Once the rows are written.
    void drop_spent_aliases();

    [[nodiscard]] bool is_added(Id id) const noexcept { return added_.contains(id); }
    [[nodiscard]] bool is_removed(Id id) const noexcept { return removed_.contains(id); }
    /// Whether an id is both.
    [[nodiscard]] bool replaces_any() const;
    /// The entity as it will be once the delta is applied; null if there will be none.
    [[nodiscard]] entt::entity find(Id id) const {
        if (!delta_.added.empty() && is_added(id)) {
            return handles_[added_.find(id)];
        }
        return !delta_.removed.empty() && is_removed(id) ? entt::null : find_present(id);
    }
    /// The same, but it reports a null.
    [[nodiscard]] entt::entity require_entity(Id id) const {
        const entt::entity handle = find(id);
        if (handle == entt::null) [[unlikely]] {
            expected_.report_missing(id);
        }
        return handle;
    }
    /// What a reference will hold. It may be dead.
    [[nodiscard]] entt::entity target_of(Id id) const {
        return is_added(id) ? handles_[added_.find(id)] : state_.ids.handle_of(id);
    }
    /// In the order of the delta.
    [[nodiscard]] std::span<const entt::entity> added() const noexcept { return handles_; }
    /// The entity as it is now; null if there is none.
    [[nodiscard]] entt::entity find_present(Id id) const {
        const entt::entity handle = state_.ids.handle_of(id);
        return entities_.is_alive(handle) && !transients_.contains(handle) ? handle : entt::null;
    }

private:
    void check_additions();
    void choose_handles();
    void check_links();
    void check_guids();
    [[nodiscard]] bool comes_back(Id id) const;
    [[nodiscard]] IdChange bind(std::span<const Alias> pairs);
    void note_arrivals();

    SceneState& state_;
    const DeltaData& delta_;
    Base base_;
    const Preconditions& expected_;
    Problems& problems_;
    const EntityPool entities_{state_.registry()};
    const entt::sparse_set transients_ = base_ == Base::edit ? entt::sparse_set{} : state_.transients();
    const IdIndex added_{delta_.added};
    const IdIndex removed_{delta_.removed};
    std::vector<entt::entity> handles_;
    std::vector<entt::entity> doomed_;
    entt::dense_set<entt::entity> is_doomed_;
    std::vector<entt::entity> waiting_;
    IdChange id_change_;
    struct Move {
        entt::entity child, parent, previous;
        bool to_front = false;
        bool ordered = true;
    };
    std::vector<Move> moves_;
};

} // namespace keepsake::detail

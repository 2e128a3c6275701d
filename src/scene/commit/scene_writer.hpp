#pragma once

#include "scene/commit/handle_plan.hpp"
#include "scene/commit/pool_order.hpp"
#include "scene/commit/staging.hpp"

#include <deque>

namespace keepsake::detail {

/// A snapshot on its way into a scene: the steps that load, merge, restore and apply share.
/// The stage functions may fail and change nothing. The write functions change the scene and cannot fail.
class SceneWriter {
public:
    using HandlesOf = std::function<std::vector<entt::entity>(const IdColumn&)>;

    /// The snapshot must fit the schema. `ids` resolves its references, and `handles_of` the entities of its rows.
    SceneWriter(SceneState& state, const SnapshotData& world, const IdTable& ids, HandlesOf handles_of);

    /// The snapshot's tables of a type. Only a document, or a save that carried the type, can have several.
    [[nodiscard]] std::span<const Table* const> tables_of(const StoredType& type) const;

    /// From now on, a row whose entity `stays` changes no more of its component than differs. So does a resource's.
    void edit_in_place(std::function<bool(entt::entity)> stays) { stays_ = std::move(stays); }
    /// But for rows with Values, in which an id that looks the same is about to name another entity.
    void write_values_whole() noexcept { writes_values_whole_ = true; }

    /// See SharedArrival::spare().
    void spare_shared(const SharedFields& fields) noexcept { shared_.spare(fields); }
    void spare_all_shared() noexcept { shared_.spare_all(); }

    /// The table must outlive the writer.
    void stage(const StoredType& type, const Table& table, std::vector<entt::entity> handles,
               const Staged::Options& options, Problems& problems);
    /// The same with its own way to resolve references.
    void stage(const StoredType& type, const Table& table, std::vector<entt::entity> handles, Staged::Options options,
               Staged::HandleOf handle_of, Problems& problems);
    /// Every row of the snapshot. A check has no scene of the game's, and passes over the types that would need one.
    void stage_all(Problems& problems, bool only_checks = false);
    /// A table made for this writer.
    [[nodiscard]] const Table& keep(Table table) { return own_tables_.emplace_back(std::move(table)); }

    enum class Mode : std::uint8_t { replace, merge, restore };

    struct Options {
        Mode mode = Mode::replace;
        bool scene_data = true;
        /// Some of the snapshot's entities were there before, with components of their own.
        bool onto_old_entities = false;
    };

    /// Attaches the children of a `parent` table, which may be null.
    void write_parents(const Table* parents);
    /// Components, resources and scene data, into entities that are there. Returns whether pools have their saved
    /// order.
    bool write(const Options& options);
    /// Only what was staged, for a delta.
    void write_staged();
    [[nodiscard]] std::span<const Staged> staged() const noexcept { return staged_; }
    [[nodiscard]] std::span<Staged> staged() noexcept { return staged_; }
    void run_hooks();
    /// Forgets what was staged.
    void unstage() noexcept { staged_.clear(); }

private:
    [[nodiscard]] const StoredType* known(const Table& table) const {
        return state_.schema.find(table.type->role, table.type->name);
    }
    void reset_missing_resources(Mode mode);
    void write_values(Mode mode);
    void write_resource(Staged& staged);
    /// Shares out the pools that only take bytes, if they are worth it, and returns what it wrote.
    std::vector<const Staged*> copy_at_once();
    /// So that listeners find them in a new component. Returns what it had to write for that.
    std::vector<const Staged*> fill_engine_members();
    void write_components(bool onto_old_entities);
    void write_unknown();
    bool write_order();

    SceneState& state_;
    const SnapshotData& world_;
    const IdTable& ids_;
    HandlesOf handles_of_;
    std::function<bool(entt::entity)> stays_;
    bool writes_values_whole_ = false;
    std::map<const StoredType*, std::vector<const Table*>> tables_;
    std::deque<Table> own_tables_;
    SharedArrival shared_{&state_.shared};
    std::vector<Staged> staged_;
    Reseated reseated_;
};

/// Marks the stretch in which listeners and hooks run.
class CommitScope {
public:
    explicit CommitScope(SceneState& state) : state_{state} {
        require(!std::exchange(state.committing, true), "a listener or hook must not load or restore during a load");
    }
    CommitScope(const CommitScope&) = delete;
    CommitScope& operator=(const CommitScope&) = delete;
    ~CommitScope() { state_.committing = false; }

private:
    SceneState& state_;
};

} // namespace keepsake::detail

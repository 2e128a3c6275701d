#pragma once

#include "delta/loose_rows.hpp"
#include "migrate/value_migrator.hpp"
#include "operations/apply_entities.hpp"
#include "operations/way_in.hpp"
#include "scene/commit/departures.hpp"
#include "scene/commit/scene_writer.hpp"

#include <set>

namespace keepsake::detail {

/// The components, properties and resources of a delta on their way into a scene.
class RowApplier {
public:
    RowApplier(SceneState& state, const EntityApplier& entities, Base base, Preconditions& expected, MigrationLog& log,
               Problems& problems)
        : state_{state}, entities_{entities}, base_{base}, expected_{expected}, log_{log}, problems_{problems} {
        scene_writer_.edit_in_place([&entities](entt::entity entity) { return entities.stays(entity); });
        if (entities.replaces_any()) {
            scene_writer_.write_values_whole();
        }
    }

    void spare_shared(const SharedFields& fields) noexcept { scene_writer_.spare_shared(fields); }

    /// The changes must outlive the commit.
    void prepare(const RowChanges& changes);
    /// Takes out the components and entities that go. The warnings are of those that listeners took along.
    [[nodiscard]] std::vector<Warning> commit_departures(FunctionRef<void()> destroy_entities);
    void commit();
    void finish(bool is_edit) { finish_writing(state_, scene_writer_, nullptr, is_edit); }

    /// Nulls references to entities that will not be there, with a warning.
    void check_references(Value& value, const Place& place);

private:
    /// Bytes that go from a row straight into a component.
    struct Copy {
        std::size_t from = 0;
        std::size_t to = 0;
        std::size_t size = 0;
    };
    struct Patch {
        const StoredType* type = nullptr;
        const Table* rows = nullptr;
        std::vector<Copy> copies;
        std::vector<entt::entity> handles;
    };
    /// Of a type that the schema lacks.
    struct UnknownChange {
        entt::entity entity = entt::null;
        std::string type;
        /// Without a type for a removal.
        Table row;
    };

    [[nodiscard]] std::optional<Patch> as_patch(const StoredType& type, const RowChanges& changes);
    void prepare_known(const StoredType& type, const RowChanges& changes);
    void prepare_short(const StoredType& type, const RowChanges& changes);
    void prepare_unknown(const RowChanges& changes);
    void stage(const StoredType& type, Table table, bool replaces_unknown_fields);
    void check_references(Table& table);

    /// Null for a resource.
    [[nodiscard]] entt::entity owner_of(const RowChanges& changes, std::size_t row) const;
    [[nodiscard]] bool is_there(const StoredType& type, Id id, entt::entity owner) const;
    [[nodiscard]] LooseRow live_row(const StoredType& type, entt::entity owner, const Place& place);
    [[nodiscard]] Id checked_target(Id id) const {
        const bool is_away = base_ == Base::edit && is_ghost(state_.ids.handle_of(id));
        return base_ == Base::own || is_away || entities_.find(id) != entt::null || held_.contains(id) ? id : no_id;
    }
    void commit(const Patch& patch);
    void commit(const UnknownChange& unknown);

    SceneState& state_;
    const EntityApplier& entities_;
    Base base_;
    Preconditions& expected_;
    MigrationLog& log_;
    Problems& problems_;
    const SnapshotData nothing_;
    SceneWriter scene_writer_{state_, nothing_, state_.ids, nullptr};
    RowMixer mixer_;

    std::vector<Removal> removals_;
    std::vector<Patch> patches_;
    std::vector<UnknownChange> unknown_;
    std::vector<std::tuple<const StoredType*, const Table*, std::vector<entt::entity>>> unknown_fields_;
    /// What the scene's components referred to already. That is no business of the delta's.
    std::set<Id> held_;
};

} // namespace keepsake::detail

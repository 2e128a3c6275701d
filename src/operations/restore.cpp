#include "migrate/fit.hpp"
#include "prefab/loading.hpp"
#include "scene/capture/capture.hpp"
#include "scene/commit/entity_swap.hpp"
#include "scene/commit/handle_set.hpp"
#include "scene/commit/scene_writer.hpp"
#include "scene/hierarchy.hpp"
#include "schema/object_writer.hpp"
#include "snapshot/references.hpp"

#include <algorithm>

namespace keepsake {
namespace {

using namespace detail;

/// The handles of `present` that `wanted` lacks, in time for what differs. Tombstones are left out.
std::vector<entt::entity> surplus_of(Handles present, Handles wanted) {
    const Positions differing = differing_handles(present, wanted);
    std::vector<entt::entity> elsewhere;
    std::vector<entt::entity> surplus;
    for (const std::size_t position : differing) {
        if (position < wanted.size()) {
            elsewhere.push_back(wanted[position]);
        }
        if (position < present.size() && present[position] != entt::tombstone) {
            surplus.push_back(present[position]);
        }
    }
    constexpr std::size_t few = 4096;
    if (elsewhere.size() < few) {
        std::ranges::sort(elsewhere);
        std::erase_if(surplus, [&](entt::entity handle) { return std::ranges::binary_search(elsewhere, handle); });
        return surplus;
    }
    HandleSet kept;
    for (const entt::entity handle : elsewhere) {
        if (handle != entt::tombstone) {
            kept.add(handle);
        }
    }
    std::erase_if(surplus, [&](entt::entity handle) { return kept.contains(handle); });
    return surplus;
}

/// Unlike a load, a restore works in place: it touches only the entities and components that differ.
class Restorer {
public:
    Restorer(SceneState& state, const SnapshotData& world, Problems& problems)
        : state_{state}, world_{world}, problems_{problems}, transients_{state.transients()},
          plan_{plan_handles_over(state, world, transients_, problems)},
          scene_writer_{state, world, plan_.ids,
                        [this](const IdColumn& column) { return handles_of(column, plan_.ids); }} {}

    void prepare() {
        find_surplus();
        // Listeners of what goes may change what stays. So values are compared afterwards, unless building them may
        // fail.
        stage_changes(has_surplus() && world_.lineage);
    }

    bool commit() {
        const CommitScope scope{state_};
        if (has_surplus()) {
            constexpr int max_rounds = 1000;
            for (int round = 0; has_surplus(); ++round) {
                require(round < max_rounds,
                        "a listener adds something for each thing that a restore removes, without end");
                remove_surplus();
                find_surplus();
            }
            stage_changes(false);
        }
        state_.unknown.forget_entities(transients_);
        state_.ids = plan_.ids;
        state_.lineage = world_.lineage ? world_.lineage : state_.lineage;
        write_identity(state_, world_);
        const bool entities_in_order = install_entities(state_.registry, plan_, transients_, world_.handles);

        restore_parents();
        const bool pools_in_order = scene_writer_.write({SceneWriter::Mode::restore});
        scene_writer_.run_hooks();
        return plan_.exact && entities_in_order && pools_in_order && !problems_.failed();
    }

private:
    [[nodiscard]] bool has_surplus() const noexcept { return !doomed_.empty() || !removals_.empty(); }
    /// For an entity of the snapshot.
    [[nodiscard]] bool stays(entt::entity entity) const {
        return state_.registry.valid(entity) && !doomed_.contains(entity);
    }

    void find_surplus() {
        doomed_.clear();
        removals_.clear();
        const auto doom = [&](entt::entity entity) {
            if (!transients_.contains(entity) && !doomed_.contains(entity)) {
                doomed_.push(entity);
            }
        };
        const bool has_gaps = plan_.exact && !world_.handles.gaps.empty();
        const std::vector<entt::entity> among_gaps =
            has_gaps ? with_gaps(plan_.handles, world_.handles.gaps) : std::vector<entt::entity>{};
        std::ranges::for_each(
            surplus_of(state_.alive(), !same_history_ ? Handles{} : Handles{has_gaps ? among_gaps : plan_.handles}),
            doom);
        for (std::size_t position = 0; !same_ids_ && position < plan_.handles.size(); ++position) {
            if (const entt::entity handle = plan_.handles[position];
                state_.registry.valid(handle) && state_.ids.id_of(handle) != world_.entities[position]) {
                doom(handle);
            }
        }
        for (const StoredType& type : state_.schema.types()) {
            if (entt::sparse_set* pool = state_.pool_of(type); pool != nullptr && !pool->empty()) {
                find_surplus(type, *pool);
            }
        }
    }

    void find_surplus(const StoredType& type, entt::sparse_set& pool) {
        const std::span<const Table* const> tables = scene_writer_.tables_of(type);
        std::vector<entt::entity> wanted;
        Handles view;
        if (tables.size() == 1 && tables.front()->gaps.empty() && plan_.ids.empty() &&
            tables.front()->ids.width() == sizeof(entt::entity)) {
            view = {reinterpret_cast<const entt::entity*>(tables.front()->ids.bytes().data()), tables.front()->size()};
        } else {
            for (const Table* table : tables) {
                // Gaps only keep the positions in step: what they name is not wanted.
                std::vector<Gap> holes = table->gaps;
                for (Gap& hole : holes) {
                    hole.handle = bits_of(entt::entity{entt::tombstone});
                }
                std::ranges::copy(with_gaps(handles_of(table->ids, plan_.ids), holes), std::back_inserter(wanted));
            }
            view = wanted;
        }
        for (const entt::entity entity : surplus_of(handles_in(pool), view)) {
            if (!doomed_.contains(entity) && !transients_.contains(entity)) {
                removals_.emplace_back(&pool, entity);
            }
        }
    }

    void remove_surplus() {
        for (const auto& [pool, entity] : removals_) {
            pool->remove(entity);
        }
        // From the back, where pools give up their elements without moving others.
        for (const entt::entity entity : doomed_) {
            if (state_.registry.valid(entity)) {
                state_.registry.destroy(entity);
            }
        }
    }

    void stage_changes(bool only_what_may_fail) {
        scene_writer_.unstage();
        std::vector<const StoredType*> types;
        for (const StoredType& type : state_.schema.types()) {
            if (!scene_writer_.tables_of(type).empty() && (!only_what_may_fail || type.can_refuse)) {
                types.push_back(&type);
            }
        }
        // Where equal bytes mean equal handles, a capture shows at the speed of memory which rows may differ.
        Problems unheard{{}};
        const bool compares = same_history_ && same_ids_ && !types.empty();
        if (compares) {
            capture_pools(state_, types, transients_, state_.scratch, unheard);
        }
        for (const StoredType* type : types) {
            if (problems_.failed()) {
                break;
            }
            const auto live = std::ranges::find(state_.scratch.tables, type->table, &Table::type);
            const bool has_live = compares && !unheard.failed() && live != state_.scratch.tables.end();
            type->table->role == Role::resource ? prepare_resource(*type)
                                                : prepare_pool(*type, has_live ? &*live : nullptr);
        }
    }

    void stage(const StoredType& type, const Table& table, std::vector<entt::entity> handles) {
        scene_writer_.stage(type, table, std::move(handles), {.run_validators = !world_.lineage}, problems_);
    }

    void prepare_resource(const StoredType& type) {
        for (const Table* table : scene_writer_.tables_of(type)) {
            stage(type, *table, {});
        }
    }

    void prepare_pool(const StoredType& type, const Table* live) {
        entt::sparse_set* pool = state_.pool_of(type);
        for (const Table* table : scene_writer_.tables_of(type)) {
            TableBuilder changed{table->type, table->partial};
            std::vector<entt::entity> changed_handles;
            const auto check = [&](std::size_t row) {
                const entt::entity entity = plan_.ids.handle_of(table->ids[row]);
                // A suspect that is in its place differs for certain, which spares the look-ups.
                const bool is_in_place = live != nullptr && !table->partial && table->unknown_fields.empty() &&
                                         live->unknown_fields.empty() && row < live->size() &&
                                         live->ids[row] == table->ids[row];
                if (is_in_place || pool == nullptr || !stays(entity) || !pool->contains(entity) ||
                    !is_same(type, pool->value(entity), *table, row)) {
                    changed.copy_row(*table, row);
                    changed_handles.push_back(entity);
                }
            };
            const bool is_comparable = live != nullptr && !table->partial;
            const Positions suspects =
                is_comparable ? differing_rows(*live, *table, true, state_.executor) : Positions{};
            for (std::size_t i = 0; i < (is_comparable ? suspects.size() : table->size()); ++i) {
                if (const std::size_t row = is_comparable ? suspects[i] : i; row < table->size()) {
                    check(row);
                }
            }
            stage(type, scene_writer_.keep(changed.finish()), std::move(changed_handles));
        }
    }

    bool is_same(const StoredType& type, const void* component, const Table& table, std::size_t row) {
        if (component == nullptr || type.table->layout->is_tag()) {
            return true;
        }
        if (table.partial) {
            return false;
        }
        if (type.codec->plain) {
            return same_bytes({component, type.codec->binding->size}, table.row(row));
        }
        // By the new ids, so that equal bytes mean equal handles.
        const auto id_of = [&](entt::entity handle) { return plan_.ids.id_of(handle); };
        scratch_writer_.truncate(0);
        return ObjectWriter{scratch_writer_, id_of, problems_.limits()}.write(*type.codec, component) &&
               same_bytes(scratch_writer_.since(0), table.row(row));
    }

    void restore_parents() {
        const Table present = capture_parents(state_, transients_);
        const Table* wanted = world_.find(Property::parent);
        const auto same_ids = [&] {
            return handles_of(present.ids, state_.ids) == handles_of(wanted->ids, state_.ids);
        };
        if (wanted == nullptr ? present.size() == 0 : same_bytes(present.rows(), wanted->rows()) && same_ids()) {
            return;
        }
        Hierarchy hierarchy{state_.registry};
        for (const entt::entity entity : hierarchy.linked()) {
            // Below a Transient root an entity may stay: no cycle can pass through there.
            const entt::entity parent = hierarchy.parent(entity);
            if (!transients_.contains(entity) &&
                !(transients_.contains(parent) && hierarchy.parent(parent) == entt::null)) {
                hierarchy.detach(entity);
            }
        }
        scene_writer_.write_parents();
    }

    SceneState& state_;
    const SnapshotData& world_;
    Problems& problems_;
    entt::sparse_set transients_;
    HandlePlan plan_;
    SceneWriter scene_writer_;
    const bool same_history_ = !world_.lineage || world_.lineage == state_.lineage;
    const bool same_ids_ = plan_.ids.same_aliases(state_.ids);
    entt::sparse_set doomed_;
    std::vector<std::pair<entt::sparse_set*, entt::entity>> removals_;
    Bytes scratch_;
    ByteWriter scratch_writer_{scratch_};
};

} // namespace

Result<RestoreReport> Scene::restore(const Snapshot& snapshot, const RestoreOptions& options) {
    // A copy, in case a hook lets the caller's go.
    const Snapshot held = snapshot; // NOLINT(performance-unnecessary-copy-initialization)
    const SnapshotData* world = &SnapshotAccess::content(held);
    Problems problems{{.strict = options.strict}};
    std::optional<SnapshotData> fitted;
    LevelOverlay level;
    const Catalog& catalog = state_->schema.catalog();
    if (world->is_plain_data) {
        return Error{ErrorCode::wrong_kind, "expected a scene, found plain data"};
    }
    if (!world->lineage || needs_fitting(*world, catalog)) {
        MigrationLog log;
        level.take_record(fitted.emplace(*world), catalog, problems);
        migrate_scene(*fitted, catalog, log, problems);
        const bool reshaped =
            complete_instances(*state_, *fitted, [](std::string_view) { return true; }, log, problems);
        fit_tables(*fitted, catalog, log, problems);
        if ((reshaped || !log.runs().empty()) && !fitted->lineage) {
            fitted->may_dangle = true;
            drop_dangling(*fitted, IdIndex{fitted->entities}, problems);
        }
        world = &*fitted;
    }
    Restorer restorer{*state_, *world, problems};
    restorer.prepare();
    Problems::Messages messages = word_problems(problems, *world);
    if (problems.failed()) {
        return std::move(messages.errors.front());
    }
    const bool exact = restorer.commit();
    if (!world->lineage) {
        level.remember_losses(*state_);
    }
    return RestoreReport{std::move(messages.warnings), exact};
}

} // namespace keepsake

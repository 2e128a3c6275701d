#include "delta/compare.hpp"
#include "delta/links.hpp"
#include "operations/level_pairs.hpp"
#include "operations/way_in.hpp"
#include "scene/capture/capture.hpp"
#include "scene/capture/parents.hpp"
#include "scene/commit/casualties.hpp"
#include "scene/commit/departures.hpp"
#include "scene/commit/entity_swap.hpp"
#include "scene/commit/handle_set.hpp"
#include "scene/commit/id_changes.hpp"
#include "scene/commit/scene_writer.hpp"
#include "scene/engine_sync.hpp"
#include "scene/hierarchy.hpp"
#include "schema/object_row.hpp"
#include "snapshot/references.hpp"

#include <algorithm>

namespace keepsake {
namespace {

using namespace detail;

/// What each restore of a scene reuses.
struct RestoreMemory {
    SnapshotData live;
    Table parents;
};

/// Unlike a load, a restore works in place: it touches only the entities and components that differ.
class Restorer {
public:
    Restorer(SceneState& state, const SnapshotData& world, Problems& problems)
        : state_{state}, world_{world}, problems_{problems}, transients_{state.transients()}, level_{state, world},
          plan_{plan_handles()}, scene_writer_{state, world, plan_.ids, [this](const IdColumn& column) {
                                                   return plan_.ids.handles_of(column);
                                               }} {}

    void prepare() {
        find_surplus();
        scene_writer_.edit_in_place([this](entt::entity entity) { return stays(entity); });
        is_heard_ = has_surplus() && departures().may_be_heard();
        // Values are compared once the surplus has gone, unless building them may fail, or listeners must find them.
        stage_changes(has_surplus() && world_.trusted && !is_heard_);
    }

    bool commit(LostKeysPtr lost) {
        const CommitScope scope{state_};
        const LevelLosses::Unwatched unwatched{state_};
        state_.writes.begin();
        const IdChange change = announce_replacement(state_, plan_.ids, world_.entities, living_on());
        state_.feature<LevelLosses>().replace(std::move(lost), [this] { remove_all_surplus(); });
        state_.unknown.forget_entities(transients_);
        state_.ids = plan_.ids;
        state_.lineage = world_.lineage ? world_.lineage : state_.lineage;
        take_identity(state_, world_);
        forget_overrides_since(state_, world_.trusted ? world_.shorthand.get() : nullptr);
        const bool entities_in_order = install_entities(state_.registry(), plan_, transients_, world_.handles);

        follow_ids_of(state_, change.new_ids, transients_);
        restore_parents();
        const bool pools_in_order = scene_writer_.write({SceneWriter::Mode::restore});
        state_.writes.end(true);
        signal_early_writes();
        return finish_writing(state_, scene_writer_) && plan_.exact && entities_in_order && pools_in_order &&
               !problems_.failed();
    }

    /// After the commit.
    void add_warnings(std::vector<Warning>& warnings) const {
        for (const auto& [entity, id] : casualties_) {
            if (state_.registry().valid(entity)) {
                warnings.push_back(casualty_warning(id, true));
            }
        }
    }

private:
    [[nodiscard]] Departures departures() const { return {state_, handles_in(doomed_), removals_}; }

    /// The handles that were captured, if all can be had. Else the level's entities stay where they are.
    [[nodiscard]] HandlePlan plan_handles() const {
        HandlePlan plan = plan_handles_over(state_, world_, transients_, problems_);
        return plan.exact || level_.empty() || problems_.failed()
                   ? std::move(plan)
                   : plan_handles_over(state_, world_, transients_, problems_, level_.namesakes());
    }

    /// Whether the live entity with the planned handle is the snapshot's at this position.
    [[nodiscard]] bool is_the_same(std::size_t position) const {
        const entt::entity handle = plan_.handles[position];
        return level_.are_same(position, handle)
            .value_or(same_history_ && state_.ids.id_of(handle) == world_.entities[position]);
    }

    /// The entities that the world has before and after, if any may change its id.
    [[nodiscard]] std::vector<entt::entity> living_on() const {
        std::vector<entt::entity> handles;
        if (!same_ids_) {
            handles.assign(transients_.begin(), transients_.end());
            std::ranges::copy_if(plan_.handles, std::back_inserter(handles), [&](entt::entity handle) {
                return stays(handle) || (plan_.exact && world_.lineage == state_.lineage);
            });
        }
        return handles;
    }

    [[nodiscard]] bool has_surplus() const noexcept { return !doomed_.empty() || !removals_.empty(); }
    /// For an entity of the snapshot.
    [[nodiscard]] bool stays(entt::entity entity) const {
        return state_.registry().valid(entity) && !doomed_.contains(entity);
    }

    void find_surplus() {
        doomed_.clear();
        removals_.clear();
        const auto doom = [&](entt::entity entity) {
            if (!transients_.contains(entity) && !doomed_.contains(entity)) {
                doomed_.push(entity);
            }
        };
        // Once and for all, since removing a key or a root changes an entity's name.
        const auto keep = [&](entt::entity entity) { was_kept_.add(entity); };
        const bool has_gaps = plan_.exact && !world_.handles.gaps.empty();
        const std::vector<entt::entity> among_gaps =
            has_gaps ? with_gaps(plan_.handles, world_.handles.gaps) : std::vector<entt::entity>{};
        std::ranges::for_each(surplus_of(state_.alive(), !same_history_ && level_.empty()
                                                             ? Handles{}
                                                             : Handles{has_gaps ? among_gaps : plan_.handles}),
                              doom);
        for (std::size_t position = 0; (!same_ids_ || !level_.empty()) && position < plan_.handles.size(); ++position) {
            if (state_.registry().valid(plan_.handles[position]) && !was_kept_.contains(plan_.handles[position])) {
                is_the_same(position) ? keep(plan_.handles[position]) : doom(plan_.handles[position]);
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
        if (tables.size() == 1 && tables.front()->gaps.empty() && plan_.ids.holds_handles(tables.front()->ids)) {
            view = {reinterpret_cast<const entt::entity*>(tables.front()->ids.bytes().data()), tables.front()->size()};
        } else {
            for (const Table* table : tables) {
                append_aligned(plan_.ids.handles_of(table->ids), table->gaps, wanted);
            }
            view = wanted;
        }
        for (const entt::entity entity : surplus_of(handles_in(pool), view)) {
            if (!doomed_.contains(entity) && !transients_.contains(entity)) {
                removals_.push_back({&type, entity});
            }
        }
    }

    void remove_surplus() {
        for (const auto& [type, entity] : removals_) {
            state_.pool_of(*type)->remove(entity);
        }
        // From the back, where pools give up their elements without moving others.
        for (const entt::entity entity : doomed_) {
            if (state_.registry().valid(entity)) {
                state_.registry().destroy(entity);
            }
        }
    }

    void remove_all_surplus() {
        if (!has_surplus()) {
            return;
        }
        if (is_heard_) {
            const auto must_stay = [this](entt::entity entity) {
                return !doomed_.contains(entity) && !transients_.contains(entity);
            };
            written_early_ = departures().shield(scene_writer_.staged(), must_stay, must_stay);
            const Casualties casualties{state_, must_stay, Casualties::Keep::nothing};
            remove_surplus();
            casualties_ = casualties.entities();
            find_surplus();
        }
        constexpr int max_rounds = 1000;
        for (int round = 0; has_surplus(); ++round) {
            require(round < max_rounds, "a listener adds something for each thing that a restore removes, without end");
            remove_surplus();
            find_surplus();
        }
        stage_changes(false);
    }

    /// But for those that had to be written again, of which the listeners have heard.
    void signal_early_writes() {
        std::set<std::pair<const StoredType*, entt::entity>> heard;
        for (const Staged& staged : written_early_.empty() ? std::span<Staged>{} : scene_writer_.staged()) {
            std::ranges::for_each(staged.entities(),
                                  [&](entt::entity entity) { heard.emplace(&staged.type(), entity); });
        }
        for (const auto& [type, entity] : written_early_) {
            if (entt::sparse_set& pool = *state_.pool_of(*type);
                pool.contains(entity) && !heard.contains({type, entity})) {
                type->description->pool->signal_update(pool, entity);
            }
        }
    }

    void stage_changes(bool only_what_may_fail) {
        scene_writer_.unstage();
        std::vector<const StoredType*> types;
        for (const StoredType& type : state_.schema.types()) {
            const std::span<const Table* const> tables = scene_writer_.tables_of(type);
            if (!tables.empty() && (!only_what_may_fail || (type.can_refuse && !world_.is_short(*tables.front())))) {
                types.push_back(&type);
            }
        }
        // Where equal bytes mean equal handles, a capture shows at the speed of memory which rows may differ.
        Problems unheard{{}};
        const bool compares = same_history_ && same_ids_ && !types.empty();
        if (compares) {
            capture_pools(state_, types, transients_, memory_.live, unheard);
        }
        for (const StoredType* type : types) {
            if (problems_.failed()) {
                break;
            }
            const auto live =
                std::ranges::find(memory_.live.tables, scene_writer_.tables_of(*type).front()->type, &Table::type);
            const bool has_live = compares && !unheard.failed() && live != memory_.live.tables.end();
            type->table->role == Role::resource ? prepare_resource(*type)
                                                : prepare_pool(*type, has_live ? &*live : nullptr);
        }
    }

    void stage(const StoredType& type, const Table& table, std::vector<entt::entity> handles) {
        scene_writer_.stage(type, table, std::move(handles), {.run_validators = !world_.trusted}, problems_);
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
        if (table.partial || world_.is_short(table)) {
            return false;
        }
        if (type.codec->plain) {
            return same_bytes({component, type.codec->binding->size}, table.row(row));
        }
        // By the new ids, so that equal bytes mean equal handles.
        const auto id_of = [&](entt::entity handle) { return plan_.ids.id_of(handle); };
        scratch_writer_.truncate(0);
        return !write_object_row(type, component, id_of, state_.shared, problems_.limits(), scratch_writer_) &&
               same_bytes(scratch_writer_.since(0), table.row(row));
    }

    void restore_parents() {
        capture_parents(state_.registry(), state_.ids, transients_, memory_.parents);
        const auto [present, wanted] = changed_families(&memory_.parents, world_.find(Property::parent));
        if (present.size() == 0 && wanted.size() == 0) {
            return;
        }
        Hierarchy hierarchy{state_.registry()};
        present.ids.for_each([&](std::size_t, Id child) { hierarchy.detach(state_.ids.handle_of(child)); });
        // Below a Transient root an entity may stay: no cycle can pass through there.
        std::vector<entt::entity> below_others;
        for (const entt::entity transient : transients_) {
            if (hierarchy.parent(transient) != entt::null) {
                hierarchy.children(transient, below_others);
            }
        }
        for (const entt::entity entity : below_others) {
            if (!transients_.contains(entity)) {
                hierarchy.detach(entity);
            }
        }
        scene_writer_.write_parents(&wanted);
    }

    SceneState& state_;
    const SnapshotData& world_;
    Problems& problems_;
    RestoreMemory& memory_ = state_.feature<RestoreMemory>();
    entt::sparse_set transients_;
    LevelPairs level_;
    HandlePlan plan_;
    SceneWriter scene_writer_;
    const bool same_history_ = !world_.lineage || world_.lineage == state_.lineage;
    const bool same_ids_ = plan_.ids == state_.ids;
    entt::sparse_set doomed_;
    HandleSet was_kept_;
    std::vector<Removal> removals_;
    bool is_heard_ = false;
    Departures::Written written_early_;
    std::vector<std::pair<entt::entity, Id>> casualties_;
    Bytes scratch_;
    ByteWriter scratch_writer_{scratch_};
};

} // namespace

Result<RestoreReport> Scene::restore(const Snapshot& snapshot, const RestoreOptions& options) {
    // A copy, in case a hook lets the caller's go.
    const Snapshot held = snapshot; // NOLINT(performance-unnecessary-copy-initialization)
    const SnapshotData* world = &SnapshotAccess::stored(held);
    Problems problems{{.strict = options.strict}};
    std::optional<SnapshotData> fitted;
    LostKeysPtr lost = LostKeys::from(world->record);
    if (world->is_plain_data) {
        return Error{ErrorCode::wrong_kind, "expected a scene, found plain data"};
    }
    EngineSync{*state_}.begin_operation(true);
    if (!WayIn::can_skip(*state_, *world)) {
        world = &fitted.emplace(*world);
        const LoadOptions everything;
        IdIndex index{world->entities};
        WayIn way_in{*state_, *fitted, index, {everything}, problems};
        way_in.run();
        if (problems.failed()) {
            return word_problems(problems, *world).errors.front();
        }
        if (!world->trusted) {
            drop_dangling(*fitted, index, problems);
        }
        lost = std::move(way_in.level().record.destroyed);
    }
    Restorer restorer{*state_, *world, problems};
    restorer.prepare();
    Problems::Messages messages = word_problems(problems, *world);
    if (problems.failed()) {
        return std::move(messages.errors.front());
    }
    const bool exact = restorer.commit(std::move(lost));
    restorer.add_warnings(messages.warnings);
    return RestoreReport{std::move(messages.warnings), exact};
}

} // namespace keepsake

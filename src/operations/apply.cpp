#include "operations/apply.hpp"

#include "base/text.hpp"
#include "base/unwind.hpp"
#include "delta/splices.hpp"
#include "format/delta/delta_formats.hpp"
#include "layout/migration_path.hpp"
#include "operations/apply_rows.hpp"
#include "operations/delta_streams.hpp"
#include "operations/live_fields.hpp"
#include "scene/engine_sync.hpp"

#include <list>

namespace keepsake {
namespace detail {
namespace {

Base check_base(SceneState& state, const DeltaData& delta, Problems& problems) {
    const Catalog& catalog = state.schema.catalog();
    if (delta.scene_version != 0) {
        const Result<MigrationPath> path =
            find_scene_path(catalog.scene_migrations, delta.scene_version, catalog.scene_version);
        if (!path || !path->empty()) {
            problems.stop(
                !path ? path.error()
                      : Error{ErrorCode::version_mismatch, concat("the delta is of scene version ", delta.scene_version,
                                                                  ", and the migration to version ",
                                                                  catalog.scene_version, " needs a whole world")});
        }
    }
    const StreamPosition* position = delta.stream != 0 ? state.feature<DeltaStreams>().find(delta.stream) : nullptr;
    if (position != nullptr && *position != delta.from) {
        problems.stop(wrong_base(*position == delta.to
                                     ? concat("it leads to version ", delta.to.version, ", where the world is already")
                                     : concat("it starts from version ", delta.from.version, ", and the world is at ",
                                              position->version == delta.from.version ? "another " : "", "version ",
                                              position->version)));
    }
    return position != nullptr ? Base::in_step : Base::unknown;
}

/// Whether the delta could change the engine's hierarchy or ids, which takes a walk over all of them.
bool concerns_engine(const SceneState& state, const EngineSync& engine, const DeltaData& delta) {
    const auto concerns = [&](const RowChanges& changes) {
        const StoredType* known = state.schema.find(Role::component, changes.type().name);
        return changes.type().is(Property::guid) || is_built_in(changes.type().name) ||
               (known != nullptr && engine.keeps_members_of(known->description->pool_id) &&
                (changes.operation != RowOperation::updated || known->description->reads_engine_members));
    };
    return (engine.has_hierarchy() || engine.has_identity()) &&
           (!delta.added.empty() || !delta.removed.empty() || !delta.links.empty() ||
            std::ranges::any_of(delta.rows, concerns));
}

/// A delta in two halves: prepare() does all that can fail and changes nothing; commit() changes the scene.
class Applier {
public:
    Applier(SceneState& state, const DeltaData& delta, Base base, Problems& problems)
        : state_{state}, delta_{delta}, base_{base}, problems_{problems} {}

    void prepare() {
        entities_.prepare();
        rows_.spare_shared(delta_.unchanged_shared);
        for (const ValueChange& change : delta_.values) {
            if (!problems_.failed()) {
                prepare(change);
            }
        }
        for (const RowChanges& changes : delta_.rows) {
            if (!problems_.failed()) {
                rows_.prepare(changes);
            }
        }
    }

    [[nodiscard]] bool make_room() { return entities_.make_room(); }

    ApplyReport commit(std::vector<Warning> warnings) {
        const CommitScope scope{state_};
        state_.writes.begin();
        if (delta_.stream != 0) {
            state_.feature<DeltaStreams>().set(delta_.stream, delta_.to);
        }
        entities_.begin_commit();
        std::ranges::move(rows_.commit_departures([&] { entities_.destroy_removed(); }), std::back_inserter(warnings));
        entities_.commit_links();
        for (const ValueChange& change : values_) {
            if (change.section != Section::scene) {
                set_field(section(change.section), {change.key}, change.after ? &*change.after : nullptr);
            } else if (change.key == "name") {
                state_.values.name = *change.after->as<std::string>();
            }
        }
        rows_.commit();
        state_.writes.end(false);
        rows_.finish(base_ == Base::edit && delta_.removed.empty());
        entities_.drop_spent_aliases();
        ApplyReport report{std::move(warnings), {}, log_.runs()};
        for (const entt::entity handle : entities_.added()) {
            report.entities.push_back(state_.scene.entity(handle));
        }
        return report;
    }

private:
    [[nodiscard]] Value& section(Section which) const {
        return which == Section::data       ? state_.values.data
               : which == Section::metadata ? state_.values.metadata
                                            : state_.values.unknown_keys;
    }

    void prepare(const ValueChange& change) {
        // ESEngine does not know which of its scene data are resources.
        if (const StoredType* resource =
                change.section == Section::data ? state_.schema.find(Role::resource, change.key) : nullptr) {
            const bool is_there = state_.resource_of(*resource) != nullptr;
            const RowOperation operation = !change.after ? RowOperation::removed
                                           : is_there    ? RowOperation::updated
                                                         : RowOperation::added;
            const LooseRow row = dynamic_row(Role::resource, change.key, change.after.value_or(Value{}));
            if (is_there || change.after) {
                rows_.prepare(resources_.emplace_back(RowChanges{{operation}, table_of(row, no_id), {}}));
            }
            return;
        }
        const Place place{.subject = std::string{name_of(change.section)}, .path = {change.key}};
        if (change.section != Section::scene) {
            expected_.check_value(section(change.section).find(change.key), change);
        }
        if (ValueChange& checked = values_.emplace_back(ValueChange{change.section, change.key, change.after});
            checked.after) {
            rows_.check_references(*checked.after, place);
        }
    }

    SceneState& state_;
    const DeltaData& delta_;
    Base base_;
    Problems& problems_;
    MigrationLog log_;
    Preconditions expected_{delta_, base_ == Base::unknown, problems_};
    EntityApplier entities_{state_, delta_, base_, expected_, problems_};
    RowApplier rows_{state_, entities_, base_, expected_, log_, problems_};
    std::list<RowChanges> resources_;
    std::vector<ValueChange> values_;
};

} // namespace

Result<ApplyReport> apply_delta(SceneState& state, const DeltaData& given, Base base, Problems& problems,
                                Locator* locator) {
    require(!state.committing, "a listener or hook must not apply a delta during a load");
    base = base == Base::unknown ? check_base(state, given, problems) : base;
    std::optional<DeltaData> whole;
    if (!given.splices.empty() && !problems.failed()) {
        const auto live = [&](const Splice& splice) { return find_live_field(state, splice, problems.limits()); };
        if (const Result<void> resolved = resolve_all_splices(whole.emplace(given), live); !resolved) {
            problems.stop(resolved.error());
        }
    }
    const DeltaData& delta = whole ? *whole : given;
    EngineSync engine{state};
    concerns_engine(state, engine, delta) ? engine.begin_operation(true) : engine.drop_operation();
    const Problems earlier = problems;
    std::optional<Applier> applier;
    const auto prepare = [&] {
        if (!problems.failed()) {
            applier.emplace(state, delta, base, problems).prepare();
        }
    };
    prepare();
    if (!problems.failed() && applier->make_room()) {
        problems = earlier;
        prepare();
    }
    const auto name_of = [&](Id id) {
        const auto named = delta.names.find(id);
        const Entity entity = state.scene.find(id);
        return named != delta.names.end() ? std::string_view{named->second}
               : entity                   ? entity.name()
                                          : std::string_view{};
    };
    Problems::Messages messages = problems.finish(name_of, locator);
    return problems.failed() ? Result<ApplyReport>{std::move(messages.errors.front())}
                             : applier->commit(std::move(messages.warnings));
}

} // namespace detail

using namespace detail;

namespace {

/// With what the delta says of the level, or implies by its direction.
Result<ApplyReport> apply_with_level(SceneState& state, const DeltaData& delta, Problems& problems,
                                     Locator* locator = nullptr) {
    LevelKeys destroyed;
    const std::optional<DeltaData> rest =
        state.schema.is_verbatim() ? std::nullopt : without_level_record(delta, destroyed);
    const auto apply = [&] { return apply_delta(state, rest ? *rest : delta, Base::unknown, problems, locator); };
    auto& losses = state.feature<LevelLosses>();
    const auto note_losses = [&, before = state.writes] {
        if (state.writes.has_ended_since(before) && !destroyed.empty()) {
            losses.add(destroyed);
        }
    };
    Result<ApplyReport> report =
        on_exception([&] { return delta.goes_back() ? losses.undo(apply) : apply(); }, note_losses);
    note_losses();
    return report;
}

} // namespace

Result<ApplyReport> Scene::apply(const Delta& delta, const ApplyOptions& options) {
    // A copy, in case a hook lets the caller's go.
    const Delta held = delta; // NOLINT(performance-unnecessary-copy-initialization)
    Problems problems{{.source = options.source, .strict = options.strict, .limits = options.limits}};
    return apply_with_level(*state_, DeltaAccess::data(held), problems);
}

Result<ApplyReport> Scene::apply(ByteView delta, const ApplyOptions& options) {
    Problems problems{{.source = options.source, .strict = options.strict, .limits = options.limits}};
    const DecodedDelta read = read_delta(delta, problems);
    if (problems.failed()) {
        return read.source.messages(problems).errors.front();
    }
    return apply_with_level(*state_, read.delta, problems, read.source.locator.get());
}

} // namespace keepsake

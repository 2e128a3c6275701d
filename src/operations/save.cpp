#include "operations/save.hpp"

#include "base/date_tools.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "base/unwind.hpp"
#include "format/encode.hpp"
#include "operations/carried_shared.hpp"
#include "operations/save_hooks.hpp"
#include "snapshot/ranges.hpp"
#include "snapshot/references.hpp"

namespace keepsake {
namespace {

using namespace detail;

entt::sparse_set left_out_by(const SceneState& state, const SaveOptions& options) {
    if (options.components.empty()) {
        return entities_left_out(state, options.entities);
    }
    std::vector<const entt::sparse_set*> pools;
    for (const std::string& name : options.components) {
        const StoredType* type = state.schema.find(Role::component, name);
        if (const entt::sparse_set* pool = type != nullptr ? state.pool_of(*type) : nullptr) {
            pools.push_back(pool);
        }
    }
    const auto has_wanted_component = [&](entt::entity entity) {
        return std::ranges::any_of(pools, [&](const entt::sparse_set* pool) { return pool->contains(entity); }) ||
               state.unknown.carries_any(entity,
                                         [&](std::string_view name) { return is_listed(options.components, name); });
    };
    return entities_left_out(state, [&](Entity entity) {
        return has_wanted_component(entity.handle()) && (!options.entities || options.entities(entity));
    });
}

void warn_of_named_pools(const SceneState& state, const SaveOptions& options, Problems& problems) {
    for (const auto& [id, pool] : state.registry().storage()) {
        const entt::id_type default_id = type_of(pool).hash();
        if (const ClonedType* listed = state.schema.clone_plans().find(id, default_id);
            pool.empty() || listed == nullptr || listed->description->pool_id == id) {
            continue;
        }
        for (const StoredType& type : state.schema.types()) {
            if (type.table->role == Role::component && type.description->pool_id == default_id &&
                is_listed(options.components, type.table->name)) {
                problems.warn({ErrorCode::not_saved,
                               concat("the named pool ", id, " of ", type.table->name, ", with ", pool.size(),
                                      " components, is not saved: list it with keepsake::named")});
            }
        }
    }
}

/// Asking the registry spares the index that check() would have to build.
ReferenceMapper unsaved_dropper(const SceneState& state, const entt::sparse_set& left_out, Problems& problems) {
    const auto saved_id = [&, entities = EntityPool{state.registry()}, none_left_out = left_out.empty()](Id id) {
        const entt::entity handle = state.ids.handle_of(id);
        return entities.is_alive(handle) && (none_left_out || !left_out.contains(handle)) ? id : no_id;
    };
    return {saved_id, problems};
}

bool passes_now(const TrialLoad& trial, const SceneState& state, const entt::sparse_set& left_out, SnapshotData& world,
                Problems& problems) {
    bool passed = true;
    for (Table& table : world.tables) {
        if (!trial.covers(table)) {
            continue;
        }
        if (ReferenceMapper dropper = unsaved_dropper(state, left_out, problems);
            world.may_dangle && dropper.may_change(table)) {
            dropper.edit(table);
        }
        passed = trial.passes(
                     table, [&](Id id) { return state.ids.handle_of(id); }, state.shared.scenes, problems) &&
                 passed;
    }
    return passed;
}

bool passes_later(const TrialLoad& trial, const SnapshotData& world, Problems& problems) {
    // Any handles will do that tell the entities apart: a load chooses its own.
    const IdIndex index{world.entities};
    const auto handle_of = [&](Id id) { return entt::entity{index.find(id)}; };
    bool passed = true;
    for (const Table& table : world.tables) {
        passed = (!trial.covers(table) || trial.passes(table, handle_of, {}, problems)) && passed;
    }
    return passed;
}

Result<SaveReport> save_world(SceneState& state, const SaveOptions& options, Format format, std::string_view target,
                              Bytes& out) {
    const auto write = [&] {
        SaveInProgress save;
        save.capture(state, options, format, target, SaveInProgress::Finish::at_once);
        save.check();
        return save.finish(out, state.executor);
    };
    return on_exception(write, [&] { out.clear(); });
}

void check_before_saving(const SceneState& state, const SaveOptions& options, Problems& problems) {
    for (const std::string_view key : {level_record_type, prefab_record_type}) {
        if (!state.schema.is_verbatim() && state.values.data.contains(key)) {
            problems.fail({ErrorCode::duplicate, "this key is the library's"},
                          {.subject = "sceneData", .path = {std::string{key}}});
        }
    }
    if (state.writes.is_half_written) {
        problems.warn({ErrorCode::not_saved,
                       "an exception has left the world half written, so parts of it may be missing; "
                       "load or restore it, or call accept_half_written()"});
    }
    warn_of_named_pools(state, options, problems);
}

} // namespace

void detail::capture_for_saving(SceneState& state, const SaveOptions& options, entt::sparse_set& left_out,
                                FunctionRef<CaptureRequest()> request, SnapshotData& world, Problems& problems) {
    check_before_saving(state, options, problems);
    const SaveHooks hooks{state, options, left_out, problems};
    if (options.assign_guids && !problems.failed()) {
        std::vector<entt::entity> saved(state.alive().begin(), state.alive().end());
        std::erase_if(saved, [&](entt::entity entity) { return left_out.contains(entity); });
        assign_guids(state, saved);
    }
    CaptureRequest wanted = request();
    wanted.may_borrow = wanted.may_borrow && hooks.empty();
    wanted.to_compare = wanted.to_compare && wanted.may_borrow;
    capture_world(state, wanted, world, problems);
    if (!problems.failed()) {
        hooks.write(world);
        refresh_carried_objects(state, world);
    }
}

void SaveInProgress::capture(SceneState& state, const SaveOptions& options, Format format, std::string_view target,
                             Finish finish, const std::optional<Trial>& trial) {
    would_load_ = true;
    trial_.reset();
    if (trial && trial_.emplace(state.schema, trial->converters).empty()) {
        trial_.reset();
    }
    options_ = {format, options.pretty, options.compress, options.strict, options.limits};
    target_ = target;
    Problems& problems =
        problems_.emplace(Problems::Options{.source = target_, .strict = options.strict, .limits = options.limits});
    if (const Result<void> named = check_component_names(state, options.components, "save"); !named) {
        problems.fail(named.error());
    }
    const bool has_layers = !state.schema.is_verbatim();
    const bool packed = format == Format::packed;
    entt::sparse_set left_out = left_out_by(state, options);
    const auto request = [&] {
        return CaptureRequest{.left_out = left_out,
                              .components = options.components,
                              .scene_data = options.scene_data,
                              .exact = packed && options.components.empty() && !options.entities,
                              .may_borrow = packed && finish == Finish::at_once,
                              .needs_row_ends = InstanceSave::has_instances(state) || trial_};
    };
    capture_for_saving(state, options, left_out, request, world_, problems);
    if (options.timestamp) {
        world_.time = now_in_milliseconds();
        count_in_metadata(world_);
    }
    if (!options.metadata) {
        world_.metadata = {};
    }
    level_ = {};
    instances_ = {};
    if (has_layers && !problems.failed()) {
        level_.begin(state, options, left_out, problems);
        instances_.begin(state, options, world_);
    }
    if (finish == Finish::at_once && !problems.failed()) {
        unsaved_dropper(state, left_out, problems).edit_all(world_);
    }
    if (trial_ && (!trial->later || trial_->takes_scene())) {
        would_load_ = problems.failed() || passes_now(*trial_, state, left_out, world_, problems);
        trial_.reset();
    }
}

void SaveInProgress::check() {
    Problems& problems = *problems_;
    if (world_.may_dangle && !problems.failed()) {
        drop_dangling(world_, IdIndex{world_.entities}, problems);
    }
    if (problems.failed()) {
        return;
    }
    for (Table& table : world_.tables) {
        would_load_ = warn_of_ranges(table, problems) && would_load_;
    }
    would_load_ = (!trial_ || passes_later(*trial_, world_, problems)) && would_load_;
}

Result<SaveReport> SaveInProgress::finish(Bytes& out, const Executor& executor) {
    Problems& problems = *problems_;
    if (!problems.failed()) {
        level_.finish(world_);
        instances_.finish(world_, options_.format, options_.limits);
    }
    return write_save(world_, options_, problems, out, executor, Pixels::apart);
}

Result<SaveReport> Scene::save(Bytes& out, const SaveOptions& options) const {
    return save_world(*state_, options, options.format.value_or(Format::packed), {}, out);
}

Result<SaveReport> Scene::save_file(const std::filesystem::path& path, const SaveOptions& options) const {
    const Format format = options.format.value_or(format_for_path(path).value_or(Format::packed));
    Bytes bytes;
    Result<SaveReport> report = save_world(*state_, options, format, path_text(path), bytes);
    const Result<void> written = report ? write_file(path, bytes) : Result<void>{};
    return written ? std::move(report) : written.error();
}

} // namespace keepsake

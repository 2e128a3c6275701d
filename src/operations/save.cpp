#include "operations/save.hpp"

#include "base/date_tools.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "format/encode.hpp"
#include "operations/save_hooks.hpp"
#include "prefab/saving.hpp"
#include "scene/capture/capture.hpp"
#include "schema/built_in.hpp"
#include "snapshot/ranges.hpp"
#include "snapshot/references.hpp"

namespace keepsake {
namespace {

using namespace detail;

/// A misspelt name would leave its data out without a word.
void check_component_names(const SceneState& state, const SaveOptions& options, Problems& problems) {
    for (const std::string& name : options.components) {
        if (state.schema.find(Role::component, name) == nullptr && !state.unknown.has_type(name)) {
            problems.fail({ErrorCode::invalid_argument, concat("there is no component type ", quote(name), " to save",
                                                               state.schema.suggest(Role::component, name))});
        }
    }
}

entt::sparse_set entities_left_out(const SceneState& state, const SaveOptions& options) {
    entt::sparse_set left_out = state.transients();
    if (options.components.empty() && !options.entities) {
        return left_out;
    }
    std::vector<const entt::sparse_set*> pools;
    for (const std::string& name : options.components) {
        const StoredType* type = state.schema.find(Role::component, name);
        if (const entt::sparse_set* pool = type != nullptr ? state.pool_of(*type) : nullptr) {
            pools.push_back(pool);
        }
    }
    const auto has_wanted_component = [&](entt::entity entity) {
        return options.components.empty() ||
               std::ranges::any_of(pools, [&](const entt::sparse_set* pool) { return pool->contains(entity); }) ||
               state.unknown.carries_any(entity,
                                         [&](std::string_view name) { return is_listed(options.components, name); });
    };
    for (const entt::entity entity : state.alive()) {
        if (!left_out.contains(entity) &&
            !(has_wanted_component(entity) && (!options.entities || options.entities(state.scene.entity(entity))))) {
            left_out.push(entity);
        }
    }
    return left_out;
}

void warn_of_named_pools(const SceneState& state, const SaveOptions& options, Problems& problems) {
    for (const auto& [id, pool] : state.registry.storage()) {
        const entt::id_type default_id = pool.info().hash();
        if (id == default_id || pool.empty()) {
            continue;
        }
        for (const StoredType& type : state.schema.types()) {
            if (type.table->role == Role::component && type.description->pool_id == default_id &&
                is_listed(options.components, type.table->name)) {
                problems.warn({ErrorCode::not_saved,
                               concat("the named pool ", id, " of ", type.table->name, ", with ", pool.size(),
                                      " components, is not saved: only a type's default pool is")});
            }
        }
    }
}

template <class SavedId>
void drop_unsaved(SnapshotData& world, SavedId saved_id, Problems& problems) {
    ReferenceMapper{saved_id, problems}.edit_all(world);
    std::erase_if(world.handles.aliases, [&](const Alias& alias) { return saved_id(alias.id) == no_id; });
}

/// Asking the registry spares the index that finish() would have to build.
void drop_unsaved_now(const SceneState& state, const entt::sparse_set& left_out, SnapshotData& world,
                      Problems& problems) {
    const entt::sparse_set& all = state.registry.storage<entt::entity>();
    const auto saved_id = [&, none_dead = all.free_list() == all.size(), none_left_out = left_out.empty()](Id id) {
        const entt::entity handle = state.ids.handle_of(id);
        const bool alive = all.contains(handle) && (none_dead || all.index(handle) < all.free_list());
        return alive && (none_left_out || !left_out.contains(handle)) ? id : no_id;
    };
    // A part may outlive its root, and loses nothing by it.
    Problems unheard{{}};
    for (Table& table : world.tables) {
        if (table.type->role == Role::component && table.type->name == prefab_type) {
            ReferenceMapper{saved_id, unheard}.edit(table);
        }
    }
    drop_unsaved(world, saved_id, problems);
}

Result<SaveReport> save_world(SceneState& state, const SaveOptions& options, Format format, std::string_view target,
                              Bytes& out) {
    SaveInProgress save;
    save.capture(state, options, format, target, SaveInProgress::Finish::at_once);
    return save.finish(out, state.executor);
}

} // namespace

void SaveInProgress::capture(SceneState& state, const SaveOptions& options, Format format, std::string_view target,
                             Finish finish) {
    options_ = {format, options.pretty, options.compress, options.strict, options.limits};
    target_ = target;
    Problems& problems =
        problems_.emplace(Problems::Options{.source = target_, .strict = options.strict, .limits = options.limits});
    check_component_names(state, options, problems);
    if (!state.schema.is_verbatim() && state.data.contains(level_record_type)) {
        problems.fail({ErrorCode::duplicate, "this key is the library's"},
                      {.subject = "sceneData", .path = {std::string{level_record_type}}});
    }
    warn_of_named_pools(state, options, problems);
    entt::sparse_set left_out = entities_left_out(state, options);
    const SaveHooks hooks{state, options, left_out, problems};
    const bool thins = has_instances(state);
    if (options.assign_guids && !problems.failed()) {
        std::vector<entt::entity> saved(state.alive().begin(), state.alive().end());
        std::erase_if(saved, [&](entt::entity entity) { return left_out.contains(entity); });
        assign_guids(state, saved);
    }

    const bool packed = format == Format::packed;
    capture_world(state,
                  {.left_out = left_out,
                   .components = options.components,
                   .scene_data = options.scene_data,
                   .exact = packed && options.components.empty() && !options.entities,
                   .may_borrow = packed && finish == Finish::at_once && hooks.empty() && !thins},
                  world_, problems);
    if (!problems.failed()) {
        hooks.write(world_);
        if (!state.schema.is_verbatim()) {
            write_level_record(state, options, world_);
        }
    }
    if (options.timestamp) {
        world_.time = now_in_milliseconds();
        count_in_metadata(world_);
    }
    if (!options.metadata) {
        world_.metadata = {};
    }
    if ((finish == Finish::at_once || thins) && !problems.failed()) {
        drop_unsaved_now(state, left_out, world_, problems);
    }
    if (thins && !problems.failed()) {
        keep_only_overrides(state, world_, options, problems);
    }
}

Result<SaveReport> SaveInProgress::finish(Bytes& out, const Executor& executor) {
    Problems& problems = *problems_;
    if (world_.may_dangle && !problems.failed()) {
        const IdIndex index{world_.entities};
        drop_unsaved(world_, [&](Id id) { return index.contains(id) ? id : no_id; }, problems);
    }
    if (!problems.failed()) {
        for (Table& table : world_.tables) {
            warn_of_ranges(table, problems);
        }
    }
    return write_save(world_, options_, problems, out, executor);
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

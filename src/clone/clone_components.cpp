#include "clone/clone_components.hpp"

#include "base/text.hpp"
#include "scene/engine_sync.hpp"
#include "scene/lifetime.hpp"

#include <algorithm>
#include <cstring>

namespace keepsake::detail {

bool is_bookkeeping(entt::id_type name, const entt::sparse_set& pool) {
    return name == entt::type_hash<HierarchyNode>::value() || name == entt::type_hash<Guid>::value() ||
           name == entt::type_hash<GuidText>::value() || name == entt::type_hash<Replicated>::value() ||
           name == entt::type_hash<Lifetime>::value() || UnknownData::is_own(pool) || is_observer(pool);
}

namespace {

Error move_only() {
    return {ErrorCode::not_copyable,
            "the component cannot be copied; describe it, or say Schema::runtime<T>().not_cloned()"};
}

} // namespace

std::string_view ComponentCloner::Column::type_name() const noexcept {
    if (source.type != nullptr) {
        return source.type->name;
    }
    // Messages cut the end off a long name, and that is the part that tells most.
    constexpr std::size_t long_name = 64;
    const std::string_view name = type_of(*source.pool).name();
    const std::size_t scope = name.rfind("::", name.find('<'));
    return name.size() > long_name && scope != std::string_view::npos ? name.substr(scope + 2) : name;
}

void* ComponentCloner::Column::value(std::size_t index) const noexcept {
    return offset_by(values.get(), index * source.type->binding->size);
}

ComponentCloner::ComponentCloner(const ClonePairs& pairs, const Options& options, Problems& problems)
    : pairs_{pairs}, options_{options}, problems_{problems}, map_{pairs, problems},
      objects_{map_,
               (pairs.guids.empty() ? 0U : holds_guids) | (pairs.crosses_scenes() ? holds_shared_references : 0U) |
                   (pairs.crosses_scenes() && !options.keep_saved ? holds_scene_objects : 0U),
               pairs.from.shared.scenes, pairs.to.shared.scenes} {}

void ComponentCloner::report(Error error, Path path) {
    if (options_.skip_uncopyable) {
        problems_.warn(std::move(error), map_.subject_place(std::move(path)));
    } else {
        problems_.fail(std::move(error), map_.subject_place(std::move(path)));
    }
}

void ComponentCloner::stage(Wanted wanted) {
    for (const auto [name, pool] : pairs_.from.registry().storage()) {
        if (!pool.empty() && !is_bookkeeping(name, pool)) {
            add_column(name, pool, wanted);
        }
    }
    // Round by round, because the components of one round may share objects.
    for (std::size_t round = 0, rounds = pairs_.rounds(); round < rounds && !problems_.stopped(); ++round) {
        map_.set_round(round);
        objects_.start_over();
        for (Column& column : columns_) {
            if (round != 0 && column.relinks) {
                relink_round(column, *column.relinks, round);
            } else if (column.plan != nullptr && (round == 0 || !column.repeats)) {
                stage_round(column, round);
            }
        }
    }
    objects_.start_over();
}

void ComponentCloner::add_column(entt::id_type name, const entt::sparse_set& pool, Wanted wanted) {
    const ClonedType* there = pairs_.to.schema.clone_plans().find(name, type_of(pool).hash());
    const ClonedType* here = pairs_.from.schema.clone_plans().find(name, type_of(pool).hash());
    const ClonedType* known = there != nullptr && (there->plan != nullptr || here == nullptr) ? there : here;
    Column column;
    column.source = {name, &pool, known != nullptr ? known->description : nullptr};
    column.plan = known != nullptr ? known->plan : nullptr;
    for (std::size_t source = 0; source < pairs_.sources.size(); ++source) {
        if (pool.contains(pairs_.sources[source]) && wanted(column.source, source)) {
            column.rows.push_back(source);
        }
    }
    const auto is_left_out = [](const ClonedType* type) { return type != nullptr && !type->description->is_cloned; };
    if (column.rows.empty() || is_left_out(there) || is_left_out(here)) {
        return;
    }

    map_.set_subject(column.rows.front(), column.type_name());
    if (name == entt::type_hash<Transient>::value()) {
        pairs_.to.registry().storage<Transient>();
    }
    column.pool = pairs_.to.registry().storage(name);
    if (column.pool == nullptr && there == nullptr) {
        return report({ErrorCode::unknown_type, "the other scene has neither this pool nor this type in its schema"});
    }
    if (column.pool != nullptr && type_of(*column.pool) != type_of(pool)) {
        return report({ErrorCode::type_mismatch,
                       concat("the other scene's pool of this name holds ", type_of(*column.pool).name())});
    }
    if (known != nullptr && column.plan == nullptr && !known->description->pool_cloning->is_copyable) {
        return report(move_only());
    }

    column.targets.resize(pairs_.rounds() * column.rows.size());
    auto target = column.targets.begin();
    for (std::size_t first = 0; first < pairs_.targets.size(); first += pairs_.sources.size()) {
        for (const std::size_t source : column.rows) {
            *target++ = pairs_.targets[first + source];
        }
    }
    column.has_holes = !options_.targets_are_new;
    if (column.plan != nullptr) {
        column.repeats = pairs_.rounds() > 1 && !column.source.type->pool->is_custom && !options_.keep_saved &&
                         objects_.only_assigns(*column.plan);
        column.values = make_objects(*column.source.type, column.repeats ? column.rows.size() : column.targets.size());
        if (pairs_.rounds() > 1 && !column.repeats && options_.targets_are_new) {
            column.relinks = find_relinks(column);
        }
        if (options_.keep_saved) {
            const auto types = (known == there ? pairs_.to.schema : pairs_.from.schema).types();
            column.codec = std::ranges::find(types, known->description, &StoredType::description)->codec;
        }
    }
    columns_.push_back(std::move(column));
}

std::optional<std::vector<ComponentCloner::Relink>> ComponentCloner::find_relinks(const Column& column) const {
    const TypeDescription& type = *column.source.type;
    if (!type.pool->is_trivial || type.pool->page_size == 0) {
        return std::nullopt;
    }
    std::vector<Relink> relinks;
    std::vector<const void*> handles;
    for (std::size_t row = 0; row < column.rows.size(); ++row) {
        const void* object = column.source.pool->value(pairs_.sources[column.rows[row]]);
        handles.clear();
        if (!objects_.find_handles(*column.plan, object, handles)) {
            return std::nullopt;
        }
        for (const void* handle : handles) {
            const auto offset = reinterpret_cast<std::uintptr_t>(handle) - reinterpret_cast<std::uintptr_t>(object);
            if (offset >= type.binding->size) {
                return std::nullopt;
            }
            if (const std::size_t source = pairs_.sources.position_of(as<entt::entity>(handle));
                source != pairs_.sources.size()) {
                relinks.push_back({row * type.binding->size + offset, source});
            }
        }
    }
    return relinks;
}

void ComponentCloner::relink_round(const Column& column, std::span<const Relink> relinks, std::size_t round) const {
    void* values = column.value(round * column.rows.size());
    copy_bytes(values, column.value(0), column.rows.size() * column.source.type->binding->size);
    const std::span targets = pairs_.targets.subspan(round * pairs_.sources.size());
    for (const auto& [offset, source] : relinks) {
        store_unaligned(offset_by(values, offset), targets[source]);
    }
}

void ComponentCloner::stage_round(Column& column, std::size_t round) {
    if (column.source.type->pool->page_size == 0) {
        return;
    }
    std::size_t index = round * column.rows.size();
    for (const std::size_t source : column.rows) {
        map_.set_subject(source, column.source.type->name);
        if ((column.repeats || column.targets[index] != entt::null) &&
            !objects_.clone(*column.plan, column.value(index), column.source.pool->value(pairs_.sources[source]))) {
            // One warning serves for all the rounds to come.
            for (std::size_t later = index; later < column.targets.size(); later += column.rows.size()) {
                column.targets[later] = entt::null;
            }
            column.has_holes = true;
            report(objects_.fault().error, objects_.fault().path);
        }
        ++index;
    }
}

/// Another schema may know what this one only carried. Only a load can make objects of that.
bool ComponentCloner::fit_unknown(UnknownData::UnknownPart& part) {
    const TableType& type = *part.table.type;
    const StoredType* there = pairs_.to.schema.find(Role::component, type.name);
    if (part.known == nullptr ? there == nullptr : there != nullptr && there->table->same_rows(type)) {
        part.known = there;
        return true;
    }
    report({ErrorCode::type_mismatch,
            "the two schemas differ on this type, so what a load carried cannot be copied; save and merge instead"});
    return false;
}

void ComponentCloner::stage_unknown() {
    for (std::size_t source = 0; source < pairs_.sources.size(); ++source) {
        for (UnknownData::UnknownPart& part : pairs_.from.unknown.parts_of(pairs_.sources[source])) {
            map_.set_subject(source, part.table.type->name);
            const std::size_t rounds = fit_unknown(part) ? pairs_.rounds() : 0;
            for (std::size_t round = 0; round < rounds; ++round) {
                map_.set_round(round);
                unknown_.push_back({part, pairs_.targets[round * pairs_.sources.size() + source]});
                map_.redirect(unknown_.back().part);
            }
        }
    }
}

void ComponentCloner::edit_staged(entt::id_type pool, FunctionRef<void(entt::entity, void*)> edit) {
    for (Column& column : columns_) {
        if (column.source.name != pool || column.plan == nullptr) {
            continue;
        }
        if (std::exchange(column.repeats, false)) {
            const TypeDescription& type = *column.source.type;
            const Objects first = std::exchange(column.values, make_objects(type, column.targets.size()));
            for (std::size_t index = 0; index < column.targets.size(); ++index) {
                column.plan->assign(column.value(index),
                                    offset_by(first.get(), index % column.rows.size() * type.binding->size));
            }
        }
        for (std::size_t index = 0; index < column.targets.size(); ++index) {
            edit(column.targets[index], column.value(index));
        }
    }
}

void ComponentCloner::edit_unknown(std::string_view type, FunctionRef<void(Table&)> edit) {
    for (UnknownCopy& copy : unknown_) {
        if (copy.part.known == nullptr && copy.part.table.type->name == type) {
            edit(copy.part.table);
        }
    }
}

void ComponentCloner::write() {
    entt::registry& registry = pairs_.to.registry();
    EngineSync engine{pairs_.to};
    for (const Column& column : columns_) {
        if (!options_.keep_saved && engine.keeps_members_of(column.source.name)) {
            edit_staged(column.source.name, [&](entt::entity target, void* component) {
                engine.fill(*column.source.type, target, component, true);
            });
        }
    }
    // As in a load, pools with listeners go first, so that copied values win over what the listeners add. Nobody can
    // tell whether a pool that is not described has any.
    enum class Turn : std::uint8_t { identity, heard, owned, undescribed, quiet };
    std::vector<std::pair<Turn, Column*>> order;
    for (Column& column : columns_) {
        const TypeDescription* type = column.source.type;
        if (column.pool == nullptr) {
            column.pool = &type->pool_cloning->assure(registry, column.source.name);
        }
        order.emplace_back(engine.keeps_id_in(column.source.name)               ? Turn::identity
                           : column.plan == nullptr                             ? Turn::undescribed
                           : !type->pool->has_construct_listeners(*column.pool) ? Turn::quiet
                           : type->is_owned(registry)                           ? Turn::owned
                                                                                : Turn::heard,
                           &column);
    }
    std::ranges::sort(order);

    bool undisturbed = options_.targets_are_new && registry.storage<entt::entity>().on_construct().empty() &&
                       (pairs_.guids.empty() || (registry.on_construct<Guid>().empty() && !engine.has_identity()));
    for (const auto& [turn, column] : order) {
        undisturbed = undisturbed && turn == Turn::quiet;
        if (column->plan != nullptr) {
            write_described(*column, undisturbed);
        } else if (write_undescribed(*column); problems_.failed()) {
            return;
        }
    }
    for (const auto& [part, target] : unknown_) {
        if (part.known == nullptr) {
            pairs_.to.unknown.keep_components(part.table, {&target, 1});
        } else if (const entt::sparse_set* pool = pairs_.to.pool_of(*part.known);
                   pool != nullptr && pool->contains(target)) {
            pairs_.to.unknown.keep_fields(*part.known, part.table, {&target, 1});
        }
    }
}

void ComponentCloner::write_described(const Column& column, bool undisturbed) {
    const entt::registry& registry = pairs_.to.registry();
    const TypeDescription& type = *column.source.type;
    const PoolOps& ops = *type.pool;
    entt::sparse_set& pool = *column.pool;
    const auto is_new = [&](entt::entity target) { return registry.valid(target) && !pool.contains(target); };
    const bool all_new = (undisturbed && !column.has_holes) ||
                         (!ops.has_construct_listeners(pool) && std::ranges::all_of(column.targets, is_new));
    const std::size_t value_count = column.repeats ? column.rows.size() : column.targets.size();
    if (all_new && ops.is_trivial && pool.contiguous()) {
        append_as_blocks(type, pool, column.targets, column.values.get(), value_count);
        return;
    }
    for (std::size_t index = 0; index < column.targets.size(); ++index) {
        const entt::entity target = column.targets[index];
        void* value = column.value(index % value_count);
        if (all_new || is_new(target)) {
            column.repeats ? void(pool.push(target, value)) : ops.emplace(pool, target, value);
        } else if (pool.contains(target) && ops.page_size != 0) {
            if (options_.keep_saved) {
                move_unsaved(*column.codec, pool.value(target), value);
            } else if (column.repeats) {
                column.plan->assign(pool.value(target), value);
            } else {
                type.binding->move(pool.value(target), value);
            }
            ops.signal_update(pool, target);
        }
    }
}

void ComponentCloner::write_undescribed(Column& column) {
    const entt::sparse_set& from = *column.source.pool;
    entt::sparse_set& pool = *column.pool;
    EngineSync engine{pairs_.to};
    for (std::size_t index = 0; index < column.targets.size(); ++index) {
        const std::size_t row = column.rows[index % column.rows.size()];
        const entt::entity source = pairs_.sources[row];
        entt::entity& target = column.targets[index];
        if (pool.contains(target) && options_.keep_saved) {
            target = entt::null;
        } else if (pool.contains(target) && options_.skip_uncopyable && column.source.type == nullptr) {
            // Were it move-only, erasing it to find out would leave the copy with none.
            map_.set_subject(row, column.type_name());
            problems_.warn_once(column.type_name(),
                                {ErrorCode::ambiguous, "a listener added this to the copy, and it is left as it is"},
                                map_.subject_place());
        } else if (pool.contains(target) && from.contains(source)) {
            pool.erase(target);
        }
        // Listeners may have destroyed either.
        if (pairs_.to.registry().valid(target) && from.contains(source) && !pool.contains(target)) {
            const TypeDescription* type = column.source.type;
            const bool is_added = type != nullptr && type->pool_id == column.source.name &&
                                  engine.add_copy(*type, pool, target, from.value(source));
            if (!is_added && pool.push(target, from.value(source)) == pool.end()) {
                map_.set_subject(row, column.type_name());
                return report(move_only());
            }
        }
    }
}

void ComponentCloner::run_hooks() {
    for (const Column& column : columns_) {
        if (column.source.type == nullptr || column.source.type->on_clone.empty()) {
            continue;
        }
        const entt::sparse_set& from = *column.source.pool;
        for (std::size_t index = 0; index < column.targets.size(); ++index) {
            const entt::entity source = pairs_.sources[column.rows[index % column.rows.size()]];
            const entt::entity target = column.targets[index];
            for (const CloneHook& hook : column.source.type->on_clone) {
                // An earlier hook may have removed either.
                if (from.contains(source) && column.pool->contains(target)) {
                    hook(pairs_.from.scene.entity(source), pairs_.to.scene.entity(target), from.value(source),
                         column.pool->value(target));
                }
            }
        }
    }
}

} // namespace keepsake::detail

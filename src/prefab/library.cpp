#include "prefab/library.hpp"

#include "base/text.hpp"
#include "clone/clone_components.hpp"
#include "snapshot/references.hpp"
#include "snapshot/row_value.hpp"

#include <keepsake/prefabs.hpp>
#include <keepsake/text.hpp>

namespace keepsake::detail {
namespace {

/// So that no name can pass for two, or for the second of another.
std::string escaped(std::string_view name) {
    std::string text;
    for (const char c : name) {
        text.append(c == '/' || c == '#' || c == '\\' ? 1 : 0, '\\').push_back(c);
    }
    return text;
}

/// Copies the components of some pools from one part to its instances.
void copy_unsaved(const PrefabRevision& prefab, const PrefabRevision::Part& part, SceneState& state,
                  std::span<const entt::entity> targets, bool runs_hooks, ComponentCloner::Wanted wanted) {
    const EntityList source{{part.entity.handle()}};
    const ClonePairs pairs{SceneState::of(prefab.scene()), state, source, targets};
    // The same copy was made into the library, so it can be made; and saved references are not touched.
    Problems unheard{{}};
    ComponentCloner cloner{pairs, {.skip_uncopyable = true, .keep_saved = true}, unheard};
    cloner.stage(wanted);
    cloner.write();
    if (runs_hooks) {
        cloner.run_hooks();
    }
}

} // namespace

Result<std::shared_ptr<const PrefabRevision>> PrefabRevision::make(const Schema& schema, std::string_view name,
                                                                   Entity root) {
    if (!is_name(name)) {
        return Error{ErrorCode::invalid_argument,
                     concat("a prefab needs a name of 1 to 255 bytes of UTF-8, not ", quote(name))};
    }
    const auto revision = std::make_shared<PrefabRevision>(schema, name);
    const Result<Entity> copy = root.clone({.into = &revision->scene_, .strict = true});
    if (copy) {
        revision->add_parts(*copy);
    }
    const Result<void> read = copy ? revision->read_values() : copy.error();
    if (!read) {
        return Error{read.error().code, concat("prefab ", quote(name), ": ", read.error().message)};
    }
    return std::shared_ptr<const PrefabRevision>{revision};
}

void PrefabRevision::add_parts(Entity root) {
    entt::registry& registry = scene_.registry();
    registry.clear<Placed, PrefabLink>();
    const entt::sparse_set transients = SceneState::of(scene_).transients();
    parts_.push_back({"", root});
    for (std::size_t next = 0; next < parts_.size(); ++next) {
        Part& part = parts_[next];
        by_key_.emplace(part.key, &part);
        by_id_.emplace(part.entity.id(), &part);
        part.entity.add<PrefabLink>(
            PrefabLink{name_, part.key, next == 0 ? entt::null : root.handle(), {}, true, {}, {}});
        std::map<std::string_view, std::size_t> seen;
        for (const Entity child : part.entity.children()) {
            if (transients.contains(child.handle())) {
                continue;
            }
            const std::size_t number = ++seen[child.name()];
            const std::string suffix = number > 1 || child.name().empty() ? concat("#", number) : "";
            parts_.push_back({concat(part.key, next == 0 ? "" : "/", escaped(child.name()), suffix), child, &part});
        }
    }
}

Result<void> PrefabRevision::read_values() {
    const Result<Snapshot> snapshot = scene_.capture();
    if (!snapshot) {
        return snapshot.error();
    }
    const CompiledSchema& schema = SceneState::of(scene_).schema;
    for (const Table& table : SnapshotAccess::content(*snapshot).tables) {
        const TableType& type = *table.type;
        const auto property = std::ranges::find(prefab_properties, table.type, property_type);
        table.ids.for_each([&](std::size_t row, Id id) {
            const auto part = by_id_.find(id);
            if (part != by_id_.end() && property != prefab_properties.end()) {
                part->second->properties.emplace(*property, to_bytes(table.row(row)));
            } else if (part != by_id_.end() && type.role == Role::component &&
                       schema.find(type.role, type.name) != nullptr && !is_built_in(type.name)) {
                part->second->components.emplace(type.name, row_value(table, row));
            }
        });
    }
    return {};
}

const PrefabRevision::Part* PrefabRevision::find(std::string_view key) const {
    const auto found = by_key_.find(key);
    return found == by_key_.end() ? nullptr : found->second;
}

Value PrefabRevision::for_instance(Value fields, const Instance& instance) const {
    const auto map = [&](Id id) {
        const auto part = by_id_.find(id);
        const auto own = part != by_id_.end() ? instance.find(part->second->key) : instance.end();
        return own != instance.end() ? own->second : no_id;
    };
    Problems unheard{{}};
    ReferenceMapper{map, unheard}.edit(fields, {});
    return fields;
}

std::shared_ptr<const PrefabRevision> find_prefab(const SceneState& state, std::string_view name) {
    if (!state.prefabs) {
        return nullptr;
    }
    const auto found = state.prefabs->prefabs.find(name);
    return found == state.prefabs->prefabs.end() ? nullptr : found->second;
}

void respawn_unsaved(SceneState& state, std::span<const entt::entity> parts) {
    struct Bare {
        std::shared_ptr<const PrefabRevision> prefab;
        const PrefabRevision::Part* part = nullptr;
        std::vector<entt::entity> entities = {};
    };
    std::map<std::pair<std::string, std::string>, Bare> by_part;
    for (const entt::entity entity : parts) {
        auto* link = state.registry.try_get<PrefabLink>(entity);
        if (link == nullptr) {
            continue;
        }
        // A Placed entity that has stayed has its own.
        const bool is_bare = std::exchange(link->revision, find_prefab(state, link->name)) == nullptr;
        link->found.clear();
        if (const PrefabRevision::Part* part = is_bare && link->revision ? link->revision->find(link->part) : nullptr) {
            by_part.try_emplace({link->name, link->part}, Bare{link->revision, part})
                .first->second.entities.push_back(entity);
        }
    }
    const auto is_saved = [&](const SourcePool& pool) {
        return std::ranges::any_of(state.schema.types(), [&](const StoredType& type) {
            return type.description->pool != nullptr && type.description->pool_id == pool.name;
        });
    };
    // What was saved was not Transient, whatever its prefab is.
    const auto makes_transient = [&](const SourcePool& pool) {
        return std::ranges::count(state.schema.transient_pools(), pool.name) != 0;
    };
    for (auto& [key, bare] : by_part) {
        // Listeners of the last copy may have destroyed any of them.
        std::erase_if(bare.entities, [&](entt::entity entity) { return !state.registry.valid(entity); });
        for (const StoredType& type : state.schema.types()) {
            const entt::sparse_set* pool = state.pool_of(type);
            if (pool == nullptr || type.codec->plain || !bare.part->components.contains(type.table->name)) {
                continue;
            }
            std::vector<entt::entity> holders;
            std::ranges::copy_if(bare.entities, std::back_inserter(holders),
                                 [&](entt::entity entity) { return pool->contains(entity); });
            copy_unsaved(*bare.prefab, *bare.part, state, holders, false, [&](const SourcePool& source, std::size_t) {
                return source.name == type.description->pool_id;
            });
        }
        copy_unsaved(*bare.prefab, *bare.part, state, bare.entities, true, [&](const SourcePool& source, std::size_t) {
            return !is_saved(source) && !makes_transient(source);
        });
    }
}

} // namespace keepsake::detail

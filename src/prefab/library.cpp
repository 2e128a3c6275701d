#include "prefab/library.hpp"

#include "base/text.hpp"
#include "clone/clone.hpp"
#include "prefab/link.hpp"
#include "prefab/part_matching.hpp"
#include "scene/capture/capture.hpp"
#include "scene/hierarchy.hpp"
#include "snapshot/references.hpp"

#include <set>

namespace keepsake::detail {

namespace {

/// Gives each part without a key the first that is free.
void coin_keys(std::vector<BasePart>& parts) {
    std::set<std::string> taken;
    for (BasePart& part : std::span{parts}.subspan(1)) {
        // A clone of a part has its key too.
        if (!part.key.empty() && !taken.insert(part.key).second) {
            part.key.clear();
        }
    }
    for (BasePart& part : std::span{parts}.subspan(1)) {
        for (std::string key = part.path; part.key.empty(); key += '+') {
            if (taken.insert(key).second) {
                part.key = key;
            }
        }
    }
}

} // namespace

Result<RevisionPtr> PrefabRevision::make(const Schema& schema, std::string_view name, Entity root, bool from_file) {
    if (!is_name(name)) {
        return Error{ErrorCode::invalid_argument,
                     concat("a prefab needs a name of 1 to 255 bytes of UTF-8, not ", quote(name))};
    }
    const auto revision = std::make_shared<PrefabRevision>(schema);
    const Result<std::vector<Entity>> copy =
        clone_tree(root, 1, {.into = &revision->scene_, .strict = true}, {.keeps_guids = true});
    std::vector<BasePart> parts =
        copy ? revision->outline(name, root, copy->front(), from_file) : std::vector<BasePart>{};
    if (const Result<void> read = copy ? revision->read_rows(parts) : copy.error(); !read) {
        return Error{read.error().code, concat("prefab ", quote(name), ": ", read.error().message)};
    }
    revision->base_ = std::make_shared<PrefabBase>(PrefabBase::Origin::library, std::move(parts));
    revision->find_unsaved();
    return RevisionPtr{revision};
}

std::vector<BasePart> PrefabRevision::outline(std::string_view name, Entity original, Entity copy, bool from_file) {
    entt::registry& registry = scene_.registry();
    const Hierarchy hierarchy{registry};
    const EntityList subtree{hierarchy.subtree(copy.handle())};
    // Unless a hook of the clone has added to it, the copy has the shape of the original.
    const std::vector<entt::entity> originals = Hierarchy{original.scene().registry()}.subtree(original.handle());
    const bool has_file_ids = from_file && originals.size() == subtree.size();
    const entt::sparse_set transients = SceneState::of(scene_).transients();

    std::vector<BasePart> parts;
    std::map<std::pair<std::size_t, std::string_view>, std::uint32_t> namesakes;
    parts_of_subtree_.assign(subtree.size(), nowhere);
    for (std::size_t position = 0; position < subtree.size(); ++position) {
        const Entity entity = scene_.entity(subtree[position]);
        const std::size_t parent =
            position == 0 ? nowhere : parts_of_subtree_[subtree.position_of(hierarchy.parent(entity.handle()))];
        if (position != 0 && (parent == nowhere || transients.contains(entity.handle()))) {
            continue;
        }
        parts_of_subtree_[position] = parts.size();
        entities_.push_back(entity.handle());
        parts.push_back(
            {.path = position == 0
                         ? ""
                         : path_below(parts[parent].path, entity.name(), ++namesakes[{parent, entity.name()}]),
             .guid = entity.guid(),
             .file_id = has_file_ids && position != 0 ? original.scene().entity(originals[position]).id() : no_id,
             .name = std::string{entity.name()},
             .parent = parent});
    }
    for (std::size_t index = 1; index < parts.size(); ++index) {
        BasePart& part = parts[index];
        part.namesakes = namesakes[{part.parent, part.name}];
        if (const auto* link = registry.try_get<PrefabLink>(entities_[index]);
            link != nullptr && link->name() == name && link->content().base) {
            const BasePart& before = link->content().base_part();
            part.key = before.key;
            part.namesakes = before.namesakes;
            part.file_id = from_file ? part.file_id : before.file_id;
        }
    }
    coin_keys(parts);
    registry.clear<Placed, PrefabLink>();
    return parts;
}

Result<void> PrefabRevision::read_rows(std::vector<BasePart>& parts) {
    const SceneState& state = SceneState::of(scene_);
    SnapshotData world;
    Problems problems{{}};
    capture_world(state, {.left_out = {}, .exact = false}, world, problems);
    if (problems.failed()) {
        return word_problems(problems, world).errors.front();
    }
    IdColumn ids;
    std::ranges::for_each(entities_, [&](entt::entity entity) { ids.push_back(state.ids.id_of(entity)); });
    const IdIndex index{ids};
    Problems unheard{{}};
    ReferenceMapper to_parts{[&](Id id) { return index.contains(id) ? Id{index.find(id)} : no_id; }, unheard};
    for (Table& table : world.tables) {
        if (const StoredType* type = state.schema.find(table.type->role, table.type->name);
            type != nullptr && is_inheritable(*table.type)) {
            to_parts.edit(table);
            index.for_each_match(table.ids, [&](std::size_t row, std::size_t part) {
                parts[part].rows.push_back({table.type, to_bytes(table.row(row))});
            });
        }
    }
    return {};
}

void PrefabRevision::find_unsaved() {
    const SceneState& state = SceneState::of(scene_);
    const std::span<const StoredType> types = state.schema.types();
    unsaved_.resize(entities_.size());
    for (const auto [name, pool] : state.registry().storage()) {
        const auto saved = std::ranges::find_if(types, [id = name](const StoredType& type) {
            return type.description->pool != nullptr && type.description->pool_id == id;
        });
        const bool is_saved = saved != types.end();
        // What was saved was not Transient, whatever its prefab is.
        if (is_saved ? !saved->has_unsaved || saved->table->role != Role::component ||
                           saved->description->pool->page_size == 0
                     : std::ranges::count(state.schema.transient_pools(), name) != 0 ||
                           name == entt::type_hash<HierarchyNode>::value() || UnknownData::is_own(pool)) {
            continue;
        }
        for (std::size_t part = 0; part < entities_.size() && !pool.empty(); ++part) {
            if (pool.contains(entities_[part])) {
                is_saved ? unsaved_[part].members.push_back(&*saved) : unsaved_[part].pools.push_back(name);
            }
        }
    }
}

} // namespace keepsake::detail

#include "prefab/revision.hpp"

#include "base/text.hpp"
#include "clone/clone.hpp"
#include "clone/clone_unsaved.hpp"
#include "prefab/link.hpp"
#include "prefab/part_matching.hpp"
#include "prefab/scene_prefabs.hpp"
#include "scene/capture/capture.hpp"
#include "scene/engine_sync.hpp"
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

Result<RevisionPtr> PrefabRevision::make(const Schema& schema, std::string_view name, const PrefabSource& source) {
    if (!is_name(name)) {
        return Error{ErrorCode::invalid_argument,
                     concat("a prefab needs a name of 1 to 255 bytes of UTF-8, not ", quote(name))};
    }
    const auto revision = std::make_shared<PrefabRevision>(schema, name, source.options);
    set_home(revision->scene_, SceneState::of(source.root.scene()).shared.scenes.home);
    const Result<std::vector<Entity>> copy =
        clone_tree(source.root, 1, {.into = &revision->scene_, .strict = true}, {.keeps_guids = true});
    std::vector<BasePart> parts;
    if (copy) {
        parts = revision->outline(copy->front());
        revision->give_keys(parts, source);
        revision->keep_nested_links();
    }
    if (const Result<void> read = copy ? revision->read_rows(parts) : copy.error(); !read) {
        return Error{read.error().code, concat("prefab ", quote(name), ": ", read.error().message)};
    }
    set_home(revision->scene_, nullptr);
    EngineSync{SceneState::of(revision->scene_)}.hold(true);
    revision->find_unsaved(parts);
    revision->base_ = std::make_shared<PrefabBase>(PrefabBase::Origin::library, std::move(parts));
    return RevisionPtr{revision};
}

std::vector<BasePart> PrefabRevision::outline(Entity copy) {
    const Hierarchy hierarchy{scene_.registry()};
    const EntityList& subtree = subtree_.emplace(hierarchy.subtree(copy.handle()));
    const entt::sparse_set transients = SceneState::of(scene_).transients();

    std::vector<BasePart> parts;
    std::map<std::pair<std::size_t, std::string_view>, std::uint32_t> namesakes;
    parts_of_subtree_.assign(subtree.size(), nowhere);
    for (std::size_t position = 0; position < subtree.size(); ++position) {
        const Entity entity = scene_.entity(subtree[position]);
        const std::size_t parent =
            position == 0 ? nowhere : parts_of_subtree_[subtree.position_of(hierarchy.parent(entity.handle()))];
        if (position != 0 && (parent == nowhere || transients.contains(entity.handle()))) {
            if (parent != nowhere && (options_.owns_transients || (options_.nested && entity.has<OwnedTransient>()))) {
                unsaved_[parent].transients.push_back(position);
            }
            continue;
        }
        parts_of_subtree_[position] = parts.size();
        entities_.push_back(entity.handle());
        unsaved_.emplace_back();
        parts.push_back({.path = position == 0 ? ""
                                               : path_below(parts[parent].path, entity.name(),
                                                            ++namesakes[{parent, entity.name()}]),
                         .guid = entity.guid(),
                         .name = std::string{entity.name()},
                         .parent = parent});
    }
    for (BasePart& part : std::span{parts}.subspan(1)) {
        part.namesakes = namesakes[{part.parent, part.name}];
    }
    return parts;
}

void PrefabRevision::give_keys(std::vector<BasePart>& parts, const PrefabSource& source) {
    Scene& origin = source.root.scene();
    const std::vector<entt::entity> originals = Hierarchy{origin.registry()}.subtree(source.root.handle());
    for (std::size_t index = 1; index < parts.size(); ++index) {
        BasePart& part = parts[index];
        // Unless a hook of the clone has added to it, the copy has the shape of the original.
        const entt::entity original =
            originals.size() == subtree_->size() ? originals[subtree_->position_of(entities_[index])] : entt::null;
        const auto* link = scene_.registry().try_get<PrefabLink>(entities_[index]);
        const BasePart* linked = link != nullptr && link->content().base ? &link->content().base_part() : nullptr;
        const auto former = source.former_parts.find(original);
        const std::size_t inner_root =
            linked != nullptr && options_.nested ? subtree_->position_of(link->root) : subtree_->size();
        const bool is_inner =
            inner_root < subtree_->size() && parts_of_subtree_[inner_root] < index && link->name() != name_;

        if (const BasePart* before = former != source.former_parts.end()          ? former->second
                                     : linked != nullptr && link->name() == name_ ? linked
                                                                                  : nullptr) {
            part.key = before->key;
            part.namesakes = before->namesakes;
            part.file_id = before->file_id;
        } else if (is_inner) {
            // It is known by what its own prefab knows it by, which a change there does not touch.
            const BasePart& top = parts[parts_of_subtree_[inner_root]];
            part.key = concat(top.key.empty() ? top.path : top.key, top.path.empty() ? "" : "/",
                              linked->guid ? linked->guid.to_string() : linked->key);
            part.namesakes = linked->guid ? 1 : linked->namesakes;
        }
        if (source.is_from_file && !is_inner) {
            part.file_id = origin.entity(original).id();
        }
    }
    coin_keys(parts);
}

void PrefabRevision::keep_nested_links() {
    entt::registry& registry = scene_.registry();
    registry.clear<Placed>();
    if (!options_.nested) {
        registry.clear<PrefabLink, OwnedTransient>();
    }
    for (const auto [entity, link] : registry.storage<PrefabLink>().each()) {
        SceneState::of(scene_).feature<ScenePrefabs>().number_of(link);
        nested_.emplace(link.name(), link.kind->base);
    }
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

void PrefabRevision::find_unsaved(std::vector<BasePart>& parts) {
    const SceneState& state = SceneState::of(scene_);
    const std::span<const StoredType> types = state.schema.types();

    for (const auto [name, pool] : state.registry().storage()) {
        const UnsavedPart unsaved = unsaved_part_of(state.schema, name, pool);
        if (unsaved == UnsavedPart::nothing || name == entt::type_hash<OwnedTransient>::value()) {
            continue;
        }
        const auto saved = std::ranges::find_if(types, [id = name](const StoredType& type) {
            return type.description->pool != nullptr && type.description->pool_id == id;
        });
        for (std::size_t part = 0; part < entities_.size() && !pool.empty(); ++part) {
            if (!pool.contains(entities_[part])) {
                continue;
            }
            if (unsaved == UnsavedPart::members) {
                unsaved_[part].members.push_back(&*saved);
                continue;
            }
            unsaved_[part].pools.push_back(name);
            const ClonedType* type = state.schema.clone_plans().find(name, type_of(pool).hash());
            parts[part].unsaved.emplace(name, to_bytes({pool.value(entities_[part]),
                                                        type != nullptr ? type->description->pool_cloning->size : 0}));
        }
    }
}

} // namespace keepsake::detail

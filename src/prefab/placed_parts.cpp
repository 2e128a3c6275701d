#include "prefab/placed_parts.hpp"

#include "prefab/link.hpp"
#include "prefab/link_table.hpp"
#include "prefab/part_matching.hpp"
#include "prefab/prefab.hpp"
#include "prefab/scene_prefabs.hpp"

#include <algorithm>
#include <tuple>

namespace keepsake::detail {

Handles instance_entities(const entt::registry& registry) {
    const auto* links = registry.storage<PrefabLink>();
    return links != nullptr ? handles_in(*links) : Handles{};
}

bool is_of_an_instance(const entt::registry& registry, entt::entity entity) {
    return registry.all_of<PrefabLink>(entity);
}

std::string_view part_path(const entt::registry& registry, entt::entity entity) {
    const auto* link = registry.try_get<PrefabLink>(entity);
    return link != nullptr ? std::string_view{link->part()} : std::string_view{};
}

void for_each_part_path(const entt::registry& registry, entt::entity root, FunctionRef<void(std::string_view)> visit) {
    if (const auto* link = registry.try_get<PrefabLink>(root);
        link != nullptr && link->part().empty() && link->content().base) {
        for (const BasePart& part : std::span{link->content().base->parts()}.subspan(1)) {
            visit(part.path);
        }
    }
}

bool is_link_type(const TableType& type) noexcept {
    return type.role == Role::component && type.name == prefab_type;
}

void for_each_part(const SnapshotData& world, FunctionRef<void(Id, Id, std::string_view)> visit) {
    const auto visit_all = [&](const Table& links, const Kinds& kinds) {
        links.ids.for_each([&](std::size_t row, Id id) {
            if (const ShortLink link = ShortLink::at(links, row); !kinds[link.kind]->part.empty()) {
                visit(id, link.root, kinds[link.kind]->part);
            }
        });
    };
    SnapshotData full;
    for (const Table& table : world.tables) {
        if (world.is_short(table)) {
            visit_all(table, *LinkShorthand::of(world)->kinds);
        } else if (holds_links(table)) {
            full.tables.push_back(table);
        }
    }
    Problems problems{{}};
    const Kinds kinds = shorten_links(full, problems);
    if (!full.tables.empty() && !problems.failed()) {
        visit_all(full.tables.front(), kinds);
    }
}

bool has_placed_instances(const entt::registry& registry) {
    const auto both = registry.view<const Placed, const PrefabLink>();
    return both.begin() != both.end();
}

PlacedParts::PlacedParts(const SceneState& state, FunctionRef<bool(entt::entity)> is_free, bool follow) {
    const entt::registry& registry = state.registry();
    const auto* prefabs = follow ? state.find_feature<ScenePrefabs>() : nullptr;
    std::map<const PrefabBase*, PartMatches> matches;
    const auto path_of = [&](const PartKind& kind) -> std::string_view {
        const RevisionPtr today = prefabs != nullptr && kind.base ? prefabs->find(kind.name) : nullptr;
        if (!today || today->base() == kind.base || kind.base->origin() == PrefabBase::Origin::guess) {
            return kind.part;
        }
        const auto [known, is_new] = matches.try_emplace(kind.base.get());
        if (is_new) {
            known->second = match_parts(*kind.base, *today->base());
        }
        const std::size_t index = known->second[kind.index].index;
        return index != nowhere ? today->base()->parts()[index].path : kind.part;
    };
    for (const entt::entity entity : has_placed_instances(registry) ? instance_entities(registry) : Handles{}) {
        if (const entt::entity root = instance_root(registry, entity);
            root != entt::null && registry.all_of<Placed>(root) && !registry.all_of<Placed>(entity) &&
            is_free(entity)) {
            parts_.push_back(
                {root, path_of(registry.get<PrefabLink>(entity).content()), state.ids.id_of(entity), entity});
        }
    }
    std::ranges::sort(parts_, {}, [](const Part& part) { return std::tuple{part.root, part.path, part.id}; });
}

entt::entity PlacedParts::take(entt::entity root, std::string_view path) {
    for (Part& part : std::ranges::equal_range(parts_, std::pair{root, path}, {},
                                               [](const Part& any) { return std::pair{any.root, any.path}; })) {
        if (part.handle != entt::null) {
            return std::exchange(part.handle, entt::null);
        }
    }
    return entt::null;
}

void match_placed_parts(const SceneState& state, const SnapshotData& world, const IdIndex& index,
                        const entt::sparse_set& ignored, std::span<entt::entity> matches) {
    PlacedParts live{state, [&](entt::entity entity) { return !ignored.contains(entity); }, true};
    if (live.empty()) {
        return;
    }
    for_each_part(world, [&](Id part, Id root, std::string_view path) {
        if (index.contains(root) && index.contains(part) && matches[index.find(part)] == entt::null) {
            matches[index.find(part)] = live.take(matches[index.find(root)], path);
        }
    });
}

} // namespace keepsake::detail

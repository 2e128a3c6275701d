#include "bare_game.hpp"

#include "../bare_components.hpp"
#include "../contenders.hpp"

#include <algorithm>
#include <span>

namespace bench {
namespace {

/// In the same order.
void copy_pool(const entt::sparse_set* from, entt::sparse_set& to) {
    if (from != nullptr) {
        for (const entt::entity entity : std::span{from->data(), from->size()}) {
            to.push(entity, from->value(entity));
        }
    }
}

PrefabLink link_of(ks::Entity entity, const std::vector<Blueprint>& blueprints) {
    const auto blueprint = std::ranges::find(blueprints, ks::prefab_of(entity), &Blueprint::name);
    const auto part = std::ranges::find(blueprint->parts, entity.name(), &Part::name);
    while (entity.parent()) {
        entity = entity.parent();
    }
    return {.prefab = static_cast<std::uint16_t>(blueprint - blueprints.begin()),
            .part = static_cast<std::uint16_t>(part - blueprint->parts.begin()),
            .root = entity.handle()};
}

} // namespace

BareGame::BareGame(const ks::Scene& scene, const Catalog& catalog) : catalog_{catalog} {
    for (const Blueprint& blueprint : catalog.blueprints()) {
        std::vector<const Mesh*>& meshes = meshes_.emplace_back();
        for (const Part& part : blueprint.parts) {
            meshes.push_back(catalog.models().try_get<Mesh>(part.model));
        }
    }

    const entt::registry& source = scene.registry();
    const auto& all = *source.storage<entt::entity>();
    for (const entt::entity entity : std::span{all.data(), all.free_list()}) {
        if (!source.all_of<ks::Transient>(entity)) {
            registry().storage<entt::entity>().generate(entity);
        }
    }
    const auto copy = [&]<class T>() { copy_pool(source.storage<T>(), registry().storage<T>()); };
    for_each_part_component_type(copy);
    copy.operator()<ks::Name>();
    copy.operator()<ks::Placed>();
    for (const ks::Entity root : scene.roots()) {
        copy_links(root);
    }
}

void BareGame::copy_links(ks::Entity entity) {
    if (!ks::prefab_of(entity).empty()) {
        registry().emplace<PrefabLink>(entity.handle(), link_of(entity, catalog_.blueprints()));
    }
    const std::vector<ks::Entity> children = entity.children();
    if (!children.empty()) {
        registry().get_or_emplace<Links>(entity.handle()).first_child = children.front().handle();
    }
    for (std::size_t i = 0; i < children.size(); ++i) {
        const entt::entity next = i + 1 < children.size() ? children[i + 1].handle() : entt::null;
        registry().emplace<Links>(children[i].handle(), Links{.parent = entity.handle(), .next = next});
        copy_links(children[i]);
    }
}

void BareGame::save(ks::Bytes& out) {
    contenders::cereal_game.save(world_, out);
}

void BareGame::load(ks::ByteView bytes) {
    registry().clear();
    contenders::cereal_game.load(bytes, world_);
    auto& pool = registry().storage<Mesh>();
    for (const auto [entity, link] : registry().storage<PrefabLink>().each()) {
        if (const Mesh* mesh = meshes_[link.prefab][link.part]) {
            pool.emplace(entity, *mesh);
        }
    }
}

} // namespace bench

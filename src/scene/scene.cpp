#include "base/guid_tools.hpp"
#include "scene/engine_sync.hpp"
#include "scene/hierarchy.hpp"
#include "scene/scene_state.hpp"
#include "scene/systems.hpp"

#include <keepsake/scene.hpp>

#include <algorithm>
#include <unordered_map>

namespace keepsake {

namespace {

/// Only hints, checked at each use: the game changes guids without telling us.
struct GuidHints {
    std::unordered_map<Guid, entt::entity> entities;
    std::size_t misses = 0;
};

} // namespace

entt::sparse_set detail::SceneState::transients() const {
    entt::sparse_set found;
    for (const entt::id_type id : schema.transient_pools()) {
        if (const entt::sparse_set* pool = registry().storage(id)) {
            for (const entt::entity entity : *pool) {
                if (entity != entt::tombstone && !found.contains(entity)) {
                    found.push(entity);
                }
            }
        }
    }
    return found;
}

void detail::assign_guids(SceneState& state, Handles entities) {
    GuidSource guids;
    for (const entt::entity handle : entities) {
        if (const Entity entity = state.scene.entity(handle); entity && !entity.guid()) {
            entity.set_guid(guids.next());
        }
    }
}

entt::registry& detail::registry_of(Scene& scene) noexcept {
    return scene.registry();
}

Entity detail::entity_in(Scene& scene, entt::entity handle) noexcept {
    return scene.entity(handle);
}

Result<entt::entity> detail::reference_in(Scene& scene, const entt::registry* registry, entt::entity handle) {
    if (handle != entt::null && registry != nullptr && registry != &scene.registry()) {
        return reject("it refers to an entity of another registry");
    }
    return registry != nullptr ? handle : entt::entity{entt::null};
}

Result<entt::entity> detail::reference_in(Scene& scene, Entity entity) {
    return reference_in(scene, entity != Entity{} ? &entity.scene().registry() : nullptr, entity.handle());
}

HierarchyHold::HierarchyHold(const Scene& scene) : scene_{scene} {
    detail::EngineSync{detail::SceneState::of(scene)}.hold(true);
}

HierarchyHold::~HierarchyHold() {
    detail::EngineSync{detail::SceneState::of(scene_)}.hold(false);
}

Scene::~Scene() = default;

const Schema& Scene::schema() const noexcept {
    return state_->described;
}

const std::string& Scene::name() const noexcept {
    return state_->values.name;
}

bool Scene::is_half_written() const noexcept {
    return state_->writes.is_half_written;
}

void Scene::accept_half_written() noexcept {
    state_->writes.is_half_written = false;
}

void Scene::set_executor(Executor executor) {
    state_->executor = std::move(executor);
}

void Scene::set_name(std::string_view name) {
    state_->values.name = name;
}

Value& Scene::data() noexcept {
    return state_->values.data;
}

const Value& Scene::data() const noexcept {
    return state_->values.data;
}

Value& Scene::metadata() noexcept {
    return state_->values.metadata;
}

const Value& Scene::metadata() const noexcept {
    return state_->values.metadata;
}

Entity Scene::create(std::string_view name) {
    detail::require(entity_count() < detail::slot_count,
                    "every handle is in use; build with a wider KEEPSAKE_ENTT_ID_TYPE");
    const Entity created = entity(registry().create());
    if (!name.empty()) {
        created.set_name(name);
    }
    return created;
}

Entity Scene::find(std::string_view name) const {
    Entity found;
    for (const auto [handle, named] : registry().view<const Name>().each()) {
        if (named.value == name && state_->ids.id_of(handle) < found.id()) {
            found = entity(handle);
        }
    }
    return found;
}

Entity Scene::find(Id id) const {
    const Entity found = entity(state_->ids.handle_of(id));
    return found ? found : Entity{};
}

Entity Scene::find(const Guid& guid) const {
    auto& [hints, misses] = state_->feature<GuidHints>();
    if (const auto hint = hints.find(guid); hint != hints.end()) {
        if (const Entity hinted = entity(hint->second); hinted && hinted.guid() == guid) {
            return hinted;
        }
    }
    detail::EngineSync engine{*state_};
    const auto guids = state_->registry().view<const Guid>().each();
    entt::entity found = entt::null;
    if (engine.has_identity() && !state_->committing) {
        found = engine.find(guid);
    } else if (const auto row =
                   std::find_if(guids.begin(), guids.end(), [&](const auto& one) { return std::get<1>(one) == guid; });
               row != guids.end()) {
        found = std::get<0>(*row);
    }
    if (!guid || found == entt::null) {
        return {};
    }
    // Indexing them all costs about as much as this many scans.
    constexpr std::size_t scans_before_indexing = 32;
    if (++misses == scans_before_indexing) {
        misses = 0;
        hints.clear();
        engine.take_ids();
        for (const auto [handle, held] : registry().view<const Guid>().each()) {
            hints.emplace(held, handle);
        }
        hints.erase(Guid{});
    }
    return entity(hints[guid] = found);
}

std::size_t Scene::entity_count() const noexcept {
    return state_->alive().size();
}

std::vector<Entity> Scene::roots() const {
    detail::EngineSync{*state_}.take_links();
    const detail::Hierarchy hierarchy{state_->registry()};
    std::vector<Entity> roots;
    for (const entt::entity handle : state_->alive()) {
        if (hierarchy.parent(handle) == entt::null) {
            roots.push_back(entity(handle));
        }
    }
    std::ranges::sort(roots, {}, &Entity::id);
    return roots;
}

void Scene::add_system(std::string_view name, System system, const SystemOptions& options) {
    state_->feature<detail::Systems>().add(name, std::move(system), options);
}

bool Scene::remove_system(std::string_view name) {
    return state_->feature<detail::Systems>().remove(name);
}

bool Scene::set_system_enabled(std::string_view name, bool enabled) {
    return state_->feature<detail::Systems>().set_enabled(name, enabled);
}

void Scene::update(float dt) {
    state_->feature<detail::Systems>().update(*this, dt);
}

} // namespace keepsake
